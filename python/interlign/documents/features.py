"""The stage that all methods share: from two corpora and the dictionaries to bags and links."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

from interlign.corpus.corpus import Corpus
from interlign.documents import sides
from interlign.documents.candidates import Reach
from interlign.documents.lexicon import Direction, prior_directions, widen_entries
from interlign.documents.model import DocumentModel
from interlign.documents.roster import Roster
from interlign.documents.sides import Side, Wording
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.priors import TermLinks, dictionary_links, join_links, same_word_links
from interlign.text.languages import detect_languages
from interlign.text.terms import Bags, Terms


@dataclass
class Features:
    corpora: tuple[Corpus, Corpus]
    rosters: tuple[Roster, Roster]
    wordings: tuple[Wording, Wording]
    sides: tuple[Side, Side]
    entries: TermLinks
    """Those of the dictionaries."""
    threads: int

    @property
    def terms(self) -> tuple[Terms, Terms]:
        return self.wordings[0].terms, self.wordings[1].terms

    @property
    def reaches(self) -> tuple[Reach, Reach]:
        source, target = self.rosters
        return source.reach(target), target.reach(source)

    @cached_property
    def priors(self) -> tuple[Direction, Direction]:
        """The dictionaries as they are or, for the default method, with all that they suggest."""
        links = [self.entries]
        if self.terms[0].stemmed:
            source, target = self.wordings
            links += widen_entries(self.entries, self.terms, self.sides)
            words, terms = (source.words, target.words), (source.word_terms, target.word_terms)
            links.append(same_word_links(words, terms))
        return prior_directions(links, self.sides)


def make_features(
    corpora: tuple[Corpus, Corpus],
    rosters: tuple[Roster, Roster],
    dictionaries: list[Dictionary],
    languages: tuple[str, str] | None,
    model: DocumentModel | None,
    auto: bool,
    threads: int,
) -> Features:
    """`auto` brings stems, sounds and a bound on a bag's size; without, terms are whole words."""
    with stage("Finding terms"):
        counts = [
            corpus.word_counts(roster.rows) for corpus, roster in zip(corpora, rosters, strict=True)
        ]
        if model is not None:
            terms = model.terms[0].copy(), model.terms[1].copy()
        else:
            languages = languages or detect_languages(*map(Corpus.commonest, corpora, counts))
            terms = Terms(languages[0], stemmed=auto), Terms(languages[1], stemmed=auto)
        source, target = (
            Wording(side, words, side.add_words(words), side_counts)
            for side, words, side_counts in zip(
                terms, map(Corpus.word_lines, corpora), counts, strict=True
            )
        )
        vocabularies = corpora[0].words, corpora[1].words
        given = [dictionary_links(dictionary, terms, vocabularies) for dictionary in dictionaries]
        entries = join_links([model.entries, *given] if model else given)

        each = max(threads // 2, 1)
        earlier = model.frequencies if model else (None, None)

        def bag(side: int) -> deque[Bags]:
            return (source, target)[side].bags(corpora[side], rosters[side].rows, each)

        bags = list(parallel_map(bag, (0, 1), threads))
        found = list(map(sides.count_documents, bags, earlier))

        def finish(side: int) -> Side:
            if auto:
                sides.prune(bags[side], found[side], found[1 - side], each)
            return sides.make_side(bags[side], terms[side], earlier[side])

        first, second = parallel_map(finish, (0, 1), threads)
    return Features(corpora, rosters, (source, target), (first, second), entries, threads)
