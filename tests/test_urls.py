"""fetch against a real server on loopback."""

import base64
import gzip
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from report import BuildError, InputError, LabpressError
from report.inputs import urls
from report.inputs.urls import Url, fetch, is_url

OLD, NEW = b"x,y\n1,2\n", b"x,y\n3,4\n"
MONDAY, TUESDAY = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"


def reply(status=200, body=b"", **headers):
    headers = {"Content_Length": len(body)} | headers
    lines = [f"{k.replace('_', '-')}: {v}\r\n" for k, v in headers.items() if v is not None]
    return f"HTTP/1.1 {status} Words\r\n{''.join(lines)}\r\n".encode() + body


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

    def serve(*replies):
        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.replies, server.requests = replies, []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = Url(f"http://{server.host}/homes.csv")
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
    monkeypatch.setattr(urls, "time", SimpleNamespace(sleep=waits.append, monotonic=time.monotonic))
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


@pytest.mark.parametrize(("now", "condition"), [(TUESDAY, MONDAY), (MONDAY, None)])
def test_a_date_is_trusted_only_once_its_second_has_passed(serve, tmp_path, now, condition):
    server = serve(reply(200, OLD, Last_Modified=MONDAY, Date=now))
    fetch(server.url, tmp_path)
    fetch(server.url, tmp_path)
    assert sent(server, "If-Modified-Since") == [None, condition]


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
        (reply(503), "answered 503", 3),
        (reply(404), "answered 404", 1),
        (reply(206, NEW), "answered 206", 1),
        (reply(304), "answered 304", 1),
        (reply(302, Location="/again?key=hush"), "too many redirects", 11),
    ],
)
def test_a_bad_reply_fails_and_tells_no_secret(serve, tmp_path, monkeypatch, bad, cause, tries):
    server = serve(reply(200, OLD), bad)
    url = Url(f"http://ann:hush@{server.host}/homes.csv?key=hush")
    copy = fetch(url, tmp_path)
    if bad is None:
        monkeypatch.setattr(urls, "SILENCE_SECONDS", 0.05)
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
    monkeypatch.setattr(urls, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        fetch(serve(big).url, tmp_path)


def test_a_slow_download_is_given_up(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(urls, "TOTAL_SECONDS", -1)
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


def test_a_proxy_from_the_environment_is_used(serve, tmp_path, monkeypatch):
    proxy, origin = serve(reply(200, OLD)), serve(reply(200, NEW))
    monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
    monkeypatch.setenv("no_proxy", "")
    assert fetch(origin.url, tmp_path).read_bytes() == OLD
    assert proxy.requests[0].path == origin.url.written


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("http://ann:hush@127.0.0.1:81/a.csv?key=hush#hush", "http://127.0.0.1:81/a.csv"),
        ("http://ann:pw@127.0.0.1/a.csv?mail=a@b&key=hush", "http://127.0.0.1/a.csv"),
        ("http://ann:hu/s@h@127.0.0.1/a.csv;key=hush", "http://127.0.0.1/a.csv"),
        ("http://ann:hu#sh@127.0.0.1/a.csv", "http://…"),
        ("http://[::1]:81/v@2/${KEY}.csv", "http://[::1]:81/v@2/${KEY}.csv"),
    ],
)
def test_an_address_is_shown_without_secrets(written, shown):
    assert str(Url(written)) == shown


@pytest.mark.parametrize(
    ("form", "cause"), [("http://{}:hush/a.csv", "not a valid"), ("https://{}/?hush", "secure")]
)
def test_a_wrong_address_is_explained(serve, tmp_path, form, cause):
    server = serve()
    server.RequestHandlerClass = lambda link, *_: (link.recv(9999), link.sendall(reply(400)))
    with pytest.raises(LabpressError, match=cause) as failure:
        fetch(Url(form.format(server.host)), tmp_path)
    assert "hush" not in str(failure.value)
