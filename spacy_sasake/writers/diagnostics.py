"""Prints diagnostics to standard error."""

import sys

from tqdm import tqdm

from .escaping import sanitize_line


def print_diagnostic(message: object) -> None:
    tqdm.write(f"sasake: {sanitize_line(str(message))}", sys.stderr)


def print_failure_count(failed_count: int, processed_count: int) -> None:
    if failed_count:
        failures = f"{failed_count} files or records failed"
        print_diagnostic(f"{failures}, and {processed_count} were processed")
