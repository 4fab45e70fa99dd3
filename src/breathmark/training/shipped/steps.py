"""Which file is made from which. Those under ``work/`` only serve the others."""

from collections.abc import Collection
from importlib import import_module
from pathlib import PurePath

from breathmark.networks.storage import pack
from breathmark.training.loop import Run
from breathmark.training.outline import pieces
from breathmark.training.shipped import families, form, harmony, phrases
from breathmark.training.shipped.cards import card
from breathmark.training.shipped.melodies import FOLK
from breathmark.training.shipped.schedule import Step, Workshop

# Each has its PURPOSE, its CORPORA, its ``examples`` and a ``fit``.
_SMALL = {"gaps": "gaps.fitting", "part": "midi.part", "metre": "midi.metre", "tune": "midi.tune"}


def _small(shop: Workshop) -> bytes:
    name = PurePath(shop.name).stem
    module = import_module(f"breathmark.training.{_SMALL[name]}")
    weights = module.fit(list(module.examples(shop.corpora)), shop.seed, Run(shop.checkpoint))
    return pack(name, {"card": [module.PURPOSE, *card(*module.CORPORA)]}, weights)


_UNSEEN = harmony.TEACHERS[: harmony.FOLDS]
_MIDI = "tune.npz", "metre.npz", "part.npz"
# The longest chain comes first, so that the others fill the gaps beside it.
STEPS = {
    harmony.KEYS_FILE: Step(harmony.keys),
    **dict.fromkeys(_MIDI, Step(_small)),
    **dict.fromkeys(_UNSEEN, Step(harmony.teacher, (harmony.KEYS_FILE,))),
    "gaps.npz": Step(_small),
    phrases.LESSONS: Step(phrases.lessons, (*_UNSEEN, *_MIDI)),
    **dict.fromkeys(phrases.TEACHERS, Step(phrases.teacher, (phrases.LESSONS, "gaps.npz"))),
    **dict.fromkeys(harmony.TEACHERS[harmony.FOLDS :], Step(harmony.teacher, (harmony.KEYS_FILE,))),
    "cadences.npz": Step(harmony.student, tuple(harmony.TEACHERS)),
    "default.npz": Step(phrases.student, (*phrases.TEACHERS, "cadences.npz", "gaps.npz")),
    "form.npz": Step(form.model, ("cadences.npz",)),
    families.NETWORK: Step(families.network),
    "families.npz": Step(families.model, (families.NETWORK, "default.npz")),
    **{f"{name}.{'rules' if name == 'ripper' else 'npz'}": Step(phrases.other) for name in phrases.OTHERS},
}
MODELS = {PurePath(name).stem: name for name in STEPS if not name.startswith("work/")}


def corpora_of(model: str) -> Collection[str]:
    if model in _SMALL:
        own: Collection[str] = import_module(f"breathmark.training.{_SMALL[model]}").CORPORA
        return own
    return {
        "cadences": harmony.CORPORA,
        "default": phrases.CORPORA,
        "form": pieces.CORPORA,
        "families": (*FOLK, "art-songs"),
    }.get(model, FOLK)


def needed_for(models: Collection[str]) -> set[str]:
    """Their own files, and the work that leads to those. Any other model is used as it is."""
    names = [MODELS[model] for model in models]
    for name in names:
        names += (need for need in STEPS[name].needs if need.startswith("work/") and need not in names)
    return set(names)
