"""Where a formula that is too long for its line is broken."""

from math import ceil

from report.render.maths import engine
from report.render.maths.tokens import Tokens, outermost, tokenise

_RELATIONS = set(
    tokenise(
        r"=<>\le\leq\ge\geq\ne\neq\approx\sim\simeq\equiv\propto\to\rightarrow\Rightarrow"
        r"\Leftrightarrow\implies\iff\quad\qquad"
    )
)
_OPERATORS = {"+", "-", "−", r"\pm", r"\mp", r"\times", r"\cdot", r"\cup", r"\cap"}
# After these, the next token is an argument or a sign, and not a place to break.
_BINDING = {"^", "_", "(", "[", ",", ":", r"\not", r"\big", r"\Big"} | _RELATIONS | _OPERATORS
# These act on the whole group that they stand in.
_GROUP_WIDE = {r"\over", r"\choose", r"\atop"}
_SWITCHES = {r"\displaystyle", r"\textstyle", r"\small", r"\large", r"\Large", r"\bf", r"\rm"}
# A line ends this much short of its share, at most, in order to break at a relation.
_FAIR_SHARE = 0.6


def width(tokens: Tokens, display: bool = True) -> float:
    return engine.picture(tokens, display).width


def broken(tokens: Tokens, room: float, display: bool) -> list[Tokens]:
    """Pieces of at most `room` em, where the formula allows it, and of about equal length."""
    whole = width(tokens, display)
    if whole <= room or any(tokens[at] in _GROUP_WIDE for at in outermost(tokens)):
        return [tokens]
    terms = _terms(tokens, display)
    if max(width(term, display) for term in terms) > room:
        terms = _terms(_with_fixed_brackets(tokens), display)
    widths = [width(term, display) for term in terms]
    # A line seldom ends just where a term does.
    usable = max(room - sum(widths) / len(widths), room / 2)
    share = sum(widths) / ceil(sum(widths) / usable)
    pieces, filled = [list[str]()], 0.0
    for term, term_width in zip(terms, widths, strict=True):
        at_relation = bool(_RELATIONS & set(term[2:3] if display else pieces[-1][-3:]))
        is_full = filled >= share * (_FAIR_SHARE if at_relation else 1)
        if filled and (is_full or filled + term_width > room):
            pieces.append([])
            filled = 0
        pieces[-1] += term
        filled += term_width
    return list(pieces)


def _terms(tokens: Tokens, display: bool) -> list[Tokens]:
    """As in LaTeX, a display breaks before a sign and a formula in the text after it."""
    cuts, switches, previous = [0], list[tuple[int, Tokens]](), "("
    places = set(outermost(tokens))
    for at, token in enumerate(tokens):
        if at in places and token in _SWITCHES:
            switches.append((at, [token]))
        elif at in places and token == r"\color" and "}" in tokens[at:]:
            switches.append((at, tokens[at : tokens.index("}", at) + 1]))
        elif at in places and previous not in _BINDING:
            if token in _RELATIONS or token in _OPERATORS:
                cuts.append(at if display else at + 1)
            elif token == ",":
                cuts.append(at + 1)
        previous = previous if token == " " else token
    terms: list[Tokens] = []
    for start, end in zip(cuts, [*cuts[1:], len(tokens)], strict=True):
        in_force = [token for at, switch in switches if at < start for token in switch]
        # An empty group on the open side keeps the space around the sign.
        lead, tail = ("{}" * bool(start), "") if display else ("", "{}" * (end < len(tokens)))
        terms.append([*in_force, *lead, *tokens[start:end], *tail])
    return terms


def _with_fixed_brackets(tokens: Tokens) -> list[str]:
    r"""The outermost `\left` and `\right` as brackets of one size, which may be lines apart."""
    sizes = {r"\left": r"\Bigl", r"\middle": r"\Bigm", r"\right": r"\Bigr"}
    bare = [sizes.get(token, token) for token in tokens]
    places, depth, fixed = set(outermost(bare)), 0, list(tokens)
    for at in sorted(places):
        depth += tokens[at] == r"\left"
        if depth == 1:
            fixed[at] = bare[at]
        depth -= tokens[at] == r"\right"
    return fixed
