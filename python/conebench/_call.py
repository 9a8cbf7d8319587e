"""Who hears of a call's warnings and its progress."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from ._lineup import Entry

# Seconds between two lines of progress. A notebook keeps every line that it is sent.
PROGRESS_INTERVAL = 0.2
PROGRESS_COLUMNS = 79


class BenchWarning(UserWarning):
    """The work went on, but its user should know this: a file was repaired or skipped, or a keyword had no effect."""


def warn(message: str) -> None:
    """Warns in the name of the first caller outside this package."""
    package = Path(__file__).parent
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and _is_plumbing(Path(frame.f_code.co_filename), package):
        frame = frame.f_back
        level += 1
    warnings.warn(message, BenchWarning, stacklevel=level)


def _is_plumbing(file: Path, package: Path) -> bool:
    return file.is_relative_to(package) or file.name == "contextlib.py"


class ProgressLine:
    """One line on stderr, which each report replaces."""

    def __init__(self) -> None:
        self.shown_at: float | None = None

    def show(self, done: int, total: int, next_part: str) -> None:
        now = time.monotonic()
        if self.shown_at is None or now - self.shown_at >= PROGRESS_INTERVAL:
            self.shown_at = now
            printable = "".join(letter if letter.isprintable() else " " for letter in next_part)
            self.write(f"{done}/{total} {printable}")

    def clear(self) -> None:
        if self.shown_at is not None:
            self.write("")

    def write(self, line: str) -> None:
        print(line[:PROGRESS_COLUMNS].ljust(PROGRESS_COLUMNS), end="\r", file=sys.stderr, flush=True)


@contextmanager
def call(
    methods: Iterable[Entry] = (), external: Mapping[str, str] | None = None, progress: bool = False
) -> Iterator[_native.Call]:
    """A call to the library. Its warnings wait for its end, so that a filter which raises them loses no work."""
    messages: list[str] = []
    line = ProgressLine()
    programs = list((external or {}).items())
    try:
        yield _native.Call(list(methods), programs, messages.append, line.show if progress else None)
    finally:
        line.clear()
    for message in messages:
        warn(message)
