"""The constants of sentence alignment. Log weights are in nats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SentenceConfig:
    """Ablations pass a changed copy to `align_corpora`. See docs/sentences.md for the tuning."""

    # The weight of a bead
    lexical_weight: float = 0.36
    """Of each direction's log likelihood ratio. Under 1/2, since terms are far from independent."""
    positional_weight: float = 0.33
    """The same in the second pass, under the diagonal prior."""
    diagonal_share: float = 0.7
    """Of translations that stand near the same relative place in a bead."""
    diagonal_width: float = 0.1
    """The scale of "near", as a share of the bead's terms,"""
    diagonal_slack: float = 1.5
    """plus this many terms."""
    background_terms: float = 1000
    """A term's frequency is that in its document, smoothed by this many terms of the run."""
    length_weight: float = 1.0
    length_noise: float = 1.0
    """The log ratio of lengths has the Laplace scale sqrt(spread^2 + length_noise / letters)."""
    number_conflict: float = -9.0
    """Each side has a digit that the other lacks."""
    number_subset: float = -2.5
    """Only one side has."""
    number_missing: float = -0.5
    """One side has no digits at all."""
    boundary_weight: float = 0.7
    """Of the agreement of two beads' final marks, quotes and paragraph breaks."""
    join_weight: float = 1.0
    """Of the same marks as signs that a sentence merges with the next."""
    fragment_skip: float = 1.0
    """The prior log odds ratio that a sentence has no partner if it is short, or has no stop."""
    many_to_many: float = -1.2
    """For a bead with several sentences on both sides."""
    least_bead_posterior: float = 0.2
    """A less probable bead is worth less than a gap."""

    # Where learning starts, and how many beads each start counts as
    merge_rate: float = 0.15
    """The chance that a bead goes on to one more sentence, on either side."""
    size_prior_beads: float = 50
    whole_skip: float = -6.0
    """A lone sentence without a partner, in a whole translation."""
    whole_open: float = -12.0
    """A long gap there."""
    partial_open: float = -4.0
    """A long gap in a partial translation."""
    partial_skip: float = -4.0
    """A lone sentence there."""
    gap_extend: float = -0.05
    """Each further sentence of a long gap, so a missing chapter does not bend the path."""
    first_optimism: float = 0.2
    """For each paired sentence of a whole translation, in the first round. With little known, a
    free translation fits no better than chance; an unrelated text, forced in order, far worse."""
    gap_prior_beads: float = 200
    first_spread: float = 0.25
    length_prior_beads: float = 10
    shape_precision: float = 2
    """Of the Gaussian prior on the log odds ratios of endings and flags."""
    term_prior_beads: float = 4
    document_prior_beads: float = 30
    """A document's own ratio of lengths and rates of merges start from the run's."""
    surest_link: float = 0.5
    """No term starts likelier to be translated as expected: the priors come from literal text."""
    first_trust: float = 0.3
    """Scales the priors in the first round, so that a missing translation costs little."""
    annealing_beads: float = 100
    """After learning from this many beads of whole translations, trust and optimism are halfway
    to 1 and 0. Fewer do not make up for what the priors expect of a free translation."""
    least_cognate: float = 0.2
    """The least cosine of the phonetic n-grams of two linked terms."""

    # Learning
    rounds: int = 3
    sample_bytes: int = 4_000_000
    """Of text to learn from, both sides together."""
    left_out_count: float = 0.5
    """Taken from each translation's count and chances, so that no bead confirms itself."""
    confident: float = 0.45
    """The least score of a bead that teaches."""
    confident_unordered: float = 0.85
    """With no order to check it by, a doubtful pair would confirm itself."""

    # The choice of mode
    monotone_log_prior: float = 5.0
    """Added to the log likelihood of the path, against that of pairs in any order."""
    whole_coverage: float = 0.8
    """A path that holds this share of both sides' text need only beat unrelated text."""
    partial_coverage: float = 0.5
    """Any other must hold this share of one side, or be one dense stretch,"""
    related_rate: float = 0.5
    """and beat related text, which shares this fraction of the terms that a translation does,"""
    least_translated: float = 0.6
    """in this share of its beads."""
    least_anchored: float = 0.3
    """In a run of mostly comparable pairs, no path is sought where a smaller share of the shorter
    side has anchors,"""
    least_known: float = 0.15
    """unless a smaller share of its terms has a known translation."""

    batch_bytes: int = 2_000_000

    # Piles
    pile_sentences: int = 4000
    """Unordered documents with more sentences a side go to the document aligner's search."""
    pile_rounds: int = 2
    """Of that search, if the built-in lexicon has the languages. Else it learns as usual."""
    pile_trust: float = 0.5
    """Stands for `first_trust`, since no later round follows here."""
    pile_weight: float = 0.6
    """Of its log odds, and of the network's, in their sum."""
    pile_bias: float = -1.2
    """Added to that sum, since both count the shared terms."""
