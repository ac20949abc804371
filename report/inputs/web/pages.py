"""Telling a login or error page from the file that was asked for."""

import re
from pathlib import Path

from report.errors import BuildError
from report.inputs.urls import Url

BYTES_SEARCHED = 200_000
_MARKUP = re.compile(r"[\ufeff\s]*<")
_PAGE_START = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)
_FIRST_TAG = re.compile(r"<(?:!doctype html|[a-z][^<>]*>)", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(r"type\s*=\s*[\"']?password", re.IGNORECASE)
_LOGIN_TITLE = re.compile(r"<title>[^<]{0,100}\b(log|sign)[ -]?(in|on)\b", re.IGNORECASE)


def refuse_stray_page(url: Url, file: Path, content_type: str, was_redirected: bool) -> None:
    """Servers send such pages with status 200, and most readers would make a table of one."""
    with file.open("rb") as opened:
        text = opened.read(BYTES_SEARCHED).decode(errors="replace")
    if not _is_page(text, content_type):
        return
    if _LOGIN_TITLE.search(text) or (was_redirected and _PASSWORD_FIELD.search(text)):
        raise BuildError(f"Cannot fetch {url}: the server sent a login page.")
    if not _asks_for_page(url):
        raise BuildError(
            f"Cannot fetch {url}: the server sent a web page, such as a login or error page. If a "
            'page is what you want, give { url = "…", headers = { Accept = "text/html" } }.'
        )


def _is_page(text: str, content_type: str) -> bool:
    # The type alone proves nothing: many scripts serve CSV and XML as text/html.
    if not _MARKUP.match(text) or not (first_tag := _FIRST_TAG.search(text)):
        return False
    is_fragment = "html" in content_type.lower() and "<?xml" not in text[: first_tag.start()]
    return is_fragment or _PAGE_START.match(first_tag[0]) is not None


def _asks_for_page(url: Url) -> bool:
    is_named_as_page = url.file_name.lower().endswith((".htm", ".html", ".xhtml"))
    return is_named_as_page or "html" in url.headers_to_send().get("Accept", "")
