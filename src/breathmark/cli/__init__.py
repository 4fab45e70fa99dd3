"""The command line.

A command is a function of `breathmark.cli.commands`. A flag has the name of an argument of the command's Python
function, and is handed to it only if it was given, so that defaults stand in the function alone.
"""

import argparse
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from breathmark.errors import BreathmarkError
from breathmark.process import ONE_THREAD, take_over_process
from breathmark.version import VERSION

COMMANDS = {
    "open": "see, hear and correct scores in the browser",
    "segment": "find the phrases",
    "notes": "show melodies as they are read",
    "annotate": "write copies of the files with their phrases marked",
    "form": "letter the phrases and name the imitations between them",
    "cadences": "find the cadences and keys of whole scores",
    "labels": "give all labels on one timeline, or in other tools' formats",
    "motifs": "find recurring motifs",
    "search": "rank a collection by likeness to a phrase or tune",
    "families": "group the melodies that are versions of one tune",
    "report": "write a page to see, hear and correct phrases",
    "features": "export note features",
    "rules": "print a rule set",
    "train": "fit or adapt a model to labelled melodies",
    "evaluate": "score models on labelled melodies",
    "reproduce": "reproduce the tables of the two papers",
    "rebuild": "make the shipped models again from the corpora",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141
_LAYOUT = argparse.RawDescriptionHelpFormatter


class _Once(argparse.Action):
    """A flag's value. Of two, argparse would drop the first in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        if flag and getattr(given, self.dest, value) != value:
            parser.error(f"{flag} can be given only once")
        setattr(given, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _overview(arguments: Sequence[str]) -> NoReturn:
    """Print the commands, the version or an error."""
    example = "examples:\n  breathmark open song.krn\n  breathmark segment song.krn"
    parser = _Parser("breathmark", None, "Finds the phrases of melodies.", example, formatter_class=_LAYOUT)
    parser.add_argument("--version", action="version", version=f"breathmark {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments[:1] or ["--help"])
    parser.error("name a command")


def _parse(arguments: Sequence[str]) -> tuple[Callable[..., None], dict[str, Any]]:
    from breathmark.cli import commands
    from breathmark.cli.options import OPERAND

    name, *words = arguments
    add_flags = getattr(commands, name)
    about = inspect.cleandoc(add_flags.__doc__)
    parser = _Parser(f"breathmark {name}", None, about, formatter_class=_LAYOUT, argument_default=argparse.SUPPRESS)
    parser.register("action", None, _Once)
    run = add_flags(parser)
    parser.epilog = f"example:\n  {parser.epilog}"
    if "--" in words:
        operands = slice(words.index("--") + 1, None)
        words[operands] = [OPERAND + word for word in words[operands]]
    return run, vars(parser.parse_intermixed_args(words))


def _stand_in_for_closed_streams() -> None:
    """Python has None for one. Using input or output should fail as a closed file does, and remarks may be lost."""
    for name, mode, access in ("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="replace"))


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        os.environ.update({name: value for name, value in ONE_THREAD.items() if name not in os.environ})
        take_over_process()
        _stand_in_for_closed_streams()
        arguments = sys.argv[1:]
    if not arguments or arguments[0] not in COMMANDS:
        _overview(arguments)
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        print("breathmark: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _run(arguments: Sequence[str]) -> int:
    from breathmark.cli.console import Console  # imports NumPy, so the process must be set up first

    console = Console()
    try:
        run, options = _parse(arguments)
        console.shape = options.pop("shape", "text")
        options["progress"] = sys.stderr.isatty()
        if "inputs" in options:
            options.update(on_problem=console.problem, on_remark=console.remark)
        run(options, console)
        sys.stdout.flush()
    except BreathmarkError as error:
        console.problem(error)
    except BrokenPipeError:
        console.abandon_output()
        return _PIPE_CLOSED
    except OSError as error:
        console.abandon_output()
        console.problem(BreathmarkError(error.strerror or str(error), source=error.filename or "cannot write"))
    except MemoryError:
        console.problem(BreathmarkError("there is not enough memory"))
    return 1 if console.problems else 0
