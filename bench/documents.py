"""Document alignment: python bench/documents.py [PART]...

The parts are recall, partners, ablation, table_1, speed and, if named, languages.
"""

import logging
import lzma
import os
import random
import re
import sys
import tempfile
from pathlib import Path

import common  # noqa: F401
import numpy as np
from common import DATA, INTERLIGN, print_table, run_process

import interlign
from interlign.io.collections import open_collection
from interlign.lexicon.bags import BagConfig
from interlign.lexicon.table import TableConfig
from training.documents.corpora import DICTIONARIES, Task, load

NEWS = {
    ("army", "si"): 0.993,
    ("army", "ta"): 0.975,
    ("hiru", "si"): 0.935,
    ("hiru", "ta"): 0.825,
    ("itn", "si"): 0.895,
    ("itn", "ta"): 0.920,
}
LEADS = {"es": 0.950, "de": 0.949, "ko": 0.923}


def muse(name):
    return DICTIONARIES / f"muse.en-{name[-2:]}.txt"


def moratuwa(language):
    return DICTIONARIES / f"moratuwa.en-{language}.tsv"


def judge(task, dictionary, **options):
    """The scores of the pairs, and which of them are right."""
    pairs = interlign.align(task.source, task.target, dictionary, min_score=0, **options).pairs
    gold = set(task.gold)
    return pairs.score, np.array([pair[:2] in gold for pair in pairs], bool)


def recall_of(task, dictionary, **options):
    return judge(task, dictionary, **options)[1].sum() / len(task.gold)


def by_default(scores, right, gold):
    """Pairs written, precision, F1, and the precision of those over 0.9."""
    written, sure = right[scores >= 0.5], right[scores > 0.9]
    if not gold:
        return len(written), "", "", ""
    f1 = 2 * written.sum() / (len(written) + gold)
    return len(written), written.sum() / max(len(written), 1), f1, sure.sum() / max(len(sure), 1)


def recall():
    def rows():
        news = []
        for (site, language), neural in NEWS.items():
            news.append(recall_of(load(f"news-{site}", language), moratuwa(language)))
            yield f"news-{site} en-{language}", "Moratuwa", news[-1], neural
        yield "mean of news", "", np.mean(news), np.mean(list(NEWS.values()))
        for language, neural in LEADS.items():
            name = f"lead-en-{language}"
            yield name, "MUSE", recall_of(load(name), muse(name)), neural
        for label, path in (("FreeDict", DICTIONARIES / "freedict.en-es.tsv"), ("none", None)):
            yield "lead-en-es", label, recall_of(load("lead-en-es"), path), LEADS["es"]
        for name in [
            "wiki-en-es",
            "wiki-en-de",
            *(f"office-en-{k}" for k in ("es", "de", "ru", "zh")),
        ]:
            yield name, "MUSE", recall_of(load(name), muse(name)), ""

    print_table("Recall with --min-score 0", ["Set", "Dictionary", "Recall", "LaBSE"], rows())


def partners():
    def rows():
        for name in [
            *(f"lead-en-{k}" for k in LEADS),
            *(f"office-en-{k}" for k in ("es", "de", "ru", "zh")),
        ]:
            for share in (0.5, 0.05, 0):
                task = load(name).partnered(share, random.Random(0))
                figures = by_default(*judge(task, muse(name)), len(task.gold))
                yield name, f"{share:.0%}", len(task.source), *figures
        for name in ("lead-en-es", "office-en-es"):
            task, chance = load(name).partnered(0.5, random.Random(0)), random.Random(1)
            for number, key in enumerate(chance.sample(list(task.source), len(task.target) // 4)):
                # Every other copy has a line of its own, as under a translated menu.
                task.target[f"copy {key}"] = "Inicio Buscar\n" * (number % 2) + task.source[key]
            figures = by_default(*judge(task, muse(name)), len(task.gold))
            yield f"{name}, a fifth copied", "50%", len(task.source), *figures

    header = ["Set", "Partnered", "Documents a side", "Pairs", "Precision", "F1", "Right over 0.9"]
    print_table("Default settings where partners are missing, MUSE", header, rows())


def ablation():
    changes = {
        "The default": {},
        "One round": {"rounds": 1},
        "Rounds without learning": {"learns": False},
        "No pseudo-labels": {"most_pseudo_labels": 0},
        "No phonetic n-grams": {"bags": BagConfig(phonetic_words=0)},
        "No stems": {"stems": False},
        "No related forms or parts of phrases": {
            "table": TableConfig(phrase_part_share=0, related_form_share=0)
        },
    }
    tasks = {
        "lead-en-es": (load("lead-en-es"), None),
        "news-hiru en-ta, Moratuwa": (load("news-hiru", "ta"), moratuwa("ta")),
        "office-en-zh": (load("office-en-zh"), None),
    }

    def rows():
        for label, values in changes.items():
            config = interlign.AutoConfig(**values)
            yield label, *(recall_of(*task, config=config) for task in tasks.values())
        yield "No built-in lexicon", *(recall_of(*task, no_lexicon=True) for task in tasks.values())

    print_table("Recall without each stage; the weights are not refitted", ["", *tasks], rows())


def table_1():
    """The first paper's protocol: dictionary, CCA and OPCA all come from Europarl."""
    systems = [
        ("Word-by-word", {"method": "word-by-word"}, 0.597, 0.564),
        ("CCA, λ = 0.3", {"method": "cca", "regularisation": 0.3}, 0.627, 0.485),
        ("CCA, λ = 0.5", {"method": "cca", "regularisation": 0.5}, 0.628, 0.486),
        ("CCA, λ = 0.8", {"method": "cca", "regularisation": 0.8}, 0.637, 0.487),
        ("OPCA", {"method": "opca"}, 0.688, 0.530),
        ("Paper, C = 0.6", {"method": "paper"}, 0.670, 0.604),
        ("Paper, C = 1", {"method": "paper", "capacity": 1}, 0.658, 0.590),
    ]
    words = {
        k: interlign.learn_dictionary(DATA / f"words/europarl-en-{k}/train.txt.xz")
        for k in ("es", "de")
    }

    def accuracy(language, options):
        known, task = load(f"europarl-en-{language}"), load(f"wiki-en-{language}")
        if "cca" in options["method"] or "opca" in options["method"]:
            options = options | {"train": (known.source, known.target, known.gold)}
        return recall_of(
            task, words[language], vocabulary=2000 if language == "es" else "all", **options
        )

    rows = (
        (label, accuracy("es", how), es, accuracy("de", how), de) for label, how, es, de in systems
    )
    print_table("The first paper's Table 1", ["", "en-es", "Published", "en-de", "Published"], rows)


def speed():
    def rows(folder):
        script = [sys.executable, Path(__file__).with_name("word_by_word_script.py")]
        for name, repeats in (("lead-en-es", 3), ("wiki-en-es", 1)):
            files = [folder / f"{language}.jsonl" for language in ("en", "es")]
            for file in files:
                file.write_bytes(
                    lzma.decompress((DATA / "documents" / name / f"{file.name}.xz").read_bytes())
                )
            ours = run_process(*INTERLIGN, "align", *files, "-d", muse(name), repeats=repeats)
            peer = run_process(*script, *files, muse(name), repeats=repeats)
            yield name, *(f"{u.seconds:.2f} s, {u.peak_mb:.0f} MB" for u in (ours, peer))

    with tempfile.TemporaryDirectory() as folder:
        print_table("Whole process, MUSE", ["Set", "interlign", "The script"], rows(Path(folder)))


def languages():
    """Needs Debian's gnome-user-docs, or $GNOME_HELP, and the dict-freedict-* named here."""
    root = Path(os.environ.get("GNOME_HELP", "/usr/share/help"))

    def pages(language):
        found = open_collection(root / language / "gnome-help", name=language, input_format="html")
        return {
            k: text
            for batch in found.batches()
            for k, text in zip(batch.ids, batch.texts, strict=True)
            if k.endswith(".page")
        }

    def translated(language):
        """Each page's paragraphs that are not English, if they are at least 200 characters."""
        texts = {}
        for key, text in pages(language).items():
            english = set(re.split("\n+", originals.get(key, "")))
            texts[key] = "\n".join(line for line in text.split("\n") if line not in english)
        return {key: text for key, text in texts.items() if len(text) >= 200}

    def rows():
        for first, second, name in [
            ("C", "fi", "eng-fin"),
            ("C", "hu", "eng-hun"),
            ("C", "el", "eng-ell"),
            ("C", "ja", "eng-jpn"),
            ("C", "ko", None),
            ("C", "gu", None),
            ("de", "fr", "deu-fra"),
            ("ru", "ja", None),
        ]:
            source, target = originals if first == "C" else translated(first), translated(second)
            task = Task(source, target, [(key, key) for key in source if key in target])
            entries = name and f"/usr/share/dictd/freedict-{name}.index"
            half = task.partnered(0.5, random.Random(0))
            f1 = by_default(*judge(half, entries), len(half.gold))[2]
            label = f"{first.replace('C', 'en')}-{second}"
            yield (
                label,
                name or "none",
                len(task.gold),
                recall_of(task.partnered(1, random.Random(0)), entries),
                f1,
            )

    originals = pages("C")
    header = ["Languages", "FreeDict", "Pairs", "Recall", "F1, half partnered"]
    print_table("GNOME's help", header, rows())


if __name__ == "__main__":
    logging.getLogger("interlign").setLevel(logging.ERROR)
    for part in sys.argv[1:] or [
        "recall",
        "partners",
        "ablation",
        "table_1",
        "speed",
    ]:
        globals()[part]()
