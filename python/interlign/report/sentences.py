"""The report of a sentence alignment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from interlign.execution.progress import stage
from interlign.io.files import StrPath
from interlign.io.writers.display import escape, shortened
from interlign.report.histogram import histogram
from interlign.report.page import pair_html, search_box, write_page
from interlign.report.samples import first_then_spread, spread
from interlign.sentences.cleaning import Verdict
from interlign.sentences.pipeline import LEFT_OUT

if TYPE_CHECKING:
    from interlign.sentences.result import BeadBlock, SentenceAlignment

MAX_PAIRS, MAX_LEFT_OUT = 500, 50

_CONTEXT_CHARACTERS, _PAIR_CHARACTERS = 200, 2000


def write_sentence_report(result: "SentenceAlignment", path: StrPath) -> None:
    """Write one HTML page for judging a result. A large result is sampled, and the page says so."""
    with stage("Writing the report"):
        body = search_box("Search ids and texts") + sentence_sections(result)
        write_page(path, "Sentence alignment", body)


def sentence_sections(result: "SentenceAlignment", anchor: str = "", most: int = MAX_PAIRS) -> str:
    """The figures, pairs in context, and what was left out. `anchor` begins each id in the page."""
    scores, verdicts = result.bead_column("score"), result.bead_column("verdict")
    chosen: dict[Verdict, NDArray[np.intp]] = {}
    for verdict in Verdict:
        rows = np.flatnonzero(verdicts == verdict)
        rising = rows[np.argsort(scores[rows], kind="stable")]
        if verdict == Verdict.KEPT:
            chosen[verdict] = rising[first_then_spread(len(rising), most)]
        else:
            chosen[verdict] = rising[spread(len(rising), MAX_LEFT_OUT)]
    items = dict(_items(result, np.sort(np.concatenate(list(chosen.values())))))

    monotone, sentences = result.modes.count("monotone"), result.sentence_counts
    parts, figures = [], []
    for verdict, rows in chosen.items():
        count, name = int(np.sum(verdicts == verdict)), verdict.name.lower()
        if not count and verdict != Verdict.KEPT:
            continue
        title = f"Left out: {LEFT_OUT[name]}" if name in LEFT_OUT else "Sentence pairs"
        figures.append(f'<a href="#{escape(anchor)}{name}"><b>{count:,}</b>{title.lower()}</a>')
        note = (
            "Least certain first, between the sentences around them."
            if count
            else "None was found."
        )
        if len(rows) < count:
            note += f" This is a sample of {len(rows):,} of the {count:,}; only these are searched."
        parts.append(f'<h2 id="{escape(anchor)}{name}">{title}</h2><p class="note">{note}</p>')
        parts += [items[row] for row in rows.tolist()]
    scored = scores[(verdicts == Verdict.KEPT) | (verdicts == Verdict.LOW_SCORE)].astype(float)
    overview = (
        f'<p class="note">{sentences[0]:,} sentences ({escape(result.languages[0])}) and '
        f"{sentences[1]:,} ({escape(result.languages[1])}). Document pairs: {monotone:,} monotone, "
        f"{len(result.modes) - monotone:,} comparable.</p>"
        f'<div class="figures">{"".join(figures)}</div>'
    )
    return "\n".join([overview, histogram(scored, result.min_score), *parts])


def _items(result: "SentenceAlignment", rows: NDArray[np.intp]) -> Iterator[tuple[int, str]]:
    """The HTML of these beads, which are numbered through all blocks."""
    first = 0
    for block in result.blocks(all_beads=True):
        for row in rows[(rows >= first) & (rows < first + len(block.spans))].tolist():
            yield row, _item(block, row - first)
        first += len(block.spans)


def _item(block: "BeadBlock", row: int) -> str:
    span, sides = block.spans[row], []
    for side, text in enumerate(block.text):
        begin, end = text.documents[span["pair"] : span["pair"] + 2]
        first, last = begin + span["first"][side], begin + span["last"][side]
        runs = np.array(
            [[max(first - 1, begin), first, last + 1], [first - 1, last, min(last + 1, end - 1)]]
        )
        before, own, after = text.joined(runs[0], runs[1])
        before = "…" * (len(before) > _CONTEXT_CHARACTERS) + before[-_CONTEXT_CHARACTERS:]
        name = f"<bdi>{escape(block.ids[side][span['pair']])}</bdi>, sentence {span['first'][side]}"
        sides.append(
            f'<p class="note">{name}</p><p class="text" dir="auto"><span class="note">'
            f"{escape(before)}</span> <mark>{escape(shortened(own, _PAIR_CHARACTERS))}</mark> "
            f'<span class="note">{escape(shortened(after, _CONTEXT_CHARACTERS))}</span></p>'
        )
    return pair_html(span["score"], *sides)
