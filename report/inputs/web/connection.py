"""One request to a web server, by the machine's proxy and certificates, and why it failed."""

import os
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import requests
from urllib3 import exceptions, make_headers

CONNECT_SECONDS, SILENCE_SECONDS = 10, 30
# The data is asked for as it is stored, and from the server itself.
_HEADERS = {"User-Agent": "labpress", "Accept-Encoding": "identity", "Cache-Control": "no-cache"}
_CAUSES = {
    exceptions.ProxyError: "the proxy failed",
    exceptions.NameResolutionError: "the host's name is unknown",
    exceptions.NewConnectionError: "the server cannot be reached",
    exceptions.TimeoutError: "the server timed out",
}


class _SystemCertificates(requests.adapters.HTTPAdapter):
    """Trusts what the operating system trusts. Python's own store is empty on some Macs."""

    def build_connection_pool_key_attributes(self, *given: Any, **named: Any) -> Any:
        import truststore

        host, pool = super().build_connection_pool_key_attributes(*given, **named)
        return host, pool | {"ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def open_session() -> requests.Session:
    """A session keeps the cookies that one reply sets for the next request."""
    session = requests.Session()
    session.trust_env = False  # or a .netrc file would replace the user's Authorization header
    session.headers.update(_HEADERS)
    session.mount("https://", _SystemCertificates())
    if os.path.isfile(certificates := os.environ.get("SSL_CERT_FILE", "")):
        session.verify = certificates
    return session


def get(session: requests.Session, address: str, headers: dict[str, str]) -> requests.Response:
    """The reply, unread, with no redirect followed."""
    parts = urlsplit(address)
    host = parts.netloc.rpartition("@")[2]
    proxies = {}
    if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(host):
        proxies[parts.scheme] = proxy if "://" in proxy else f"http://{proxy}"
    session.close()  # keeps the cookies, but no connection that the server may be closing
    return session.get(
        parts._replace(netloc=host).geturl(),
        headers={name: text.encode() for name, text in headers.items()},
        proxies=proxies,
        timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
        allow_redirects=False,
        stream=True,
    )


def login_header(address: str) -> dict[str, str]:
    """Basic authentication from user:password@, or from a token with no password."""
    parts = urlsplit(address)
    if not (parts.username or parts.password):
        return {}
    login = unquote(f"{parts.username}:{parts.password or ''}".encode(), "latin-1")
    return {"Authorization": make_headers(basic_auth=login)["authorization"]}


def why_insecure(error: BaseException) -> str | None:
    """What was wrong with the server's certificate or its handshake, if anything."""
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            # A mismatch goes on to quote the host, which may come from a secret variable.
            reason = str(getattr(cause, "verify_message", cause)).partition(", certificate is")[0]
            return f"its certificate is not trusted ({reason})"
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            reason = (getattr(cause, "reason", None) or "no reason given").replace("_", " ").lower()
            return f"the secure connection failed ({reason})"
    return None


def why_interrupted(error: BaseException) -> str:
    """In words of our own, since the libraries' messages quote the address, secrets and all."""
    for kind, words in _CAUSES.items():
        if any(isinstance(cause, kind) for cause in _causes(error)):
            return words
    return "the reply was cut off"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
