"""Pages of a few templates, made of real sentence pairs with slots for values."""

from training.documents.corpora import Task, sentences
from training.documents.distortions import log_uniform

# Model-written.
WORDS = {
    "en": "red green blue black white small large wood steel glass winter summer north south",
    "de": "rot grün blau schwarz weiß klein groß Holz Stahl Glas Winter Sommer Norden Süden",
    "es": "rojo verde azul negro blanco chico grande madera acero vidrio invierno verano norte sur",
    "ru": "красный зелёный синий чёрный белый малый большой дерево сталь стекло зима лето север юг",
    "zh": "红色 绿色 蓝色 黑色 白色 小 大 木材 钢 玻璃 冬天 夏天 北 南",
}
NAMES = (
    "Aalborg Bergen Coimbra Delft Espoo Fulda Ghent Haarlem Izmir Jena Kaunas Leuven Malmo Nantes"
)
SYMBOLS = ["$", "€", "£", "¥", "%", "+", "-", "++", "#", "<", ">", "=", "±", "½", "¼", "°", "²", ""]
KINDS = [
    "number",
    "sizes",
    "amount",
    "version",
    "score",
    "names",
    "word",
    "symbol",
    "signed",
    "sentences",
]


def _slot(kind, language, pool, random):
    """A function that draws a value, as each side writes it."""
    most, count = int(log_uniform(2, 3000, random)), int(log_uniform(1, 6, random))
    words = list(zip(WORDS["en"].split(), WORDS[language].split(), strict=True))
    words = random.sample(words, random.randint(2, len(words)))
    names, symbols = random.sample(NAMES.split(), random.randint(4, 14)), random.sample(SYMBOLS, 5)
    thousands, joiner = random.choice([".", "", " "]), random.choice(["-", ":", " : "])

    def draw():
        if kind == "word":
            return random.choice(words)
        if kind == "sentences":
            return tuple(" ".join(side) for side in zip(*random.sample(pool, count), strict=True))
        if kind == "amount":
            text = f"{random.randrange(100 * most * most) / 100:,.2f}"
            return text, text.translate({ord(","): thousands, ord("."): ","})
        text = {
            "number": lambda: str(random.randrange(most)),
            "sizes": lambda: " by ".join(str(10 * random.randint(1, 2 + most % 15)) for _ in "ab"),
            "version": lambda: ".".join(str(random.randrange(12)) for _ in "abc"),
            "score": lambda: joiner.join(str(random.randrange(5)) for _ in "ab"),
            "names": lambda: " ".join(random.sample(names, min(count, 2))),
            "symbol": lambda: random.choice(symbols),
            "signed": lambda: random.choice(["", "-", "+"]) + str(random.randrange(1 + most % 4)),
        }[kind]()
        return text, text.replace(" by ", " x ")

    return draw


GRID_KINDS = ["sizes", "score", "names", "word", "signed", "version"]


def templated(language, count, random, grid=False):
    """Up to `count` distinct pairs of pages. In a grid, only combinations of values are rare."""
    whole = sentences(language)
    pool = [(whole.source[s], whole.target[t]) for s, t in whole.gold]
    families = 1 if random.random() < 0.4 else int(log_uniform(1, count / 2 + 1, random))
    length = log_uniform(1, 5, random) if random.random() < 0.75 else log_uniform(5, 200, random)
    pages, families = {}, min(families, 3) if grid else families
    for _ in range(families):
        text = random.sample(pool, max(round(length * random.uniform(0.7, 1.3)), 1))
        kinds = random.choices(KINDS, k=random.choice([1, 1, 2, 2, 3, 3]))
        if length > 8 and random.random() < 0.6:
            kinds = ["sentences"] * random.randint(1, 2)
        if grid:
            text, kinds = text[:2], random.choices(GRID_KINDS, k=random.randint(2, 3))
        slots = [
            (_slot(k, language, pool, random), random.random() ** 2, random.random() < 0.2)
            for k in kinds
        ]
        for _ in range(count // families):
            sides = [[pair[k] for pair in text] for k in (0, 1)]
            for draw, place, repeated in slots:
                line, within = divmod(place * len(text), 1)
                for lines, value in zip(sides, draw(), strict=True):
                    old = lines[int(line)]
                    at = old.find(" ", int(within * len(old))) + 1 or len(old)
                    lines[int(line)] = f"{old[:at]} {value} {old[at:]}"
                    lines[-1] += f" {value}" * (repeated and len(value) < 30)
            pages[" ".join(sides[0])] = " ".join(sides[1])
    sides = (
        {f"{s}p{n}": page[k] for n, page in enumerate(pages.items())} for k, s in enumerate("st")
    )
    return Task(*sides, [(f"sp{n}", f"tp{n}") for n in range(len(pages))])
