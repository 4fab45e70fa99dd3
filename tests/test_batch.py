"""Folders, bad files, many processes, and runs that are cut short."""

import gc
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys

import pytest

import breathmark
from breathmark import Batch, BreathmarkError, Segmenter
from breathmark.cli import COMMANDS
from support import CASES, TWINKLE

COMMAND = [sys.executable, "-m", "breathmark"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux signals and devices")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Enough different files for a dozen chunks. Comments make them heavy without making them slow."""
    folder = tmp_path_factory.mktemp("archive")
    for number in range(120):
        text = TWINKLE.read_text().replace("4g\t", f"{2 + number % 7}{'abcde'[number % 5]}\t", 1 + number % 3)
        (folder / f"{number:03}.krn").write_text(text + "!!" + "x" * 26_000)
    return folder


@pytest.fixture(scope="module")
def scheduler():
    """Its address, and a count of the tasks that its one worker has run."""
    distributed = pytest.importorskip("distributed", reason="needs breathmark[dask]")
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **settings) as cluster:
        yield cluster.scheduler_address, lambda: cluster.workers[0].state.executed_count


@pytest.mark.parametrize("collecting", [True, False])
def test_the_cycle_collector_is_left_as_it_was_even_by_a_failure(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(ZeroDivisionError):
            list(Batch(TWINKLE).map(lambda _: 1 / 0))
        assert gc.isenabled() == collecting
    finally:
        gc.enable()


def test_a_folder_is_searched_and_a_bad_file_stops_nothing(cli, tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    shutil.copy(TWINKLE, tmp_path / "deep/er/Z.KRN")
    shutil.copy(CASES / "bad_ragged_spines.krn", tmp_path / "a.krn")
    (tmp_path / "notes.txt").write_text("Collected in 1903")
    (tmp_path / "log.jsonl").write_text('{"event": 1}\n{"event": 2}\n')
    (tmp_path / "._a.krn").write_bytes(b"\0\5\26\7")
    (tmp_path / "song.sib").write_bytes(b"SIBELIUS")
    outcome = cli("segment", tmp_path, "--json")
    assert (outcome.status, [record["id"] for record in outcome.records]) == (1, ["Z"])
    ragged, sibelius, count = outcome.err.splitlines()
    assert ragged.endswith("a.krn: line 5: 1 field where 2 are expected")
    assert "Export > MusicXML" in sibelius
    assert count.endswith("passed over 2 files that are not scores")


@pytest.mark.parametrize(
    ("name", "cause"), [("notes.txt", "not a known kind"), ("gone.krn", "cannot open"), ("", "no scores")]
)
def test_a_named_path_without_music_is_refused(cli, tmp_path, name, cause):
    (tmp_path / "notes.txt").write_text("Collected in 1903")
    outcome = cli("segment", tmp_path / name)
    assert outcome.status == 1
    assert cause in outcome.err


def test_python_raises_for_a_lone_bad_file_and_warns_in_a_batch():
    with pytest.raises(BreathmarkError, match="empty"):
        breathmark.segment(CASES / "bad_empty.krn")
    with pytest.warns(UserWarning, match="empty"):
        results = breathmark.segment([CASES / "bad_empty.krn", TWINKLE])
    assert (len(results), len(results.problems)) == (1, 1)


@on_linux
def test_links_in_a_circle_and_pipes_do_not_hang(tmp_path):
    shutil.copy(TWINKLE, tmp_path)
    (tmp_path / "again").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.krn")
    assert len(breathmark.notes(tmp_path)) == 1


def test_results_are_the_same_for_any_number_of_jobs(cli, archive):
    alone = cli("segment", archive, "--json", "--jobs", 1)
    assert [record["id"] for record in alone.records] == [f"{number:03}" for number in range(120)]
    assert cli("segment", archive, "--json", "--jobs", 3) == alone


def test_a_script_needs_no_main_guard(archive, tmp_path):
    (tmp_path / "script.py").write_text(f"import breathmark\nprint(len(breathmark.segment({str(archive)!r}, jobs=2)))")
    assert subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True).stdout == "120\n"


@on_linux
def test_a_dask_worker_is_killed_and_nothing_is_lost(archive):
    distributed = pytest.importorskip("distributed", reason="needs breathmark[dask]")
    expected = [result.to_record() for result in breathmark.segment(archive, jobs=1)]
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        results = Batch(archive, scheduler=cluster.scheduler_address).map(Segmenter())
        first = next(results)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert [result.to_record() for result in (first, *results)] == expected


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"open", "rebuild", "reproduce"}))
def test_every_command_gives_the_same_on_dask(cli, scheduler, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    before = {"search": ["CDEF"], "rules": ["ripper"], "train": ["--model", "lbdm", "-o", "m.npz"]}.get(command, [])
    arguments = [command, *before, CASES / "kern_pickup_phrases.krn"]
    arguments += {"annotate": ["-o", "out"], "report": ["-o", "r.html"]}.get(command, [])
    address, tasks = scheduler
    done = tasks()
    there = cli(*arguments, "--scheduler", address)
    shutil.rmtree("out", ignore_errors=True)
    assert (there.status, there) == (0, cli(*arguments))
    assert tasks() > done


@on_linux
@pytest.mark.parametrize("ending", ["interrupt", "closed pipe"])
def test_a_run_that_is_cut_short_ends_cleanly(archive, ending):
    command = [*COMMAND, "segment", *[archive] * 20, "--json", "--jobs", "2"]
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    in_front = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **in_front) as process:
        first = process.stdout.readline()
        if ending == "interrupt":
            os.killpg(process.pid, signal.SIGINT)
            assert (first + process.stdout.read()).endswith(b"}\n")
        process.stdout.close()
        complaint = process.stderr.read()  # ends only when the workers have, too
    assert (process.returncode, complaint) == (
        (130, b"breathmark: interrupted\n") if ending == "interrupt" else (141, b"")
    )


@on_linux
def test_workers_do_not_outlive_a_killed_run(archive):
    command = [*COMMAND, "segment", *[archive] * 20, "--json", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        process.kill()
        process.communicate(timeout=60)  # the pipe closes when its last holder ends
    assert process.returncode == -signal.SIGKILL


@on_linux
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "segment", TWINKLE], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "breathmark: cannot write: No space left on device\n")


@pytest.mark.parametrize("ending", ["", "; results.close()"])
def test_a_run_ends_where_no_other_program_is_installed(archive, ending):
    code = f"import breathmark; results = breathmark.Batch({str(archive)!r}, jobs=2).map(); print(next(results).id)"
    code += ending or "; list(results)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=os.environ | {"PATH": ""}, timeout=120)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"000", b"")


def test_inside_a_worker_of_the_users_own_pool(archive):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert len(pool.apply(breathmark.notes, [archive], {"jobs": 2})) == 120
