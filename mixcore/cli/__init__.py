"""The `mixcore` command."""

import argparse
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="mixcore", description="Open the dashboard.")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument(
        "--address", default="127.0.0.1", help="any other lets other machines in, with no password"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args(arguments)

    from mixcore.launch import launch  # slow to import, and --help does not need it

    launch(options.port, options.address, open_browser=not options.no_browser)
