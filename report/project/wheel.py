"""This very labpress as a wheel, so that a new project can install it on any other machine."""

import base64
import hashlib
import io
import zipfile
from importlib import metadata

from report.project.files import BUNDLED, ENGINE, WORKFLOW

_TAG = "py3-none-any"


def own_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content."""
    installed = metadata.distribution("labpress")
    stem = f"labpress-{installed.version}"
    info = f"{stem}.dist-info"
    folders = {"report": ENGINE}
    folders |= {f"report/bundled/{n}": BUNDLED / n for n in ("experiments", "templates", "data")}
    files = {
        f"{name}/{file.relative_to(folder).as_posix()}": file.read_bytes()
        for name, folder in folders.items()
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    files[f"report/bundled/{WORKFLOW}"] = (BUNDLED / WORKFLOW).read_bytes()
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    for name in ("METADATA", "entry_points.txt", *licences):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {_TAG}\n".encode()
    record = [f"{name},sha256={_hash(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,"]).encode()

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, content in sorted(files.items()):
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return f"{stem}-{_TAG}.whl", archive.getvalue()


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
