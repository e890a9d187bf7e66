"""Ways to make a set's documents look like those of other sites and genres."""

import math

from training.documents.corpora import SENTENCE_END

LATIN, CYRILLIC = "abcdefghijklmnopqrstuvwxyzäöüß", "абкдефгхижклмнопкрстуввхизеоус"
STAMPS = {
    "fit": [
        "Served by node {number} of the cluster",
        "Last modified {day}.{month}.2021 {hour}:{minute}",
        "{big} views",
        "Request {code}",
    ],
    "report": ["Page generated in {number} ms", "Retrieved on 2024-{month}-{day}, session {code}"],
}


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


def add_local_values(task, random):
    """Numbers that partners write differently: a date in each locale's order, a converted price."""
    kind, above = random.choice(["date", "date", "price"]), random.random() < 0.4
    values = {key: random.getrandbits(32) for key in [*task.source, *task.target]}
    values |= {target: values[source] for source, target in task.gold}
    forms = {
        "date": (random.choice(["{m}/{d}/{y}", "{y}-{m}-{d}"]), "{d}.{m}.{y}"),
        "price": ("$ {price:.2f}", "{converted:.0f} €"),
    }
    for side, form in zip((task.source, task.target), forms[kind], strict=True):
        for key, text in side.items():
            n = values[key]
            day, price = {"d": n % 28 + 1, "m": n // 28 % 12 + 1, "y": 2015 + n % 5}, n % 9973 / 9
            line = form.format(**day, price=price, converted=0.9 * price)
            side[key] = f"{line}\n{text}" if above else f"{text}\n{line}"


def add_copies(task, copies, share, stamps, random):
    """Repeat documents as `id#1`, `id#2` and so on. Every copy has a stamp of its own."""
    stamp, above = random.choice(stamps), random.random() < 0.2
    for side, count in zip((task.source, task.target), copies, strict=True):
        for key, text in list(side.items()):
            for copy in range(count if random.random() < share else 1):
                limits = {
                    "number": 999,
                    "day": 28,
                    "month": 12,
                    "hour": 23,
                    "minute": 59,
                    "big": 99_999,
                }
                values = {name: random.randint(1, most) for name, most in limits.items()}
                line = stamp.format(code=f"{random.getrandbits(24):x}", **values)
                side[f"{key}#{copy}" if copy else key] = (
                    f"{line}\n{text}" if above else f"{text}\n{line}"
                )


def cipher(random):
    """A table to another script with other vowels, in which names only sound alike."""
    vowels = {ord(v): random.choice("аеиоу") for v in "aeiou" if random.random() < 0.5}
    return str.maketrans(LATIN, CYRILLIC) | vowels
