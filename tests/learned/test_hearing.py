"""Learning which melodies are versions of one tune."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.networks.tagger import Network
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import tabulate
from breathmark.patterns.families.features import Notes, inputs_of
from breathmark.patterns.families.hearing import UNIT, Model, hear
from support import melodies
from variants import GREENSLEEVES, HYMN, JOY, KESH, TWINKLE

pytest.importorskip("torch", reason="training needs PyTorch: install breathmark[train]")

import torch

from breathmark.training.families import network
from breathmark.training.families.variation import varied
from breathmark.training.layers import stored_weights
from breathmark.training.loop import Run

TUNES = tabulate(list(map(Line, [KESH, JOY, GREENSLEEVES, HYMN, TWINKLE])))
SMALL = replace(network.RECIPE, epochs=1, width=16, hidden=8)


def test_numpy_hears_as_pytorch_does(monkeypatch):
    monkeypatch.setattr(network, "PRECISION", torch.float32)
    torch.manual_seed(0)
    short = TUNES.pick([2, 3, 4])  # training cuts a longer melody in pieces
    notes = Notes.of(short)
    theirs = network._Network(inputs_of(notes), SMALL).eval()
    ours = hear(short, Model(Network(stored_weights(theirs)), {}))
    for own, other in zip((ours.notes / UNIT, ours.weights, ours.wholes), theirs.hear(notes)):
        np.testing.assert_allclose(own, other.detach().numpy(), atol=0.01)


def test_learning_keeps_different_tunes_apart(monkeypatch):
    monkeypatch.setattr(network, "_BATCHES", 30)
    kin = [network.Kin([number], "folk", False) for number in range(5)]
    model = Model(Network(network.fit(TUNES, kin, SMALL, Run())), {})
    wholes = hear(TUNES, model).wholes
    assert (wholes @ wholes.T)[np.triu_indices(5, 1)].max() < 0.8


@given(st.lists(melodies(), min_size=1, max_size=3), st.integers(0, 99))
def test_any_melodies_can_be_varied_and_heard(some, seed):
    notes = varied(tabulate(list(map(Line, some))), np.random.default_rng(seed))
    assert (len(notes.runs.lengths), notes.length.min() > 0) == (len(some), True)
    assert np.isfinite(inputs_of(notes).features).all()
