"""Where the dashboard, its settings and the example tables live."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLE = _PACKAGE / "_bundle"

# A wheel has `app`, `assets` and `.streamlit` inside the package; a checkout, beside it.
ROOT = _BUNDLE if _BUNDLE.is_dir() else _PACKAGE.parent
