"""Which part of a real band arrangement is taken for the melody, and how sure that choice is."""

import argparse

import numpy as np

from breathmark.training.shipped.melodies import band
from timing import corpora

SURE = 0.9


def main(split):
    items, right = zip(*band(corpora(), split))
    right, sure = np.array(right), np.array([(item.melody.part_confidence or 1) >= SURE for item in items])
    print(f"right part: {right.sum()} of {len(right)} ({right.mean():.1%})")
    print(f"confidence {SURE} or more: {right[sure].sum()} of {sure.sum()} are right ({right[sure].mean():.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["train", "test"])
    main(parser.parse_args().split)
