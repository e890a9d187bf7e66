"""The default method's hand-set constants. An ablation passes `config=AutoConfig(...)` to align."""

from dataclasses import dataclass

from interlign.lexicon.bags import BagConfig
from interlign.lexicon.table import TableConfig


@dataclass(frozen=True)
class CascadeConfig:
    """See methods/cascade.py. A query's margin is its best search score over its last."""

    candidates: int = 4
    pilot: int = 8000
    """The queries that the first translations are learned from."""
    label_margin: float = 1.45
    clear_margin: float = 1.65
    least_singles: float = 0.1
    """This share of the best hits may be wrong even if all are clear, as among pairs of twins."""
    search_shares: tuple[float, ...] = (0.2, 1, 2)
    """The share of the usual postings that each pass reads."""
    least_yield: float = 0.003
    """A further pass or round must be expected to add this share of pairs."""
    audited: int = 1000
    refused_score: float = 0.02
    """Low, since the full round's prior does not count the frozen pairs."""
    most_refused: float = 0.02
    """If the full round refuses this share of the audited pairs, none stays frozen."""
    sampled: int = 3000
    """The queries that stand for all in the trial of a further pass or round."""
    doubted_singles: float = 0.02
    """A hit is doubtful if at most this share of documents without a partner would find one."""
    most_doubtful: float = 0.15
    """If a larger share of the documents that are left is doubtful, none is skipped."""


@dataclass(frozen=True)
class AutoConfig:
    bags: BagConfig = BagConfig()
    table: TableConfig = TableConfig()
    cascade: CascadeConfig = CascadeConfig()
    stems: bool = True

    boilerplate_words: int = 20
    """Boilerplate is a prefix or suffix of at least so many words..."""
    boilerplate_documents: int = 8
    """...that so many distinct documents share."""
    least_words_left: int = 12
    """A document that would keep fewer is a variant of the others, and stays whole."""

    copy_own_ratio: float = 2.5
    """A word is typical of its side if it is this much commoner there..."""
    copy_foreign_ratio: float = 1.5
    """...and of the other side at this ratio, which the copies themselves lower."""
    copy_menu_words: float = 2.5
    copy_own_share: float = 0.1
    """An untranslated copy has under menu_words + own_share * foreign words of its own side..."""
    copy_least_words: float = 7
    """...and at least so many foreign words."""

    foreign_function_words: float = 0.75
    """Documents of a third language have at most this share of their side's commonest words."""
    foreign_least_words: int = 20
    foreign_share: float = 0.05
    """Shorter ones are believed foreign only if their language has this share of the side."""

    near_duplicate_jaccard: float = 0.6
    """Of two documents' sets of words; above 1, only exact duplicates count as one."""
    margin_words: int = 25
    """Only a difference that starts this near the start or the end can be incidental."""
    stamp_words: int = 16
    stamp_groups: int = 3
    stamp_mirrored_share: float = 0.25
    """A stamp is at most so long, has one place in so many groups, and is rarely mirrored."""
    mirror_search_share: float = 0.25
    """Of the usual postings, for the search of a near-duplicate's best candidate."""
    most_copies: int = 8
    incidental_share: float = 0.1
    title_words: int = 10
    """Any unmirrored difference is incidental if its group and share are small, past the title."""

    candidates: int = 10
    lopsided_ratio: float = 4
    """If one pool is so many times the other, only the smaller searches, for twice as many."""
    large_pool: int = 20_000
    large_pool_candidates: int = 7
    """Enough there, as a later round searches the documents that are left."""
    search_postings: int = 22_000
    search_postings_growth: float = 14
    """A query reads search_postings + growth * sqrt(pool size) postings."""

    doubted_share: float = 0.05
    """Look-alikes inflate an estimated share of pairs below this, so it counts down to half."""
    assumed_share: float = 0.005
    assumed_past: int = 5000
    """Past so many documents, this share is added to the estimate. The networks' ratios are
    bounded, so in a large pool a few pairs could not raise an estimate that starts near none."""

    model_pairs: float = 10
    """A model's statistics of true pairs count as so many, since this job's may differ."""

    rounds: int = 4
    frozen_score: float = 0.998
    """A pair this likely takes no part in later rounds."""
    sure_score: float = 0.8
    least_progress: float = 0.1
    """A round follows if the sure pairs grew by this share, or the pools shrank by twice it."""
    least_doubt: float = 0.002
    """Large pools get a third round only if this share of the pairs is expected to be wrong."""

    learns: bool = True
    least_learning_score: float = 0.3
    pseudo_label_share: float = 0.8
    most_pseudo_labels: int = 2500
    pseudo_label_weight: float = 0.35
    """The best unlikely pairs count this much: documents on one topic share translations too."""
    most_learning_pairs: int = 40_000
    most_learning_work: float = 4e8
    """A bound on the sum over pairs of the product of their sizes."""
