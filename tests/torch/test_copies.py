"""Copies of any strides and types, between any two places."""

import itertools
import random

import pytest
import torch
from support import assert_same, no_fallback, random_shape, random_view

DTYPES = [torch.bool, torch.uint8, torch.int16, torch.int64, torch.float16, torch.bfloat16]
DTYPES += [torch.float32, torch.float64, torch.complex64, torch.complex128]


def values(count, dtype):
    numbers = torch.randint(0, 100, (count, 2)).double()
    if dtype.is_complex:
        return torch.view_as_complex(numbers).to(dtype)
    return numbers[:, 0].to(dtype, copy=True).contiguous()


def marked(rng, view, dtype):
    conjugate = dtype.is_complex and rng.random() < 0.4
    negate = (dtype.is_complex or dtype.is_floating_point) and rng.random() < 0.2

    def mark(flat):
        tensor = view(flat).conj() if conjugate else view(flat)
        return torch._neg_view(tensor) if negate else tensor

    return mark


def check_random_copies(target_place, source_place, count):
    """The whole of the target's memory must match, so the gaps are checked too."""
    for seed in range(count):
        rng = random.Random(seed)
        shape = random_shape(rng)
        source_type = rng.choice(DTYPES)
        target_type = source_type
        if rng.random() < 0.25:
            target_type = rng.choice(DTYPES[-2:] if source_type.is_complex else DTYPES)
        target_size, target_view = random_view(rng, shape)
        source_size, source_view = random_view(rng, shape[rng.random() < 0.2 :], repeats=True)
        target_view = marked(rng, target_view, target_type)
        if target_type.is_complex or target_type.is_floating_point:
            source_view = marked(rng, source_view, source_type)
        expected, source = values(target_size, target_type), values(source_size, source_type)

        target, placed = expected.to(target_place, copy=True), source.to(source_place)
        if rng.random() < 0.3:
            target, placed = (t.pin_memory() if t.is_cpu else t for t in (target, placed))
        target_view(target).copy_(source_view(placed), non_blocking=rng.random() < 0.5)
        if target.is_cpu:
            torch.accelerator.synchronize(source_place)
        target_view(expected).copy_(source_view(source))
        assert torch.equal(target.cpu(), expected), f"seed {seed}"


def test_uploads(device):
    check_random_copies(device, "cpu", 150)


def test_downloads(device):
    check_random_copies("cpu", device, 150)


def test_between_devices(device, other):
    check_random_copies(other, device, 150)


def test_every_pair_of_types(device):
    for source, target in itertools.product([*DTYPES[:-2], torch.float8_e4m3fn], repeat=2):
        host = values(5, source)
        assert_same(host.to(device).to(target).double(), host.to(target).double())


def test_other_orders_stay_on_the_device(kernel_device):
    host = torch.arange(2 * 3 * 4 * 5).view(2, 3, 4, 5)
    tensor = host.to(kernel_device)
    with no_fallback():
        last = tensor.contiguous(memory_format=torch.channels_last)
        assert_same(tensor.permute(3, 1, 0, 2).reshape(-1), host.permute(3, 1, 0, 2).reshape(-1))
    assert last.cpu().is_contiguous(memory_format=torch.channels_last)
    assert_same(last, host)


def test_more_slices_than_a_grid_has(kernel_device):
    host = torch.arange(70_000 * 6, dtype=torch.int32).view(70_000, 2, 3)
    assert_same(host.to(kernel_device).transpose(1, 2).contiguous(), host.transpose(1, 2))


def test_a_source_whose_elements_overlap(device):
    host = torch.arange(20)
    assert_same(host.to(device).unfold(0, 5, 2), host.unfold(0, 5, 2))
    assert_same(host.to(device).unfold(0, 5, 2).contiguous(), host.unfold(0, 5, 2))


def test_a_copy_within_a_tensor_reads_before_it_writes(device):
    host = torch.arange(400).view(4, 100)
    tensor = host.to(device)
    tensor[:, 1:] = tensor[:, :-1]
    assert_same(tensor[:, 1:], host[:, :-1])
    tensor.copy_(tensor.view(4, 100))
    assert_same(tensor[:, 1:], host[:, :-1])


def test_what_pytorch_refuses(device):
    tensor = torch.zeros(6, device=device)
    with pytest.raises(RuntimeError, match="single memory location"):
        tensor[1:].copy_(tensor[:-1])
    with pytest.raises(RuntimeError, match="single memory location"):
        tensor[:1].expand(6).copy_(torch.ones(6))
    with pytest.raises(RuntimeError, match="must match the size"):
        tensor.copy_(torch.ones(5))
    with pytest.raises(RuntimeError, match="broadcast shape"):
        tensor.copy_(torch.ones(2, 6))
    assert not tensor.any()


def test_tensors_without_elements(device, other):
    empty = torch.empty(3, 0, 2).to(device)
    assert empty.data_ptr() == 0
    assert empty.to(other).double().cpu().shape == (3, 0, 2)
    assert empty.sum().item() == 0
