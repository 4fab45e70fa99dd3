"""Find the recurring motifs of each piece, in all of its voices. In a fugue the first is the subject.

With --across, group like phrases from different melodies instead.
"""

import argparse

from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_output_forms, add_phrasing, batch_options, phrase_options
from breathmark.commands.motifs import MotifFinder
from breathmark.formats.jsonl import json_line
from breathmark.patterns.motifs import PieceMotifs
from breathmark.patterns.motifs.clusters import Cluster

EXAMPLE = "breathmark motifs fugue.krn --top 2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a piece or a cluster a line")
    parser.add_argument("--subject", metavar="NOTES", help="the subject, as a file or as notes in ABC")
    parser.add_argument("--top", type=int, metavar="N", help="motifs a piece (default: 10), or clusters (default: all)")
    parser.add_argument("--across", action="store_true", help="group like phrases from different melodies")
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)


def _json(result: PieceMotifs | Cluster) -> str:
    return json_line(result.to_record())


def run(args: argparse.Namespace, console: Console) -> None:
    options = {**batch_options(args, console), **phrase_options(args)}
    finder = MotifFinder(args.paths, across=args.across, subject=args.subject, top=args.top, **options)
    texts = finder.results(_json if args.json else str)
    clusters = list(texts) if args.across else None
    (console.data if args.json else console.blocks)(texts if clusters is None else clusters)
    if clusters == [] and finder.batch.results:
        console.remark("no phrase is like one of another melody")
    console.finish(finder.batch)
