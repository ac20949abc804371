"""The bytes of a file, unpacked if it is compressed, within a limit."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from report.errors import InputError

MAX_BYTES = 500_000_000
# A download may unpack to more than a table can, since the user's own code may read it.
MAX_BYTES_CHECKED = 10 * MAX_BYTES
CHUNK_BYTES, _LONGEST_MAGIC = 1 << 20, 10
ZIP_START = b"PK\x03\x04"
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_DAMAGE = (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class DamagedError(InputError):
    """A compressed file stops early, or fails its checksum."""


def read_bytes(path: Path) -> bytes:
    try:
        check_bytes(path.name, path.stat().st_size)
        return _unzipped(path.name, decompressed(path.name, path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def check_bytes(name: str, count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB.")


def decompressed(name: str, raw: bytes) -> bytes:
    """What a gzip, bzip2 or xz stream holds. Other bytes are returned as they are."""
    if not (opener := _opener(raw)):
        return raw
    content = io.BytesIO()
    with damage_reported(name), opener(io.BytesIO(raw)) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            content.write(chunk)
            check_bytes(name, content.tell())
    return content.getvalue()


def check_whole(path: Path) -> None:
    """Raises DamagedError for a compressed file that was cut off."""
    with path.open("rb") as file:
        start = file.read(_LONGEST_MAGIC)
    with damage_reported(path.name):
        if start.startswith(ZIP_START):
            zipfile.ZipFile(path).close()
        elif opener := _opener(start):
            with opener(path) as stream:
                while stream.read(CHUNK_BYTES) and stream.tell() < MAX_BYTES_CHECKED:
                    pass


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, RuntimeError):  # zipfile's word for a password or an unknown method
        raise DamagedError(f"{name} is compressed, but cut off, damaged or locked.") from None


def _unzipped(name: str, raw: bytes) -> bytes:
    """The one file of a zip archive. A workbook is such an archive too, and stays as it is."""
    if not raw.startswith(ZIP_START):
        return raw
    with damage_reported(name), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if not _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
            return raw
        files = [
            file
            for file in archive.infolist()
            if not (file.is_dir() or file.filename.startswith("__MACOSX/"))
        ]
        if len(files) != 1:
            raise InputError(f"{name} is an archive of {len(files)} files. Unpack the one to read.")
        check_bytes(name, files[0].file_size)
        return archive.read(files[0])


def _opener(start: bytes) -> Callable[[Any], Any] | None:
    return next((opener for magic, opener in _OPENERS.items() if re.match(magic, start)), None)
