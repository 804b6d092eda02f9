"""Shows the progress of a long build at a terminal."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_DELAY_SECONDS = 1.0
_TICK_SECONDS = 0.25


@contextmanager
def show_progress(description: str) -> Iterator[None]:
    """Show `description` and the elapsed time on standard error while the context, or the decorated function, runs.

    Nothing is shown during the first second, or if standard error is not a terminal.
    """
    from tqdm import tqdm  # slow to import, and queries do not need it

    done = threading.Event()
    with tqdm(
        desc=description, bar_format="{desc} ... {elapsed}", disable=None, delay=_DELAY_SECONDS, leave=False
    ) as line:

        def refresh_line() -> None:
            while not done.wait(_TICK_SECONDS):
                line.update()

        thread = threading.Thread(target=refresh_line, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
