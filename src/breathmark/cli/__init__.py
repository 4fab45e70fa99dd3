"""The command line.

A command is a module of this package with a docstring (its help), an ``EXAMPLE``, ``add_arguments(parser)``
and ``run(args, console)``. Only the one that is asked for is imported.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from breathmark.batch.workers import collect_garbage_seldom
from breathmark.cli.console import Console
from breathmark.errors import BreathmarkError
from breathmark.version import VERSION

COMMANDS = {
    "segment": "find the phrases",
    "notes": "show melodies as they are read",
    "annotate": "write copies of the files with their phrases marked",
    "form": "letter the phrases and name the imitations between them",
    "motifs": "find recurring motifs",
    "search": "rank a collection by likeness to a phrase or tune",
    "report": "write a page to see, hear and correct phrases",
    "features": "export note features",
    "rules": "print a rule set",
    "train": "fit or adapt a model to labelled melodies",
    "evaluate": "score models on labelled melodies",
    "reproduce": "reproduce the tables of the two papers",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    if arguments and arguments[0] in COMMANDS:
        module = import_module(f"breathmark.cli.{arguments[0]}")
        example = f"example:\n  {module.EXAMPLE}"
        parser = _Parser(f"breathmark {arguments[0]}", None, module.__doc__, example, formatter_class=layout)
        module.add_arguments(parser)
        parser.set_defaults(run=module.run)
        return parser.parse_intermixed_args(arguments[1:])
    example = "example:\n  breathmark segment song.krn"
    parser = _Parser("breathmark", None, "Finds the phrases of melodies.", example, formatter_class=layout)
    parser.add_argument("--version", action="version", version=f"breathmark {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser.parse_args(arguments[:1] or ["--help"])  # prints help, the version or an error, and exits


def main(arguments: Sequence[str] | None = None) -> int:
    # Work is shared out by process, and starting NumPy's own threads only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        collect_garbage_seldom()
    console = Console()
    try:
        args = _parse(sys.argv[1:] if arguments is None else arguments)
        args.run(args, console)
        sys.stdout.flush()
    except BreathmarkError as error:
        console.problem(error)
    except KeyboardInterrupt:
        console.remark("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        console.abandon_output()
        return _PIPE_CLOSED
    except OSError as error:
        console.abandon_output()
        console.problem(BreathmarkError(error.strerror or str(error), source=error.filename or "cannot write"))
    except MemoryError:
        console.problem(BreathmarkError("there is not enough memory"))
    return 1 if console.problems else 0
