import random

import pytest

from interlign.corpus.corpus import read_corpus
from interlign.documents.methods.named import NAMED
from interlign.documents.pipeline import align_corpora
from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.dictionaries import read_dictionary
from interlign.options.align import MatchOptions

PLAIN, TWINS = 40, 12


@pytest.fixture(scope="module")
def site():
    """Pages with plain partners, then pages in twos that the text cannot tell apart."""
    chance, texts = random.Random(0), ([], [])
    for k in range(PLAIN + TWINS):
        if k < PLAIN or k % 2 == 0:
            words = chance.sample(range(2000), 40)
        for side, letter in enumerate("aб"):
            filler = "".join(chance.choices(("bdfgklmn", "вгджзклм")[side], k=9))
            texts[side].append(" ".join([*(spelled(word, letter) for word in words), filler]))
    return texts, [(spelled(k, "a"), spelled(k, "б")) for k in range(2000)]


def spelled(number, first):
    return "".join(chr(ord(first) + int(digit)) for digit in f"{number:05}")


def found(site, urls, links=False, least=0.9, method=NAMED):
    """The pairs of row numbers."""
    runner, corpora = Runner(1), []
    for side, texts in enumerate(site[0]):
        rows = random.Random(side).sample(range(len(texts)), len(texts))
        table = {"id": rows, "text": [texts[k] for k in rows]}
        if urls:
            table["url"] = [urls(side, k) for k in rows]
        corpora.append(read_corpus(open_collection(table, name="side"), runner))
        if links and side:
            corpora[side].alternates = [(("en", urls(0, k)),) for k in rows]
    options = MatchOptions(languages=("en", "ru"), no_lexicon=True)
    dictionaries = [read_dictionary(site[1])]
    result = align_corpora(tuple(corpora), dictionaries, options, runner, method=method)
    return {pair[:2] for pair in result.pairs if pair.score > least}


def opaque(side, k):
    return f"https://x.org/{random.Random(k * 2 + side).getrandbits(64):x}"


def diagonal(count):
    return {(k, k) for k in range(count)}


@pytest.mark.parametrize(
    "urls",
    [
        lambda side, k: f"https://x.org/{('en-US', 'ru')[side]}/{spelled(k, 'a')}.html",
        lambda side, k: f"{('text', 'perevod')[side]}/{k}{'EF'[side]}.{('pdf', 'docx')[side]}",
        lambda side, k: f"{opaque(side, k)}-{7000 + k}",
    ],
)
def test_names_settle_what_the_text_leaves_open(site, urls):
    assert found(site, urls) == diagonal(PLAIN + TWINS)


def test_so_do_hreflang_links(site):
    assert found(site, opaque, links=True) == diagonal(PLAIN + TWINS)


@pytest.mark.parametrize("urls", [None, opaque, lambda side, k: f"https://x.org/{k ^ side}"])
def test_ids_opaque_urls_and_misleading_ones_change_nothing(site, urls):
    assert found(site, urls) == found(site, None, method=type(NAMED)())


def test_the_text_overrules_a_name(site):
    def urls(side, k):
        return f"https://x.org/{('en', 'ru')[side]}/{k ^ side if k < 2 else k}"

    assert found(site, urls) == diagonal(PLAIN + TWINS)


def test_duplicates_pair_by_their_names(site):
    texts = [[*side[:PLAIN], *[side[0]] * 5] for side in site[0]]
    pairs = found((texts, site[1]), lambda side, k: f"https://x.org/{('en', 'ru')[side]}/{k}")
    assert pairs == diagonal(PLAIN + 5)


def test_a_name_does_not_pair_pages_that_have_no_partner(site):
    source, target = site[0]
    texts = source[: PLAIN - 3], [*target[: PLAIN - 6], *target[PLAIN - 3 : PLAIN]]
    pairs = found(
        (texts, site[1]), lambda side, k: f"https://x.org/{('en', 'ru')[side]}/{k}", least=0.5
    )
    assert pairs == diagonal(PLAIN - 6)
