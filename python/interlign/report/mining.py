"""The report of a mining run: where each page went, and samples of each language pair."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from interlign.execution.progress import stage
from interlign.io.collections.urls import host_of, is_url
from interlign.io.files import StrPath
from interlign.io.writers.display import escape, shortened
from interlign.mining.result import CAUSES, NO_PARTNER
from interlign.mining.summary import aside_label, listed_languages, why_empty
from interlign.report.histogram import histogram
from interlign.report.left_out import left_out_section
from interlign.report.page import document_html, pair_html, search_box, write_page
from interlign.report.samples import first_then_spread, spread
from interlign.report.sentences import sentence_sections

if TYPE_CHECKING:
    from interlign.mining.result import MinedPair, MiningResult

DOCUMENT_PAIRS, SENTENCE_PAIRS, UNPAIRED, HOSTS = 40, 100, 50, 30

_CHARACTERS = 500


def write_mining_report(result: "MiningResult", path: StrPath) -> None:
    """Write one HTML page for judging a run. It holds samples, and says so."""
    with stage("Writing the report"):
        parts = [_overview(result), _hosts(result), "<div>", search_box("Search ids and texts")]
        for place, (name, pair) in enumerate(result.items(), 1):
            parts.append(f'<h1 id="{escape(name)}">{escape(name)}</h1>')
            if not len(pair.sentences):
                parts.append(f"<p>Empty: {escape(why_empty(result, place))}.</p>")
            if len(pair.documents):
                parts += ["<details><summary>Document pairs</summary>", *_documents(result, pair)]
                parts.append("</details><details open><summary>Sentence pairs</summary>")
                parts += [sentence_sections(pair.sentences, name, SENTENCE_PAIRS), "</details>"]
        parts += [*_unpaired(result), left_out_section([result.pages.collection]), "</div>"]
        write_page(path, "Parallel corpus", "\n".join(parts))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Strings are HTML."""
    cells = (
        "".join(
            f"<td>{cell:,}</td>" if isinstance(cell, int) else f"<th>{cell}</th>" for cell in row
        )
        for row in [header, *rows]
    )
    return f'<table class="counts"><tr>{"</tr><tr>".join(cells)}</tr></table>'


def _overview(result: "MiningResult") -> str:
    pages, routes, collection = result.pages, result.routes, result.pages.collection
    aside = {why: len(routes.rows(why)) for why in CAUSES}
    figures = [
        *((len(routes.rows(k)), "", f"in {name}") for k, name in enumerate(result.languages)),
        *((n, f"aside{why:d}", aside_label(why, n)) for why, n in aside.items()),
        (len(collection.left_out), "left-out", "not read"),
    ]
    boxes = "".join(
        f'<a href="#{to or "unpaired"}"><b>{count:,}</b>{escape(what)}</a>'
        for count, to, what in figures
        if count or not to
    )
    rows = [
        [
            f'<a href="#{escape(name)}">{escape(name)}</a>',
            len(pair.documents),
            len(routes.rows(place)) - len(pair.documents),
            len(pair.sentences),
            sum(pair.sentences.left_out.values()),
        ]
        for place, (name, pair) in enumerate(result.items(), 1)
    ]
    header = [
        "",
        "Document pairs",
        "Translations without a partner",
        "Sentence pairs",
        "Sentence pairs left out",
    ]
    others = listed_languages(result)
    return (
        f'<p class="note">Pages in <bdi>{escape(collection.name)}</bdi>: {len(pages):,}.'
        f"{f' Other languages: {escape(others)}.' * bool(others)}</p>"
        f'<div class="figures">{boxes}</div>{_table(header, rows)}'
    )


def _hosts(result: "MiningResult") -> str:
    counts = [
        Counter(host_of(key) for key in pair.documents.source if is_url(key))
        for pair in result.values()
    ]
    totals = sum(counts, Counter[str | None]())
    if len(totals) < 2:
        return ""
    rows = [[escape(host), *(own[host] for own in counts)] for host, _ in totals.most_common(HOSTS)]
    note = f"The first {HOSTS} of {len(totals):,} hosts." * (len(totals) > HOSTS)
    table = _table(["", *map(escape, result)], rows)
    return f'<h2>Document pairs by host</h2><p class="note">{note}</p>{table}'


def _documents(result: "MiningResult", pair: "MinedPair") -> Iterator[str]:
    rising = np.arange(len(pair.rows))[::-1]
    shown = pair.rows[rising[first_then_spread(len(rising), DOCUMENT_PAIRS)]]
    yield histogram(pair.all_scores, pair.sentences.min_score)
    yield f'<p class="note">Least certain first: {len(shown):,} of {len(pair.rows):,}.</p>'
    sides = _pages(result, shown.rows), _pages(result, shown.cols)
    yield from map(pair_html, shown.scores, *sides)


def _unpaired(result: "MiningResult") -> Iterator[str]:
    rows = result.unpaired_rows()
    places = result.routes.places[rows]
    yield '<h1 id="unpaired">Pages in no pair</h1><p class="note">--unmatched lists them all.</p>'
    titles = {k: f"{name}, {NO_PARTNER}" for k, name in enumerate(result.languages)}
    for place, title in [*titles.items(), *CAUSES.items()]:
        if len(own := rows[places == place]):
            sample = f" (a sample of {UNPAIRED})" * (len(own) > UNPAIRED)
            yield f"<details><summary>{escape(title)}: {len(own):,}{sample}</summary>"
            yield f'<div class="columns" id="aside{place:d}">'
            pages = _pages(result, own[spread(len(own), UNPAIRED)])
            yield from (f'<section class="item">{page}</section>' for page in pages)
            yield "</div></details>"


def _pages(result: "MiningResult", rows: NDArray[np.integer]) -> list[str]:
    """The id, the language and the beginning of each."""
    rising = np.sort(rows)
    texts = (text for batch in result.pages.subset(rising).batches() for text in batch.prose)
    html = {
        row: document_html(
            result.pages.ids[row],
            escape(shortened(text, _CHARACTERS)),
            f" ({result.routes.codes[row]})",
        )
        for row, text in zip(rising.tolist(), texts, strict=True)
    }
    return [html[row] for row in rows.tolist()]
