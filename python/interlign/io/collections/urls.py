"""Hosts, registered domains and comparable forms of URLs."""

import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

_URL = re.compile(r"(?i)[a-z]++://")
_HOST = re.compile(r"(?:[\w-]++\.)++([a-z]{2,}|xn--\w++|\d++)(?::\d++)?")
_RESERVED_DOMAINS = ("example", "test", "invalid", "localhost", "local", "internal")  # RFC 6761
_INDEX_PAGE = re.compile(r"(?:^|/)(?:index\.(?:html?|php))?$|\.html?$")


def is_url(value: object) -> bool:
    return isinstance(value, str) and bool(_URL.match(value))


def host_of(url: object) -> str | None:
    """In lower case and without `www.`."""
    if not isinstance(url, str) or "/" not in url:
        return None
    try:
        if "//" in url:
            host = urlsplit(url).hostname
        else:  # as in a mirrored site: example.org/page.html
            host = urlsplit("//" + url).hostname if "." in url.partition("/")[0] else None
    except ValueError:
        return None
    return host.removeprefix("www.") if host else None


@lru_cache(1 << 16)
def domain_of(host: str) -> str:
    """`example.co.uk` for `de.example.co.uk`, by the Public Suffix List."""
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host if is_address else _public_suffixes().privatesuffix(host) or host


def mirrored_url(path: str) -> str | None:
    """The URL of a file that wget or HTTrack saved below a folder named after its host."""
    *folders, _ = parts = path.split("/")
    first = next((i for i, folder in enumerate(folders) if _is_host(folder)), None)
    return None if first is None else "https://" + "/".join(parts[first:])


def resolved(base: str | None, link: str) -> str:
    try:
        return urljoin(base or "", link)
    except ValueError:
        return link


def url_key(url: str) -> str:
    """The same for the spellings that a page has in links, in a crawl and in a mirror."""
    rest = _URL.sub("", url.partition("#")[0], count=1).removeprefix("www.")
    return _INDEX_PAGE.sub("", unquote(rest))


@lru_cache(1 << 12)
def _is_host(name: str) -> bool:
    match = _HOST.fullmatch(name.lower())
    if match is None or match[1].isdigit():
        return match is not None and name.count(".") == 3
    suffix = _public_suffixes().publicsuffix(name.partition(":")[0], accept_unknown=False)
    return match[1] in _RESERVED_DOMAINS or suffix is not None


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
