"""Train one of the models that read MIDI, on the train split of the corpora, and write its file."""

import argparse
from importlib import import_module
from pathlib import Path

from breathmark.networks.storage import pack

parser = argparse.ArgumentParser("python -m breathmark.training.midi", description=__doc__)
parser.add_argument("model", choices=["part", "tune", "metre"])
parser.add_argument("corpora", type=Path)
parser.add_argument("output", type=Path, help="a new file")
arguments = parser.parse_args()
if arguments.output.exists():
    parser.error(f"{arguments.output} exists")
module = import_module(f"breathmark.training.midi.{arguments.model}")
header = {"card": [*module.CARD, f"Made by: {parser.prog} {arguments.model} CORPORA {arguments.model}.npz"]}
arguments.output.write_bytes(pack(arguments.model, header, module.fit(list(module.examples(arguments.corpora)))))
