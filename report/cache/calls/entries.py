"""The files in which calls are kept, and the limit on their total size."""

import io
import json
import os
import pickle
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
import xxhash

from report.errors import InputError
from report.tracking.reads import Read, as_rows, from_rows
from report.tracking.recorder import recorder

LIMIT_VARIABLE, USUAL_LIMIT_GB = "LABPRESS_CACHE_GB", 10
_SUFFIX, _PARTIAL = ".call", ".partial"
_CHECKS_PER_LIMIT = 20
_BLOCK_BYTES = 2**18  # small enough to be hashed while it is still in the processor's cache
_WORTH_A_THREAD_BYTES = 2**22


@dataclass(frozen=True)
class Entry:
    """A line of checksum, a line of JSON with the conditions, and then the pieces of a pickle."""

    file: Path
    parts: dict[str, str]
    loaded: dict[str, str]
    """A digest for each of the user's classes and functions that it took from a pickle."""
    reads: dict[Read, str]
    inputs: list[str] | None
    """The declared inputs, if it rests on them."""
    written: int

    @classmethod
    def open(cls, file: Path) -> Self | None:
        with suppress(OSError, ValueError, TypeError, KeyError), file.open("rb") as stream:
            stream.readline()
            head = json.loads(stream.readline())
            parts, loaded = dict(head["parts"]), dict(head["loaded"])
            reads = from_rows(head["reads"])
            return cls(file, parts, loaded, reads, head["inputs"], int(head["written"]))
        return None

    def read(self) -> list[memoryview] | None:
        """None if it is damaged or has just been removed."""
        with suppress(OSError, ValueError, TypeError, KeyError), self.file.open("rb") as stream:
            checksum, head = stream.readline(), stream.readline()
            sizes = json.loads(head)["sizes"]
            if stream.tell() + sum(sizes) == os.fstat(stream.fileno()).st_size:
                # Unlike a bytearray, such an array is not first filled with zeros.
                pieces = [np.empty(size, np.uint8).data for size in sizes]
                if checksum == _checksum(head, _fill(pieces, stream)):
                    os.utime(self.file)  # the longest unused go first
                    return pieces
        return None

    def write(self, pieces: list[memoryview]) -> None:
        sizes = [piece.nbytes for piece in pieces]
        fields = vars(self) | {"file": None, "reads": as_rows(self.reads), "sizes": sizes}
        head = json.dumps(fields).encode() + b"\n"
        partial = self.file.with_name(os.urandom(8).hex() + _PARTIAL)
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.writelines(
                    [_checksum(head, map(xxhash.xxh3_128_digest, _blocks(pieces))), head, *pieces]
                )
            partial.replace(self.file)
        finally:
            partial.unlink(missing_ok=True)


def entry_file(folder: Path, name: str) -> Path:
    return folder / f"{name}{_SUFFIX}"


def entry_files(folder: Path, pattern: str = "*") -> list[Path]:
    """The most recently used first."""
    return [file for _, _, file in sorted(_sized(folder.glob(pattern + _SUFFIX)), reverse=True)]


def pickled(value: object, shared: Mapping[str, Any]) -> list[memoryview]:
    """Large arrays are pieces of their own, and are not copied. `shared` objects go by name."""
    names = {id(thing): name for name, thing in shared.items()}
    buffers: list[pickle.PickleBuffer] = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, thing: object) -> str | None:
            return names.get(id(thing))

    stream = io.BytesIO()
    Pickler(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append).dump(value)
    return [stream.getbuffer(), *(buffer.raw() for buffer in buffers)]


def unpickled(pieces: list[memoryview], shared: Mapping[str, Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return shared[name]

    return Unpickler(io.BytesIO(pieces[0]), buffers=pieces[1:]).load()


def limit() -> int:
    given = os.environ.get(LIMIT_VARIABLE) or USUAL_LIMIT_GB
    try:
        return int(float(given) * 10**9)
    except (ValueError, OverflowError):
        raise InputError(
            f"{LIMIT_VARIABLE} must be a number of gigabytes, not {given!r}."
        ) from None


class Trimmer:
    """Looks over the whole folder at a process's first entry, and then only now and again."""

    def __init__(self) -> None:
        self._added: int | None = None

    def note_added(self, calls: Path, size: int) -> None:
        if self._added is not None and self._added + size < limit() // _CHECKS_PER_LIMIT:
            self._added += size
            return
        self._added, total = 0, 0
        files = (file for file in calls.glob("*/*/*") if file.suffix in (_SUFFIX, _PARTIAL))
        for _, file_size, file in sorted(_sized(files), reverse=True):
            if (total := total + file_size) > limit():
                file.unlink(missing_ok=True)
                if not entry_files(file.parent.parent, "*/*"):
                    shutil.rmtree(file.parent.parent, ignore_errors=True)


def _sized(files: Iterable[Path]) -> list[tuple[int, int, Path]]:
    found = []
    with suppress(FileNotFoundError):  # another process may be trimming
        for file in files:
            with suppress(FileNotFoundError):
                found.append((file.stat().st_mtime_ns, file.stat().st_size, file))
    return found


def _blocks(pieces: list[memoryview]) -> list[memoryview]:
    return [p[at : at + _BLOCK_BYTES] for p in pieces for at in range(0, len(p), _BLOCK_BYTES)]


def _fill(pieces: list[memoryview], stream: io.BufferedReader) -> list[bytes]:
    """Read them, and return the digest of each block. A large entry is read on two threads."""
    blocks = _blocks(pieces)
    starts = accumulate(map(len, blocks), initial=stream.tell())
    places, half = list(zip(blocks, starts, strict=False)), len(blocks) // 2

    def read(share: list[tuple[memoryview, int]]) -> list[bytes]:
        with recorder.paused(), open(stream.name, "rb") as own:
            digests = []
            for block, start in share:
                own.seek(start)
                own.readinto(block)
                digests.append(xxhash.xxh3_128_digest(block))
            return digests

    if sum(map(len, blocks)) < _WORTH_A_THREAD_BYTES:
        return read(places)
    with ThreadPoolExecutor(1) as aside:
        later = aside.submit(read, places[half:])
        return read(places[:half]) + later.result()


def _checksum(head: bytes, digests: Iterable[bytes]) -> bytes:
    return xxhash.xxh3_128_hexdigest(head + b"".join(digests)).encode() + b"\n"
