"""Print a rule set in the paper's form and in plain English, with each rule's coverage.

The first PATH is the rule set (default: the shipped one, ripper). Any more are labelled melodies on which
to count the coverage afresh. What is printed is itself a rule set: save it, edit it, and give it to --model.
"""

import argparse

from breathmark.cli import options
from breathmark.cli.console import Console
from breathmark.commands.rules import rules
from breathmark.formats.jsonl import json_line

EXAMPLE = "breathmark rules > mine.rules; breathmark rules mine.rules songs/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output_forms(parser, "a rule a line")
    parser.add_argument("--model", help="the rule set, so that every PATH holds melodies")
    group = options.add_labelling(parser)
    group.add_argument("--split", help="count only on this split, such as test")
    group.add_argument("--language", help="of the lyrics (default: guessed for each melody)")
    options.add_inputs(parser, "*")


def run(args: argparse.Namespace, console: Console) -> None:
    model, *paths = [args.model, *args.paths] if args.model else args.paths or ["ripper"]
    found = rules(
        model,
        paths or None,
        language=args.language,
        splits=args.splits,
        split=args.split,
        trust_model_phrases=args.trust_model_phrases,
        **options.batch_options(args, console),
    )
    if args.json:
        console.data(json_line(rule.to_record()) for rule in found)
    else:
        console.data([f"{found}\n"])
