"""The script that a user would write: SOURCE TARGET DICTIONARY, pairs to standard output."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import TfidfVectorizer

source, target = (
    [json.loads(line) for line in Path(path).read_bytes().splitlines()] for path in sys.argv[1:3]
)
translations = defaultdict(list)
for line in Path(sys.argv[3]).read_text().splitlines():
    word, translation = line.split()[:2]
    translations[word].append(translation)

translated = [
    " ".join(
        t for word in re.findall(r"\w+", d["text"].lower()) for t in translations.get(word, [word])
    )
    for d in source
]
vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(translated + [d["text"] for d in target])
similarity = (vectors[: len(source)] @ vectors[len(source) :].T).toarray()
for row, col in zip(*linear_sum_assignment(similarity, maximize=True), strict=True):
    print(source[row]["id"], target[col]["id"], similarity[row, col], sep="\t")
