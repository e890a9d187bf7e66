"""Alignment jobs with known answers, varied enough to fit the document scorer on.

They come from Wikipedia (CC BY-SA), LibreOffice's help (MPL) and Europarl, with Debian's
dict-freedict-eng-deu and -eng-rus and CC-CEDICT. No Spanish and no news set is used.
"""

import math
import re
from functools import cache
from random import Random

from corpora import DICTIONARIES, Task, load

import interlign
from interlign.io.dictionaries import read_dictionary

SETS = {
    "lead-en-de": 5,
    "lead-en-ko": 4,
    "wiki-en-de": 7,
    "europarl-en-de": 4,
    "office-en-de": 1.3,
    "office-en-ru": 1.3,
    "office-en-zh": 1.3,
}
DICTIONARY_FILES = {
    "de": "/usr/share/dictd/freedict-eng-deu.index",
    "ru": "/usr/share/dictd/freedict-eng-rus.index",
    "zh": DICTIONARIES / "cc-cedict.zh-en.txt.gz",
}
WITH_BOILERPLATE, AS_REPORTS = 0.25, 0.35
SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")
LATIN, CYRILLIC = "abcdefghijklmnopqrstuvwxyzäöüß", "абкдефгхижклмнопкрстуввхизеоус"


@cache
def korean():
    """Korean has no free dictionary here, so half of its set gives one for the other half."""
    whole = load("lead-en-ko")
    first, second = (Task(whole.source, whole.target, whole.gold[k::2]) for k in (0, 1))
    known = first.partnered(1, Random(0))
    return second, interlign.align(known.source, known.target).model.dictionary


@cache
def entries(language):
    """The short entries of a language's dictionary, grouped by their English side."""
    grouped = {}
    for english, other, _ in (
        korean()[1]
        if language == "ko"
        else read_dictionary(DICTIONARY_FILES[language], languages=("en", language))
    ):
        if " " not in english and other.count(" ") < 2:
            grouped.setdefault(english.lower(), []).append((english, other))
    return [group[:5] for group in grouped.values()]


def log_uniform(low, high, random):
    return math.exp(random.uniform(math.log(low), math.log(high)))


def shortened(text, words, random):
    """An article's opening of about so many words, perhaps without its title."""
    return " ".join(
        text[: 15 * words].split()[: max(int(words * random.lognormvariate(0, 0.4)), 8)]
    )


def retold(text, dropped, shuffled, backwards, random):
    """Some of the sentences, perhaps in another order or with their words in another order."""
    sentences = SENTENCE_END.split(text)
    sentences = [s for s in sentences if random.random() >= dropped] or [random.choice(sentences)]
    if random.random() < shuffled:
        random.shuffle(sentences)
    if backwards:
        sentences = [" ".join(_phrases_reversed(s.split(), random)) for s in sentences]
    return " ".join(sentences)


def reported(text, random):
    """As in the news: the gist first but in any order, then as many details as the writer likes."""
    lead, *details = SENTENCE_END.split(text.strip())
    words, kept = lead.split(), random.random()
    turn = random.randrange(len(words) + 1)
    details = [sentence for sentence in details if random.random() < kept]
    random.shuffle(details)
    return " ".join([*_phrases_reversed(words[turn:] + words[:turn], random), *details])


def _phrases_reversed(words, random):
    start = random.randrange(4)
    phrases = [words[k : k + 3] for k in range(start, len(words), 3)]
    return words[:start] + [word for phrase in reversed(phrases) for word in phrase]


def add_boilerplate(task, whole, random):
    """Put the documents on a few sites, each with a translated header and footer."""
    sites = int(log_uniform(1, max(len(task.source) / 4, 2), random))
    words = [int(log_uniform(5, 100, random)) * (random.random() < 0.7) for _ in range(2)]
    frames = [random.sample(whole.gold, 2) for _ in range(sites)]
    site_of = {key: random.randrange(sites) for key in [*task.source, *task.target]}
    site_of |= {target: site_of[source] for source, target in task.gold}
    for side, (own, originals) in enumerate(
        [(task.source, whole.source), (task.target, whole.target)]
    ):
        for key, text in own.items():
            header, footer = (
                originals[pair[side]][: 6 * count]
                for pair, count in zip(frames[site_of[key]], words, strict=True)
            )
            own[key] = f"{header}\n{text}\n{footer}"


def scenario(random):
    """A task, its dictionary and the options to align it with."""
    (name,) = random.choices(list(SETS), list(SETS.values()))
    language = name[-2:]
    whole = korean()[0] if language == "ko" and random.random() < 0.7 else load(name)
    has_dictionary = language != "ko" or whole is korean()[0]

    large = random.random() < 0.5
    count = round(random.uniform(400, len(whole.gold)) if large else log_uniform(1, 400, random))
    share = random.choice([0, 0, 0.03, 0.1, 0.2, 0.33, 0.33, 0.5, 0.7, 0.85, 0.93, 0.98, 1, 1])
    pairs = sum(random.random() < share for _ in range(count))
    singles = max(count - pairs, 0 if pairs else 2)
    left = round(singles * random.choice([0.5, 0.5, random.random()]))
    left = left if pairs else min(max(left, 1), singles - 1)
    task = whole.cut(pairs, left, singles - left, random)
    sides = [task.source, task.target]

    if name.startswith("wiki"):
        words = int(
            log_uniform(40, 300, random)
            if random.random() < 0.8
            else log_uniform(300, 4000, random)
        )
        untitled = random.random() < 0.6
        for side in sides:
            for key, text in side.items():
                side[key] = shortened(text.partition("\n")[2] if untitled else text, words, random)
    if name.startswith(("wiki", "europarl")) and random.random() < AS_REPORTS:
        for side in sides:
            for key, text in side.items():
                side[key] = reported(text, random)
    elif random.random() < (0.85 if name.startswith("europarl") else 0.45):
        most = 0.7 if name.startswith("europarl") else 0.3
        shuffled, backwards = random.random(), random.random() < 0.6
        for side, turn in zip(sides, (False, backwards), strict=True):
            dropped = random.uniform(0, most)
            for key, text in side.items():
                side[key] = retold(text, dropped, shuffled, turn, random)

    if random.random() < WITH_BOILERPLATE:
        add_boilerplate(task, whole, random)

    known = random.choice([0, 0.05, 0.15, 0.4, 0.7, 1, 1]) * has_dictionary
    words = set(re.findall(r"\w+", " ".join(task.source.values()).lower()))
    groups = [group for group in entries(language) if group[0][0].lower() in words]
    dictionary = [entry for group in groups if random.random() < known for entry in group]
    if language == "de" and random.random() < 0.35:
        # Another script, with other vowels and no stemmer: names only sound alike.
        vowels = {ord(v): random.choice("аеиоу") for v in "aeiou" if random.random() < 0.5}
        script = str.maketrans(LATIN, CYRILLIC) | vowels
        task.target = {key: text.lower().translate(script) for key, text in task.target.items()}
        dictionary = [(english, other.lower().translate(script)) for english, other in dictionary]
        language = "und"

    options = {"languages": ("en", language)}
    if large and random.random() < 0.15:
        options["group_by"] = "group"
        task = grouped(task, int(log_uniform(10, count, random)), random)
    return task, dictionary or None, options


def grouped(task, groups, random):
    import pandas

    group_of = [
        {key: random.randrange(groups) for key in side} for side in (task.source, task.target)
    ]
    for source, target in task.gold:
        group_of[1][target] = group_of[0][source]
    tables = [
        pandas.DataFrame(
            {"id": list(side), "text": list(side.values()), "group": list(found.values())}
        )
        for side, found in zip((task.source, task.target), group_of, strict=True)
    ]
    return Task(*tables, task.gold)
