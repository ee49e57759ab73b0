"""Devices, streams and events."""

import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import axle
import axle.torch
import pytest
import torch
from support import assert_same, held, held_briefly
from torch import accelerator


def test_the_devices_are_axles():
    assert torch.axle is axle.torch
    assert accelerator.current_accelerator(check_available=True) == torch.device("axle")
    names = [axle.torch.get_device_name(index) for index in range(accelerator.device_count())]
    assert names == [device.name for device in axle.devices()]
    assert axle.torch.get_device_name() == axle.device().name
    assert torch.float16 in accelerator.get_device_capability()["supported_dtypes"]


def test_the_current_device(device):
    default = accelerator.current_device_index()
    with accelerator.device_index(device.index):
        assert torch.empty(1, device="axle").device == device
        assert torch.ones(1).axle().device == device
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(accelerator.current_device_index).result() == default
    torch.ones(1, device=device).sum()
    assert accelerator.current_device_index() == default


@pytest.mark.parametrize(
    "use",
    [
        lambda index: torch.ones(1).to(f"axle:{index}"),
        lambda index: torch.empty(0, device=f"axle:{index}"),
        lambda index: torch.tril_indices(2, 2, device=f"axle:{index}"),
        lambda index: torch.UntypedStorage(1, device=f"axle:{index}"),
        lambda index: torch.Stream(f"axle:{index}"),
        lambda index: torch.Generator(f"axle:{index}"),
        accelerator.set_device_index,
        accelerator.current_stream,
        accelerator.synchronize,
        accelerator.memory_stats,
        accelerator.get_memory_info,
        accelerator.reset_peak_memory_stats,
    ],
)
def test_an_index_past_the_last(use):
    for index in accelerator.device_count(), 127:
        with pytest.raises(RuntimeError, match=f"no device axle:{index} .*is cpu:0"):
            use(index)


def test_wrong_devices_and_streams():
    for wrong, error in ("cpu", ValueError), (-2, ValueError), (256, ValueError), (1.0, TypeError):
        with pytest.raises(error, match="device must be"):
            axle.torch.get_device_name(wrong)
    with pytest.raises(axle.Error, match="gpu"):
        axle.torch.find_device("gpu")
    kind = accelerator.current_stream().device_type
    with pytest.raises(RuntimeError, match="there is no stream 9999"):
        accelerator.set_stream(torch.Stream(stream_id=9999, device_index=0, device_type=kind))


def test_the_current_stream(device):
    default = axle.torch.default_stream(device)
    sides = [torch.Stream(device, priority=priority) for priority in (-5, 0, 0, 1)]
    assert len({default, *sides}) == 5
    with sides[0]:
        assert accelerator.current_stream() == sides[0]
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(accelerator.current_stream, device).result() == default
    assert accelerator.current_stream(device) == default


def test_streams_are_used_again():
    assert len({torch.Stream() for _ in range(100)}) == 32


def test_a_held_stream_holds_no_other(device):
    side, event = torch.Stream(device), torch.Event()
    assert event.query()
    with held(side):
        with side:
            ones = torch.ones(5, device=device)
        event.record(side)
        assert not side.query()
        assert not event.query()
        assert torch.full((2,), 3, device=device).tolist() == [3, 3]
    event.synchronize()
    assert event.query()
    assert_same(ones, torch.ones(5))


def test_an_event_orders_streams(device, other):
    first, second = torch.Stream(device), torch.Stream(other)
    with held(first):
        second.wait_event(first.record_event())
        assert not second.query()
    accelerator.synchronize(other)
    assert second.query()


def test_a_copy_between_devices_keeps_both_orders(device, other):
    source, target = torch.zeros(99, device=device), torch.zeros(99, device=other)
    for late in device, other:
        with held(accelerator.current_stream(late)):
            source.fill_(1)
            target.fill_(2)
            target.copy_(source, non_blocking=True)
            result = target.clone()
            source.fill_(3)
            target.fill_(4)
        assert_same(result, torch.ones(99))


@pytest.mark.parametrize(
    "wait",
    [
        lambda tensor: torch.save(tensor, io.BytesIO()),
        lambda tensor: tensor.untyped_storage()[0],
        lambda tensor: accelerator.empty_cache(),
    ],
    ids=["save", "storage", "empty_cache"],
)
def test_a_wait_lets_python_run_a_host_function(device, wait):
    """PyTorch keeps Python's lock in these."""
    tensor = torch.ones(4, device=device)
    with held_briefly(accelerator.current_stream(device)) as gate:
        wait(tensor)
        assert gate.is_set()


def test_timing(device):
    stream = torch.Stream(device)
    start, end = torch.Event(enable_timing=True), torch.Event(enable_timing=True)
    start.record(stream)
    start.synchronize()
    with held(stream):
        end.record(stream)
        with pytest.raises(RuntimeError, match="completed"):
            start.elapsed_time(end)
        threading.Event().wait(0.02)  # the time to be measured
    end.synchronize()
    assert 15 < start.elapsed_time(end) < 15_000


def test_an_event_keeps_to_its_device():
    event, later = torch.Event(enable_timing=True), torch.Event(enable_timing=True)
    event.record(torch.Stream("axle:0"))
    later.record(torch.Stream("axle:1"))
    with pytest.raises(RuntimeError, match="event of axle:0"):
        event.record(torch.Stream("axle:1"))
    event.synchronize()
    later.synchronize()
    with pytest.raises(torch.AcceleratorError, match=r"INVALID_ARGUMENT.*belongs to") as raised:
        event.elapsed_time(later)
    assert raised.value.error_code == 2


def test_a_failure_sticks_to_its_stream_alone(device):
    side = torch.Stream(device)
    axle.torch.borrow_stream(side).call(lambda: 1 / 0)
    with side:
        ones = torch.ones(3, device=device)
        event = side.record_event()
        for wait in side.synchronize, side.query, event.synchronize, ones.cpu, ones.sum:
            with pytest.raises(torch.AcceleratorError, match="raised ZeroDivisionError"):
                wait()
    with pytest.raises(torch.AcceleratorError):
        accelerator.synchronize(device)
    accelerator.synchronize(device)
    with side, pytest.raises(torch.AcceleratorError):
        accelerator.synchronize(device)
    assert torch.ones(2, device=device).tolist() == [1, 1]
    assert side not in [torch.Stream(device) for _ in range(32)]


@pytest.mark.skipif(not os.environ.get("AXLE_CHECK"), reason="needs AXLE_CHECK=1")
def test_the_checker_finds_a_missing_wait(device, capfd):
    tensor = torch.ones(8, device=device)
    with torch.Stream(device), pytest.raises(torch.AcceleratorError):
        tensor.zero_()
    assert "axle: error" in capfd.readouterr().err


def test_backward_runs_on_the_stream_of_forward(device):
    side, seen = torch.Stream(device), []
    leaf = torch.ones(4, device=device, requires_grad=True)
    side.wait_stream(accelerator.current_stream(device))
    with side:
        tripled = leaf * 3
        tripled.register_hook(
            lambda _: seen.append((accelerator.current_stream(), threading.current_thread()))
        )
        loss = tripled.sum()
    loss.backward()
    assert seen[0][0] == side
    assert seen[0][1] is not threading.current_thread()
    assert leaf.grad.tolist() == [3] * 4


def test_threads_with_streams_of_their_own(device):
    def work(number):
        with torch.Stream(device):
            leaf = torch.full((50,), float(number), device=device, requires_grad=True)
            for _ in range(10):
                (leaf * leaf).sum().backward()
            return leaf.grad.unique().item()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(4))) == [0, 20, 40, 60]
