"""Which files are annotated, and what their copies are called."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from breathmark.batch.corrections import shared_steps
from breathmark.batch.discovery import STANDARD_INPUT, Found, find_files, split_tune
from breathmark.errors import ReadError
from breathmark.formats import FORMATS, format_module
from breathmark.formats.source import Source


def _own_names(paths: Sequence[str], keep_folders: bool) -> list[str]:
    """Each path's last name; or, where two would share one, each path from the folder that holds them all."""
    absolute = [PurePath(os.path.abspath(split_tune(path)[0])) for path in paths]
    if not keep_folders and max(Counter(path.name.casefold() for path in set(absolute)).values()) == 1:
        return [path.name for path in absolute]
    shared = shared_steps(*(path.parent.parts for path in absolute))
    return ["/".join(part.strip(":\\/") for part in path.parts[shared:]) for path in absolute]


def find_inputs(paths: Sequence[str], keep_folders: bool = False) -> Iterator[Found | ReadError]:
    """Every file, with its copy's path below the output folder as ``relative``.

    One folder's contents go straight into the output folder; several keep their names.
    """
    for path, name in zip(paths, _own_names(paths, keep_folders) if paths else ()):
        for found in find_files(path):
            if isinstance(found, ReadError) or len(paths) == 1:
                yield found
            else:
                yield found._replace(relative=name if found.named else f"{name}/{found.relative}".lstrip("/"))


def output_suffix(format: str) -> str | None:
    """The ending of a format's copies, if they are of another format."""
    return getattr(format_module(format), "OUTPUT_SUFFIX", None)


def copy_name(found: Found, source: Source) -> str:
    suffix = output_suffix(source.format)
    if found.path == STANDARD_INPUT:
        compressed = source.format == "musicxml" and source.data.startswith(b"PK")
        return "stdin" + (suffix or (".mxl" if compressed else FORMATS[source.format][0]))
    if suffix is None:
        return found.relative
    # song.mscz often lies beside the song.musicxml that was exported from it.
    stem, ending = os.path.splitext(found.path)
    twins = {suffix, *FORMATS[source.format]} - {ending.lower()}
    if any(os.path.exists(stem + twin) for twin in twins):
        return found.relative + suffix
    return os.path.splitext(found.relative)[0] + suffix
