"""The step that makes the model of form."""

from breathmark.networks.storage import pack
from breathmark.outline import KIND
from breathmark.training.loop import Run
from breathmark.training.outline import pieces
from breathmark.training.outline.fitting import fit_judge, fit_sections
from breathmark.training.shipped.cards import card
from breathmark.training.shipped.schedule import Workshop


def model(shop: Workshop) -> bytes:
    analysed = list(pieces.analysed(shop.corpora, "train"))
    weights = fit_judge([*pieces.labelled(analysed), *pieces.of_known_kinds(shop.corpora, "train")])
    network = fit_sections(list(pieces.pop_songs(shop.corpora, "train")), shop.seed, Run(shop.checkpoint))
    return pack(KIND, {"weights": weights, "card": ["This model outlines form.", *card(*pieces.CORPORA)]}, network)
