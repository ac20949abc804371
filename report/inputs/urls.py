"""Input files that live on a web server, fetched afresh and shown without their secrets."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from report.errors import BuildError, InputError
from report.inputs.grid import MAX_BYTES
from report.inputs.options import Options

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

ATTEMPTS, REDIRECTS = 3, 10
CONNECT_SECONDS, SILENCE_SECONDS, TOTAL_SECONDS = 10, 30, 600
WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)
_HOST = r"(\[[^]]*\]|[^/:@]*)(:\d+|:\$\{\w+\})?(/|$)"


class _Interrupted(Exception):
    """A failure that another attempt may not meet, perhaps after the wait that was asked for."""

    wait = 0


@dataclass(frozen=True)
class Url:
    """An address as the user wrote it, then a line for each header. Any ${NAME} is in place."""

    written: str
    options: Options = field(default_factory=Options)

    @classmethod
    def with_headers(cls, address: str, headers: dict[str, str]) -> "Url":
        return cls("\n".join([address, *(f"{name}: {value}" for name, value in headers.items())]))

    def __str__(self) -> str:
        """The address without user, password or query."""
        scheme, _, rest = re.split("[?#\n]", self.written)[0].partition("://")
        if not re.match(_HOST, rest):
            rest = rest.rpartition("@")[2]
        # Where no host is left, a password held a ? or a #, and none of the rest is safe to show.
        return f"{scheme}://{rest.partition(';')[0] if re.match(_HOST, rest) else '…'}"

    def expanded(self) -> str:
        def value(found: re.Match[str]) -> str:
            if not (secret := os.environ.get(found[1], "").strip()):
                raise InputError(f"{self} needs the environment variable {found[1]}.")
            before, after = self.written[: found.start()], self.written[found.end() :]
            is_credential = before.count("/") == 2 and "@" in after.partition("/")[0]
            if before.endswith(("?", "&")):  # a whole query, such as a signature
                return quote(secret, safe="=&%+")
            return quote(secret, safe="" if is_credential or "?" in before else "/:%@")

        return re.sub(r"\$\{(\w+)\}", value, self.written)


def without_secrets(value: Any) -> Any:
    """A parameter as it may be shown: each address in it, of any scheme, is cut down."""
    if isinstance(value, list | tuple):
        return [without_secrets(item) for item in value]
    if isinstance(value, dict):
        return {key: without_secrets(item) for key, item in value.items()}
    if isinstance(value, str) and (start := re.search(r"[\w+]{1,30}://", value)):
        return value[: start.start()] + str(Url(value[start.start() :]))
    return value


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def fetch(url: Url, downloads: Path) -> Path:
    """A local copy that the server has just confirmed or sent. An old copy is never a fallback."""
    address = url.expanded()
    folder = downloads / hashlib.sha256(url.written.encode()).hexdigest()[:16]
    name = re.sub(r"[^\w.-]", "_", unquote(str(url).rpartition("/")[2])).lstrip(".")[-100:]
    copy = folder / "file" / (name or "download")
    copy.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _download(url, address, copy, folder / "validators.json")
            break
        except _Interrupted as failure:
            if attempt == ATTEMPTS:
                raise BuildError(f"Cannot fetch {url}: {failure} ({ATTEMPTS} tries).") from None
            time.sleep(max(failure.wait, attempt / 2))
    return copy


def _download(url: Url, address: str, copy: Path, memo: Path) -> None:
    from urllib3 import exceptions

    try:
        # Redirects are followed here, so that no file is confirmed by another's date or tag.
        for _ in range(REDIRECTS + 1):
            conditions = {}
            with suppress(OSError, ValueError, KeyError, TypeError):
                conditions = dict(json.loads(memo.read_bytes())[_identity(address, copy)])
            with _request(address, conditions) as reply:
                if location := reply.get_redirect_location():
                    origin = re.sub("//.*@", "//", urljoin(address, "/"))
                    # A link within the site keeps the password; any other drops it.
                    address = urljoin(address, re.sub(f"^{re.escape(origin)}", "/", location))
                    continue
                if not (reply.status == 304 and conditions):
                    _check_status(url, reply)
                    _save(url, reply, copy)
                    memo.write_text(json.dumps({_identity(address, copy): _validators(reply)}))
                return
    # These errors quote the address, secrets and all, so only their kind is passed on.
    except ValueError:
        raise InputError(f"{url} is not a valid address.") from None
    except exceptions.HTTPError as error:
        causes = {
            exceptions.NameResolutionError: "the host's name is unknown",
            exceptions.NewConnectionError: "the server cannot be reached",
            exceptions.TimeoutError: "the server timed out",
            exceptions.SSLError: "the secure connection failed",
            exceptions.ProxyError: "the proxy failed",
        }
        known = (cause for kind, cause in causes.items() if isinstance(error, kind))
        raise _Interrupted(next(known, "the reply was cut off")) from None
    raise BuildError(f"Cannot fetch {url}: too many redirects.")


def _identity(address: str, copy: Path) -> str:
    """Validators hold only for this address, and only while the copy is undamaged."""
    with copy.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(address.encode())).hexdigest()


def _request(address: str, conditions: dict[str, str]) -> "BaseHTTPResponse":
    from urllib.request import getproxies, proxy_bypass

    from urllib3 import PoolManager, ProxyManager, Timeout, make_headers, util

    def login(address: str) -> str | None:
        return unquote(util.parse_url(address).auth or "", "latin-1") or None

    parts = urlsplit(address)
    host = parts.netloc.rpartition("@")[2]
    pool = PoolManager()
    if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(host):
        pool = ProxyManager(proxy, proxy_headers=make_headers(proxy_basic_auth=login(proxy)))
    headers = make_headers(user_agent="labpress", basic_auth=login(address))
    return pool.request(
        "GET",
        parts._replace(netloc=host).geturl(),
        headers=headers | conditions | {"Cache-Control": "no-cache"},
        timeout=Timeout(connect=CONNECT_SECONDS, read=SILENCE_SECONDS),
        retries=False,
        redirect=False,
        preload_content=False,
    )


def _check_status(url: Url, reply: "BaseHTTPResponse") -> None:
    if reply.status in WORTH_RETRYING:
        failure = _Interrupted(f"the server answered {reply.status}")
        if re.fullmatch(r"\d{1,9}", asked := reply.headers.get("Retry-After", "")):
            failure.wait = min(int(asked), 30)
        raise failure
    if reply.status != 200:
        raise BuildError(f"Cannot fetch {url}: the server answered {reply.status}.")


def _save(url: Url, reply: "BaseHTTPResponse", copy: Path) -> None:
    deadline = time.monotonic() + TOTAL_SECONDS
    partial = copy.parent.with_name("partial")
    with partial.open("wb") as file:
        while chunk := reply.read1(1 << 20):
            file.write(chunk)
            if file.tell() + (reply.length_remaining or 0) > MAX_BYTES:
                raise InputError(f"{url} is over the limit of {MAX_BYTES // 10**6} MB.")
            if time.monotonic() > deadline:
                raise BuildError(f"Cannot fetch {url}: it took over {TOTAL_SECONDS} seconds.")
        if not file.tell():
            raise _Interrupted("the reply was empty")
    partial.replace(copy)


def _validators(reply: "BaseHTTPResponse") -> dict[str, str]:
    from email.utils import parsedate_to_datetime

    if tag := reply.headers.get("ETag"):
        return {"If-None-Match": tag}
    # A file that changed in the second of the reply may change again under the same date.
    with suppress(KeyError, ValueError, TypeError):
        modified = reply.headers["Last-Modified"]
        if parsedate_to_datetime(modified) < parsedate_to_datetime(reply.headers["Date"]):
            return {"If-Modified-Since": modified}
    return {}
