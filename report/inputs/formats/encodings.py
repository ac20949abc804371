"""A file's bytes as text."""

import re
import warnings

from report.inputs.grid import quoted
from report.inputs.options import option, refusal

UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# With cp1250 among these, Spanish comes out as Czech, so its users have to name it.
CODE_PAGES = ("cp1252", "cp1251", "gb18030", "cp932")
_FOREIGN_WORD = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f][^\s,;|\"]{0,20}")
_END_OF_FILE = re.compile(r"\x1a\s*+\Z")  # as DOS marked it
WORDS_SHOWN = 3


def decode(name: str, raw: bytes, named: str | None, usual: str | None) -> tuple[str, str]:
    """The text and its encoding: the one named, or a guess that leans to a like file's."""
    encoding = named or _guess(raw, usual)
    try:
        text = raw.decode(encoding) if encoding else None
    except UnicodeError:
        text = None
    if encoding is None or text is None or "\0" in text:
        known = f"in {named}" if named else "in an encoding that can be recognised"
        advice = f"If it is a table, name its encoding, as with {option('encoding', 'utf-16-le')}."
        raise refusal(f"{name} is not text {known}. {advice}")
    if encoding not in (*UNICODE, named, usual):
        _show_doubt(name, raw, text, encoding)
    return _END_OF_FILE.sub("", text.removeprefix("\ufeff")), encoding


def _guess(raw: bytes, usual: str | None) -> str | None:
    if raw.isascii():  # all the candidates agree, so spare the time to load the library
        return "utf-8"
    import chardet

    candidates = UNICODE + (CODE_PAGES if usual in (None, *UNICODE) else (str(usual),))
    # Without the line end, a last accented letter passes for half a character of UTF-8.
    content = raw if raw.endswith((b"\0", b"\n")) else raw + b"\n"
    return chardet.detect(
        content, max_bytes=len(content), include_encodings=candidates, compat_names=False
    )["encoding"]


def _show_doubt(name: str, raw: bytes, text: str, encoding: str) -> None:
    """A code page cannot be told for certain, so show what the guess makes of the file."""
    if text == raw.decode("cp1250", errors="replace"):  # as with German: nothing hangs on it
        return
    words = zip(range(WORDS_SHOWN), _FOREIGN_WORD.finditer(text), strict=False)
    sample = ", ".join(dict.fromkeys(quoted(found[0]) for _, found in words))
    warnings.warn(
        f"{name} seems to be in {encoding}, which gives {sample}. Confirm it with "
        f'{option("encoding", encoding)}, or name another, such as "cp1250" for Central Europe.',
        stacklevel=2,
    )
