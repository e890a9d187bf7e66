"""Carries a span of tokens across a pair's links."""

import unicodedata

# What a token with no link costs inside a span, in links.
UNLINKED_COST = 0.15
_ORDINAL = "第"  # A prefix of numbers in Chinese and Japanese.


def project_tokens(
    links: list[tuple[int, int, float]], inside: range, here: list[str], across: list[str]
) -> tuple[int, int] | None:
    """The first and last of the tokens `across` that best translate here[inside].

    A link (here, across, probability) counts for its token across if it comes from inside, and
    against it otherwise. The best run of tokens is the maximum subarray (Kadane's algorithm).
    """
    within, without = [0.0] * len(across), [0.0] * len(across)
    for i, j, probability in links:
        scores = within if i in inside else without
        scores[j] = max(scores[j], probability)
    best, found, total, start = 0.0, None, 0.0, 0
    for k, (gain, loss) in enumerate(zip(within, without, strict=True)):
        if total <= 0:
            total, start = 0.0, k
        total += gain - loss / 2 if gain else -max(loss, UNLINKED_COST)
        if total > best:
            best, found = total, [start, k]
    if found is None:
        return None

    # A word at the span's edge that has no link takes a neighbouring word that has none.
    linked = {i for i, _, _ in links}
    for end, step in (0, -1), (-1, 1):
        beside = found[end] + step
        is_loose = inside[end] not in linked and len(here[inside[end]].encode()) > 3
        if (
            is_loose
            and 0 <= beside < len(across)
            and not without[beside]
            and across[beside].isalpha()
        ):
            found[end] = beside
    first, last = found
    if first > 0 and across[first - 1] == _ORDINAL and across[first][:1].isdigit():
        first -= 1
    if sum(_is_bracket(here[k]) for k in inside) % 2 == 0:
        return _balanced(first, last, across, without)
    return first, last


def _is_bracket(token: str) -> bool:
    return len(token) == 1 and (
        token == '"' or unicodedata.category(token) in ("Ps", "Pe", "Pi", "Pf")
    )


def _balanced(first: int, last: int, tokens: list[str], taken: list[float]) -> tuple[int, int]:
    """Close an open bracket or quotation, if only tokens without other links lie before its end."""
    brackets = [k for k in range(first, last + 1) if _is_bracket(tokens[k])]
    if len(brackets) % 2 == 0:
        return first, last
    closes = unicodedata.category(tokens[brackets[0]]) in ("Pe", "Pf")
    for k in range(first - 1, -1, -1) if closes else range(last + 1, len(tokens)):
        if _is_bracket(tokens[k]):
            return min(first, k), max(last, k)
        if taken[k]:
            break
    return first, last
