"""Find the phrases of each melody."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import chain

from breathmark.batch import Batch
from breathmark.cli.console import Console
from breathmark.cli.options import add_inputs, add_output_forms, add_phrasing, batch_options, phrase_options
from breathmark.formats.jsonl import json_line
from breathmark.output import csv_text
from breathmark.phrase_files import with_phrase_files
from breathmark.phrases.segmentation import CSV_COLUMNS, Segmentation
from breathmark.phrases.segmenter import Segmenter

EXAMPLE = "breathmark segment songs/ --json > phrases.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_forms(parser, "a melody a line", "a phrase a row")
    parser.add_argument("--explain", action="store_true", help="give each boundary's reasons")
    parser.add_argument("--sections", action="store_true", help="also group the phrases into longer sections")
    parser.add_argument("--sort", choices=["doubt"], help="list first the melodies most worth checking")
    parser.add_argument("--phrases-to", metavar="DIR", help="also write each phrase there as a melody of its own")
    add_phrasing(parser)
    add_inputs(parser)


def _json(result: Segmentation) -> str:
    return json_line(result.to_record())


def _csv(result: Segmentation) -> str:
    return csv_text(result.csv_rows())


def _with_doubt(render: Callable[[Segmentation], str], result: Segmentation) -> tuple[float, str]:
    return result.doubt, render(result)


def run(args: argparse.Namespace, console: Console) -> None:
    segmenter = Segmenter(sections=args.sections, explain=args.explain, **phrase_options(args))
    batch = Batch(args.paths, **batch_options(args, console))
    render: Callable[[Segmentation], str] = _json if args.json else _csv if args.csv else str
    if args.sort:
        pairs = with_phrase_files(batch, segmenter, partial(_with_doubt, render), args.phrases_to)
        ranked = sorted(pairs, key=lambda pair: -pair[0])
        texts = iter([text for _, text in ranked])
    else:
        texts = with_phrase_files(batch, segmenter, render, args.phrases_to)
    if args.csv:
        console.data(chain([csv_text([CSV_COLUMNS])], texts))
    elif args.json:
        console.data(texts)
    else:
        console.blocks(texts)
    console.finish(batch)
