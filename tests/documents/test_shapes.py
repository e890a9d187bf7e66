"""The default gives the right pairs whatever the shape of the job. The texts are model-written."""

import itertools
import random
from datetime import date, timedelta

import pytest

import interlign


def align(world, **options):
    return interlign.align(world.source, world.target, world.dictionary, **options)


def shuffled(rows, seed=0):
    """Two sides from rows of two texts; partners have the same id."""
    target = [(n, row[1]) for n, row in enumerate(rows)]
    random.Random(seed).shuffle(target)
    return {n: row[0] for n, row in enumerate(rows)}, dict(target)


def f1(pairs, gold):
    return 2 * sum(pair.source == pair.target for pair in pairs) / (len(pairs) + gold)


@pytest.mark.parametrize("count", [1, 3, 20])
@pytest.mark.parametrize("partnered", [True, False])
def test_a_few_documents_against_many(make_world, count, partnered):
    world = make_world(800)
    world.source = dict(itertools.islice(world.source.items(), count))
    for number in range(count * (not partnered)):
        del world.target[f"t{number}"]
    pairs = align(world).pairs
    assert world.right(pairs) == count * partnered
    assert len(pairs) <= (count if partnered else count // 10)


def test_short_documents_are_found_among_long_ones(make_world):
    world, long = make_world(10, words=25), make_world(200, words=1500, seed=1)
    world.target |= {f"long {key}": text for key, text in long.target.items()}
    assert world.right(align(world, min_score=0).pairs) == 10


@pytest.mark.parametrize("copies", [(3, 1), (2, 2), (3, 3)])
def test_copies_that_differ_in_a_stamp_count_as_one(make_world, copies):
    world, chance = make_world(40), random.Random(0)
    sides = [
        {
            f"{key} {k}": f"{text}\nbuilt in {chance.randrange(9000)} ms"
            for key, text in side.items()
            for k in range(count)
        }
        for side, count in zip((world.source, world.target), copies, strict=True)
    ]
    result = interlign.align(*sides, world.dictionary)
    assert [s.split()[0][1:] for s in result.pairs.source] == [
        t.split()[0][1:] for t in result.pairs.target
    ]
    assert len(result.pairs) == 40 * min(copies)
    assert result.summary.source.duplicates == 40 * (copies[0] - 1)


def test_stories_that_share_most_of_their_words_stay_apart(make_world):
    world, leads = make_world(10, words=80), make_world(20, words=12, known=0, seed=1)
    source, target = (
        {key: f"{lead} {bodies[f'{key[0]}{int(key[1:]) // 2}']}" for key, lead in own.items()}
        for own, bodies in ((leads.source, world.source), (leads.target, world.target))
    )
    summary = interlign.align(source, target, world.dictionary).summary
    assert summary.source.duplicates == summary.target.duplicates == 0


def test_a_value_in_the_body_is_no_stamp(make_world):
    world, chance = make_world(20, words=120), random.Random(0)

    def with_a_price(text):
        words = text.split()
        return " ".join([*words[:50], f"at a price of {chance.randrange(9000)}", *words[50:]])

    source = {f"{key} {k}": with_a_price(text) for key, text in world.source.items() for k in "ab"}
    assert interlign.align(source, world.target, world.dictionary).summary.source.duplicates == 0


def test_a_mirrored_stamp_breaks_the_tie(make_world):
    world = make_world(30)
    source = {
        f"{key} {k}": f"{text}\nbuilt in {100 * k + int(key[1:])} ms"
        for key, text in world.source.items()
        for k in (1, 2, 3)
    }
    world.target["t7"] += " 307"
    pairs = interlign.align(source, world.target, world.dictionary).pairs
    assert ("s7 3", "t7") in [pair[:2] for pair in pairs] and len(pairs) == 30


TEMPLATES = {
    "sizes": [
        (
            f"Oak table, {a} x {b} cm, {en}. Delivered in two weeks.",
            f"Tisch aus Eiche, {a} x {b} cm, {de}. Lieferung in zwei Wochen.",
        )
        for a, b, (en, de) in itertools.product(
            (60, 80, 120), (70, 90, 140), [("black", "schwarz"), ("red", "rot"), ("white", "weiß")]
        )
    ],
    "versions": [
        (
            f"Driver {v} repairs a fault in printing.",
            f"Der Treiber {v} behebt einen Fehler beim Drucken.",
        )
        for v in map(".".join, itertools.product("123", repeat=3))
    ],
    "amounts": [
        (
            f"The town spent {n:,.2f} on roads this year.",
            f"Die Stadt gab dieses Jahr {n:.2f} für Straßen aus.".replace(".", ",", 1),
        )
        for n in (1234.5 + 1017.25 * k for k in range(40))
    ],
    "signs": [
        (en.format(value), de.format(value))
        for en, de, values in [
            (
                "The freezer is set to {} degrees at night.",
                "Der Gefrierschrank steht nachts auf {} Grad.",
                ["-8", "8"],
            ),
            (
                "A course in F{} begins on Monday.",
                "Ein Kurs in F{} beginnt am Montag.",
                ["#", "++"],
            ),
            (
                "The ticket costs {}12 at the door.",
                "Die Karte kostet {}12 an der Tür.",
                ["$", "£", "€"],
            ),
            ("Add {} cup of milk to the flour.", "Gib {} Tasse Milch zum Mehl.", ["½", "¼"]),
        ]
        for value in values
    ],
}


@pytest.mark.parametrize("kind", TEMPLATES)
def test_pages_of_one_template(kind):
    rows = TEMPLATES[kind]
    assert f1(interlign.align(*shuffled(rows), languages=("en", "de")).pairs, len(rows)) >= 0.9


def test_pages_of_one_template_without_partners():
    source, target = shuffled(TEMPLATES["amounts"])
    source = {n: text for n, text in source.items() if n < 30}
    target = {n: text for n, text in target.items() if n >= 10}
    assert f1(interlign.align(source, target, languages=("en", "de")).pairs, 20) >= 0.9


def test_long_documents_that_share_most_of_their_text(make_world):
    world, shared = make_world(40), make_world(40, seed=1)
    for name, own, common in (
        ("s", world.source, shared.source),
        ("t", world.target, shared.target),
    ):
        for key, text in own.items():
            parts = [common[f"{name}{n}"] for n in range(40)]
            parts.insert(int(key[1:]), text)
            own[key] = " ".join(parts)
    assert world.right(align(world).pairs) >= 36


@pytest.mark.parametrize("strays", [0, 8])
def test_a_few_long_translations(make_world, strays):
    world = make_world(4, words=4000)
    world.source |= {f"x{k}": text for k, text in make_world(strays, seed=1).source.items()}
    assert world.right(pairs := align(world).pairs) == len(pairs) == 4


def test_a_model_of_clean_pages_pairs_pages_with_stamps(make_world):
    model, world, chance = (
        align(make_world(300, seed=1)).model,
        make_world(30, 120),
        random.Random(0),
    )
    sides = (
        {
            key: f"{text}\nbuilt {chance.randrange(9000)} {chance.randrange(60)}"
            for key, text in side.items()
        }
        for side in (world.source, world.target)
    )
    assert world.right(pairs := interlign.align(*sides, model=model).pairs) >= 28 >= len(pairs) - 4


@pytest.mark.parametrize("undated", [0.5, 0.9])
def test_missing_dates_cost_no_pairs(make_world, tmp_path, undated):
    def day(key):
        known = key[0] == "s" or random.Random(key).random() >= undated
        return str(date(2020, 1, 1) + timedelta(int(key[1:]))) if known else None

    world = make_world(300, known=0.3, words=30)
    paths = world.write(tmp_path, date=day)
    assert (
        world.right(interlign.align(*paths, window=2).pairs) >= world.right(align(world).pairs) - 3
    )


def test_originals_are_no_copies_of_a_side_that_is_hardly_translated():
    english = [
        "Click the printer icon, choose the paper and press the button to print the page.",
        "Open the settings panel, select your network and type the password that you were given.",
        "The weather was cold and the children stayed at home with their grandmother all day.",
        "Farmers in the valley grow wheat and barley, and they sell them at the market in town.",
    ]
    source = dict(enumerate(english))
    target = {
        n: f"{english[0]} {english[0]} {german}"
        for n, german in [
            (2, "Das Wetter war kalt und die Kinder blieben den ganzen Tag bei der Großmutter."),
            (3, "Die Bauern im Tal bauen Weizen und Gerste an und verkaufen sie auf dem Markt."),
        ]
    }
    assert interlign.align(source, target, languages=("en", "de")).summary.source.copies == 0


def test_a_third_language_is_set_aside_and_listed(tmp_path):
    cities = ["Bergen", "Coimbra", "Delft", "Espoo", "Fulda", "Ghent", "Izmir", "Jena", "Kaunas"]
    en = "The council of {} has decided to spend {} euros on a new library, "
    en += "which will open to the public when the old one has been closed for good."
    de = "Der Rat von {} hat beschlossen, {} Euro für eine neue Bibliothek auszugeben, "
    de += "die für die Öffentlichkeit geöffnet wird, wenn die alte geschlossen ist."
    fr = "Le conseil de {} a décidé de consacrer {} euros à une nouvelle bibliothèque, "
    fr += "qui ouvrira au public lorsque l'ancienne aura été fermée pour de bon."
    rows = [
        (en.format(c, 700 + n), (de if n > 1 else fr).format(c, 700 + n))
        for n, c in enumerate(cities)
    ]
    result = interlign.align(*shuffled(rows), unmatched=tmp_path / "rest.tsv")
    assert sorted(pair[:2] for pair in result.pairs) == [(n, n) for n in range(2, 9)]
    assert sorted(result.summary.target.foreign) == ["0", "1"]
    assert "target\t0\tin a third language" in (tmp_path / "rest.tsv").read_text()
