"""The `mixcore` command. Nothing slow is imported until the arguments have been read."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from mixcore.cli.arguments import parse
from mixcore.errors import MixcoreError
from mixcore.startup import ONE_THREAD_EACH, loading_libraries

_FAILED = 1
# As a shell reports death by SIGINT and by SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        _run(parse(arguments))
    except MixcoreError as error:
        print(f"mixcore: {error}", file=sys.stderr)
        return _FAILED
    except MemoryError:
        print("mixcore: Out of memory. Use fewer rows, chains or draws.", file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        print("mixcore: Interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python complains again when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return 0


def _run(options: Namespace) -> None:
    if options.command is None:
        os.environ.update(ONE_THREAD_EACH)
        with loading_libraries():
            from mixcore.launch import launch

        launch(options.port, options.address, open_browser=not options.no_browser)
    else:
        from mixcore.cli.commands import COMMANDS

        COMMANDS[options.command](options)
