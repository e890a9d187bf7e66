"""python -m training all, or some of the areas."""

import argparse
import logging
from importlib import import_module
from pathlib import Path

# The others are fitted with the lexicon in place.
AREAS = ("lexicon", "documents", "sentences", "words")

parser = argparse.ArgumentParser("python -m training", description="Build the shipped weights.")
parser.add_argument("areas", nargs="+", choices=("all", *AREAS))
parser.add_argument("--toy", action="store_true", help="fit on made-up data, in seconds")
parser.add_argument("--output", type=Path, help="default: the package's own folder")
arguments = parser.parse_args()
if arguments.toy and not arguments.output:
    parser.error("--toy needs --output, or it would replace the real weights")
logging.getLogger("interlign").setLevel(logging.ERROR)
for area in AREAS:
    if {area, "all"} & set(arguments.areas):
        output = arguments.output or Path(__file__).parents[1] / "python" / "interlign"
        import_module(f"training.{area}").build(output, toy=arguments.toy)
