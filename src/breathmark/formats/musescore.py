"""MuseScore files, by way of the MusicXML that an installed MuseScore makes of them."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from breathmark.errors import ReadError
from breathmark.formats import musicxml
from breathmark.formats.archive import is_zip, open_zip, unpack
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.xmltree import check_score, name_of, parse_xml
from breathmark.music.melody import Melody
from breathmark.music.score import Score

OUTPUT_SUFFIX = ".musicxml"
PROGRAM_VARIABLE = "BREATHMARK_MUSESCORE"
TIMEOUT_SECONDS = 120

# Newest first, since no version opens the files of a later one.
_PROGRAMS = (
    *("mscore4portable", "mscore4", "musescore4", "MuseScore4", "mscore", "musescore"),
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
    *("mscore3", "musescore3", "MuseScore3"),
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 3\bin\MuseScore3.exe",
)
_EXPORT = "in MuseScore choose File > Export > MusicXML"


def find_program() -> str:
    if stated := os.environ.get(PROGRAM_VARIABLE):
        if program := shutil.which(stated):
            return program
        raise ReadError(f"{PROGRAM_VARIABLE} names {stated!r}, which is not a program; correct it, or {_EXPORT}")
    if program := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return program
    raise ReadError(f"reading this needs MuseScore, which was not found; set {PROGRAM_VARIABLE} to it, or {_EXPORT}")


def _checked_version(data: bytes) -> str:
    """The version that saved the file. MuseScore is given only what has passed our own limits."""
    scores = [data]
    if is_zip(data):
        with open_zip(data) as archive:
            scores = [unpack(archive, member) for member in archive.infolist() if member.filename.endswith(".mscx")]
    roots = [parse_xml(score) for score in scores]
    if not roots or name_of(roots[0]) != "museScore":
        raise ReadError("this is not a MuseScore file")
    for root in roots:
        check_score(root)
    return (roots[0].findtext("programVersion") or roots[0].get("version") or "of unknown version")[:20]


@lru_cache(maxsize=1)  # annotate reads a file and then marks it
def _export(program: str, data: bytes) -> bytes:
    version = _checked_version(data)
    with tempfile.TemporaryDirectory(prefix="breathmark-") as folder:
        score, exported = Path(folder, "score.mscz" if is_zip(data) else "score.mscx"), Path(folder, "score.musicxml")
        score.write_bytes(data)
        # With no display, Qt needs telling; macOS and Windows builds lack that plug-in.
        screen = {} if sys.platform in ("darwin", "win32") else {"QT_QPA_PLATFORM": "offscreen"}
        try:
            subprocess.run(
                [program, "-o", exported, score],
                env=os.environ | screen,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=TIMEOUT_SECONDS,
                check=True,
            )
            return exported.read_bytes()
        except subprocess.TimeoutExpired:
            raise ReadError(f"MuseScore took over {TIMEOUT_SECONDS} seconds to open it; {_EXPORT}") from None
        except (subprocess.CalledProcessError, OSError):
            cause = f"{Path(program).name} cannot convert this file, which MuseScore {version} saved; {_EXPORT}"
            raise ReadError(cause) from None


def _as_musicxml(source: Source) -> Source:
    return replace(source, format="musicxml", data=_export(find_program(), source.data))


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    return musicxml.parse(_as_musicxml(source), replace(options, encoding=None))


def mark(source: Source, melodies: Sequence[Melody], options: ReadOptions) -> bytes:
    """The marked score as MusicXML, to be saved with `OUTPUT_SUFFIX`."""
    return musicxml.mark(_as_musicxml(source), melodies, replace(options, encoding=None))
