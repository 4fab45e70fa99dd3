import random

import pytest

from support import tune


@pytest.fixture(scope="session")
def songs():
    """Labelled melodies in which every phrase, and nothing else, ends with a long note after a fall."""
    chance = random.Random(0)
    melodies = []
    for number in range(60):
        pitch, duration, ends = [], [], []
        for _ in range(4):
            for _ in range(chance.randint(1, 3)):
                pitch += [chance.choice([62, 64, 65, 67]), chance.choice([62, 64, 65, 67])]
                duration += chance.choice([[1, 1], ["1/2", "1/2"]])
            pitch += [72, 60]
            duration += [1, 3]
            ends.append(len(pitch) - 1)
        melodies.append(tune(pitch, duration, id=f"song{number}", meter="4/4", phrase_ends=ends))
    return melodies
