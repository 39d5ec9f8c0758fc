"""The smoother's formulas: column names, each perhaps inside log(), and nothing else."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mixcore.errors import FormulaError
from mixcore.rows import quote

_NAME = r"`(?:[^`]|``)+`|[\w.]+"
_TERM = re.compile(rf"\s*(?:log\(\s*({_NAME})\s*\)|({_NAME}))\s*([~+]|\Z)")


@dataclass(frozen=True)
class Formula:
    response: str
    predictors: tuple[str, ...]
    logged: frozenset[str]


def parse(text: str) -> Formula:
    names, logged, joints, position = [], set(), "", 0
    while isinstance(text, str) and (term := _TERM.match(text, position)):
        name = term[1] or term[2]
        names.append(name[1:-1].replace("``", "`") if name[0] == "`" else name)
        if term[1]:
            logged.add(names[-1])
        joints, position = joints + (term[3] or "$"), term.end()
    if not re.fullmatch(r"~\+*\$", joints):
        raise FormulaError(
            f"Cannot read the formula {text!r}. Write it as 'y ~ x' or 'log(y) ~ a + log(b)', with "
            "backticks round a name that has spaces or symbols: '`body mass` ~ age'."
        )
    for name in names:
        if names.count(name) > 1:
            raise FormulaError(f"Column '{name}' appears twice in the formula. Use it once.")
    return Formula(names[0], tuple(names[1:]), frozenset(logged))


def smoother_formula(
    response: str, predictors: Sequence[str], *, logged: Collection[str] = ()
) -> str:
    """The formula for these columns, whatever characters their names hold."""

    def term(name: str) -> str:
        return f"log({quote(name)})" if name in logged else quote(name)

    return f"{term(response)} ~ {' + '.join(map(term, predictors))}"
