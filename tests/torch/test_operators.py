"""The operators that have kernels. Where a device runs those, they must not fall back."""

import contextlib
import random

import axle.torch
import pytest
import torch
from support import assert_near, assert_same, has_kernels, no_fallback, random_shape, random_view


def kernels_only(device):
    return no_fallback() if has_kernels(device) else contextlib.nullcontext()


def check_on_views(device, operator, shapes_for, count=30):
    """The first tensor may be written, and all of its memory is compared."""
    for seed in range(count):
        rng = random.Random(seed)
        made = [random_view(rng, shape, i > 0) for i, shape in enumerate(shapes_for(rng))]
        flat = [torch.randn(size) for size, _ in made]
        placed = [tensor.to(device) for tensor in flat]
        with kernels_only(device):
            actual = operator(*(view(t) for (_, view), t in zip(made, placed, strict=True)))
        assert actual.device == device
        assert_near(actual, operator(*(view(t) for (_, view), t in zip(made, flat, strict=True))))
        assert_near(placed[0], flat[0])


def broadcasting_shapes(rng):
    shape = random_shape(rng)
    return shape, [rng.choice([size, size, 1]) for size in shape[rng.randint(0, 1) :]], shape


ELEMENTWISE = {
    "add": lambda a, b, c: b + a,
    "add_in_place": lambda a, b, c: a.add_(b, alpha=-1.5),
    "add_out": lambda a, b, c: torch.add(b, c, out=a),
    "add_numbers": lambda a, b, c: torch.add(torch.tensor(2.0), a + 1, alpha=3),
    "mul": lambda a, b, c: a * b,
    "mul_itself": lambda a, b, c: a.mul_(a),
    "mul_numbers": lambda a, b, c: 0.3 * a * 2,
    "relu": lambda a, b, c: b.relu(),
    "relu_in_place": lambda a, b, c: a.relu_(),
    "fill": lambda a, b, c: a.fill_(1.25),
    "zero": lambda a, b, c: a.zero_(),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_elementwise(device, name):
    check_on_views(device, ELEMENTWISE[name], broadcasting_shapes)


def test_mm(device):
    def shapes(rng):
        m, n, k = (rng.choice([0, 1, 3, 16, 17, 50]) for _ in range(3))
        return [m, n], [m, k], [k, n]

    check_on_views(device, lambda out, a, b: torch.mm(a, b, out=out), shapes)
    check_on_views(device, lambda out, a, b: a @ b, shapes)


def test_values_that_are_not_finite(device):
    host = torch.tensor([[float("nan"), float("inf")], [-float("inf"), 1]])
    tensor = host.to(device)
    assert_same(tensor.relu(), host.relu())
    assert_same(tensor * 0, host * 0)
    assert_same(tensor[:, 1:] @ tensor[1:], host[:, 1:] @ host[1:])


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int8, torch.bfloat16, torch.int64, torch.complex64, torch.cdouble]
)
def test_fill_of_any_type(device, dtype):
    host = torch.zeros(5, 6, dtype=dtype)
    with no_fallback():
        tensor = torch.zeros(5, 6, dtype=dtype, device=device)
    for each in host, tensor:
        each[1:, 1::2] = 3
        each[0, :1].expand(4).fill_(1)
        each[1].fill_(each[1, 1])
        each[4].fill_(torch.tensor(2))
    assert_same(tensor, host)


def test_what_the_kernels_leave_to_the_cpu(kernel_device):
    def work(x):
        return x.double() + x, x.long() * 2, x.half().relu(), x.cfloat().conj() @ x.cfloat() * 1j

    host = torch.randn(3, 3) * 5
    assert_near(work(host.to(kernel_device)), work(host))
    assert {"aten::add", "aten::mul", "aten::relu", "aten::mm"} <= set(axle.torch.fallback_counts())
    out = torch.empty(0, device=kernel_device)
    assert_near(torch.add(host.to(kernel_device), 1, out=out), host + 1)


def test_bad_arguments(device):
    x = torch.ones(2, 3, device=device)
    for message, call in {
        "must match the size": lambda: x + x.t(),
        "cannot be multiplied": lambda: torch.mm(x, x, out=x),
        "single memory location": lambda: x.flatten()[1:].add_(x.flatten()[:-1]),
        "more than one element": lambda: x[:1].expand(2, 3).relu_(),
        "alpha": lambda: x.add(x, alpha=True),
        "overflow": lambda: x.char().fill_(1000),
        "0-dimension": lambda: x.fill_(x),
    }.items():
        with pytest.raises(RuntimeError, match=message):
            call()
    assert x.eq(1).all()
