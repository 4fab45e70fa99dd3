"""Runs the examples of the README and the manual, on small stand-ins for the files that they name.

A ``console`` block must show what its commands print: standard error, then standard output. A line ``...`` stands for
any lines. With BREATHMARK_REWRITE_MANUAL=1, blocks that differ are rewritten instead.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import breathmark
from support import ROOT

_EXAMPLE = re.compile(r"^```(sh|python|console)\n(.*?)^```", re.M | re.S)
_PROMPT = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
_SCORE = re.compile(r"(?<![\w/.-])[\w/-]+\.(?:krn|mxl|musicxml|mscx|mscz|mei|mid|kar|abc|sm)\b")
_GAP = "...\n"
PAGES = {
    page.relative_to(ROOT).as_posix(): examples
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if (examples := _EXAMPLE.findall(page.read_text(encoding="utf-8")))
}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=":")
    shutil.copytree(ROOT / "examples", "examples")
    Path("songs").mkdir()
    for name in ("greensleeves.krn", "twinkle.krn"):
        shutil.copy(ROOT / "examples" / name, "songs")
    results = breathmark.segment("songs")
    records = [breathmark.to_record(result.melody.with_phrases(result.phrase_ends, "user")) for result in results]
    Path("labelled").mkdir()
    for name in ("corrections.jsonl", "labelled/songs.jsonl"):
        Path(name).write_text("\n".join(map(json.dumps, records)))


def shows(shown, printed):
    return re.fullmatch("(?:.*\n)*?".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", shown))), printed) is not None


def rewritten(shown, printed):
    """As many lines at the start and at the end as were shown."""
    head, *rest = re.split(r"(?m)^ *\.\.\.\n", shown)
    lines, tail = printed.splitlines(keepends=True), rest[-1].count("\n") if rest else 0
    if not rest or len(lines) <= head.count("\n") + tail:
        return printed
    return "".join([*lines[: head.count("\n")], _GAP, *lines[len(lines) - tail :]])


def run(command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})
    return done.returncode, done.stderr + done.stdout


def fetch_scores(command):
    """Bring the scores that a command reads from the corpora."""
    for name in _SCORE.findall(re.sub(r"(?:-o|>) \S+", "", command)):
        if not os.path.exists(name):
            if not (corpora := os.environ.get("BREATHMARK_CORPORA")):
                pytest.skip(f"{name} is in the research corpora: set BREATHMARK_CORPORA to their folder")
            for found in Path(corpora).rglob(Path(name).name):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(found, name)
                break


def check_console(page, block):
    for match in _PROMPT.finditer(block):
        command, shown = match.groups()
        fetch_scores(command)
        status, printed = run(["sh", "-ec", command])
        assert status == 0 or shown.startswith("breathmark: "), f"{command}\n{printed}"
        if not shows(shown, printed) and os.environ.get("BREATHMARK_REWRITE_MANUAL"):
            text = (ROOT / page).read_text(encoding="utf-8")
            (ROOT / page).write_text(text.replace(match[0], f"$ {command}\n{rewritten(shown, printed)}"), "utf-8")
        elif not shows(shown, printed):
            assert shown == rewritten(shown, printed), command
            pytest.fail(f"{command} no longer prints the lines between the gaps")


def check_example(page, language, code):
    if "--from default" in code:
        pytest.importorskip("torch", reason="training needs PyTorch: install breathmark[train]")
    if language == "console":
        assert code.startswith("$ ")
        check_console(page, code)
    else:
        fetch_scores(code)
        status, printed = run([sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code])
        assert status == 0, f"{code}\n{printed}"


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.usefixtures("desk")
def test_examples_run_and_print_what_is_shown(page):
    """A page with an example that cannot run here counts as skipped, once its others have passed."""
    skips = []
    for language, code in PAGES[page]:
        try:
            check_example(page, language, code)
        except pytest.skip.Exception as skip:
            skips.append(skip)
    if skips:
        raise skips[0]


def test_only_a_gap_lets_lines_differ():
    assert shows("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not shows("a\n...\nc\n", "a\nb\nc\nd\n")
    assert not shows("a ...\n", "a b\n")
    assert not shows("a\n", "a\nb\n")
    assert rewritten("x\n...\nx\n", "a\nb\nc\nd\n") == "a\n...\nd\n"
