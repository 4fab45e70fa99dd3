"""Options that several commands share, so that they mean the same in all."""

import argparse
import sys
from typing import Any, get_args

from breathmark.batch import BatchOptions
from breathmark.cli.console import Console
from breathmark.errors import BreathmarkError
from breathmark.formats import FORMATS
from breathmark.music.melody import Labels


def add_inputs(parser: argparse.ArgumentParser, count: str = "+") -> None:
    parser.add_argument("paths", nargs=count, metavar="PATH", help="score files and folders; - is standard input")
    group = parser.add_argument_group("reading")
    group.add_argument("--part", help="a number from the top, a name, a voice such as 1.2, or all")
    group.add_argument("--verse", type=int, default=1, metavar="N", help="which verse of the lyrics (default: 1)")
    group.add_argument("--format", type=str.lower, choices=FORMATS, help="where a file's name does not tell")
    group.add_argument("--encoding", help="of text files that are not UTF-8 or the format's usual one")
    group.add_argument(
        "--labels", choices=get_args(Labels), default="phrases", help="which marks are a file's own phrases"
    )
    group = parser.add_argument_group("running")
    group.add_argument("-j", "--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def batch_options(args: argparse.Namespace, console: Console) -> BatchOptions:
    return BatchOptions(
        part=args.part,
        verse=args.verse,
        encoding=args.encoding,
        format=args.format,
        labels=args.labels,
        jobs=args.jobs,
        scheduler=args.scheduler,
        progress=sys.stderr.isatty(),
        on_problem=console.problem,
    )


def add_settings(group: Any) -> None:
    group.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter of the model")


def settings_of(args: argparse.Namespace) -> dict[str, str]:
    for text in args.set:
        if "=" not in text:
            raise BreathmarkError(f"--set needs NAME=VALUE, not {text!r}")
    return dict(text.split("=", 1) for text in args.set)


def add_phrasing(parser: argparse.ArgumentParser, *, several_models: bool = False, keep_marks: bool = True) -> None:
    from breathmark.models import MODELS

    group = parser.add_argument_group("finding phrases")
    names = f"a model file, or one of: {', '.join(MODELS)}"
    if several_models:
        group.add_argument("--model", action="append", help=f"{names}; may be given several times")
    else:
        group.add_argument("--model", default="default", help=names)
    add_settings(group)
    group.add_argument("--style", type=str.lower, help="follow one collection's habits, such as german or chorale")
    group.add_argument(
        "--phrase-length",
        metavar="LENGTH",
        help="shorter, longer, about 4bars or 12notes, or at most 6s (seconds)",
    )
    group.add_argument("--tempo", type=float, metavar="BPM", help="quarter notes a minute, for a length in seconds")
    if keep_marks:
        group.add_argument("--keep-marks", action="store_true", help="keep the file's boundaries and find the rest")


def phrase_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `Segmenter`. With several models, ``model`` is a list."""
    names = ("style", "phrase_length", "tempo", "keep_marks")
    options = {name: getattr(args, name) for name in names if name in args}
    return options | {"model": args.model or ["default"], "settings": settings_of(args)}


def add_output_forms(parser: argparse.ArgumentParser, json: str, csv: str | None = None) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--json", action="store_true", help=f"print JSON Lines, {json}")
    if csv:
        group.add_argument("--csv", action="store_true", help=f"print CSV, {csv}")


def add_labelling(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("labelled melodies")
    group.add_argument("--splits", metavar="CSV", help="a table of each melody's id, style, group and split")
    group.add_argument("--trust-model-phrases", action="store_true", help="accept phrases that a model marked")
    group.add_argument("--seed", type=_seed, default=0, metavar="N", help="for all random choices (default: 0)")
    return group


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError("must be a whole number from 0")
    return int(text)
