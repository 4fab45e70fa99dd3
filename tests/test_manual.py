"""Runs the examples of the README and the manual, on small stand-ins for the files that they name."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec

import pytest

import breathmark
from support import ROOT

_EXAMPLE = re.compile(r"^```(sh|python|console)\n(.*?)^```", re.M | re.S)
PAGES = {
    page.name: examples
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (examples := _EXAMPLE.findall(page.read_text(encoding="utf-8")))
}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=":")
    for folder in ("examples", "songs"):
        shutil.copytree(ROOT / "examples", folder)
    results = breathmark.segment("songs")
    records = [breathmark.to_record(result.melody.with_phrases(result.phrase_ends, "user")) for result in results]
    (tmp_path / "labelled").mkdir()
    for name in ("corrections.jsonl", "labelled/songs.jsonl"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.usefixtures("desk")
def test_examples_run(page):
    for language, code in PAGES[page]:
        if "--from default" in code and not find_spec("torch"):
            continue
        if language == "console":
            code = code.partition("\n")[0].removeprefix("$ ").replace("wtc1f02.krn", "examples/twinkle.krn")
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"
