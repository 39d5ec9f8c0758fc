"""What may stand inside a term, as a tree that is interpreted here and never by Python."""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixcore.errors import FormulaError
from mixcore.formulas import bases
from mixcore.rows import numbers

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_ELEMENTWISE: dict[str, np.ufunc] = {
    "I": np.positive,
    **{n: getattr(np, n) for n in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")},
    **{n: getattr(np, n) for n in ("sin", "cos")},
}
_SCALINGS = {"center": bases.center, "scale": bases.scale}
# Each with the name of its one option, and that option's default, least and greatest values.
_EXPANSIONS: dict[str, tuple[Callable[..., bases.Basis], str, int, int, int]] = {
    "poly": (bases.poly, "degree", 1, 1, 10),
    "bs": (bases.bs, "df", 3, 3, 50),
    "ns": (bases.ns, "df", 3, 1, 50),
    "cr": (bases.ns, "df", 3, 1, 50),
}
_CATEGORICAL = ("C", "factor")
FUNCTIONS = (*_ELEMENTWISE, *_SCALINGS, *_EXPANSIONS, *_CATEGORICAL)


@dataclass(frozen=True)
class Column:
    """A column as it stands, or as categories whatever it holds."""

    name: str
    categorical: bool = False


@dataclass(frozen=True)
class Apply:
    function: np.ufunc
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Learn:
    """A function that depends on the fitted rows, and gives `size` columns."""

    learner: Callable[..., bases.Basis]
    argument: "Expression"
    size: int | None = None


Expression = Column | Apply | Learn | float
Learned = dict[Learn, bases.Basis]


def interpret(node: ast.expr, names: Mapping[str, str], label: str) -> Expression:
    """The expression for a whole factor, given the column behind each name in its syntax tree."""
    match node:
        case ast.Call(ast.Name(function), [ast.Name(name)], []) if function in _CATEGORICAL:
            return Column(names[name], categorical=True)
        case ast.Call(ast.Name(function), [first, *rest], keywords) if function in _EXPANSIONS:
            argument = _arithmetic(first, names, label)
            size = _option(function, rest, keywords, label)
            return Learn(_EXPANSIONS[function][0], argument, size)
    return _arithmetic(node, names, label)


def columns_of(expression: Expression) -> Iterator[Column]:
    match expression:
        case Column():
            yield expression
        case Learn(argument=argument):
            yield from columns_of(argument)
        case Apply(arguments=arguments):
            for argument in arguments:
                yield from columns_of(argument)


def evaluate(
    expression: Expression, table: pd.DataFrame, learned: Learned, label: str
) -> np.ndarray:
    """The values on a table's rows. What is not yet in `learned` is learned from these rows."""
    match expression:
        case Column(name):
            return numbers(table[name])
        case Apply(function, arguments):
            with np.errstate(all="ignore"):
                values = function(*(evaluate(part, table, learned, label) for part in arguments))
            return _finite(values, table, label)
        case Learn(learner, argument, size):
            x = evaluate(argument, table, learned, label)
            if expression not in learned:
                if (distinct := len(np.unique(x))) <= (size or 1):
                    raise FormulaError(
                        f"The term {label} needs more than {size or 1} distinct values, and there "
                        f"are {distinct}. Use a simpler term."
                    )
                learned[expression] = learner(x, size) if size else learner(x)
            return learned[expression](x)
    return np.full(len(table), expression)


def _arithmetic(node: ast.expr, names: Mapping[str, str], label: str) -> Expression:
    def inner(part: ast.expr) -> Expression:
        return _arithmetic(part, names, label)

    match node:
        case ast.Name(name) if name in names:
            return Column(names[name])
        case ast.Constant(int() | float() as value) if abs(value) < 1e300:
            return float(value)
        case ast.UnaryOp(ast.USub(), operand):
            return Apply(np.negative, (inner(operand),))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return Apply(_OPERATORS[type(operator)], (inner(left), inner(right)))
        case ast.Call(ast.Name(function), [argument], []) if function in _ELEMENTWISE:
            return Apply(_ELEMENTWISE[function], (inner(argument),))
        case ast.Call(ast.Name(function), [argument], []) if function in _SCALINGS:
            return Learn(_SCALINGS[function], inner(argument))
    raise FormulaError(
        f"The term {label} cannot be used. A function takes one argument, made of columns, numbers "
        "and + - * / ^, as in log(x + 1). C(g), poly(x, 2), bs(x, df=5) and ns(x, df=3) cannot "
        "stand inside another function."
    )


def _option(function: str, rest: list[ast.expr], keywords: list[ast.keyword], label: str) -> int:
    _, option, default, least, most = _EXPANSIONS[function]
    if all(keyword.arg == option for keyword in keywords):
        match [*rest, *(keyword.value for keyword in keywords)]:
            case []:
                return default
            case [ast.Constant(int() as size)] if least <= size <= most:
                return size
    raise FormulaError(
        f"The term {label} cannot be used. Write {function}(x, {option}=3): its only option is "
        f"{option}, a whole number from {least} to {most}."
    )


def _finite(values: np.ndarray, table: pd.DataFrame, label: str) -> np.ndarray:
    bad = ~np.isfinite(values)
    if bad.any():
        raise FormulaError(
            f"The term {label} is not a finite number in {bad.sum():,} of the rows, the first "
            f"being row {table.index[bad.argmax()]}. Correct those rows or change the term: a "
            "logarithm needs values above zero, a root no negative ones, and a divisor no zeros."
        )
    return values
