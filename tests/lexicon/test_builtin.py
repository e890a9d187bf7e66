import logging
from pathlib import Path

import numpy as np
import pytest

import interlign
from interlign._core import text as core
from interlign.io.dictionaries import read_dictionaries
from interlign.lexicon import builtin
from interlign.lexicon.compounds import compound_parts
from interlign.lexicon.priors import _Column, link_matrix, prior_links
from interlign.text.terms import Terms
from interlign.text.words import from_lines, to_lines

ROOT = Path(__file__).parents[2]
TEXTS = {
    "en": [
        "The doctor works at the hospital.",
        "The train leaves the station.",
        "Cats drink milk.",
    ],
    "ru": ["Врач работает в больнице.", "Поезд отходит от станции.", "Кошки пьют молоко."],
    "ja": ["医者は病院で働いています。", "列車が駅を出発します。", "猫は牛乳を飲みます。"],
    "ko": ["의사는 병원에서 일한다.", "기차가 역을 출발한다.", "고양이는 우유를 마신다."],
    "ar": ["يعمل الطبيب في المستشفى.", "يغادر القطار المحطة.", "القطط تشرب الحليب."],
    "zh": ["醫生在醫院工作。", "火車離開車站。", "貓喝牛奶。"],
    "th": ["หมอทำงานที่โรงพยาบาล", "รถไฟออกจากสถานี", "แมวดื่มนม"],
}


@pytest.mark.parametrize("pair", ["en ru", "ko en", "en ar", "en zh", "th en", "ru ja"])
def test_short_texts_in_other_scripts_need_no_dictionary(pair):
    source, target = (TEXTS[language] for language in pair.split())
    pairs = interlign.align(source, target[1:] + target[:1], min_score=0).pairs
    assert {pair[:2] for pair in pairs} == {(0, 2), (1, 0), (2, 1)}
    assert min(pairs.score) > 0.4


def test_the_lexicon_keeps_its_bounds():
    assert len(builtin.languages()) >= 100
    assert sum(path.stat().st_size for path in builtin.FOLDER.iterdir()) <= 30e6


@pytest.mark.parametrize("language", ["de", "ar", "ta", "ko"])
def test_stored_stems_are_the_stemmers(language):
    listed, terms = builtin.word_list(language), Terms(language)
    strings = builtin.split_entries(listed.lines).strings
    for cuts in (listed.cuts, listed.cuts[::-1] % 2, listed.cuts[1:]):
        assert builtin._stems(strings, cuts, terms) == terms.stems(strings)


def test_the_users_entries_prevail():
    def weights(dictionaries, lexicon=True):
        columns = _Column(["Dogs", "horse"]), _Column(["Hunde", "Katze", "Pferd"])
        terms, vocabularies = (Terms("en"), Terms("de")), (core.StringTable(), core.StringTable())
        for column, vocabulary in zip(columns, vocabularies, strict=True):
            vocabulary.add(column.words)
        ids = list(map(_Column.add_to, columns, terms))
        links = prior_links(dictionaries, terms, vocabularies, lexicon=lexicon)
        return link_matrix([links], tuple(map(len, terms)))[ids[0]][:, ids[1]].toarray()

    plain = weights([])
    assert plain.argmax(axis=1).tolist() == [0, 2]
    given = read_dictionaries([("dog", "Katze")])
    both = weights(given)
    assert both[0, 1] > 3 * both[0, 0] > 0 and both[1, 2] == plain[1, 2]
    assert np.count_nonzero(weights(given, lexicon=False)) == 1


def test_the_summary_names_a_language_that_is_lacking(caplog):
    with caplog.at_level(logging.INFO, "interlign"):
        interlign.align(["Budyšin 1002"], ["Bautzen 1002"], languages=("hsb", "de"))
    assert caplog.text.count("lexicon lacks") == 1


def test_common_words_rank_first():
    terms = Terms("en")
    terms.add_words(to_lines(["the", "houses", "telescope", "qzxv"]))
    ranks = builtin.term_ranks(terms)
    assert (np.diff(ranks) > 0).all() and ranks[-1] == builtin.UNLISTED_RANK


def test_compounds_are_split_into_listed_stems():
    listed = core.StringTable()
    listed.add(to_lines(["arbeit", "zeit", "über", "haus", "tür"]))
    stems = to_lines(["arbeitszeit", "überzeit", "haustür", "arbeitxyzzeit", "hauszeit", ""])
    parts = compound_parts(stems, np.array([1, 1, 1, 1, 0, 1], bool), listed)
    assert parts.lengths.tolist() == [2, 2, 0, 0, 0, 0]
    assert from_lines(listed.select(parts.ids)) == ["arbeit", "zeit", "über", "zeit"]


def test_embed_puts_all_languages_in_one_space():
    texts = [text for own in TEXTS.values() for text in own]
    vectors = interlign.embed(texts)
    assert vectors.shape == (len(texts), 1024) and vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors @ vectors[:3].T).argmax(axis=1).tolist() == [0, 1, 2] * len(TEXTS)
    assert np.array_equal(interlign.embed(TEXTS["ko"], "Korean", threads=2), vectors[9:12])
    assert np.array_equal(interlign.embed(texts[1:2]), vectors[1:2])


def test_embed_at_the_edges(caplog):
    assert interlign.embed([]).shape == (0, 1024)
    assert not interlign.embed(["", "..."]).any()
    assert np.isfinite(interlign.embed(["word " * 40_000, "x", "ñ\0"])).all()
    with pytest.raises(interlign.InputError, match="not a language"):
        interlign.embed(["Hund"], "Germn")
    sorbian = interlign.embed(["Budyšin 1002", "Kamjenc 1225"], "hsb")
    assert "lacks hsb" in caplog.text
    assert (sorbian @ interlign.embed(["Kamenz, 1225"], "de").T).argmax() == 1


def test_a_toy_lexicon_is_built_and_read(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from training.lexicon import build

    build(tmp_path, toy=True)
    monkeypatch.setattr(builtin, "FOLDER", tmp_path / "lexicon" / "data")
    english, russian = map(builtin.word_list.__wrapped__, ("en", "ru"))
    spelled = russian.lines.decode().translate(str.maketrans("бфкптвзжаиоу", "bfkmptvzaiou"))
    lemma_of = dict(zip(from_lines(english.lines), english.lemmas, strict=True))
    assert russian.english.argmax(axis=1).tolist() == [lemma_of[w] for w in spelled.split()]


def test_the_docs_list_the_languages(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from training.lexicon.language_list import pages

    for path, text in pages().items():
        assert path.read_text("utf-8") == text
    assert "Zulu `zu`" in text
