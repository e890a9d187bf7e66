"""Carries a span of tokens across a pair's links."""

from collections.abc import Iterable

# What a token with no link costs inside a span, in links.
UNLINKED_COST = 0.15


def project_tokens(
    links: Iterable[tuple[int, int, float]], inside: range, size: int
) -> tuple[int, int] | None:
    """The first and last of the `size` tokens across that best translate those `inside`.

    A link (here, across, probability) counts for its token across if it comes from inside, and
    against it otherwise. The best run of tokens is the maximum subarray (Kadane's algorithm).
    """
    within, without = [0.0] * size, [0.0] * size
    for here, across, probability in links:
        scores = within if here in inside else without
        scores[across] = max(scores[across], probability)
    best, found, total, first = 0.0, None, 0.0, 0
    for k, (gain, loss) in enumerate(zip(within, without, strict=True)):
        if total <= 0:
            total, first = 0.0, k
        total += gain - loss / 2 if gain else -max(loss, UNLINKED_COST)
        if total > best:
            best, found = total, (first, k)
    return found
