"""How long Henel et al.'s network should learn: python benchmarks/henel_epochs.py CHECKPOINT

It learns as in `breathmark reproduce`, until F1 has not risen for five epochs, or for their 30. They have no dev split,
so its place is taken by those of Kolberg's train and dev that pass their cleaning and open like none of their pieces.
"""

import sys
from pathlib import Path

import numpy as np

from breathmark.models.attention.network import Network
from breathmark.models.attention.recipe import Recipe
from breathmark.models.attention.vectors import clean, vectors_of
from breathmark.models.attention.windows import REST
from breathmark.reproduction.henel import read_pieces, scored
from breathmark.reproduction.published import HENEL_TEST_PIECES
from breathmark.training.attention import train_weights
from breathmark.training.shipped.melodies import marked
from timing import corpora

PATIENCE = 5


def opening(piece):
    return tuple(np.diff([note for note in piece.notes if note != REST])[:20])


def main(checkpoint):
    train, test = (read_pieces(corpora() / "henel" / f"{split}.jsonl") for split in ("train", "test"))
    theirs = set(map(opening, (*train.values(), *test.values())))
    items = [item for split in ("train", "dev") for item in marked(corpora(), split, ["kolberg"])]
    pieces = clean([vectors_of(item.melody) for item in items], Recipe.k, Recipe.p).kept
    dev, results = [piece for piece in pieces if opening(piece) not in theirs], []
    for epochs in range(1, Recipe.epochs + 1):
        network = Network(train_weights([*train.values()], Recipe(epochs=epochs), 0, checkpoint=checkpoint))
        results.append((scored(network, dev, with_last=False).f1, epochs, network))
        print(f"after {epochs}: F1 {results[-1][0]:.3f} on {len(dev)} pieces of dev", flush=True)
        _, best, network = max(results)
        if epochs - best >= PATIENCE:
            break
    first = [piece for number, piece in test.items() if number < HENEL_TEST_PIECES]
    for name, counts in (
        ("their protocol", scored(network, first, with_last=True)),
        ("ours", scored(network, [*test.values()], with_last=False)),
    ):
        print(f"after {best}, {name}: precision {counts.precision:.2f}, recall {counts.recall:.2f}, F1 {counts.f1:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
