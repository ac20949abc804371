"""Bringing the local copy of a URL up to date, through redirects and passing faults."""

import hashlib
import json
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import requests
import urllib3

from report.errors import BuildError, InputError
from report.inputs import packing
from report.inputs.urls import Url
from report.inputs.web import connection, pages

ATTEMPTS, REDIRECTS = 3, 10
TOTAL_SECONDS, LONGEST_WAIT_SECONDS = 600, 30
WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)
NEEDS_LOGIN = (401, 403)


class _Interrupted(Exception):
    """A failure that another attempt may not meet, perhaps after the wait that was asked for."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def refresh(url: Url, copy: Path, scratch: Path) -> None:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _attempt(url, copy, scratch)
            return
        except _Interrupted as failure:
            if attempt == ATTEMPTS:
                raise BuildError(f"Cannot fetch {url}: {failure} ({ATTEMPTS} tries).") from None
            time.sleep(max(failure.wait, attempt / 2))


def _attempt(url: Url, copy: Path, scratch: Path) -> None:
    try:
        with connection.open_session() as session:
            _follow(session, url, copy, scratch)
    except ValueError:
        raise InputError(
            f"{url} is not a valid address, or its redirect or proxy is not."
        ) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        if reason := connection.why_insecure(error):
            raise BuildError(f"Cannot fetch {url}: {reason}.") from None
        raise _Interrupted(connection.why_interrupted(error)) from None


def _follow(session: requests.Session, url: Url, copy: Path, scratch: Path) -> None:
    """Redirects are followed here, so that each secret and tag goes only where it belongs."""
    home = address = url.address_to_send()
    private = connection.login_header(home) | url.headers_to_send()
    tags, partial = scratch / "tags.json", scratch / "partial"
    for _ in range(REDIRECTS + 1):
        is_home = not session.should_strip_auth(home, address)  # type: ignore[no-untyped-call]
        headers = private if is_home else connection.login_header(address)
        condition = {}
        # A date is no such proof: a file that was rolled back is "not modified since".
        with suppress(OSError, ValueError, KeyError, TypeError):
            known = json.loads(tags.read_bytes())
            condition = {"If-None-Match": known[_identity(address, headers, copy)]}
        with connection.get(session, address, headers | condition) as reply:
            if location := session.get_redirect_target(reply):
                address = urljoin(address, location)
                continue
            if reply.status_code == HTTPStatus.NOT_MODIFIED and condition:
                return
            _check_status(url, reply)
            _save(url, reply, partial)
            _check_content(url, reply, partial, was_redirected=address != home)
            partial.replace(copy)
            tag = reply.headers.get("ETag")
            tags.write_text(json.dumps({_identity(address, headers, copy): tag} if tag else {}))
            return
    raise BuildError(f"Cannot fetch {url}: too many redirects.")


def _identity(address: str, headers: dict[str, str], copy: Path) -> str:
    """A tag holds only for this request, and only while the copy is undamaged."""
    request = json.dumps([address, headers]).encode()
    with copy.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(request)).hexdigest()


def _check_status(url: Url, reply: requests.Response) -> None:
    answer = f"the server answered {reply.status_code}"
    if reply.status_code in WORTH_RETRYING:
        asked = reply.headers.get("Retry-After", "")
        wait = min(float(asked), LONGEST_WAIT_SECONDS) if asked.isdecimal() else 0
        raise _Interrupted(answer, wait)
    if reply.status_code in NEEDS_LOGIN:
        raise BuildError(f"Cannot fetch {url}: {answer}. Is a password or token missing or old?")
    if reply.status_code != HTTPStatus.OK:
        raise BuildError(f"Cannot fetch {url}: {answer}.")


def _save(url: Url, reply: requests.Response, partial: Path) -> None:
    deadline = time.monotonic() + TOTAL_SECONDS
    with partial.open("wb") as file:
        # Left packed, because urllib3 unpacks half a gzip stream without complaint.
        while chunk := reply.raw.read1(packing.CHUNK_BYTES, decode_content=False):
            file.write(chunk)
            packing.check_bytes(str(url), file.tell() + (reply.raw.length_remaining or 0))
            if time.monotonic() > deadline:
                raise BuildError(f"Cannot fetch {url}: it took over {TOTAL_SECONDS} seconds.")


def _check_content(url: Url, reply: requests.Response, file: Path, was_redirected: bool) -> None:
    coding = reply.headers.get("Content-Encoding", "").lower()
    if coding in ("br", "compress", "deflate", "zstd"):
        raise BuildError(
            f"Cannot fetch {url}: the server sent it as {coding}, though not asked to."
        )
    try:
        if "gzip" in coding:
            file.write_bytes(packing.decompressed(str(url), file.read_bytes()))
        packing.check_whole(file)
    except packing.DamagedError:
        raise _Interrupted("the compressed file was cut off or damaged") from None
    if not file.stat().st_size:
        raise _Interrupted("the reply was empty")
    pages.refuse_stray_page(url, file, reply.headers.get("Content-Type", ""), was_redirected)
