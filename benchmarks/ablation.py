"""What each part of the default model adds: short training runs with one part taken out, scored on dev."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from breathmark import Segmenter
from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.trial import run_trial, score_of
from breathmark.models.conditions import hiding
from breathmark.models.default import crf, features
from breathmark.training import augmentation
from breathmark.training.fitting import fit
from timing import labelled_corpora

STYLES = ("german", "chinese", "dutch-vocal", "dutch-instrumental", "polish", "makam", "jazz")
find_repeats, note_features, lattice = features.find_repeats, features.note_features, crf.lattice


def no_repeats(notes, symbols):
    return find_repeats(notes, np.arange(len(symbols)))


def no_links(notes, styles):
    found = note_features(notes, styles)
    alone = np.broadcast_to(np.arange(len(notes.pitch)), found.partners.shape)
    return found._replace(partners=alone, link_levels=0 * found.link_levels)


def no_lengths(outputs, notes, found):
    """Every length scores alike, which leaves one independent decision for each note."""
    flat = np.zeros_like(outputs)
    flat[:, : crf.REACH + 1] = outputs[:, : crf.REACH + 1].mean(axis=1, keepdims=True)
    return lattice(flat, notes, found)


def no_length_gradient(*arguments):
    loss, gradient = crf.loss_and_gradient(*arguments)
    flat = np.zeros_like(gradient)
    flat[:, : crf.REACH + 1] = gradient[:, : crf.REACH + 1].mean(axis=1, keepdims=True)
    return loss, flat


MODEL, TRAINING = "breathmark.models.default", "breathmark.training.trainer"
VARIANTS = {
    "whole": {},
    "no links": {f"{MODEL}.note_features": no_links, f"{TRAINING}.note_features": no_links},
    "no repetition": {f"{MODEL}.features.find_repeats": no_repeats},
    "no phrase lengths": {
        f"{MODEL}.lattice": no_lengths,
        f"{MODEL}.crf.lattice": no_lengths,
        f"{TRAINING}.loss_and_gradient": no_length_gradient,
    },
    "no augmentation": {"breathmark.training.augmentation.CHANCES": dict.fromkeys(augmentation.CHANCES, 0)},
}

items = labelled_corpora("train", "dev")
train = [item for item in items if item.row.split == "train"]
dev = {style: [item for item in items if (item.row.split, item.row.style) == ("dev", style)] for style in STYLES}
played = [Labelled(hiding(melody, ["notation"]), row) for melody, row in dev["german"]]
for name, patches in VARIANTS.items():
    with ExitStack() as stack:
        for target, replacement in patches.items():
            stack.enter_context(patch(target, replacement))
        segmenter = Segmenter(model=fit("default", train, settings={"epochs": 2, "teachers": 0}))
        *scores, free = (score_of("", "", run_trial(segmenter, part)).f1 for part in (*dev.values(), played))
    print(f"{name:20} mean {np.mean(scores):.3f}  german {scores[0]:.3f}  german, played {free:.3f}", flush=True)
