"""Projects the <a> elements of the Debian Reference from its English paragraphs to a translation's.

Needs Debian's debian-reference-{en,de,ja,zh-cn,fr}, installed or unpacked in $INTERLIGN_DEBIAN.
"""

import html
import os
import re
from pathlib import Path

import interlign

FOLDER = Path(os.environ.get("INTERLIGN_DEBIAN", "/"), "usr/share/debian-reference")


def paragraphs(page):
    """Each one's text, and the span of each address that it links once."""
    for markup in re.findall(r"(?s)<p>(.*?)</p>", page.read_text("utf-8")):
        text, spans = "", {}
        for part in re.split(r"(<a [^>]*href.*?</a>)", " ".join(markup.split())):
            start, text = len(text), text + html.unescape(re.sub("<.*?>", "", part))
            if address := re.match(r'<a [^>]*href="(.*?)"', part):
                key = re.sub(r"\.[-a-z]+\.html", "", address[1])
                span = len(text) - len(text[start:].lstrip()), len(text.rstrip())
                spans[key] = None if key in spans or span[0] >= span[1] else span
        yield text, spans


def load(language):
    """The translated paragraphs, and for each the (English span, translated span) of its links."""
    pairs = {}
    for page in sorted(FOLDER.glob("*.en.html")):
        sides = [
            list(paragraphs(page.with_name(page.name.replace(".en.", f".{code}."))))
            for code in ("en", language)
        ]
        for (source, here), (target, across) in zip(*sides, strict=False):
            if source != target and len(sides[0]) == len(sides[1]):
                pairs[source, target] = [
                    (here[k], across[k]) for k in here if here[k] and across.get(k)
                ]
    return list(pairs), list(pairs.values())


def row(language):
    pairs, spans = load(language)
    together = interlign.align_words(pairs, raw=True)
    alone = [
        own and interlign.align_words([pair], raw=True, languages=("en", language))[0]
        for pair, own in zip(pairs, spans, strict=True)
    ]
    shares = []
    for aligned in (together, alone):
        right = [
            pair.project(*a) == b for pair, own in zip(aligned, spans, strict=True) for a, b in own
        ]
        shares.append(sum(right) / len(right))
    return language, len(right), *shares
