"""Say which stage the work is at, to whoever listens. This is light to import."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def announce(stage: str) -> None:
    """Say that a stage begins."""
    if listener := _listener.get():
        listener(stage)


@contextmanager
def told_to(listener: Listener) -> Iterator[None]:
    """Pass the stages in a `with` block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class Display:
    """One line that is rewritten in a terminal or a notebook, and else a line for each stage."""

    def __init__(self) -> None:
        from tqdm.auto import tqdm

        self._bar = tqdm(bar_format="{desc} [{elapsed}]", leave=False, disable=None)
        self._stages: list[str] = []

    def show(self, stage: str) -> None:
        """Show that a stage has begun."""
        if self._bar.disable and stage not in self._stages:
            print(stage, file=sys.stderr, flush=True)
        self._stages.append(stage)
        self._bar.set_description_str(stage)

    def count_jobs(self, done: int, total: int) -> None:
        """Show a bar of the jobs that have ended, where a line can be rewritten."""
        self._bar.bar_format = "{desc} {bar:20} {n}/{total} jobs [{elapsed}]"
        self._bar.n = done
        self._bar.total = total
        self._bar.refresh()

    def close(self) -> None:
        """Clear the line."""
        self._bar.close()


@contextmanager
def shown() -> Iterator[None]:
    """Show the stages in a `with` block."""
    display = Display()
    try:
        with told_to(display.show):
            yield
    finally:
        display.close()
