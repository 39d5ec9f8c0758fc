"""The manual's Python examples run, page by page, and its links lead somewhere."""

import re
from pathlib import Path

import pandas as pd
import pytest
from plotly.graph_objects import Figure

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(name):
    return re.findall(r"```python\n(.*?)```", PAGES[name].read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Figure, "show", Figure.to_json)
    pd.DataFrame({"weight": [3.45, 4.1]}).to_excel("growth.xlsx", sheet_name="Girls", index=False)
    Path("doses.csv").write_text("dose;n\n1,234;1\n2,500;2\n")
    # Not "__main__", which guards the cluster example; the lab's tests start a cluster.
    namespace = {"__name__": name}
    for example in examples(name):
        exec(example, namespace)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", PAGES[name].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
