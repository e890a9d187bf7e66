"""The files and pages that gave no document."""

from collections import defaultdict
from collections.abc import Iterable

from interlign.io.collections import Collection
from interlign.io.writers.display import escape

MAX_LISTED = 200


def left_out_section(collections: Iterable[Collection]) -> str:
    """By cause, each with its count and its first ids. Empty if nothing was left out."""
    columns = []
    for collection in collections:
        by_cause = defaultdict(list)
        for key, cause in collection.left_out:
            by_cause[cause].append(key)
        commonest = sorted(by_cause.items(), key=lambda item: -len(item[1]))[:MAX_LISTED]
        if commonest:
            title = f"<h3><bdi>{escape(collection.name)}</bdi>: {len(collection.left_out):,}</h3>"
            columns.append(f"<div>{title}{''.join(_cause(*item) for item in commonest)}</div>")
    heading = '<h2 id="left-out">Left out</h2>'
    return f'{heading}<div class="columns">{"".join(columns)}</div>' if columns else ""


def _cause(cause: str, ids: list[str]) -> str:
    names = "<br>".join(f"<bdi>{escape(key)}</bdi>" for key in ids[:MAX_LISTED])
    more = f"<br>and {len(ids) - MAX_LISTED:,} more" * (len(ids) > MAX_LISTED)
    heading = f"<h3>{escape(cause)}: {len(ids):,}</h3>"
    return f'<section class="item">{heading}<p class="text">{names}{more}</p></section>'
