"""Rank a collection's melodies by their likeness to a phrase or tune, in any key and note value.

QUERY is a file, or notes typed in ABC: CDEF are eighth notes from middle C, cdef an octave higher,
^F is sharp, _B is flat, G2 is twice as long, G/ half as long, and z is a rest.
"""

import argparse
from typing import get_args

from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_output_forms, add_phrasing, batch_options, phrase_options
from breathmark.commands.search import Search
from breathmark.display import counted
from breathmark.formats.jsonl import json_line
from breathmark.patterns.search.ranking import Scope

EXAMPLE = "breathmark search 'CC GG AA G2' songs/ --index songs.index"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="a score file, or notes in ABC")
    add_output_forms(parser, "a query melody a line")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="how many matches to give (default: 10)")
    parser.add_argument("--index", metavar="FILE", help="keep an index here; PATH may be left out once it exists")
    parser.add_argument("--phrase", type=int, metavar="N", help="seek only this phrase of the query, from 1")
    parser.add_argument("--scope", choices=get_args(Scope), help="seek the query inside melodies, or as a whole tune")
    parser.add_argument("--ignore-rhythm", action="store_true", help="compare the pitches alone")
    parser.add_argument("--query-part", metavar="PART", help="the query's part, where it is not the one of --part")
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser, "*")


def run(args: argparse.Namespace, console: Console) -> None:
    search = Search(args.paths, index=args.index, **batch_options(args, console), **phrase_options(args))
    rankings = search.rankings(
        args.query,
        top=args.top,
        scope=args.scope,
        phrase=args.phrase,
        query_part=args.query_part,
        ignore_rhythm=args.ignore_rhythm,
    )
    if args.json:
        console.data(json_line(ranking.to_record()) for ranking in rankings)
    else:
        console.blocks(rankings)
    if search.files_read or search.files_removed:
        console.remark(f"index: read {counted(search.files_read, 'file')}, removed {search.files_removed:,}")
    if search.batch.passed_over:
        console.remark(
            f"passed over {counted(search.batch.passed_over, 'file that is not a score', 'files that are not scores')}"
        )
