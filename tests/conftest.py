import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from lxml import etree

from breathmark.cli import main
from support import Outcome

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    """The folder of unpacked research corpora, which may not be redistributed."""
    folder = os.environ.get("BREATHMARK_CORPORA")
    if not folder:
        pytest.skip("needs the research corpora: set BREATHMARK_CORPORA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def schemas(corpora):
    """MusicXML's and MEI's."""
    folder = corpora / "schemas"
    definition = etree.parse(folder / "musicxml.xsd")
    for imported in definition.iter("{*}import"):
        imported.set("schemaLocation", imported.get("schemaLocation").rpartition("/")[2])
    return etree.XMLSchema(definition), etree.RelaxNG(file=str(folder / "mei-all.rng"))


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        capfd.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capfd.readouterr())

    return run
