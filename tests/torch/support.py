import contextlib
import threading

import axle.torch
import torch


@contextlib.contextmanager
def held(stream):
    """The stream starts nothing that is queued inside. A call that waits for it fails the test."""
    gate, timed_out = threading.Event(), []
    axle.torch.borrow_stream(stream).call(lambda: timed_out.append(not gate.wait(20)))
    try:
        yield gate
    finally:
        gate.set()
    assert not any(timed_out)


@contextlib.contextmanager
def held_briefly(stream):
    """For a call that must wait: one that does not will most likely find the stream still held."""
    with held(stream) as gate:
        threading.Timer(0.05, gate.set).start()
        yield gate


@contextlib.contextmanager
def no_fallback():
    axle.torch.set_fallback_mode("error")
    try:
        yield
    finally:
        axle.torch.set_fallback_mode("allow")


def has_kernels(device):
    return axle.torch.get_device_name(device).startswith(("cpu", "opencl"))


def assert_same(actual, expected):
    torch.testing.assert_close(actual.cpu(), expected, rtol=0, atol=0, equal_nan=True)


def assert_near(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-4, check_device=False)


def random_view(rng, shape, repeats=False):
    """The size of a flat tensor, and a function that makes such a one into a view of this shape,
    with an offset, gaps, and dimensions in any order. With `repeats` some are expanded."""
    strides, step = [0] * len(shape), rng.choice([1, 1, 1, 2])
    for dimension in rng.sample(range(len(shape)), len(shape)):
        if not (repeats and rng.random() < 0.2):
            strides[dimension] = step
            step = step * max(shape[dimension], 1) + rng.choice([0, 0, 0, 3])
    offset = rng.choice([0, 1, 7, 33])
    return offset + step, lambda flat: flat.as_strided(shape, strides, offset)


def random_shape(rng):
    rank = rng.choice([0, 1, 2, 2, 3, 4, 7])
    sizes = [1, 2, 3, 5, 17, 70, 130] if rank <= 2 else [1, 2, 3, 5] if rank <= 4 else [2]
    return [rng.choice(sizes) for _ in range(rank)]
