from pathlib import Path

import interlign

SAVED = Path(__file__).parent / "saved"
BITEXT = Path(__file__).parents[2] / "examples" / "words" / "bitext.txt"


def test_a_model_of_format_1_gives_the_links_that_it_gave():
    result = interlign.align_words(BITEXT, model=interlign.load(SAVED / "words-1.model"))
    assert interlign.evaluate("words", result, SAVED / "words-1.links").aer < 0.01
