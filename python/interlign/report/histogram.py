"""The histogram of scores, as SVG."""

import numpy as np
from numpy.typing import NDArray

_BINS = 40
_WIDTH, _HEIGHT, _MARGIN = 1000, 150, 24


def histogram(scores: NDArray[np.float64], threshold: float | None) -> str:
    """Heights follow the square root of the count, so that the doubtful few stay visible."""
    low = -1.0 if scores.min(initial=0) < 0 else 0.0
    scores = np.clip(scores, low, 1)
    counts, edges = np.histogram(scores, _BINS, (low, 1))
    kept, _ = np.histogram(scores if threshold is None else scores[scores >= threshold], edges)
    scale = (_HEIGHT - _MARGIN) / np.sqrt(max(counts.max(), 1))

    def x(score: float) -> float:
        return round(_WIDTH * (min(max(score, low), 1) - low) / (1 - low), 1)

    parts = []
    for left, right, count, above in zip(edges[:-1], edges[1:], counts, kept, strict=True):
        if not count:
            continue
        tip = f"<title>{left:.3f} to {right:.3f}: {count:,}</title>"
        height = max(scale * np.sqrt(count), 1)
        for kind, share in (("dropped", 1), ("kept", above / count)):
            parts.append(
                f'<rect class="{kind}" x="{x(left) + 1}" width="{_WIDTH / _BINS - 2}" '
                f'y="{_HEIGHT - share * height:.1f}" height="{share * height:.1f}">{tip}</rect>'
            )
        label = f"{count}" if count < 1000 else f"{count / 1000:.{int(count < 9950)}f}k"
        parts.append(_text(x((left + right) / 2), _HEIGHT - height - 4, label, "count"))
    parts.append(f'<path class="axis" d="M0 {_HEIGHT}H{_WIDTH}"/>')
    parts += [_text(x(tick), _HEIGHT + 16, f"{tick:.1f}") for tick in np.linspace(low, 1, 11)]
    if threshold is not None:
        parts.append(f'<path class="threshold" d="M{x(threshold)} 0V{_HEIGHT}"/>')
        middle = min(max(x(threshold), 40), _WIDTH - 40)
        parts.append(_text(middle, -5, f"threshold {threshold:g}", "threshold"))
    box = f"-12 -20 {_WIDTH + 24} {_HEIGHT + 44}"
    return (
        f'<svg viewBox="{box}" role="img" aria-label="Histogram of scores">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, kind: str = "tick") -> str:
    return f'<text class="{kind}" x="{x}" y="{y:.1f}" text-anchor="middle">{text}</text>'
