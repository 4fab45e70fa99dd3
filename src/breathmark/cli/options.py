"""Flags that several commands share, so that they mean the same in all."""

import argparse
from typing import Any, get_args

from breathmark.formats import FORMATS
from breathmark.music.melody import Labels

# Put before each word after "--", which argparse overlooks when flags and paths are mixed. No real word holds it.
OPERAND = "\0"


def operand(word: str) -> str:
    """The ``type`` of every argument that is not a flag."""
    return word.removeprefix(OPERAND)


def add_inputs(parser: argparse.ArgumentParser, count: str = "+", *, corrections: bool = True) -> None:
    about = "score files and folders; FILE#3 is one tune of a book, and - is standard input"
    parser.add_argument("inputs", nargs=count, default=[], type=operand, metavar="PATH", help=about)
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--part",
        action="append",
        help="a number from the top, a name, a voice such as 1.2, several such as 1,3, or melody, singers or all",
    )
    group.add_argument(
        "--verse", type=int, metavar="N", help="heed only this verse of the lyrics (default: show the first)"
    )
    group.add_argument("--meter", metavar="3/4", help="a time signature, in place of the file's")
    group.add_argument("--pickup", metavar="QUARTERS", help="the length of the upbeat, in place of the file's")
    group.add_argument("--format", type=str.lower, choices=FORMATS, help="where a file's name does not tell")
    group.add_argument("--encoding", help="of text files that are not UTF-8 or the format's usual one")
    group.add_argument("--labels", choices=get_args(Labels), help="which marks are a file's own phrases")
    if corrections:
        group.add_argument(
            "--corrections",
            action="append",
            metavar="FILE",
            help="from the page, or labels of another tool; may be repeated",
        )
    group = parser.add_argument_group("running")
    group.add_argument("-j", "--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace a file that you edited, or that is not ours")


class _Setting(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, given: argparse.Namespace, text: Any, _: Any = None) -> None:
        name, equals, value = text.partition("=")
        if not equals:
            parser.error(f"--set needs NAME=VALUE, not {text!r}")
        vars(given).setdefault(self.dest, {})[name] = value


def add_settings(group: Any) -> None:
    group.add_argument("--set", dest="settings", action=_Setting, metavar="NAME=VALUE", help="a parameter of the model")


def add_phrasing(parser: argparse.ArgumentParser, *, several_models: bool = False, keep_marks: bool = True) -> None:
    from breathmark.models import MODELS

    group = parser.add_argument_group("finding phrases")
    names = f"a model file, or one of: {', '.join(MODELS)}"
    if several_models:
        group.add_argument("--model", action="append", help=f"{names}; may be given several times")
    else:
        group.add_argument("--model", help=names)
    add_settings(group)
    group.add_argument(
        "--examples", action="append", metavar="PATH", help="phrased melodies, whose variants are phrased like them"
    )
    group.add_argument("--style", type=str.lower, help="follow one collection's habits, such as german or chorale")
    group.add_argument(
        "--phrase-length",
        metavar="LENGTH",
        help="shorter, longer, about 4bars or 12notes, or at most 6s (seconds)",
    )
    group.add_argument("--tempo", type=float, metavar="BPM", help="quarter notes a minute, for times in seconds")
    if keep_marks:
        group.add_argument("--keep-marks", action="store_true", help="keep the file's boundaries and find the rest")


def add_output_forms(parser: argparse.ArgumentParser, json: str, csv: str | None = None) -> None:
    """These go to the `Console`, and not to the command's function."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--json", dest="shape", action="store_const", const="json", help=f"print JSON Lines, {json}")
    if csv:
        group.add_argument("--csv", dest="shape", action="store_const", const="csv", help=f"print CSV, {csv}")


def add_seed(group: Any) -> None:
    group.add_argument("--seed", type=_seed, metavar="N", help="for all random choices (default: 0)")


def add_labelling(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("labelled melodies")
    group.add_argument("--splits", metavar="CSV", help="a table of each melody's id, style, group and split")
    group.add_argument("--trust-model-phrases", action="store_true", help="accept phrases that a model marked")
    add_seed(group)
    return group


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError("must be a whole number from 0")
    return int(text)
