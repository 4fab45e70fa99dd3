"""Train the model of keys and cadences on the train split of labelled scores, and calibrate it on dev."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.evaluation.analyses import Labels, read_labels
from breathmark.evaluation.cadences import compare
from breathmark.evaluation.splits import read_splits
from breathmark.harmony import harmony_of
from breathmark.harmony.model import KIND, Model
from breathmark.harmony.texture import Reading
from breathmark.music.score import Score
from breathmark.networks.logistic import fit_calibration
from breathmark.networks.storage import pack
from breathmark.output import Kind, Output
from breathmark.training.files import holds, read_card
from breathmark.training.harmony.fitting import CADENCES, KEYS, fit
from breathmark.training.harmony.targets import Example, from_fermatas

_THRESHOLD = 0.4


def _arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m breathmark.training.harmony", description=__doc__)
    parser.add_argument("scores", help="a folder of scores")
    parser.add_argument("labels", help="their labels, with each one's split")
    parser.add_argument("--chorales", nargs=2, metavar=("DIR", "SPLITS"), help="also learn from these fermatas")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="CORPUS", help="corpora to keep from the model")
    parser.add_argument("--epochs", type=int, default=CADENCES.epochs, help="of the second network")
    parser.add_argument("--card", metavar="FILE", help="a text to store with the model")
    parser.add_argument("-o", "--output", required=True, metavar="FILE")
    return parser.parse_args(words)


def _chorales(folder: str, splits: str) -> list[Example]:
    wanted = {row.id for row in read_splits(splits).rows if (row.style, row.split) == ("chorale", "train")}
    scores = Batch(folder, jobs=1).map_scores()
    return [from_fermatas(score.id, Reading(score).texture) for score in scores if score.id in wanted]


def calibration(model: Model, scores: Sequence[tuple[Score, Labels]]) -> list[float]:
    """A slope and a shift for the log odds of an uncalibrated model."""
    outcomes = [compare(harmony_of(score, model=model), labels) for score, labels in scores]
    probability = np.concatenate([outcome.probability for outcome in outcomes])
    return fit_calibration(probability, np.concatenate([outcome.truth for outcome in outcomes]))


def main(words: Sequence[str]) -> None:
    given = _arguments(words)
    output = Output(given.output, Kind("a model", partial(holds, [KIND])), inputs=[given.scores, given.labels])
    card = read_card(given.card).splitlines() if given.card else []
    labelled = {name: each for name, each in read_labels(given.labels).items() if each.corpus not in given.leave_out}
    examples, dev = [], []
    for score in Batch(given.scores, jobs=1, on_problem=lambda problem: print(problem, file=sys.stderr)).map_scores():
        labels = labelled.get(score.id)
        # Where the two lengths differ, the labels' times have drifted from the score's.
        if labels and abs(labels.length - score.timeline.end) <= 1:
            if labels.split == "train":
                examples.append(Example(Reading(score).texture, labels))
            elif labels.split == "dev":
                dev.append((score, labels))
    if not examples or not dev:
        raise BreathmarkError("training needs labelled scores in both train and dev", source=given.labels)
    chorales = _chorales(*given.chorales) if given.chorales else []

    recipe = replace(CADENCES, epochs=given.epochs)
    weights = fit(examples, chorales, KEYS, recipe)
    header = {"threshold": _THRESHOLD, "calibration": [1, 0]}
    header["calibration"] = calibration(Model(weights, header), dev)
    facts = {"scores": len(examples), "chorales": len(chorales), "recipes": [asdict(KEYS), asdict(recipe)]}
    output.write(pack(KIND, {**header, **facts, "card": card}, weights))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except BreathmarkError as error:
        sys.exit(f"breathmark: {error}")
