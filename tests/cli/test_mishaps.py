"""The command in unfriendly surroundings gives one plain message, and loses nothing."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import mildm_core as mildm
from mildm_core.cli import main
from mildm_core.io import write_table
from mildm_core.support.shell import windows_word

QUICK = "evaluate", "molecules.arff", "--method", "MILMR,MILR", "--repeats", "1"
only_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["examples"])


def run(*arguments, before="", environment=(), **choices):
    program = f"{before}\nimport sys, mildm_core.cli; sys.exit(mildm_core.cli.main())"
    choices = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | choices
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], env=os.environ | dict(environment), **choices
    )
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr
    return done


def test_an_output_that_lacks_signs_keeps_their_meaning():
    before = "from mildm_core import catalog; catalog.plugin_problems = lambda: ['p ≤ 0.003, σ²']"
    done = run("methods", before=before, environment={"PYTHONIOENCODING": "cp1252"})
    assert "p <= 0.003, sigma²" in done.stderr.decode("cp1252") and b"?" not in done.stdout


def test_the_users_plot_settings_do_not_reach_a_report():
    Path("matplotlibrc").write_text("text.usetex: True")
    assert run(*QUICK, "--report", "r.html", environment={"PATH": ""}).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_printing_to_a_full_disk_still_writes_the_files():
    with Path("/dev/full").open("w") as full:
        done = run(*QUICK, "--json", "--predictions", "p.csv", stdout=full)
    assert done.returncode == 2 and b"No space left" in done.stderr and Path("p.csv").exists()


@only_posix
@pytest.mark.parametrize("limit", [3000, 20_000])
def test_a_project_that_does_not_fit_leaves_nothing_and_the_next_file_is_written(limit):
    before = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    done = run(*QUICK, "--project", "p.mildmproj", "--report", "r.csv", before=before)
    assert done.returncode == 2 and b"Could not write p.mildmproj" in done.stderr
    assert Path("r.csv").exists() and not [*Path().glob("*.mildmproj"), *Path().glob(".*.part")]


def test_a_name_that_is_too_long(capsys):
    assert main([*QUICK, "--predictions", "x" * 300 + ".csv"]) == 2
    assert "too long" in capsys.readouterr().err


def test_a_file_that_another_program_holds_is_refused_before_the_run(monkeypatch, capsys):
    Path("p.csv").write_text("open in Excel")
    opening = Path.open

    def held(path, mode="r", *others, **keywords):
        if path.name == "p.csv" and "+" in mode:
            raise PermissionError(13, "Permission denied")
        return opening(path, mode, *others, **keywords)

    monkeypatch.setattr(Path, "open", held)
    assert main([*QUICK, "--predictions", "p.csv"]) == 2
    printed = capsys.readouterr()
    assert "such as Excel, close it" in printed.err and "This should take" not in printed.err


def test_ctrl_c_while_the_program_loads():
    before = """
import sys
class Interrupting:
    def find_spec(self, name, *_):
        if name in ("click", "lazy_loader"):
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupting())"""
    assert run("methods", before=before).returncode == 130


def test_another_module_called_arff():
    Path("arff.py").write_text("def load(): ...")
    done = run(*QUICK, "--predictions", "p.arff")
    assert done.returncode == 2 and b"another module called arff" in done.stderr


@only_posix
def test_being_terminated_during_a_save_leaves_no_draft():
    before = "import os, signal; os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)"
    assert run("convert", "molecules.csv", "a.arff", before=before).returncode == -signal.SIGTERM
    assert not [*Path().glob(".*"), *Path().glob("a.arff")]


def test_csv_is_marked_as_utf8_only_where_excel_needs_it():
    write_table("plain.csv", ["bag", "x"], [["a", 1]])
    write_table("accent.csv", ["bag", "x"], [["a", 1], ["é × 2", 2]])
    assert Path("plain.csv").read_bytes() == b"bag,x\na,1\n"
    assert Path("accent.csv").read_bytes().startswith(b"\xef\xbb\xbfbag,x")
    assert mildm.read("accent.csv", label_column="").ids == ("a", "é × 2")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        ("R&D.csv", '"R&D.csv"'),
        ("IC50>10", '"IC50>10"'),
        ("a,b", '"a,b"'),
        ("", '""'),
        ("%PATH% it's $x", "'%PATH% it''s $x'"),
    ],
)
def test_arguments_stay_text_on_windows(text, word):
    assert windows_word(text) == word
