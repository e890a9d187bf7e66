import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interlign.sentences.splitting import split_sentences
from interlign.sentences.tokens import Tokeniser, bitext_lines

PROSE = [
    "Dr. Ibarra kept the lighthouse on the northern cape for more than thirty years.",
    "She wrote down the weather every morning and every evening in a small notebook.",
    "Who reads that book today?",
    "It lies in the museum by the harbour, next to her lamp and her heavy winter jacket.",
]


@pytest.mark.parametrize(
    ("language", "sentences", "space"),
    [
        ("en", PROSE, " "),
        ("zh", ["你好。", "我很好！", "你呢？"], ""),
        ("hi", ["यह घर है।", "वह किताब है।"], " "),
        ("th", ["วันนี้อากาศดีมากและท้องฟ้าแจ่มใส", "พวกเราจึงไปเที่ยวทะเลด้วยกัน"], " "),
        ("und", ["A heading", "an item", "another item"], "\n"),
    ],
)
def test_splitting(language, sentences, space):
    assert split_sentences(space.join(sentences), language) == sentences


@pytest.mark.parametrize("width", [60, 72, 80])
def test_wrapped_text_splits_as_unwrapped_text_does(width):
    text = "A title\n\n" + textwrap.fill(" ".join(PROSE * 3), width)
    assert split_sentences(text, "en") == ["A title", *PROSE * 3]


def test_a_long_paragraph_with_stray_quotes_is_still_split():
    sentences = ['He said " nothing.', *PROSE[1:] * 200, 'Then " silence.']
    assert split_sentences(" ".join(sentences), "en") == sentences


@given(st.lists(st.text(max_size=30), max_size=4), st.sampled_from(["en", "de", "zh", "th"]))
def test_splitting_loses_only_spaces(parts, language):
    text = ". ".join(parts)
    assert "".join("".join(split_sentences(text, language)).split()) == "".join(text.split())


def test_tokens():
    sentences = [
        "It's 3,5\u00a0km (a|||b)!",
        "தமிழ் மொழி.",
        "한국어 문장",
        "ファイルを開く",
        "\u0301x",
    ]
    assert Tokeniser()(sentences) == [
        "It ' s 3 , 5 km ( a | | | b ) !",
        "தமிழ் மொழி .",
        "한국어 문장",
        "ファイル を 開 く",
        "\u0301 x",
    ]


def test_characters_that_go_together_become_a_word():
    sentences = [f"{a}文件{b}" for a, b in zip("一二三四五六", "天地人山水火", strict=True)]
    assert Tokeniser()(sentences)[0] == "一 文件 天"


@given(st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cf"])), max_size=4))
def test_tokens_keep_all_but_spaces(sentences):
    for sentence, line in zip(sentences, Tokeniser()(sentences), strict=True):
        assert line == " ".join(line.split())
        assert "".join(line.split()) == "".join(sentence.split())


def test_the_bitext_leaves_out_what_the_word_aligner_would_refuse(caplog):
    assert "".join(bitext_lines([(["a " * 2501, "b."], ["x", "y"])])) == "b . ||| y\n"
    assert "leaves out 1 pair" in caplog.text
