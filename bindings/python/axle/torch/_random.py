"""The devices' default generators, under the names that torch.random looks for."""

from collections.abc import Iterable

import torch

from ._binding import call
from ._devices import DeviceLike, device_count, to_device


def _generator(device: DeviceLike) -> torch.Generator:
    return call("default_generator", to_device(device))


def _is_in_bad_fork() -> bool:
    return bool(call("is_in_bad_fork"))


def manual_seed(seed: int) -> None:
    """Seeds the current device's."""
    _generator(None).manual_seed(seed)


def manual_seed_all(seed: int) -> None:
    """Seeds every device's, as torch.manual_seed does. This starts no backend."""
    unsigned = torch.Generator().manual_seed(seed).initial_seed()
    call("seed_all", unsigned - 2**64 if unsigned >= 2**63 else unsigned)


def seed() -> None:
    """Seeds the current device's at random."""
    _generator(None).seed()


def seed_all() -> None:
    manual_seed_all(torch.Generator().seed())


def initial_seed() -> int:
    return int(_generator(None).initial_seed())


def get_rng_state(device: DeviceLike = None) -> torch.Tensor:
    return _generator(device).get_state()


def set_rng_state(new_state: torch.Tensor, device: DeviceLike = None) -> None:
    _generator(device).set_state(new_state)


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state(index) for index in range(device_count())]


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
