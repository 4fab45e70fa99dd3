"""The steps that make the model of tune families."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from breathmark.evaluation.corpus import Labelled
from breathmark.networks.storage import pack, unpack
from breathmark.networks.tagger import Network
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import tabulate
from breathmark.patterns.families.hearing import KIND
from breathmark.training.families.calibration import calibration
from breathmark.training.families.network import RECIPE, Kin, fit
from breathmark.training.loop import Run
from breathmark.training.shipped.cards import card
from breathmark.training.shipped.melodies import FOLK, marked
from breathmark.training.shipped.schedule import Workshop

NETWORK = "work/tunes.npz"
_LARGEST_GROUP = 100  # melodies; a larger one is a chain of loose likenesses


def _kin(items: Sequence[Labelled]) -> list[Kin]:
    """The experts' families where a style has them, and elsewhere the groups of near copies."""
    labelled = {row.style for _, row in items if row.family}
    sets: defaultdict[Hashable, list[int]] = defaultdict(list)
    for number, (_, row) in enumerate(items):
        sets[row.family or (number if row.style in labelled else (row.style, row.group))].append(number)
    return [
        Kin(members, row.style, bool(row.family) and len(members) > 1)
        for whole in sets.values()
        for members in ([whole] if len(whole) <= _LARGEST_GROUP else ([member] for member in whole))
        for row in [items[members[0]].row]
    ]


def network(shop: Workshop) -> bytes:
    items = marked(shop.corpora, "train")
    melodies = tabulate([Line(item.melody) for item in items])
    return pack(KIND, {}, fit(melodies, _kin(items), replace(RECIPE, seed=shop.seed), Run(shop.checkpoint)))


def model(shop: Workshop) -> bytes:
    weights = unpack((shop.folder / NETWORK).read_bytes()).arrays
    about = ["This model finds the versions of a tune.", *card(*FOLK)]
    return pack(KIND, calibration(marked(shop.corpora, "dev"), Network(weights)) | {"card": about}, weights)
