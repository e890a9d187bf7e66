"""The visible text of HTML and Markdown, a paragraph a line."""

import re


def declares_encoding(content: bytes) -> bool:
    return bool(re.search(rb"(?i)<meta[^>]*charset\s*=\s*[\"']?+(?!utf-?8)", content[:1024]))


def html_text(content: str | bytes) -> str:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(content)
    tree.strip_tags(["script", "style"])
    return tree.text(separator=" ")


def markdown_text(content: str) -> str:
    return content
