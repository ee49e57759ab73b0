"""Names for stretches of a trace."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ._default import default_runtime
from ._native import ClosedError, Runtime, Stream


@contextmanager
def trace_range(name: str, where: Stream | Runtime | None = None) -> Iterator[None]:
    """Names the commands that the block queues on a stream, or else this thread's time in it."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {type(name).__name__}")
    if not isinstance(where, Stream | Runtime | None):
        raise TypeError(f"where must be a Stream or a Runtime, not {type(where).__name__}")
    subject = where or default_runtime()
    subject._mark_range(name)
    try:
        yield
    finally:
        with suppress(ClosedError):
            subject._mark_range(None)
