"""The form of a whole score, as nested parts with a teacher's names.

`grid` and `piece` say what each bar holds, and `likeness` how alike any bars are. Each family in `forms` proposes its
best plan, and `contest` chooses among them; failing that, `sections` gives plain ones. `themes` adds periods and
sentences. Every choice is made by a `Judge`, from clues whose weights were fitted to analysts' labels.
"""

from functools import cache
from typing import NamedTuple

from breathmark.harmony import Harmony
from breathmark.music.labels import NO_LABELS, UsersLabels
from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.networks.shipped import shipped_file
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network
from breathmark.outline.contest import contest
from breathmark.outline.forms.strains import two_parts
from breathmark.outline.judge import Judge, Weights
from breathmark.outline.overruling import overruled
from breathmark.outline.piece import Piece
from breathmark.outline.plan import Hearing, Part, Plan
from breathmark.outline.result import Outline, Span
from breathmark.outline.sections import plain_sections
from breathmark.outline.spans import spans_of
from breathmark.outline.themes import themes, with_themes

__all__ = ["Model", "Outline", "Span", "outline_of"]

KIND = "form"
_LEAST = 0.5  # chance for a name
_SMALL_FORMS = "minuet", "trio", "theme", "refrain", "episode", "verse", None


class Model(NamedTuple):
    weights: Weights
    sections: Network


@cache
def load() -> Model:
    stored = unpack(shipped_file(f"{KIND}.npz").read_bytes())
    return Model(stored.header["weights"], Network(stored.arrays))


def _with_own_form(hearing: Hearing, part: Part) -> Part:
    own = part.name in _SMALL_FORMS and not part.parts and two_parts(hearing, part.first, part.stop)
    return part._replace(parts=[own]) if own else part


def _chosen(hearing: Hearing, model: Model) -> tuple[Plan, float]:
    """A form that is likely but not sure gives its parts, and no names."""
    plan, chance = contest(hearing)[0]
    if plan.form is None:
        return Plan(None, plain_sections(hearing, model.sections), {}), 1
    if chance < _LEAST:
        return Plan(None, [Part(None, part.first, part.stop, part.chance) for part in plan.parts], {}), 1
    return plan, chance


def outline_of(
    score: Score, harmony: Harmony, tune: Melody, model: Model | None = None, given: UsersLabels = NO_LABELS
) -> Outline:
    """``tune`` is the line that is sung, or that is taken for the melody."""
    model = model or load()
    hearing = Hearing(Piece(score, harmony, tune), Judge(model.weights))
    plan, chance = _chosen(hearing, model)
    whole = plan.form in (None, "binary", "bar form")
    parts = [part if whole else _with_own_form(hearing, part) for part in plan.parts]
    spans = spans_of(hearing.piece, harmony, with_themes(hearing, parts, themes(hearing, plan)), chance)
    outline = Outline(plan.form, round(chance, 3) if plan.form else None, plan.evidence, spans)
    return overruled(outline, given, hearing.piece, harmony)
