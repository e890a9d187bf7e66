"""A few long translations, such as manuals or their chapters, some of them in several editions."""

from training.documents.corpora import Task
from training.documents.distortions import log_uniform


def books(whole, count, random):
    """Pairs of documents that are made of a set's pages. Editions differ in some of them."""
    usual, editions, texts = log_uniform(2, 60, random), random.random() < 0.35, []
    unused = random.sample(whole.gold, len(whole.gold))
    while len(texts) < count:
        size = min(int(usual * random.lognormvariate(0, 1)) + 1, 250, len(unused) // 6)
        parts = [unused.pop() for _ in range(max(size, 1))]
        for _ in range(random.choice([1, 2, 3]) if editions and size > 5 else 1):
            texts.append(parts)
            changed = random.sample(
                range(len(parts)), int(size * log_uniform(0.05, 0.4, random)) + 1
            )
            parts = [unused.pop() if k in changed else part for k, part in enumerate(parts)]
    # Extraction loses parts of a document, and translators skip some.
    lost = random.choice([0, 0, 0.03, 0.2])
    sides = (
        {
            f"{name}b{n}": "\n".join(
                side[part[k]]
                for place, part in enumerate(parts)
                if not place or random.random() >= lost * k
            )
            for n, parts in enumerate(texts[:count])
        }
        for k, (name, side) in enumerate([("s", whole.source), ("t", whole.target)])
    )
    return Task(*sides, [(f"sb{n}", f"tb{n}") for n in range(count)])
