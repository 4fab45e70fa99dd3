"""Results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from breathmark.display import counted
from breathmark.errors import BreathmarkError

if TYPE_CHECKING:
    from breathmark.batch import Batch


class Console:
    def __init__(self) -> None:
        self.problems = 0
        self._last_problem: BreathmarkError | None = None

    def data(self, texts: Iterable[str]) -> None:
        """For programs: UTF-8, whatever the terminal's encoding, with line ends as given."""
        for text in texts:
            sys.stdout.buffer.write(text.encode(errors="replace"))

    def blocks(self, texts: Iterable[object]) -> None:
        """For people, with a blank line between."""
        encoding = sys.stdout.encoding or "utf-8"
        for index, text in enumerate(texts):
            print(("\n" if index else "") + str(text).encode(encoding, "replace").decode(encoding))

    def remark(self, text: str) -> None:
        print(f"breathmark: {text}", file=sys.stderr)

    def problem(self, error: BreathmarkError) -> None:
        """One line now, and a failing exit status at the end."""
        if error is not self._last_problem:  # one that was reported may then be raised, as the cause of giving up
            self.problems += 1
            self._last_problem = error
            self.remark(str(error))

    def finish(self, batch: "Batch") -> None:
        """Say what the folders held besides scores."""
        if batch.passed_over:
            files = counted(batch.passed_over, "file that is not a score", "files that are not scores")
            self.remark(f"passed over {files}")
        if not batch.results and not batch.problems:
            self.problem(BreathmarkError("no scores were found", source=", ".join(batch.paths)))

    def abandon_output(self) -> None:
        """Keep Python from failing again when it flushes at exit."""
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
