"""What the command line accepts."""

import re
from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Sequence
from typing import Any, NoReturn

_EXAMPLES = {
    "smooth": [
        "mixcore smooth igg.csv --y igg --x age --seed 1 > centiles.csv",
        "mixcore smooth igg.csv --y igg --x age --table ranges --at 1,2,3",
        "mixcore smooth igg.csv --y igg --x age --report igg.html --save igg.mixcore",
    ],
    "regress": [
        'mixcore regress data.csv --formula "y ~ a" --formula "y ~ b" --gate "~ f"',
        'mixcore regress data.csv --formula "y ~ a" --components 2 --table membership',
    ],
    "score": ["mixcore score igg.mixcore patients.xlsx --output scores.csv"],
}
_SEPARATORS = {"tab": "\t", "space": " "}
_TABLES = ("quantiles", "ranges", "trend", "summary", "draws")


class _Parser(ArgumentParser):
    def __init__(self, *, examples: Sequence[str], **keywords: Any) -> None:
        super().__init__(
            epilog="\n  ".join(["examples:", *examples]),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
            **keywords,
        )
        # So that the -1,0,1 of `--at -1,0,1` is a value, not an unknown flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mixcore: {message}. See '{self.prog} --help'.\n")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"mixcore {version('mixcore')}")
        parser.exit()


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = _Parser(
        prog="mixcore",
        description="Bayesian mixture regression. With no command, open the dashboard.",
        examples=["mixcore --port 8600", *(lines[0] for lines in _EXAMPLES.values())],
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    add = parser.add_argument_group("dashboard").add_argument
    add("--port", type=_port, help="default: the first free one from 8501")
    add("--address", default="127.0.0.1", help="any other lets other machines in, with no password")
    add("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, usage, purpose, declare in (
        ("smooth", "FILE --y Y --x X", "fit centile curves, and print them", _smooth),
        ("regress", "FILE --formula FORMULA", "fit a mixture of regressions", _regress),
        ("score", "FIT FILE", "print the centile and z of new cases", _score),
    ):
        description = f"{purpose.capitalize()}. CSV goes to standard output, notes to stderr."
        declare(
            commands.add_parser(
                name,
                help=purpose,
                usage=f"%(prog)s {usage} [options]",
                description=description,
                examples=_EXAMPLES[name],
            )
        )
    return parser.parse_args(arguments)


def spelling(option: str, value: Any) -> str:
    """How an option of `read_table` is given here."""
    flag = option.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"--{flag} {text}" if re.fullmatch(r"[\w.,]+", text) else f'--{flag} "{text}"'


def _smooth(parser: ArgumentParser) -> None:
    _file(parser)
    add = parser.add_argument_group("model").add_argument
    add("--y", required=True, help="the column of the response")
    add("--x", required=True, action="append", help="a predictor's column; repeat it for more")
    add("--by", metavar="COLUMN", help="smooth each level of this column separately")
    add("--log-x", action="store_true", help="put the predictors on the log scale")
    add(
        "--transform",
        type=_transform,
        default="auto",
        metavar="SCALE",
        help="of y: auto (default), none, log or a Box-Cox power",
    )
    add("--smoothness", type=float, metavar="S", help="from -1 (wiggly) to 1 (stiff); default 0")
    add("--components", type=int, metavar="N", help="the most to use; 1 gives a straight line")
    _fitting(parser, _TABLES, "quantiles")


def _regress(parser: ArgumentParser) -> None:
    _file(parser)
    add = parser.add_argument_group("model").add_argument
    add("--formula", required=True, action="append", help="one for each component")
    add("--components", type=int, metavar="N", help="give a single formula to N components")
    add("--gate", default="~ 1", metavar="FORMULA", help='what picks the component; default "~ 1"')
    add("--flat-prior", action="store_true", help="use bmixlm's prior, not the weak default")
    _fitting(parser, (*_TABLES, "membership"), "summary")


def _score(parser: ArgumentParser) -> None:
    parser.add_argument("fit", metavar="FIT", help="a fit written by --save or by the dashboard")
    _file(parser)
    _output(parser.add_argument_group("files to write"))
    _reading(parser)


def _file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table: text, Excel, Stata or Parquet")


def _fitting(parser: ArgumentParser, tables: Sequence[str], default: str) -> None:
    add = parser.add_argument_group("results").add_argument
    names = f"{', '.join(tables)}; default {default}"
    add("--table", choices=tables, default=default, metavar="NAME", help=names)
    add("--at", type=_texts, metavar="X,X", help="values of the first predictor; default a grid")
    add("--probs", type=_numbers, metavar="P,P", help="such as 0.025,0.5,0.975")
    add("--level", type=float, default=0.9, metavar="P", help="of credible intervals; default 0.9")
    add = parser.add_argument_group("sampler").add_argument
    add("--seed", type=int, metavar="N", help="default: a fresh one, which is reported")
    add("--draws", type=int, metavar="N", help="kept per chain; default: until converged")
    add("--warmup", type=int, metavar="N", help="sweeps thrown away at the start of each chain")
    add("--thin", type=int, default=1, metavar="N", help="sweeps per kept draw; default 1")
    add("--chains", type=int, default=4, metavar="N", help="default 4")
    files = parser.add_argument_group("files to write")
    files.add_argument("--report", metavar="PATH", help="an HTML report, which shows the data")
    files.add_argument("--save", metavar="PATH", help="the fit, which holds the data")
    files.add_argument("--script", metavar="PATH", help="Python that repeats the fit")
    _output(files)
    _reading(parser)


def _output(group: Any) -> None:
    group.add_argument("-o", "--output", metavar="PATH", help="the table, instead of printing it")
    group.add_argument("--force", action="store_true", help="overwrite files that exist")


def _reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading FILE (needed only when a message asks)").add_argument
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--separator", type=_separator, metavar="MARK", help="a character, tab or space")
    add("--decimal", choices=(".", ","), metavar="MARK", help=". or ,")
    add("--header-line", type=_lines, metavar="N", help="from 1; 1,2 joins two; 0 for no names")
    add("--day-first", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")
    add("--repeated", choices=("number", "first"), help="for columns that share a name")
    add("--ragged", choices=("pad", "skip", "row_names"), help="for rows of another width")
    add("--censored", choices=("limit", "half", "drop"), help="for cells such as <0.5")


def _texts(text: str) -> list[str]:
    return text.split(",")


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in _texts(text)]
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not numbers separated by commas") from None


def _lines(text: str) -> int | tuple[int, ...]:
    if not re.fullmatch(r"\d+(,\d+)*", text):
        raise ArgumentTypeError(f"'{text}' is not a line's number, or several such as 1,2")
    lines = tuple(map(int, _texts(text)))
    return lines if len(lines) > 1 else lines[0]


def _separator(text: str) -> str:
    return _SEPARATORS.get(text, text)


def _transform(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**16:
        raise ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)
