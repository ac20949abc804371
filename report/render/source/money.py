"""Whether the text between two delimiters is a formula, or money and prose."""

import re

REACH = 3
"""How many characters outside a pair of dollars help to decide."""

_AMOUNT = re.compile(r" ?[−-]?\d")
_AMOUNT_AT_THE_END = re.compile(r"\d[kKmM]? ?$")
_AMOUNT_THEN_WORD = re.compile(r" ?\d\S* +[^\W\d]{2}")
_COUNTRY = re.compile(r"\b(US|CA|AU|NZ|HK)$")
_COMMAND = re.compile(r"\\[a-zA-Z|{]")
_NOTATION = re.compile(r"\\[a-zA-Z|{]|[\^=]|_[{\d]|(?<![^\W\d]{2})_|[^\W\d][(\[]")
_WORD = re.compile(r"[^\W\d]{3}|\b(to|or|in|of|vs|is|at|on|y|et|ou|à|e|o)\b(?= ?$)")
_DANGLING = re.compile(r"^\s*[,;.:)/]|[,;(/+–-]\s*$")
_OWNER = re.compile(r"[A-Za-z\]]\d?$")
_MEMBER_TO_OWNER = re.compile(r"[A-Za-z][^\\^{]+[\w\]]")
_VARIABLE_IN_PATH = re.compile(r"[A-Za-z_]\w+(/[\w.-]*)*[/:]")
_OPERATOR = re.compile(r"[+*/<>−]")


def is_formula_between_dollars(before: str, inside: str, after: str) -> bool:
    if not inside.strip() or _is_cut_from_prose(inside) or _is_code(before, inside, after):
        return False
    is_tight = inside == inside.strip() and not before[-1:].isdigit() and not after[:1].isdigit()
    if is_tight:
        return not (_AMOUNT.match(inside) and _COUNTRY.search(inside))
    is_range = inside[0].isdigit() and after[:1].isdigit()
    if is_range or _AMOUNT_THEN_WORD.match(inside):
        return False
    if _COMMAND.search(inside):
        return True
    opens_two_amounts = _AMOUNT.match(inside) and _AMOUNT.match(after)
    closes_two_amounts = _AMOUNT_AT_THE_END.search(before) and _AMOUNT_AT_THE_END.search(inside)
    if opens_two_amounts or closes_two_amounts or _DANGLING.search(inside):
        return False
    return bool(_NOTATION.search(inside)) or not _WORD.search(inside) or len(inside.strip()) == 1


def is_formula_between_brackets(opening: str, inside: str) -> bool:
    """Markdown also uses a backslash to keep a bracket plain, as in \\[1\\] or \\(see above\\)."""
    is_padded = inside != inside.strip()
    if is_padded or _NOTATION.search(inside):
        return bool(inside.strip())
    return not _WORD.search(inside) and (opening == "(" or bool(_OPERATOR.search(inside)))


def _is_code(before: str, inside: str, after: str) -> bool:
    """As between the dollars of R's "df$x and df$y", or of a shell's "$HOME/$USER"."""
    opens_a_name = after[:1].isascii() and after[:1].isalpha()
    is_member = _OWNER.search(before) and _MEMBER_TO_OWNER.fullmatch(inside)
    return opens_a_name and bool(is_member or _VARIABLE_IN_PATH.fullmatch(inside))


def _is_cut_from_prose(inside: str) -> bool:
    """As between the dollars of "price ($) and cost ($)", or of two cells of a table."""
    text = inside.strip()
    spans_cells = text.count("|") % 2 == 1 and (text[0] == "|" or text[-1] == "|")
    return text[0] == ")" or (spans_cells and not _COMMAND.search(text))
