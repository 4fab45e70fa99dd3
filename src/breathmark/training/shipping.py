"""The command that trains one of the small shipped models on the train split of the corpora, and writes its file."""

import argparse
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from breathmark.networks.storage import pack


def main(package: str, modules: Mapping[str, str]) -> None:
    """Each model's module in the package has its ``CARD``, its ``examples`` and a ``fit``."""
    parser = argparse.ArgumentParser(f"python -m {package}", description=__doc__)
    parser.add_argument("model", choices=list(modules))
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path, help="a new file")
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists")
    module = import_module(f"{package}.{modules[arguments.model]}")
    header = {"card": [*module.CARD, f"Made by: {parser.prog} {arguments.model} CORPORA {arguments.model}.npz"]}
    arguments.output.write_bytes(pack(arguments.model, header, module.fit(list(module.examples(arguments.corpora)))))
