import pytest

from interlign.lexicon import builtin
from interlign.text.stem_rules import StemRules
from interlign.text.terms import Terms
from interlign.text.words import from_lines, to_lines


@pytest.mark.parametrize(("language", "least"), [("de", 0.8), ("id", 0.6), ("ru", 0.8)])
def test_rules_are_exact_on_their_words_and_carry_over(language, least):
    words, stems = from_lines(builtin.word_list(language).lines)[::3], Terms(language).stems
    seen, unseen = to_lines(words[::2]), to_lines(words[1::2])
    rules = StemRules.fit(seen, stems(seen))
    assert rules(seen) == stems(seen)
    agree = list(map(str.__eq__, from_lines(rules(unseen)), from_lines(stems(unseen))))
    assert sum(agree) > least * len(agree)
    assert rules(b"1987\n\n") == b"1987\n\n"


def test_no_words_give_no_rules():
    assert StemRules.fit(b"", b"")(b"cats\n") == b"cats\n"
