"""The report of a document alignment."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from interlign.execution.progress import stage
from interlign.io.files import StrPath
from interlign.io.writers.display import escape, shortened
from interlign.report.excerpts import Excerpt
from interlign.report.histogram import histogram
from interlign.report.left_out import left_out_section
from interlign.report.page import document_html, pair_html, search_box, write_page
from interlign.report.samples import first_then_spread, spread

if TYPE_CHECKING:
    from interlign.documents.explanation import Support
    from interlign.documents.result import Result
    from interlign.documents.summary import SideSummary

MAX_PAIRS = 500
MAX_UNMATCHED = 200

_PAIR_CHARACTERS, _UNMATCHED_CHARACTERS = 1200, 300
_LISTED_WORDS, _MARKED_WORDS = 10, 15

Texts = Sequence[dict[Any, str]]


def write_report(result: "Result", path: StrPath) -> None:
    """Write one HTML page for judging a result. A large result is sampled, and the page says so."""
    pairs = result.pairs
    best = np.arange(len(pairs)) if pairs.rank is None else np.flatnonzero(pairs.rank == 1)
    rising = best[np.argsort(pairs.score[best], kind="stable")]
    rows = rising[first_then_spread(len(rising), MAX_PAIRS)].tolist()
    all_unmatched = result.unmatched_source, result.unmatched_target
    unmatched = [[ids[k] for k in spread(len(ids), MAX_UNMATCHED)] for ids in all_unmatched]

    with stage("Writing the report"):
        texts = [
            collection.texts([*(ids[row] for row in rows), *alone], length=_PAIR_CHARACTERS + 1)
            for collection, ids, alone in zip(
                result.collections, (pairs.source, pairs.target), unmatched, strict=True
            )
        ]
        support = result.explain_all((pairs.source[row], pairs.target[row]) for row in rows)
        shown = "Least certain first."
        if len(rows) < len(best):
            shown = (
                f"A sample of {len(rows):,} of the {len(best):,} pairs, least certain first: the "
                f"lowest {MAX_PAIRS // 2:,}, then an even spread of the rest. "
                "Only these are searched."
            )
        if pairs.rank is not None:
            shown += " Only each document's best candidate is shown."
        lists = (
            _unmatched(side, ids, len(everything), found)
            for side, ids, everything, found in zip(
                ("Source", "Target"), unmatched, all_unmatched, texts, strict=True
            )
        )
        parts = [
            _overview(result),
            "<div>",
            search_box("Search ids and texts"),
            '<h2 id="pairs">Pairs</h2>',
            f'<p class="note">{shown} Long texts are cut short. Point at a marked word to see its '
            "partner.</p>"
            if rows
            else "<p>No pair was found.</p>",
            *(_pair(result, row, texts, own) for row, own in zip(rows, support, strict=True)),
            '<h2 id="unmatched">Unmatched documents</h2>',
            f'<div class="columns">{"".join(lists)}</div>',
            left_out_section(result.collections),
            "</div>",
        ]
        write_page(path, "Document alignment", "\n".join(parts))


def _overview(result: "Result") -> str:
    summary = result.summary
    sides = summary.source, summary.target
    names = [f"<bdi>{escape(collection.name)}</bdi>" for collection in result.collections]
    figures = [
        (summary.pairs, "#pairs", "pairs" if result.pairs.rank is None else "candidates"),
        (sides[0].unmatched, "#unmatched", f"unmatched of {sides[0].documents:,} source documents"),
        (sides[1].unmatched, "#unmatched", f"unmatched of {sides[1].documents:,} target documents"),
    ]
    meaning = "the probability that a pair is right" if summary.method == "auto" else "a cosine"
    turned_away = len(result.all_scores) - summary.pairs
    below = f" In grey: {turned_away:,} below the threshold, left out." if turned_away else ""
    return f"""<p class="note">{" and ".join(names)}, by the method {escape(summary.method)}.</p>
<div class="figures">{"".join(f'<a href="{to}"><b>{n:,}</b>{what}</a>' for n, to, what in figures)}
</div>
<h2>Scores</h2>
<p class="note">A score is {meaning}.{below} Heights are on a square-root scale.</p>
{histogram(result.all_scores, summary.threshold)}
<h2>Dictionary coverage</h2>
<p class="note">The share of the running words that the dictionary knows, and the commonest unknown
words with their counts.</p>
<div class="columns">{_coverage("Source", sides[0])}{_coverage("Target", sides[1])}</div>"""


def _coverage(name: str, side: "SideSummary") -> str:
    words = " ".join(
        f'<span class="word"><bdi>{escape(word)}</bdi> <small>{count:,}</small></span>'
        for word, count in side.unknown_words.items()
    )
    return (
        f"<div><h3>{name} ({escape(side.language)}): {side.coverage:.0%}</h3>"
        f'<div class="meter"><div style="width:{side.coverage:.1%}"></div></div>{words}</div>'
    )


def _pair(result: "Result", row: int, texts: Texts, support: "list[Support]") -> str:
    ids = result.pairs.source[row], result.pairs.target[row]
    source, target = (Excerpt(texts[side][ids[side]], _PAIR_CHARACTERS) for side in (0, 1))
    visible = ((a, b) for a, b, _ in support if source.find(a) and target.find(b))
    marks = list(islice(visible, _MARKED_WORDS))
    words = " ".join(
        f'<span class="word"><bdi>{escape(a)}</bdi> ↔ <bdi>{escape(b)}</bdi></span>'
        for a, b, _ in support[:_LISTED_WORDS]
    )
    left = document_html(ids[0], source.html(marks))
    right = document_html(ids[1], target.html(m[::-1] for m in marks))
    return pair_html(result.pairs.score[row], left, right, words)


def _unmatched(side: str, ids: list[Any], total: int, texts: dict[Any, str]) -> str:
    count = f"{total:,}" if len(ids) == total else f"a sample of {len(ids):,} of {total:,}"
    excerpts = (escape(shortened(texts[key], _UNMATCHED_CHARACTERS)) for key in ids)
    documents = map(document_html, ids, excerpts)
    items = (f'<section class="item">{html}</section>' for html in documents)
    return f"<div><h3>{side}: {count}</h3>{''.join(items)}</div>"
