"""Draw docs/recall.svg from the recall table of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| ((?:news|lead)[^|]*) \| (?:Moratuwa|MUSE) \| ([\d.]+) \| ([\d.]+) \|$", re.M)

names, ours, neural = zip(*ROW.findall((DOCS / "benchmarks.md").read_text()), strict=True)
ours, neural = list(map(float, ours)), list(map(float, neural))

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "recall"})
figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
axes.hlines(names, neural, ours, color="0.8", zorder=1)
axes.scatter(neural, names, color="white", edgecolor="0.35", label="LaBSE encoder")
axes.scatter(ours, names, color="#1463b8", label="interlign")
axes.invert_yaxis()
axes.set_xlabel("Recall")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(loc="upper left", framealpha=1)
figure.savefig(DOCS / "recall.svg", metadata={"Date": None, "Creator": None})
