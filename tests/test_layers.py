"""Imports point down only."""

import ast
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "mixcore"
# Bottom first; whatever is not named here is ground.
LAYERS = ["models", "sampling", "analysis", "storage", "lab", "jobs", "plot", "export", "launch"]
LAYERS += ["cli", "__main__"]
SOLE_IMPORTERS = {"plotly": {"plot"}, "streamlit": {"launch"}, "app": set()}


def height(part):
    return LAYERS.index(part) if part in LAYERS else -1


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_module_imports_from_above():
    faults = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imports(path):
            upward = top == "mixcore" and rest and height(rest[0]) > height(part)
            if upward or part not in SOLE_IMPORTERS.get(top, {part}):
                faults.append(f"{path.relative_to(PACKAGE)} imports {'.'.join([top, *rest])}")
    assert not faults


def test_the_engine_loads_neither_streamlit_nor_plotly():
    script = "import sys; from mixcore import Smoother, sample, trend"
    script += "; assert not {'streamlit', 'plotly'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
