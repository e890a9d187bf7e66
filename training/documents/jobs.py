"""Alignment jobs of any shape with known answers, for the fit and for bench/shapes.py.

The fit draws on Wikipedia (CC BY-SA), LibreOffice's help (MPL) and Europarl, with the built-in
lexicon, Debian's dict-freedict-eng-deu and -eng-rus, and CC-CEDICT. It sees no Spanish and no news.
"""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from random import Random

from interlign.documents.evidence.inputs import LARGEST_FITTED
from interlign.io.dictionaries import read_dictionary
from training.documents import distortions
from training.documents.books import books
from training.documents.corpora import DICTIONARIES, Task, load, stray_sentences
from training.documents.distortions import log_uniform
from training.documents.templates import templated

SETS = {
    "lead-en-de": 5, "lead-en-ko": 4.5, "wiki-en-de": 6, "europarl-en-de": 3,
    "office-en-de": 1.3, "office-en-ru": 1.3, "office-en-zh": 1.3,
    "sentences-en-de": 2.5, "sentences-en-ru": 0.8, "sentences-en-zh": 0.8,
    "templates-en-de": 3.5, "templates-en-ru": 1, "templates-en-zh": 0.5,
}  # fmt: skip
DICTIONARY_FILES = {
    "de": "/usr/share/dictd/freedict-eng-deu.index",
    "ru": "/usr/share/dictd/freedict-eng-rus.index",
    "zh": DICTIONARIES / "cc-cedict.zh-en.txt.gz",
}
MODEL_PAIRS = 600


@dataclass
class Shape:
    name: str
    smaller: int
    larger: int
    share: float
    """Of the smaller side, that has a partner."""
    copies: tuple = (1, 1)
    groups: int = 0
    undated: tuple | None = None
    """With a window of two days, the share of each side that has no date."""
    model: bool = False


@dataclass
class Job:
    task: Task
    """Gold pairs name the first copy; page() gives that for any other."""
    options: dict
    dictionary: list | None = None
    model_of: str | None = None
    fields: dict = field(default_factory=dict)

    def sides(self):
        """As align takes them."""
        return [
            {"id": list(side), "text": list(side.values())}
            | {
                name: [values.get(page(key)) for key in side]
                for name, values in self.fields.items()
            }
            for side in (self.task.source, self.task.target)
        ]


def page(key):
    return key.partition("#")[0]


def model_pairs(name):
    """The pairs that a set's model is made of, and that jobs with the model do not hold."""
    whole = load(name)
    return Task(whole.source, whole.target, whole.gold[:MODEL_PAIRS]).partnered(1, Random(0))


def make_job(shape, random, stamps="report", distort=None):
    language = shape.name[-2:]
    pairs = sum(random.random() < shape.share for _ in range(shape.smaller))
    singles = [shape.smaller - pairs, shape.larger - pairs]
    if shape.name.startswith("templates"):
        whole = templated(language, pairs + sum(singles), random, "grid" in shape.name)
    else:
        whole = load(shape.name)
        whole = Task(whole.source, whole.target, whole.gold[MODEL_PAIRS * shape.model :])
    random.shuffle(singles)
    # A set that is too small is filled up with stray sentences or, lacking those, scaled down.
    scale = min(len(whole.gold) / (pairs + sum(singles)), 1)
    strays = scale < 1 and language in ("de", "es") and not shape.name.startswith("templates")
    if strays:
        pairs = min(pairs, len(whole.gold) // 2)
        scale = (len(whole.gold) - pairs) / max(sum(singles), len(whole.gold))
    else:
        pairs = int(pairs * scale)
    taken = [int(count * scale) for count in singles]
    task = whole.cut(pairs, *taken, random)
    if distort:
        distort(task)
    for k, side in enumerate((task.source, task.target) if strays else ()):
        pool, length = stray_sentences(language)[k], 1 if shape.name.startswith("sentences") else 3
        starts = random.sample(range(len(pool)), min(singles[k] - taken[k], len(pool)))
        side |= {f"x{k}.{n}": " ".join(pool[n : n + length * 97 : 97]) for n in starts}

    job = Job(task, {"languages": ("en", language)}, model_of=shape.name if shape.model else None)
    if shape.groups:
        job.options["group_by"] = "group"
        job.fields["group"] = _shared(task, lambda: int(shape.groups * random.random() ** 2))
    if shape.undated:
        job.options["window"], span = 2, int(log_uniform(20, 1000, random))
        days = _shared(task, lambda: random.randrange(span))
        job.fields["date"] = {
            key: date(2020, 1, 1) + timedelta(days[key] + random.randrange(3))
            for side, share in zip((task.source, task.target), shape.undated, strict=True)
            for n, key in enumerate(side)
            if n == 0 or random.random() >= share
        }
    if shape.copies != (1, 1):
        share = 1 if stamps == "report" else random.choice([0.2, 0.5, 1])
        distortions.add_copies(task, shape.copies, share, distortions.STAMPS[stamps], random)
    return job


def _shared(task, draw):
    """A value for each document, the same for partners."""
    values = {key: draw() for key in [*task.source, *task.target]}
    return values | {target: values[source] for source, target in task.gold}


@cache
def _entries(language):
    """The short entries of a language's dictionary, grouped by their English side."""
    grouped = {}
    for english, other, _ in read_dictionary(
        DICTIONARY_FILES[language], languages=("en", language)
    ):
        if " " not in english and other.count(" ") < 2:
            grouped.setdefault(english.lower(), []).append((english, other))
    return {word: group[:5] for word, group in grouped.items()}


def _random_shape(random):
    (name,) = random.choices(list(SETS), list(SETS.values()))
    bounds = random.choices([(1, 4), (4, 60), (60, 500), (500, 1800)], [28, 26, 30, 16])[0]
    smaller = int(log_uniform(*bounds, random))
    larger = round(smaller * random.choice([1, 1, random.uniform(1, 2)]))
    if random.random() < (0.4 if smaller < 150 else 0.1):
        larger = max(larger, int(log_uniform(2 * smaller + 5, 2500 + 2 * smaller, random)))
    share = random.choice([0, 0, 0.02, 0.05, 0.05, 0.1, 0.2, 0.33, 0.5, 0.5, 0.7, 0.9, 1, 1, 1])
    share = random.choice([0, 0.5, 1]) if smaller < 10 else share
    if name.startswith("templates"):
        smaller, larger = min(smaller + 1, 1000), min(larger + 1, 2000)
    elif name.endswith("de") and not name.startswith("office") and random.random() < 0.04:
        larger = int(log_uniform(3000, 20_000, random))
    if name == "sentences-en-de" and random.random() < 0.15:
        smaller = larger = int(log_uniform(3000, 20_000, random))
        share = random.choice([0, 0.005, 0.02, 0.05, 0.1, 0.5])
    shape = Shape(name, smaller, larger, share)
    if random.random() < 0.07 and larger < 700:
        shape.copies = random.choice([(3, 1), (1, 2), (2, 2), (3, 3)])
    if random.random() < 0.15 and smaller > 20:
        shape.groups = int(log_uniform(2, smaller, random))
    elif random.random() < 0.07 and smaller > 20:
        shape.undated = random.choice([(0, 0), (0, 0.5), (0.9, 0), (0.3, 0.3)])
    shape.model = random.random() < (0.3 if larger < 30 else 0.08) and "templates" not in name
    return shape


def _distort(task, name, random):
    sides = task.source, task.target

    def rewrite(side, change, *arguments):
        side |= {key: change(text, *arguments, random) for key, text in side.items()}

    if random.random() < (0.12 if name.startswith("templates") else 0.04):
        distortions.add_local_values(task, random)
    if random.random() < 0.06:
        distortions.add_copies(task, (1, 1), 1, distortions.STAMPS["fit"], random)
    if name.startswith("wiki"):
        long = random.random() < 0.2 and len(task.source) + len(task.target) < 800
        words = int(log_uniform(300, 4000, random) if long else log_uniform(40, 300, random))
        untitled = random.random() < 0.6
        for side in sides:
            side |= {key: text.partition("\n")[2] for key, text in side.items() if untitled}
            rewrite(side, distortions.shortened, words)
    if name.startswith(("sentences", "templates")):
        # A translation keeps the values of a template together, as this would not.
        if random.random() < 0.15 and name.startswith("sentences"):
            rewrite(task.target, distortions.retold, 0, 0, True)
        return
    if name.startswith(("wiki", "europarl")) and random.random() < 0.35:
        for side in sides:
            rewrite(side, distortions.reported)
    elif random.random() < (0.85 if name.startswith("europarl") else 0.4):
        most = 0.7 if name.startswith("europarl") else 0.3
        shuffled, backwards = random.random(), random.random() < 0.6
        for side, turn in zip(sides, (False, backwards), strict=True):
            rewrite(side, distortions.retold, random.uniform(0, most), shuffled, turn)
    if random.random() < 0.2:
        distortions.add_boilerplate(task, load(name), random)


def random_job(random):
    """A job to fit on."""
    shape = _random_shape(random)
    job = make_job(shape, random, "fit", lambda task: _distort(task, shape.name, random))
    task, language = job.task, shape.name[-2:]
    if shape.model:
        return job
    job.options["no_lexicon"] = random.random() < (0.35 if language == "de" else 0.2)
    known = random.choice(
        [0, 0, 0.05, 0.15, 0.4, 0.7, 1] if job.options["no_lexicon"] else [0, 0, 1]
    )
    if known and language in DICTIONARY_FILES:
        words = sorted(set(re.findall(r"\w+", " ".join(task.source.values()).lower())))
        groups = [_entries(language).get(word, ()) for word in words if random.random() < known]
        job.dictionary = [entry for group in groups for entry in group] or None
    if language == "de" and job.options["no_lexicon"] and random.random() < 0.6:
        table = distortions.cipher(random)
        task.target |= {key: text.lower().translate(table) for key, text in task.target.items()}
        entries = job.dictionary or ()
        job.dictionary = [(a, b.lower().translate(table)) for a, b in entries] or None
        job.options["languages"] = "en", "und"
    return job


def grid_job(random):
    """Templated pages in which every value is common, which random_job seldom draws."""
    smaller = int(log_uniform(6, 1200, random))
    larger = random.choice([smaller, smaller, int(log_uniform(smaller, 2500, random))])
    name = random.choice(["templates-grid-de"] * 3 + ["templates-grid-ru", "templates-en-de"])
    shape = Shape(name, smaller, larger, random.choice([0, 0.05, 0.1, 0.3, 0.5, 0.5, 0.7, 1, 1]))
    return make_job(shape, random, "fit", lambda task: _distort(task, name, random))


def large_job(random):
    """A large pool, which a few documents search or which is screened."""
    larger = int(log_uniform(LARGEST_FITTED / 4, LARGEST_FITTED, random))
    name = random.choice(["lead-en-de", "lead-en-de", "europarl-en-de", "sentences-en-de"])
    shape = Shape(
        name, int(log_uniform(5, 1000, random)), larger, random.choice([0, 0.1, 0.5, 1, 1])
    )
    if random.random() < 0.3:
        share = random.choice([0, 0.003, 0.01, 0.03, 0.2])
        shape = Shape("sentences-en-de", min(larger, 40_000), min(larger, 40_000), share)
    return make_job(shape, random)


def book_job(random):
    """Documents that are far longer than a bag, among which there may be short ones."""
    name = random.choice(["office-en-de", "office-en-ru", "office-en-zh", "europarl-en-de"])
    smaller, share = int(log_uniform(1, 16, random)), random.choice([0, 0.5, 1, 1])
    pairs = sum(random.random() < share for _ in range(smaller))
    singles = [smaller - pairs, smaller - pairs + random.choice([0, 0, 2, 8])]
    random.shuffle(singles)
    task = books(load(name), pairs + sum(singles), random).cut(pairs, *singles, random)
    if random.random() < 0.4:
        for key, text in task.target.items():
            task.target[key] = distortions.retold(text, 0, 0, True, random)
    if random.random() < 0.3:
        others = load("lead-en-de").source
        task.source |= {
            key: others[key] for key in random.sample(list(others), random.randint(2, 12))
        }
    return Job(task, {"languages": ("en", name[-2:])})


def toy_job(random):
    """Two invented languages with half a dictionary, for a fit that needs no data."""
    words = [
        ["".join(random.choices(letters, k=6)) for _ in range(400)]
        for letters in ("abdeiklmo", "бвгджзиуя")
    ]
    texts = [random.choices(range(400), k=20) for _ in range(60)]
    sides = [
        {
            f"{k}.{n}": " ".join(words[k][w] for w in text if random.random() < 0.8)
            for n, text in enumerate(texts)
        }
        for k in (0, 1)
    ]
    task = Task(*sides, list(zip(*sides, strict=True))).partnered(random.choice([0.3, 1]), random)
    return Job(
        task, {"languages": ("und", "zxx"), "no_lexicon": True}, list(zip(*words, strict=True))[::2]
    )
