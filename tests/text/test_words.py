import unicodedata

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from interlign.text.sounds import sound_terms
from interlign.text.terms import Bagger, Terms
from interlign.text.words import Vocabulary, from_lines, split, to_lines


def words(text):
    vocabulary = Vocabulary()
    ids = vocabulary.add(split([text])).ids
    return from_lines(vocabulary.words.select(ids))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's the 09th—STRASSE, Straße!", "it s the 9 th strasse strasse"),
        ("ﬁn ２０２０ ٢٠٢٠ co\u00adoperate İstanbul", "fin 2020 2020 cooperate istanbul"),
        ("தமிழ் हिन्दी", "தமிழ் हिन्दी"),
        ("56,116.62 56116,62 56 116,62", "56116.62 56116 62 " * 3),
        ("12.000 1,23,456 0,500", "12000 123456 0.500 0 500"),
        ("3.9.1 2-1 -5 −5", "3.9.1 3 9 1 2.1 2 1 -5 5 -5 5"),
        ("2020-03-12 12.3.2020", "12.2020.3 2020 3 12 12.2020.3 12 3 2020"),
        ("C++ C# A- $5 a / b e-mail and/or", "c ++ c # a - $ 5 a / b e mail and or"),
        ("北京市，好", "北 北京 京 京市 市 好"),
        ("1930년 서울에", "1930 년 서울에 서 서울 울 울에 에"),
    ],
)
def test_words(text, expected):
    assert words(text) == words(unicodedata.normalize("NFD", text)) == expected.split()


@given(st.lists(st.text("ab1 ;\nжé", max_size=30), max_size=8))
def test_the_kernel_agrees_with_a_pattern(texts):
    cut = split(texts)
    strings = from_lines(cut.strings)
    found = [[strings[k] for k in cut.texts.select(np.array([n])).ids] for n in range(len(texts))]
    pattern = r"\p{L}+|\d{1,3}(?: \d{3}(?!\d))+|\d+"
    assert found == [[w.replace(" ", "") for w in regex.findall(pattern, text)] for text in texts]


@given(st.text(max_size=60))
def test_any_text_has_a_spelling_and_sounds_for_each_word(text):
    spelled = words(text)
    assert len(spelled) == len(split([text]).texts.ids)
    assert len(sound_terms(to_lines(spelled))) == len(spelled)


def test_a_bag_counts_stems_and_phrases():
    vocabulary, terms = Vocabulary(), Terms("en")
    texts = vocabulary.add(split(["high courts and a high court", "high court"]))
    word_terms = terms.add_words(vocabulary.lines())
    phrase = texts.select(np.array([1]))
    phrase.ids = word_terms[phrase.ids]
    terms.add_phrases(phrase)
    counts = Bagger(terms, vocabulary.lines(), word_terms)(texts).counts().toarray()[0]
    expected = {"high": 2, "court": 2, "and": 1, "a": 1, "high court": 2}
    assert dict(zip(from_lines(terms.lines()), counts, strict=True)) == expected


def test_a_phrase_is_found_beside_one_that_the_text_cannot_hold():
    terms, vocabulary = Terms("en", stemmed=False), Vocabulary()
    texts = vocabulary.add(split(["ice cream van"]))
    word_terms = terms.add_words(vocabulary.lines())
    terms.table.add(to_lines(["cone", "ice cream cone", "ice cream", "cone van", "ice cream van"]))
    found = from_lines(
        terms.table.select(Bagger(terms, vocabulary.lines(), word_terms)(texts).indices)
    )
    assert found == ["ice", "ice cream", "ice cream van", "cream", "van"]


def test_the_first_version_of_the_tokeniser_is_kept_for_its_models():
    def strings(**options):
        return from_lines(split(["12,345 € -2.5"], **options).strings)

    assert strings(version=1) == ["12", "345", "2", "5"]
    assert strings() == ["12345", "€", "-2.5", "2", "5"]
