"""breathmark finds the phrases of a melody, says why, and shows how they relate.

Each command is a function of the same name. Names load on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from breathmark.version import VERSION as __version__

if TYPE_CHECKING:
    from breathmark.analysis import Analysis as Analysis
    from breathmark.analysis.batch import Batch as Batch
    from breathmark.batch import Results as Results
    from breathmark.commands.analyse import analyse as analyse
    from breathmark.commands.annotate import annotate as annotate
    from breathmark.commands.cadences import cadences as cadences
    from breathmark.commands.evaluate import evaluate as evaluate
    from breathmark.commands.families import families as families
    from breathmark.commands.features import features as features
    from breathmark.commands.form import form as form
    from breathmark.commands.labels import labels as labels
    from breathmark.commands.motifs import motifs as motifs
    from breathmark.commands.notes import notes as notes
    from breathmark.commands.open import open as open
    from breathmark.commands.read import read as read
    from breathmark.commands.rebuild import rebuild as rebuild
    from breathmark.commands.report import report as report
    from breathmark.commands.reproduce import reproduce as reproduce
    from breathmark.commands.rules import rules as rules
    from breathmark.commands.search import search as search
    from breathmark.commands.segment import segment as segment
    from breathmark.commands.train import train as train
    from breathmark.errors import BreathmarkError as BreathmarkError
    from breathmark.formats.jsonl import from_record as from_record
    from breathmark.formats.jsonl import to_record as to_record
    from breathmark.models import load_model as load_model
    from breathmark.music.labels import Label as Label
    from breathmark.music.melody import Melody as Melody
    from breathmark.music.score import Score as Score
    from breathmark.phrases.segmentation import Segmentation as Segmentation
    from breathmark.phrases.segmenter import Segmenter as Segmenter

_COMMANDS = "read segment notes annotate cadences form motifs search report features rules train evaluate"
_COMMANDS += " families labels reproduce rebuild open"
_HOMES = {name: f"commands.{name}" for name in _COMMANDS.split()} | {
    "analyse": "commands.analyse",
    "Analysis": "analysis",
    "Batch": "analysis.batch",
    "Label": "music.labels",
    "BreathmarkError": "errors",
    "Melody": "music.melody",
    "Results": "batch",
    "Score": "music.score",
    "Segmentation": "phrases.segmentation",
    "Segmenter": "phrases.segmenter",
    "from_record": "formats.jsonl",
    "load_model": "models",
    "to_record": "formats.jsonl",
}
__all__ = ["__version__", *(name for name in _HOMES if name != "open")]  # which would hide Python's own


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'breathmark' has no attribute {name!r}")
    return getattr(import_module(f"breathmark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "open"])
