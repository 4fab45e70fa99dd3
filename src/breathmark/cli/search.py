"""Rank a collection's melodies by their likeness to a phrase or tune, in any key and note value.

QUERY is a file, or notes typed in ABC: CDEF are eighth notes from middle C, cdef an octave higher,
^F is sharp, _B is flat, G2 is twice as long, G/ half as long, and z is a rest.
"""

import argparse
from typing import get_args

from breathmark.cli.console import Console
from breathmark.cli.options import Options, add_force, add_inputs, add_output_forms, add_phrasing, operand
from breathmark.commands.search import search
from breathmark.searching.ranking import Scope

EXAMPLE = "breathmark search 'CC GG AA G2' songs/ --index songs.index"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", type=operand, metavar="QUERY", help="a score file, or notes in ABC")
    add_output_forms(parser, "a query melody a line")
    parser.add_argument("--top", type=int, metavar="N", help="how many matches to give (default: 10)")
    parser.add_argument("--index", metavar="FILE", help="keep an index here; PATH may be left out once it exists")
    parser.add_argument("--phrase", type=int, metavar="N", help="seek only this phrase of the query, from 1")
    parser.add_argument("--scope", choices=get_args(Scope), help="seek the query inside melodies, or as a whole tune")
    parser.add_argument("--ignore-rhythm", action="store_true", help="compare the pitches alone")
    parser.add_argument("--query-part", metavar="PART", help="the query's part, where it is not the one of --part")
    add_force(parser)
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser, "*")


def run(options: Options, console: Console) -> None:
    console.show(search.stream(**options))
