"""fetch against a real server on loopback."""

import base64
import gzip
import io
import os
import random
import ssl
import threading
import time
import traceback
import zipfile
from datetime import datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
import trustme

from report import BuildError, InputError, LabpressError
from report.inputs import packing
from report.inputs.files import input_file, typed_file
from report.inputs.redaction import without_secrets
from report.inputs.urls import Url, fetch, is_url
from report.inputs.web import connection, downloads

OLD, NEW = b"x,y\n1,2\n", b"x,y\n3,4\n"
HALF_A_GZIP = gzip.compress(random.Random(0).randbytes(4000).hex().encode())[:2000]
LOGIN = b'<!DOCTYPE html><title>Portal</title><form><input type="password"></form>'


def reply(status=200, body=b"", **headers):
    headers = {"Content_Length": len(body)} | headers
    lines = [f"{k.replace('_', '-')}: {v}\r\n" for k, v in headers.items() if v is not None]
    return f"HTTP/1.1 {status} Words\r\n{''.join(lines)}\r\n".encode() + body


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("homes.csv", content)
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Send the scripted replies in turn, and then the last one for ever."""
        replies, requests = self.server.replies, self.server.requests
        requests.append(self)
        if (answer := replies[min(len(requests), len(replies)) - 1]) is None:
            self.rfile.read()  # silence, until the client gives up
        else:
            self.wfile.write(answer)


@pytest.fixture
def serve():
    servers = []

    def serve(*replies, certificate=None):
        server = HTTPServer(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.replies, server.requests = replies, []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = Url(f"{'https' if certificate else 'http'}://{server.host}/homes.csv")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(
        downloads, "time", SimpleNamespace(sleep=waits.append, monotonic=time.monotonic)
    )
    return waits


def sent(server, header):
    return [request.headers[header] for request in server.requests]


def test_only_web_addresses_are_urls():
    assert is_url("HTTPS://127.0.0.1/a.csv")
    assert not is_url("http_logs/a.csv")


def test_every_fetch_asks_and_a_change_arrives(serve, tmp_path):
    server = serve(reply(200, OLD, ETag='"1"'), reply(304), reply(200, NEW))
    assert [fetch(server.url, tmp_path).read_bytes() for _ in range(4)] == [OLD, OLD, NEW, NEW]
    assert sent(server, "If-None-Match") == [None, '"1"', '"1"', None]
    assert fetch(server.url, tmp_path).name == "homes.csv"


def test_a_file_rolled_back_on_the_server_arrives(serve, tmp_path):
    site = tmp_path / "served"
    site.mkdir()
    server = serve()
    server.RequestHandlerClass = partial(SimpleHTTPRequestHandler, directory=site)
    for content, modified in [(NEW, 2_000_000), (OLD, 1_000_000)]:
        (site / "homes.csv").write_bytes(content)
        os.utime(site / "homes.csv", (modified, modified))
        assert fetch(server.url, tmp_path).read_bytes() == content


def test_a_damaged_copy_is_fetched_whole(serve, tmp_path):
    server = serve(reply(200, OLD, ETag='"1"'))
    fetch(server.url, tmp_path).write_bytes(b"x")
    assert fetch(server.url, tmp_path).read_bytes() == OLD
    assert sent(server, "If-None-Match") == [None, None]


def test_an_outage_never_falls_back_on_the_old_copy(serve, tmp_path):
    server = serve(reply(200, OLD, ETag='"1"'))
    fetch(server.url, tmp_path)
    server.shutdown()
    server.server_close()
    with pytest.raises(BuildError, match=r"homes\.csv: the server cannot be reached"):
        fetch(server.url, tmp_path)


@pytest.mark.parametrize(
    ("bad", "cause", "tries"),
    [
        (reply(200, NEW, Content_Length=99), "cut off", 3),
        (reply(200, b"4\r\nx,y\n\r\n", Content_Length=None, Transfer_Encoding="chunked"), "cut", 3),
        (b"", "cut off", 3),
        (None, "timed out", 3),
        (reply(200), "empty", 3),
        (reply(200, HALF_A_GZIP, Content_Encoding="gzip"), "cut off", 3),
        (reply(200, HALF_A_GZIP, Content_Length=None), "cut off", 3),
        (reply(200, zipped(NEW)[:-30], Content_Length=None), "cut off", 3),
        (reply(200, LOGIN, Content_Type="text/csv"), "web page", 1),
        (reply(200, b"\n<!-- v2 --><div>Session over</div>", Content_Type="text/html"), "page", 1),
        (reply(401), "401. Is a password or token missing", 1),
        (reply(503), "answered 503", 3),
        (reply(404), "answered 404", 1),
        (reply(206, NEW), "answered 206", 1),
        (reply(304), "answered 304", 1),
        (reply(302, Location="/again?key=hush"), "too many redirects", 11),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_fails_and_tells_no_secret(serve, tmp_path, monkeypatch, bad, cause, tries):
    server = serve(reply(200, OLD), bad)
    url = Url(f"http://ann:hush@{server.host}/homes.csv?key=hush")
    copy = fetch(url, tmp_path)
    if bad is None:
        monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.05)
    with pytest.raises(BuildError, match=cause) as failure:
        fetch(url, tmp_path)
    assert "hush" not in "".join(traceback.format_exception(failure.value))
    assert bad is None or len(server.requests) == 1 + tries
    assert copy.read_bytes() == OLD


def test_a_passing_fault_is_retried_after_the_wait_asked_for(serve, tmp_path, waits):
    server = serve(reply(429, Retry_After=7), reply(200, OLD, Content_Length=99), reply(200, NEW))
    assert fetch(server.url, tmp_path).read_bytes() == NEW
    assert waits[0] == 7


def test_a_compressed_reply_is_unpacked(serve, tmp_path):
    server = serve(reply(200, gzip.compress(OLD), Content_Encoding="gzip"))
    assert fetch(server.url, tmp_path).read_bytes() == OLD


@pytest.mark.parametrize(
    "big",
    [
        reply(200, OLD, Content_Length=10**7),
        reply(200, b"1" * 2000, Content_Length=None),
        reply(200, gzip.compress(b"1" * 2000), Content_Encoding="gzip"),
    ],
    ids=["announced", "unannounced", "compressed"],
)
def test_a_large_file_is_refused(serve, tmp_path, monkeypatch, big):
    monkeypatch.setattr(packing, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        fetch(serve(big).url, tmp_path)


def test_a_slow_download_is_given_up(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "TOTAL_SECONDS", -1)
    with pytest.raises(BuildError, match="took over"):
        fetch(serve(reply(200, OLD)).url, tmp_path)


def test_a_password_follows_redirects_only_within_its_site(serve, tmp_path):
    other, home = serve(reply(200, OLD)), serve()
    links = ["/a", f"http://{home.host}/b", other.url.written]
    home.replies = [reply(302, Location=link) for link in links]
    assert fetch(Url(f"http://ann:pw@{home.host}/x.csv"), tmp_path).read_bytes() == OLD
    assert sent(home, "Authorization") == ["Basic YW5uOnB3"] * 3
    assert sent(other, "Authorization") == [None]


def test_a_tag_goes_only_to_the_file_that_it_came_from(serve, tmp_path):
    may, june = reply(302, Location="/may"), reply(302, Location="/june")
    server = serve(may, reply(200, OLD, ETag='"1"'), may, reply(304), june, reply(200, NEW))
    assert [fetch(server.url, tmp_path).read_bytes() for _ in range(3)] == [OLD, OLD, NEW]
    assert sent(server, "If-None-Match")[1::2] == [None, '"1"', None]


def test_variables_reach_the_server_and_not_the_disk(serve, tmp_path, monkeypatch):
    server = serve(reply(200, OLD, ETag='"1"'))
    monkeypatch.setenv("HOST", server.host)
    monkeypatch.setenv("KEY", "hush/&@é")
    monkeypatch.setenv("SIGNED", "a=1&sig=hush%3D")
    fetch(Url("http://ann:${KEY}@${HOST}/homes.csv?key=${KEY}&${SIGNED}"), tmp_path)
    assert server.requests[0].path == "/homes.csv?key=hush%2F%26%40%C3%A9&a=1&sig=hush%3D"
    assert base64.b64decode(sent(server, "Authorization")[0][6:]).decode() == "ann:hush/&@é"
    for path in tmp_path.rglob("*"):
        assert "hush" not in path.name + (path.read_text() if path.is_file() else "")


def test_a_missing_variable_is_named(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("KEY", raising=False)
    with pytest.raises(InputError, match="environment variable KEY"):
        fetch(Url(serve().url.written + "?key=${KEY}"), tmp_path)


@pytest.mark.parametrize("form", ["http://127.0.0.1:{}", "127.0.0.1:{}", "ann:pw@localhost:{}"])
def test_a_proxy_from_the_environment_is_used(serve, tmp_path, monkeypatch, form):
    proxy, origin = serve(reply(200, OLD)), serve(reply(200, NEW))
    monkeypatch.setenv("http_proxy", form.format(proxy.server_port))
    monkeypatch.setenv("no_proxy", "")
    assert fetch(origin.url, tmp_path).read_bytes() == OLD
    assert proxy.requests[0].path == origin.url.written
    assert sent(proxy, "Proxy-Authorization") == ["Basic YW5uOnB3" if "@" in form else None]


def test_a_token_needs_no_password(serve, tmp_path):
    server = serve(reply(200, OLD))
    fetch(Url(f"http://token@{server.host}/homes.csv"), tmp_path)
    assert base64.b64decode(sent(server, "Authorization")[0][6:]) == b"token:"


def test_a_cookie_is_kept_across_redirects(serve, tmp_path):
    server = serve(reply(302, Location="/file", Set_Cookie="visit=7"), reply(200, OLD))
    fetch(server.url, tmp_path)
    assert sent(server, "Cookie") == [None, "visit=7"]


def test_headers_go_to_their_own_site_and_nowhere_else(serve, tmp_path, monkeypatch):
    other = serve(reply(200, OLD, ETag='"1"'))
    home = serve(reply(302, Location="/moved"), reply(302, Location=other.url.written))
    monkeypatch.setenv("KEY", "hush/+=")
    headers = {"Authorization": "Bearer ${KEY}", "x-api-key": "hush"}
    url = input_file({"url": home.url.written, "headers": headers})
    assert fetch(url, tmp_path).read_bytes() == OLD
    assert sent(home, "Authorization") == ["Bearer hush/+="] * 2
    assert sent(home, "X-Api-Key") == ["hush"] * 2
    assert "hush" not in f"{other.requests[0].headers} {url} {url!r}"
    assert not any(b"hush" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    typed = [f"headers.{name}={text}" for name, text in headers.items()]
    assert typed_file([home.url.written, *typed]) == url


def test_a_build_sends_headers_and_keeps_none(serve, project):
    server = serve(reply(200, b"x;y\n1.234;2\n", ETag='"1"'))
    project.write(
        {
            "experiments/first.py": """
                from pathlib import Path
                from report import read_table
                def run(*, data: Path):
                    return {"x": read_table(data)["x"][0]}
            """,
            "report.toml": f"""
                [reports.first.params.data]
                url = "{server.url.written}"
                headers = {{ Authorization = "Bearer ${{TOKEN}}", X-Team = "typed-in-full" }}
                decimal = ","
            """,
        }
    )
    done = project.call("build", "--no-pdf", env={"TOKEN": "hush-hush"})
    assert sent(server, "Authorization") == ["Bearer hush-hush"]
    assert project.report("first").values == {"x": 1234}
    assert not any(b"hush-hush" in content for content in project.files(".").values())
    shown = b"".join(project.files().values()) + (done.stdout + done.stderr).encode()
    assert b"typed-in-full" not in shown


def test_a_header_stays_one_line(serve, tmp_path, monkeypatch):
    address = serve().url.written
    monkeypatch.setenv("KEY", "hush\r\nHost: elsewhere")
    for headers in [{"A": "hush\nB: 1"}, {"A": "${KEY}"}, {"A: hush": "1"}, "A: hush"]:
        with pytest.raises(InputError, match="line") as failure:
            fetch(input_file({"url": address, "headers": headers}), tmp_path)
        assert "hush" not in str(failure.value)


def test_a_page_arrives_only_if_one_is_asked_for(serve, tmp_path):
    page = b"<html><table><tr><td>1</table></html>"
    server = serve(reply(200, page, Content_Type="text/html"))
    with pytest.raises(BuildError, match='Accept = "text/html"'):
        fetch(Url(f"http://{server.host}/export"), tmp_path)
    asked = input_file({"url": f"http://{server.host}/list", "headers": {"Accept": "text/html"}})
    for url in (asked, Url(f"http://{server.host}/list.html")):
        assert fetch(url, tmp_path).read_bytes() == page
    server.replies, server.requests = [reply(302, Location="/enter"), reply(200, LOGIN)], []
    with pytest.raises(BuildError, match="sent a login page"):
        fetch(asked, tmp_path)


@pytest.mark.parametrize("body", [OLD, b"<5,5-9\n1,2\n", b"<?xml version='1.0'?><rates></rates>"])
def test_data_that_is_labelled_as_a_page_arrives(serve, tmp_path, body):
    server = serve(reply(200, body, Content_Type="text/html"))
    assert fetch(server.url, tmp_path).read_bytes() == body


def test_the_system_is_trusted_where_python_has_no_certificates(serve, tmp_path, monkeypatch):
    authority = trustme.CA()
    server = serve(reply(200, OLD), certificate=authority.issue_cert("127.0.0.1"))
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):  # as python.org's installer leaves a Mac
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    assert not ssl.create_default_context().get_ca_certs()
    with pytest.raises(BuildError, match="unable to get local issuer"):
        fetch(server.url, tmp_path)
    authority.cert_pem.write_to_path(keychain := tmp_path / "keychain.pem")
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(keychain)])
    assert fetch(server.url, tmp_path).read_bytes() == OLD


@pytest.mark.parametrize(
    ("host", "until", "cause"),
    [("127.0.0.1", 2001, "certificate has expired"), ("localhost", 2999, "mismatch")],
)
def test_a_bad_certificate_is_explained(serve, tmp_path, monkeypatch, waits, host, until, cause):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ours.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ours.pem"))
    certificate = authority.issue_cert(host, not_after=datetime(until, 1, 1))
    with pytest.raises(BuildError, match=f"not trusted .*{cause}"):
        fetch(serve(reply(200, OLD), certificate=certificate).url, tmp_path)
    assert not waits


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("http://ann:hush@127.0.0.1:81/a.csv?key=hush#hush", "http://127.0.0.1:81/a.csv"),
        ("http://a.invalid/a.csv?mail=a@b&key=hush", "http://a.invalid/a.csv"),
        ("http://ann:hu/s@h@127.0.0.1/a.csv;key=hush", "http://…@127.0.0.1/a.csv"),
        ("http://ann:hu#sh@127.0.0.1/a.csv", "http://…"),
        ("mysql://ann:34/hush@db.invalid/x", "mysql://…@db.invalid/x"),
        ("https://a.invalid/my file.csv?key=hush", "https://a.invalid/my file.csv?…"),
        ("ftp://a.invalid/x,ftp://ann:hush@b.invalid/y", "ftp://a.invalid/x,ftp://b.invalid/y"),
        ("ftp://a.invalid/?next=ftp://b.invalid/&key=hush", "ftp://a.invalid/"),
        ("ann:hush@tcp(db.invalid)/x", "…@tcp(db.invalid)/x"),
        ("a.invalid/x?key=hush", "a.invalid/x?…"),
        ("host=db.invalid password=hush", "host=db.invalid password=…"),
        ({"ftp://a/?hush": 1, "ftp://a/?hush2": 2}, {"ftp://a/": 1, "ftp://a/ (2)": 2}),
        ({"url": "ftp://a/", "headers": {"Key": "hush"}}, {"url": "ftp://a/", "headers": "…"}),
    ],
)
def test_an_address_is_shown_without_secrets(written, shown):
    assert without_secrets(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "http://[::1]:81/v@2/${KEY}.csv",
        "https://cdn.invalid/sets@2/cars.csv",
        "See https://a.invalid/x. Is it new? Ask ann@a.invalid at 12:30.",
        "mailto:ann@a.invalid",
        "sqlite:///data/sales.db",
    ],
)
def test_text_with_no_secret_is_shown_whole(text):
    assert without_secrets(text) == text


def test_no_password_shows_whatever_it_holds():
    rng = random.Random(5)
    pieces = [*"/?#@:;, =&%.[]", "8", "88", "Z", "Z.Z"]
    for _ in range(3000):
        password, key = ("".join(rng.choices(pieces, k=rng.randrange(1, 6))) for _ in range(2))
        before = rng.choice(["", "see ", "https://a.invalid/x,", "jdbc:"])
        text = f"{before}pg://ann:{password}@db.invalid{rng.choice(['', ':54'])}/x?key={key}"
        assert not {"Z", "8"} & set(without_secrets(text)), text


@pytest.mark.parametrize(
    ("form", "cause"), [("http://{}:hush/a.csv", "not a valid"), ("https://{}/?hush", "secure")]
)
def test_a_wrong_address_is_explained(serve, tmp_path, form, cause):
    server = serve()
    server.RequestHandlerClass = lambda link, *_: (link.recv(9999), link.sendall(reply(400)))
    with pytest.raises(LabpressError, match=cause) as failure:
        fetch(Url(form.format(server.host)), tmp_path)
    assert "hush" not in str(failure.value)
