import inspect
import io
import os
import runpy
import subprocess
import sys

import pandas as pd
import pytest

import mixcore as mx
from mixcore.cli import files, main
from mixcore.cli.arguments import parse
from tests.fits import assert_same_draws, clinic, quick

QUICK = ["--draws", "12", "--warmup", "20", "--chains", "2", "--seed", "5"]
SMOOTH = ["smooth", "a.csv", "--y", "level", "--x", "age", *QUICK]
REGRESS = ["regress", "a.csv", "--formula", "level ~ age", *QUICK]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic()[["name", "age", "sex", "level"]].to_csv("a.csv", index=False)
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        """The table printed, and the notes."""
        assert main(arguments) == 0
        out, notes = capsys.readouterr()
        return pd.read_csv(io.StringIO(out)) if out else None, notes

    return run


@pytest.fixture
def refusal(capsys, monkeypatch):
    sample = mx.sample

    def trial_only(model, **options):
        assert options["draws"] == 1, "the refusal should come before the fit"
        return sample(model, **options)

    def refusal(*arguments):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as status:
            patch.setattr(mx, "sample", trial_only)
            sys.exit(main(arguments))
        out, notes = capsys.readouterr()
        assert status.value.code in (1, 2)
        assert not out
        (message,) = (line for line in notes.splitlines() if line.startswith("mixcore: "))
        return message

    return refusal


def test_smooth_prints_the_quantile_table_and_tells_the_rest_apart(run):
    table, notes = run(*SMOOTH)
    fit = quick(mx.Smoother("level ~ age", mx.read_table("a.csv")))
    pd.testing.assert_frame_equal(table, mx.quantiles(fit), check_exact=True)
    assert "Not converged" in notes
    assert "1 of 80 rows were left out" in notes


def test_the_files_hold_the_run_that_was_printed(run, folder):
    model = ["--by", "sex", "--log-x", "--transform", "0.5", "--smoothness", "-0.5"]
    written = ["--save", "a.mixcore", "--report", "a.html", "--script", "a.py"]
    shown = ["--table", "ranges", "--at", "2,30", "--probs", "0.1,0.9", "--level", "0.5"]
    table, notes = run("smooth", str(folder / "a.csv"), *SMOOTH[2:], *model, *written, *shown)
    made = runpy.run_path("a.py")
    pd.testing.assert_frame_equal(table, made["ranges"], check_exact=True)
    assert_same_draws(mx.load("a.mixcore"), made["fit"])
    assert made["model"].prior == mx.AdaptivePrior(-0.5)
    assert "holds the data" in notes
    page = (folder / "a.html").read_text(encoding="utf-8")
    assert "Reference ranges" in page
    assert folder.name not in page


def test_values_beyond_the_data_are_pointed_out(run):
    table, notes = run(*SMOOTH, "--table", "trend", "--at", "-1,5")
    assert table["age"].tolist() == [-1, 5]
    assert "extrapolated: 1" in notes


def test_regress_prints_the_summary_or_another_table(run):
    table, _ = run(*REGRESS, "--formula", "level ~ 1", "--gate", "~ sex")
    model = mx.RegressionMixture(["level ~ age", "level ~ 1"], mx.read_table("a.csv"), gate="~ sex")
    pd.testing.assert_frame_equal(table, mx.summary(quick(model)))
    table, _ = run(*REGRESS, "--components", "2", "--table", "membership")
    assert 3 not in set(table["row"])
    assert (table["q_1"] + table["q_2"]).to_numpy() == pytest.approx(1)


def test_score_keeps_identifiers_and_says_what_it_could_not_score(run, folder):
    run(*SMOOTH, "--save", "a.mixcore")
    (folder / "b.csv").write_text("id;age;level\n=A1;2,5;1,5\nb;30;4\nc;3;\n")
    printed, notes = run("score", "a.mixcore", "b.csv", "--output", "scores.csv")
    table = pd.read_csv("scores.csv")
    assert printed is None
    assert table["id"].tolist() == ["'=A1", "b", "c"]
    expected = mx.score(mx.load("a.mixcore"), table)["centile"]
    pd.testing.assert_series_equal(table["centile"], expected)
    assert "no score: 1 of 3" in notes
    assert "extrapolated: 1 of 3" in notes


def test_an_existing_file_is_replaced_only_when_asked(run, refusal, folder):
    (folder / "old").write_text("precious")
    for flag in ("--output", "--report", "--save", "--script"):
        assert "--force" in refusal(*SMOOTH, flag, "old")
    assert (folder / "old").read_text() == "precious"
    run(*SMOOTH, "--output", "old", "--force")
    assert (folder / "old").read_text().startswith("age,prob")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([*SMOOTH, "--output", "./a.csv", "--force"], "is also an input"),
        ([*SMOOTH, "--save", "b", "--report", "b"], "is also given to --report"),
        ([*SMOOTH, "--save", "absent/b"], "missing or read-only"),
        ([*SMOOTH, "--save", "."], "not an ordinary file"),
        ([*SMOOTH, "--y", "Level"], "Did you mean 'level'?"),
        ([*SMOOTH, "--probs", "97.5"], "between 0 and 1"),
        ([*SMOOTH, "--level", "90"], "between 0 and 1"),
        ([*SMOOTH, "--at", "two"], "'two' is not a value of 'age'"),
        ([*SMOOTH, "--header-line", "one"], "not a line's number"),
        (SMOOTH[:4], "required: --x"),
        (["smooth", "absent.csv", *SMOOTH[2:]], "Cannot open"),
        ([*REGRESS, "--gate", "~ open('b')"], "The formula"),
        ([*REGRESS, "--formula", "level ~ 1", "--components", "3"], "2 formulas for 3"),
        (["score", "a.csv", "a.csv"], "not a saved mixcore fit"),
        (["--port", "70000"], "not a port"),
    ],
)
def test_bad_input_gets_one_message(refusal, arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.parametrize(
    ("cell", "flags"),
    [
        (lambda i: f"0{i % 9 + 1}/0{i % 7 + 1}/2024\t{i % 5}.5", ["--no-day-first"]),
        (lambda i: f"{i}\t1,{100 + 7 * i % 90}", ["--decimal", ","]),
        (lambda i: f"{i}\t{i % 7 or '<1'}", ["--censored", "half"]),
    ],
)
def test_a_question_names_the_flag_that_settles_it(run, refusal, folder, cell, flags):
    (folder / "a.csv").write_text("\n".join(["age\tlevel", *map(cell, range(30))]))
    for command in (SMOOTH, REGRESS):
        assert " ".join(flags) in refusal(*command)
        assert len(run(*command, *flags)[0])


def test_every_option_of_read_table_is_a_flag():
    flags = "--sheet s --separator tab --decimal , --header-line 1,2 --day-first"
    flags += " --repeated first --ragged pad --censored half"
    reading = files.reading(parse([*SMOOTH, *flags.split()]))
    assert {*reading, "source", "name", "used"} == set(inspect.signature(mx.read_table).parameters)
    assert (reading["separator"], reading["header_line"]) == ("\t", (1, 2))


def test_no_command_opens_the_dashboard(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "mixcore.launch.launch", lambda *given, **named: calls.append((given, named))
    )
    assert main(["--port", "8600"]) == 0
    assert calls == [((8600, "127.0.0.1"), {"open_browser": True})]


def test_help_has_examples_and_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "mixcore", "smooth", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "mixcore smooth igg.csv" in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr


def test_an_interrupt_leaves_no_traceback_and_no_file(monkeypatch, capsys, folder):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupted)
    assert main([*SMOOTH, "--save", "a.mixcore"]) == 130
    assert capsys.readouterr().err.endswith("mixcore: Interrupted.\n")
    assert [path.name for path in folder.iterdir()] == ["a.csv"]


def test_a_closed_pipe_costs_no_file(monkeypatch, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main([*SMOOTH, "--save", "a.mixcore"]) == 141
    assert mx.load("a.mixcore").kept == 12


def test_score_keeps_the_leading_zeros_of_identifiers(run, folder):
    run(*SMOOTH, "--save", "a.mixcore")
    (folder / "b.csv").write_text("id,age,level\n007,03,2.5\n012,04,3.5\n")
    run("score", "a.mixcore", "b.csv", "--output", "scores.csv")
    table = pd.read_csv("scores.csv", dtype="str")
    assert table[["id", "age"]].to_numpy().tolist() == [["007", "3"], ["012", "4"]]
