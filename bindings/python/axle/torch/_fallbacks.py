"""Seeing which operators run on the CPU."""

import os

from ._binding import call

_MODES = ("allow", "warn", "error")  # in the order of FallbackMode


def fallback_counts(reset: bool = False) -> dict[str, int]:
    """How often each operator has fallen back, on all devices and threads."""
    return dict(call("fallback_counts", bool(reset)))


def _set_mode(mode: str, source: str) -> None:
    name = mode.strip().lower() if isinstance(mode, str) else None
    if name not in _MODES:
        raise ValueError(f'{source} must be "allow", "warn" or "error", not {mode!r}')
    call("set_fallback_mode", _MODES.index(name))


def set_fallback_mode(mode: str) -> None:
    """What an operator that must fall back does: "allow", "warn" or "error"."""
    _set_mode(mode, "mode")


_set_mode(os.environ.get("AXLE_TORCH_FALLBACK", "").strip() or "allow", "AXLE_TORCH_FALLBACK")
