"""Reading a formula's text into terms.

Every column name is first swapped for a placeholder, so that formulaic's parser sees only
placeholders, allowed functions, numbers and operators.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mixcore import limits
from mixcore.errors import FormulaError
from mixcore.formulas.expressions import FUNCTIONS, Column, Expression, columns_of, interpret
from mixcore.rows import BARE_NAME, quote

_TOKEN = re.compile(
    r"`(?P<quoted>(?:[^`]|``)+)`"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<function>{BARE_NAME})(?=\s*\()|(?P<option>[a-z]+)(?=\s*=)|(?P<name>{BARE_NAME})"
    r"|(?P<operator>[-+*/:(),=~])|(?P<power>\^)|(?P<dot>\.)|(?P<space>\s+)|(?P<other>.)"
)
_PLACEHOLDER = re.compile(r"\bv[0-9]+\b")
_QUOTING = "Put a name with spaces or symbols in backticks, as in `body mass`."
# Checked before terms are multiplied out, since a short text can stand for billions of them.
_MOST_PRODUCTS = 20_000


@dataclass(frozen=True)
class Factor:
    expression: Expression
    label: str = field(compare=False)


@dataclass(frozen=True)
class Term:
    """A product of factors, in whatever order."""

    parts: frozenset[Factor]
    factors: tuple[Factor, ...] = field(compare=False)

    @property
    def label(self) -> str:
        return ":".join(factor.label for factor in self.factors)


@dataclass(frozen=True)
class Formula:
    response: Factor | None
    intercept: bool
    terms: tuple[Term, ...]

    @property
    def columns(self) -> list[Column]:
        """Each use of a column on the right-hand side."""
        factors = (factor for term in self.terms for factor in term.factors)
        return [column for factor in factors for column in columns_of(factor.expression)]

    @property
    def every_column(self) -> list[Column]:
        return [*(columns_of(self.response.expression) if self.response else ()), *self.columns]

    def __str__(self) -> str:
        labels = [term.label for term in self.terms]
        right = " + ".join(labels if self.intercept else ["0", *labels]) or "1"
        return f"{self.response.label} ~ {right}" if self.response else f"~ {right}"


def parse(text: Any, others: Sequence[str] = ()) -> Formula:
    """Read "y ~ terms" or "~ terms". A dot stands for the columns `others`, bar the response."""
    if not isinstance(text, str):
        raise FormulaError(f"A formula must be text, such as 'y ~ a + b', not {text!r}.")
    limits.refuse_past(limits.FORMULA_LENGTH, len(text), "characters in a formula", "Shorten it.")
    placeholders: dict[str, str] = {}
    left, tilde, right = "".join(_disguise(text, placeholders)).partition("~")
    if not tilde or "~" in right or not right.strip():
        raise FormulaError(
            f"The formula '{text}' needs one ~ with terms after it, as in 'y ~ a + b', 'y ~ 1' "
            "or, for the gate, '~ a + b'."
        )
    if "…" in right:
        every = (_placeholder(name, placeholders) for name in others)
        right = right.replace("…", f"({' + '.join(p for p in every if p not in left.split())})")
    names = {placeholder: name for name, placeholder in placeholders.items()}
    try:
        response = _factor(left, names) if left.strip() else None
        products = _multiply_out(right, text)
        terms = [tuple(_factor(part, names) for part in parts) for parts in products if parts]
    except (SyntaxError, RecursionError):
        raise FormulaError(
            f"The formula '{text}' cannot be read. Check its brackets, and join terms with + or *. "
            + _QUOTING
        ) from None
    if not products:
        raise FormulaError(f"The formula '{text}' has no terms. Write 1 for an intercept alone.")
    return Formula(response, [] in products, tuple(Term(frozenset(t), t) for t in terms))


def _disguise(text: str, placeholders: dict[str, str]) -> Iterable[str]:
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case "quoted" | "name" as kind:
                yield f" {_placeholder(token[kind].replace('``', '`'), placeholders)} "
            case "function" if token[0] not in FUNCTIONS:
                raise FormulaError(
                    f"The formula '{text}' uses {token[0]}(), which is not available. The "
                    f"functions are {', '.join(FUNCTIONS)}. {_QUOTING}"
                )
            case "other":
                raise FormulaError(f"The formula '{text}' cannot contain {token[0]}. {_QUOTING}")
            case kind:
                yield {"power": "**", "dot": "…", "space": " "}.get(str(kind), token[0])


def _placeholder(name: str, placeholders: dict[str, str]) -> str:
    return placeholders.setdefault(name, f"v{len(placeholders)}")


def _tree(code: str) -> ast.expr:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code.strip(), mode="eval").body


def _multiply_out(right: str, text: str) -> list[list[str]]:
    """The code of each term's factors; the intercept has none."""
    from formulaic import Formula as Algebra  # slow to import, and fitted models do not need it
    from formulaic.errors import FormulaicError

    size = _count_products(_tree(right.replace(":", "@")), text)
    limits.refuse_past(_MOST_PRODUCTS, size, "products of terms", "Use fewer interactions.")
    try:
        terms = [[factor.expr for factor in term.factors] for term in Algebra(right)]
    except FormulaicError as error:
        raise SyntaxError from error
    remedy = "Use fewer terms."
    limits.refuse_past(limits.FORMULA_COLUMNS, len(terms), "terms in a formula", remedy)
    return [[code for code in term if code != "1"] for term in terms]


def _count_products(node: ast.expr, text: str) -> int:
    """An upper bound on the number of terms that multiplying out will make."""
    match node:
        case ast.BinOp(ast.BinOp() as base, ast.Pow(), ast.Constant(int(power))) if power <= 4:
            return _count_products(base, text) ** power
        case ast.BinOp(op=ast.Pow()):
            raise FormulaError(
                f"In the formula '{text}', write I(x^2) for a square. Outside I(), ^ crosses the "
                "terms in brackets, as in (a + b + c)^2, up to the fourth order."
            )
        case ast.BinOp(left, operator, right):
            a, b = _count_products(left, text), _count_products(right, text)
            return {ast.Mult: a + b + a * b, ast.MatMult: a * b}.get(type(operator), a + b)
        case ast.UnaryOp(operand=operand):
            return _count_products(operand, text)
        case ast.Name() | ast.Call(func=ast.Name()) | ast.Constant(0 | 1):
            return 1
    raise SyntaxError


def _factor(code: str, names: dict[str, str]) -> Factor:
    tree = _tree(code)
    tidy = ast.unparse(tree).replace(" ** ", "^")
    label = _PLACEHOLDER.sub(lambda found: quote(names.get(found[0], found[0])), tidy)
    expression = interpret(tree, names, label)
    if not any(columns_of(expression)):
        raise FormulaError(f"The term {label} uses no column. Remove it.")
    return Factor(expression, label)
