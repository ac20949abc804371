"""Addresses for students' sheets that stay the same, and that the roster does not give away."""

import hmac
import os
from contextlib import suppress
from pathlib import Path

from report.errors import InputError
from report.project.model import Report

SECRET_FILE = "labpress.secret"
_SECRET_BYTES = 16
_ADDRESS_DIGITS = 24
_ABOUT = "# The addresses of students' sheets are made from this. Keep it, and keep it private.\n"


def secret_folders(sheets: list[Report], root: Path) -> dict[str, str]:
    """The folder of each sheet, by its report's name."""
    secret = _secret(root / SECRET_FILE) if sheets else b""
    return {
        sheet.name: f"{sheet.row.roster}-{_token(secret, sheet.name)}"
        for sheet in sheets
        if sheet.row
    }


def _token(secret: bytes, name: str) -> str:
    return hmac.new(secret, name.casefold().encode(), "sha256").hexdigest()[:_ADDRESS_DIGITS]


def _secret(file: Path) -> bytes:
    if not file.exists():
        if os.environ.get("GITHUB_WORKFLOW"):  # whose files are gone when it ends
            raise InputError(
                f"There is no {file.name}, so students' links would change with every run. "
                "Run labpress build --public on your own machine, and commit that file."
            )
        with suppress(FileExistsError), file.open("x", encoding="ascii") as new:
            new.write(f"{_ABOUT}{os.urandom(_SECRET_BYTES).hex()}\n")
    lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    secret = "".join(line.strip() for line in lines if not line.startswith("#"))
    if len(secret) < _SECRET_BYTES:
        raise InputError(
            f"{file.name} is damaged. Restore it, or delete it to give every sheet a new address."
        )
    return secret.encode()
