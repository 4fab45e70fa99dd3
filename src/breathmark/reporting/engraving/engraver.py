"""Verovio, in a process of its own: a crash or a hang there costs one score its staves, and nothing else.

Run as a script, this file reads a document from each line and answers with a line of SVG.
"""

import subprocess
import sys
from collections.abc import Sequence

COMMAND = (sys.executable, "-P", __file__)
_SECONDS_FOR_ONE = 60
_OPTIONS = {
    "inputFrom": "mei",
    "breaks": "none",
    "header": "none",
    "footer": "none",
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "spacingLinear": 0.28,
    "spacingNonLinear": 0.58,
    "lyricSize": 4.2,
    "lyricWordSpace": 1.5,
    "multiRestStyle": "block",
}


def engrave(documents: Sequence[str]) -> list[bytes | None]:
    """An SVG of one endless line for each MEI document, and None where Verovio fails."""
    drawings: list[bytes | None] = []
    while len(drawings) < len(documents):
        waiting = "\n".join(documents[len(drawings) :]).encode()
        answer = subprocess.run(COMMAND, input=waiting, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False)
        *whole_lines, _ = answer.stdout.split(b"\n")
        drawings += [line or None for line in whole_lines]
        if len(drawings) < len(documents):
            drawings.append(None)  # the one that ended the process
    return drawings


def _serve() -> None:
    import faulthandler

    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_OPTIONS)
    for document in sys.stdin:
        faulthandler.dump_traceback_later(_SECONDS_FOR_ONE, exit=True)
        drawing = toolkit.renderToSVG(1) if toolkit.loadData(document) else ""
        sys.stdout.buffer.write(drawing.replace("\n", " ").encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
