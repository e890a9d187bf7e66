import random
import subprocess
import sys

import pytest

from interlign import InputError
from interlign.io.languages import checked_language, is_language, language_code
from interlign.text.languages import confusable, guess_language, guess_languages, identify

SAMPLES = {
    "en": "The dog is in the garden and it was barking at a cat on the wall.",
    "de": "Der Hund ist im Garten und die Katze sitzt auf der Mauer mit den Jungen.",
    "es": "El perro está en el jardín y los gatos de la casa se esconden con una pelota.",
    "pt": "O cão está no jardim e os gatos da casa não brincam com uma bola do menino.",
    "ru": "Собака в саду и кошка на стене не знают, что это за шум из дома.",
    "he": "הכלב נמצא בגינה והחתול יושב על הקיר עם הילדים של השכנים.",
    "el": "Ο σκύλος είναι στον κήπο.",
    "zh": "這隻狗在花園裡，那隻貓坐在牆上看著孩子們。",
    "ti": "እቲ ከልቢ ኣብ ውሽጢ ገዛ ኣሎ፣ እታ ድሙ ድማ ምስቶም ቆልዑ ኣብ ደገ ትጻወት ኣላ።",
}


@pytest.mark.parametrize("language", SAMPLES)
def test_languages_are_detected(language):
    assert guess_language([SAMPLES[language]]) == (language, True)


@pytest.mark.parametrize("texts", [[], [""], ["12 34"], ["Hotel"]])
def test_too_little_text_gives_no_sure_guess(texts):
    assert not guess_language(texts).sure


def test_untranslated_text_does_not_hide_a_language():
    english = [SAMPLES["en"]] * 40
    guesses = guess_languages(english, english + [SAMPLES["de"]] * 20)
    assert [guess.code for guess in guesses] == ["en", "de"]


def test_each_text_gets_its_shares():
    mixed = " ".join([SAMPLES["en"]] * 4 + [SAMPLES["ru"]] * 2)
    found = identify([SAMPLES["de"] + "\0\x85\ud800\U0001fffe", mixed, ""])
    assert found.reliable.tolist() == [True, True, False]
    assert found.share_of("de").tolist() == pytest.approx([1, 0, 0], abs=0.05)
    assert found.share_of("ru").tolist() == pytest.approx([0, 0.45, 0], abs=0.15)
    assert identify([]).share_of("de").shape == (0,)


def test_relatives():
    assert confusable("hr", "bs") and confusable("nb", "no") and not confusable("de", "nl")


@pytest.mark.parametrize(
    ("name", "code"),
    [("arb_Arab", "ar"), ("Marathi", "mr"), ("und", "und"), ("hsb", "hsb"), ("pt-BR", "pt"),
     ("ger", "de"), ("cmn", "zh"), ("Tagalog", "tl"), ("iw", "he"), ("Deutsch", "de")],
)  # fmt: skip
def test_codes(name, code):
    assert checked_language(name) == language_code(name) == code


@pytest.mark.parametrize("name", ["Germn", "xx", "", "e n", "12", None])
def test_a_wrong_language_is_refused(name):
    with pytest.raises(InputError, match="is not a language"):
        checked_language(name)


def test_column_names_are_not_taken_for_rare_languages():
    assert all(map(is_language, ["en", "deu_Latn", "Marathi"]))
    assert not any(map(is_language, ["src", "tgt", "url", "in", "text", "score", "source"]))


def test_plain_codes_need_no_tables():
    code = "import sys, interlign.io.languages as l; l.language_pair(['en', 'pt-BR'])"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'langcodes' not in sys.modules"], check=True
    )


def test_a_language_that_the_detector_lacks_is_not_english():
    chance = random.Random(0)
    syllables = [c + v + e for c in "bdfghklmnrstwy" for v in "aeiou" for e in ("", "n", "s", "t")]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 3))) for _ in range(3000)]
    assert guess_language(words) == ("und", False)
