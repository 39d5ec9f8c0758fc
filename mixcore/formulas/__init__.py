"""Model formulas. formulaic does the algebra of terms; nothing typed is ever executed."""

from mixcore.formulas.design import INTERCEPT, Design, learn_design
from mixcore.formulas.syntax import Formula, Term, parse
from mixcore.rows import quote

__all__ = ["INTERCEPT", "Design", "Formula", "Term", "learn_design", "parse", "quote"]
