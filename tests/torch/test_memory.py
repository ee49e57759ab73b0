"""The allocator, and pinned memory."""

import axle.torch
import pytest
import torch
from support import assert_same, held, held_briefly
from torch import accelerator

MIB = 1 << 20


def block(size, device):
    return torch.empty(size, dtype=torch.uint8, device=device)


def test_statistics(device):
    accelerator.reset_peak_memory_stats(device)
    accelerator.reset_accumulated_memory_stats(device)
    before = accelerator.memory_stats(device)
    large, small = block(3 * MIB, device), block(1, device)
    del large

    def growth(key):
        return accelerator.memory_stats(device)[key] - before[key]

    assert growth("allocation.all.current") == 1
    assert growth("allocation.all.allocated") == 2
    assert growth("allocation.all.freed") == 1
    assert growth("requested_bytes.all.current") == small.numel()
    assert growth("allocated_bytes.all.current") == 256
    assert growth("allocated_bytes.all.peak") == 3 * MIB + 256
    assert accelerator.max_memory_reserved(device) >= accelerator.memory_reserved(device) > 3 * MIB
    accelerator.reset_peak_memory_stats(device)
    assert accelerator.max_memory_allocated(device) == accelerator.memory_allocated(device)
    free, total = axle.torch.mem_get_info(device)
    assert 0 < free <= total


def test_deterministic_algorithms_fill_new_memory(device):
    torch._C._set_deterministic_algorithms(True)  # the public call spends seconds on an import
    try:
        assert torch.empty(5, device=device).isnan().all()
        assert torch.empty_strided([2], [1], dtype=torch.int8, device=device).tolist() == [127] * 2
        grown = torch.ones(1, dtype=torch.uint8, device=device).resize_(3)
        assert grown.tolist() == [1, 255, 255]
    finally:
        torch._C._set_deterministic_algorithms(False)


def test_a_warm_pool_leaves_the_driver_alone(device):
    address = block(MIB, device).data_ptr()
    accelerator.reset_accumulated_memory_stats(device)
    assert block(MIB, device).data_ptr() == address
    assert accelerator.memory_stats(device)["num_device_alloc"] == 0


def test_empty_cache(device):
    accelerator.empty_cache()
    before = accelerator.memory_reserved(device)
    block(32 * MIB, device).zero_()
    assert accelerator.memory_reserved(device) >= 32 * MIB
    accelerator.empty_cache()
    assert accelerator.memory_reserved(device) == before


def test_out_of_memory(device):
    before = accelerator.memory_stats(device)["num_ooms"]
    with pytest.raises(torch.OutOfMemoryError, match=f"{device} is out of memory. Tried to alloc"):
        block(1 << 60, device)
    assert accelerator.memory_stats(device)["num_ooms"] == before + 1
    assert torch.ones(2, device=device).tolist() == [1, 1]


def test_a_limit(device):
    accelerator.empty_cache()
    axle.torch.set_memory_limit(accelerator.memory_reserved(device) + 16 * MIB, device)
    try:
        first = block(12 * MIB, device)
        with pytest.raises(torch.OutOfMemoryError):
            block(12 * MIB, device)
        del first
        block(14 * MIB, device)
    finally:
        axle.torch.set_memory_limit(None, device)
    with pytest.raises(ValueError, match="limit"):
        axle.torch.set_memory_limit(-1, device)


def test_record_stream_keeps_a_block_from_being_reused(device):
    source = torch.ones(MIB, device=device)
    address = source.data_ptr()
    side = torch.Stream(device)
    side.wait_stream(accelerator.current_stream(device))
    with held(side):
        with side:
            copy = source.clone()
        source.record_stream(side)
        del source
        scribble = torch.zeros(MIB, device=device)
        assert scribble.data_ptr() != address
        accelerator.current_stream(device).synchronize()
    side.synchronize()
    assert_same(copy, torch.ones(MIB))


def test_pinned_memory(device):
    with accelerator.device_index(device.index):
        pinned = torch.arange(8).pin_memory()
        assert torch.empty(3, pin_memory=True).is_pinned()
    assert pinned.is_pinned()
    assert pinned[3:].is_pinned()
    assert pinned.pin_memory() is pinned
    assert not torch.arange(8).is_pinned()
    assert_same(pinned.to(device), torch.arange(8))
    del pinned
    accelerator.empty_host_cache()
    with pytest.raises(RuntimeError, match="pinned"):
        torch.empty(3, device=device, pin_memory=True)


def test_an_upload_keeps_its_pinned_source(device):
    with accelerator.device_index(device.index), held(accelerator.current_stream()):
        copy = torch.ones(1000).pin_memory()[10:].to(device, non_blocking=True)
        torch.zeros(1000).pin_memory()
        accelerator.empty_host_cache()
    assert_same(copy, torch.ones(990))


@pytest.mark.parametrize("dtype", [torch.float32, torch.int16])
def test_a_pageable_source_may_change_at_once(device, dtype):
    source = torch.ones(1000)
    with held(accelerator.current_stream(device)):
        copy = source.to(device, dtype, non_blocking=True)
        source.zero_()
    assert_same(copy, torch.ones(1000, dtype=dtype))


def test_a_download_to_pinned_memory_does_not_wait(device):
    source = torch.ones(1000, device=device)
    target = torch.zeros(1000, pin_memory=True)
    with held(accelerator.current_stream(device)):
        target.copy_(source, non_blocking=True)
        source.to("cpu", non_blocking=True)  # dropped at once, and still to be written
        bystander = torch.zeros(1000, pin_memory=True)
        assert not target.any()
    accelerator.synchronize(device)
    assert target.all()
    assert not bystander.any()


@pytest.mark.parametrize(
    "upload",
    [
        lambda host, device: host.to(device, non_blocking=True),
        lambda host, device: host.to(device, torch.int32, non_blocking=True),
        lambda host, device: host[:, ::2].to(device, non_blocking=True),
    ],
    ids=["plain", "converted", "reordered"],
)
def test_an_upload_comes_after_the_download_of_its_source(device, upload):
    source, pinned = torch.ones(8, 8, device=device), torch.zeros(8, 8, pin_memory=True)
    with held_briefly(accelerator.current_stream(device)):
        pinned.copy_(source, non_blocking=True)
        copy = upload(pinned, device)
    assert copy.all()


def test_copies_that_cannot_keep_their_host_memory_wait(device):
    large = torch.ones(5 * MIB)
    copy = large.to(device, non_blocking=True)
    large.zero_()
    assert large.copy_(copy, non_blocking=True).all()
