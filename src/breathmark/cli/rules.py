"""Print a rule set in the paper's form and in plain English, with each rule's coverage.

The first PATH is the rule set (default: the shipped one, ripper). Any more are labelled melodies on which
to count the coverage afresh. What is printed is itself a rule set: save it, edit it, and give it to --model.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_inputs, add_labelling, add_output_forms
from breathmark.commands.rules import rules

EXAMPLE = "breathmark rules > mine.rules; breathmark rules mine.rules songs/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a rule a line")
    parser.add_argument("--model", help="the rule set, so that every PATH holds melodies")
    group = add_labelling(parser)
    group.add_argument("--split", help="count only on this split, such as test")
    group.add_argument("--language", help="of the lyrics (default: guessed for each melody)")
    add_inputs(parser, "*")


def run(options: Options, console: Console) -> None:
    if "model" not in options and options["inputs"]:
        options["model"], *options["inputs"] = options["inputs"]
    options.pop("seed", None)  # nothing here is random
    found = rules(**options)
    if console.shape == "json":
        console.show(found)
    else:
        console.data([f"{found}\n"])
