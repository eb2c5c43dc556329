"""The `sasake` command: argument parsing and printing. Handlers import heavy modules lazily."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence

from ..writers.diagnostics import print_diagnostic
from . import benchmark, convert, evaluate, extract, finetune, project, topics


def run_cli(arguments: Sequence[str]) -> int:
    """Returns the exit status: 0 on success, 1 if some input was invalid, 2 on a fatal error."""
    parser = argparse.ArgumentParser("sasake", description="Keyphrases from research papers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (extract, topics, finetune, convert, evaluate, benchmark, project):
        module.add_command(commands)
    options = parser.parse_args(arguments)
    try:
        return options.handler(options) or 0
    except BrokenPipeError:
        # The consumer, such as `head`, closed the pipe. The flush at exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, ImportError) as error:
        print_diagnostic(error)
        return 2
    except KeyboardInterrupt:
        return 130


def main() -> None:
    # SIGTERM raises KeyboardInterrupt, so that temporary files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Importing spaCy creates hundreds of thousands of objects, which the collector would
    # scan repeatedly, and once more on exit.
    gc.set_threshold(100_000)
    status = run_cli(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
