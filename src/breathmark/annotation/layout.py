"""Which files are annotated, and what their copies are called."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import ending_of
from breathmark.formats.source import Source
from breathmark.inputs.corrections import shared_steps
from breathmark.inputs.discovery import STANDARD_INPUT, Found, split_tune


def _own_names(paths: Sequence[str], keep_folders: bool) -> list[str]:
    """Each path's last name; or, where two would share one, each path from the folder that holds them all."""
    absolute = [PurePath(os.path.abspath(split_tune(path)[0])) for path in paths]
    if not keep_folders and max(Counter(path.name.casefold() for path in set(absolute)).values()) == 1:
        return [path.name for path in absolute]
    shared = shared_steps(*(path.parent.parts for path in absolute))
    return ["/".join(part.strip(":\\/") for part in path.parts[shared:]) for path in absolute]


def find_inputs(batch: Batch, keep_folders: bool = False) -> Iterator[Found | ReadError]:
    """Every file, with its copy's path below the output folder as ``relative``.

    One folder's contents go straight into the output folder; several keep their names.
    """
    paths = batch.paths
    for path, name in zip(paths, _own_names(paths, keep_folders) if paths else ()):
        for found in batch.find(path):
            if isinstance(found, ReadError) or len(paths) == 1:
                yield found
            else:
                yield found._replace(relative=name if found.named else f"{name}/{found.relative}".lstrip("/"))


def check_paths(paths: Sequence[str], output: str, *, corrected: bool) -> None:
    """Refuse a run that could give no copies, or would put them over their inputs."""
    if not paths and not corrected:
        raise BreathmarkError("name the files or folders to annotate")
    if corrected and STANDARD_INPUT in paths:
        raise BreathmarkError("corrections need the original files, not standard input")
    if output in ("", "-") or (os.path.exists(output) and not os.path.isdir(output)):
        raise BreathmarkError("the output must be a folder", source=output)
    if os.path.isdir(output) and any(os.path.isdir(path) and os.path.samefile(path, output) for path in paths):
        raise BreathmarkError("the copies would overwrite the inputs; choose another folder", source=output)


def copy_name(found: Found, source: Source) -> str:
    return f"stdin{ending_of(source)}" if found.path == STANDARD_INPUT else found.relative
