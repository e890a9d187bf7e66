"""Cuts raw text of any script into the tokens that word alignment links, and keeps their places."""

import regex

Span = tuple[int, int]

# Scripts that are written without spaces between words.
UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\uff9e\uff9f\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{M}\p{Nl}]]"
)
_LETTER = rf"[[\p{{L}}\p{{N}}_]--{UNSPACED}]"
_INNER = rf"[[\p{{L}}\p{{N}}_\p{{M}}\u200c\u200d\u00ad\u2060]--{UNSPACED}]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    {UNSPACED} (?: {UNSPACED} | \p{{M}} )*
    | \p{{Latin}}{{1,2}} ['\u2019] (?= \p{{Latin}}{{3}} )              # l' homme
    | (?: (?<= \p{{Latin}} ) ['\u2019] (?= \p{{Latin}} ) | {_LETTER} )  # it 's
      (?: {_INNER}+ | (?<= \d ) [.,:] (?= \d ) )*                       # 1,250.5
    | \.{{2,}}
    | (?! [\s\p{{Cc}}\p{{Cf}}] ) \X
    """
)
_find_unspaced = regex.compile(f"(?V1){UNSPACED}").search


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _find_unspaced(text) is not None


def tokenise(text: str) -> list[str]:
    """Words, numbers and marks, as written. ICU's dictionaries cut the scripts without spaces."""
    tokens: list[str] = _TOKEN.findall(text)
    if not has_unspaced(text):
        return tokens
    from icu4py.breakers import WordBreaker

    return [word for t in tokens for word in (WordBreaker(t, "und") if has_unspaced(t) else [t])]


def token_spans(text: str, tokens: list[str]) -> list[Span]:
    """The start and end of each of the text's tokens, in characters."""
    end = 0
    return [(start := text.index(token, end), end := start + len(token)) for token in tokens]
