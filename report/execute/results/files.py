"""Results that are published as they are."""

import re
from pathlib import Path

from report.errors import InputError
from report.results import File, Json, write_file

_PORTABLE_NAME = re.compile(r"\w(?:[\w .,+=()-]{0,118}[\w)])?")


def save(folder: Path, _stem: str, file: File) -> Json:
    if not isinstance(file.name, str) or not _PORTABLE_NAME.fullmatch(file.name):
        raise InputError(f'{file.name!r} is no plain name for a file, such as "model.joblib".')
    if not isinstance(file.content, bytes | bytearray | memoryview):
        raise InputError(
            f"A File holds bytes, not {type(file.content).__name__}. "
            "Use text.encode(), path.read_bytes() or buffer.getvalue()."
        )
    if file.name.casefold() in (other.name.casefold() for other in folder.glob("downloads/*")):
        raise InputError(f'Another file is named "{file.name}" too.')
    name, content = f"downloads/{file.name}", bytes(file.content)
    write_file(folder, name, content)
    return {"file": name, "bytes": len(content)}
