"""The manual's examples run, page by page, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from plotly.graph_objects import Figure

import mixcore as mx
from mixcore.cli import main
from mixcore.cli.arguments import parse

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(name, language="python"):
    text = PAGES[name].read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def commands(name):
    """The arguments of each line that calls mixcore, up to any redirection."""
    lines = "".join(examples(name, "sh")).replace("\\\n", "")
    calls = re.findall(r"^mixcore\b([^>\n]*)", lines, re.MULTILINE)
    return [shlex.split(call, comments=True) for call in calls]


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "assets", "assets")
    pd.DataFrame({"weight": [3.45, 4.1]}).to_excel("growth.xlsx", sheet_name="Girls", index=False)
    Path("doses.csv").write_text("dose;n\n1,234;1\n2,500;2\n")
    mx.datasets.load("gagurine").to_csv("children.csv", index=False)
    pd.DataFrame({"age": [2, 9], "gag": [30, 6.5]}).to_excel("patients.xlsx", index=False)


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_python_examples_run(name, readers_files, monkeypatch):
    monkeypatch.setattr(Figure, "show", Figure.to_json)
    namespace = {"__name__": "__main__"}
    for example in examples(name):
        exec(example, namespace)


@pytest.mark.parametrize("name", [name for name in PAGES if commands(name)])
def test_commands_run(name, readers_files):
    for arguments in commands(name):
        # With no command it would serve the dashboard, which the browser tests do.
        assert parse(arguments).command is None or main(arguments) == 0


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", PAGES[name].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
