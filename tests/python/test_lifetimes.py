"""Queued work keeps what it needs, for no longer than it must."""

import gc
import threading
import weakref

import axle
import numpy as np
import pytest
from support import PATIENCE, Call, allocated, held, load, ramp, read


@pytest.mark.parametrize("pooled", [False, True])
def test_everything_may_be_closed_with_work_queued(device, stream, pooled):
    before = allocated(device)
    other = axle.Stream(device)
    source, to = ((other if pooled else device).alloc(1000, "int32") for _ in range(2))
    kernel, result = load(device, "add_one"), np.zeros(1000, "int32")
    stream.wait(other.record())
    with held(stream):
        stream.copy(source, ramp(1000))
        stream.launch(kernel, 8, 128, source, to, 1000)
        stream.copy(result, to)
        for each in (source, to, kernel.module, stream, other):
            each.close()
        assert allocated(device) > before
    device.sync()
    assert np.array_equal(result, ramp(1000) + 1)
    assert allocated(device) == before


@pytest.mark.parametrize("waited_on", ["stream", "event", "device"])
def test_host_memory_cannot_be_resized_until_its_copy_is_seen_complete(device, stream, waited_on):
    data, buffer = bytearray(b"abcd"), device.alloc(4)
    with held(stream):
        stream.copy(buffer, data)
        event = stream.record()
        stream.sync(0)
        with pytest.raises(BufferError):
            data.clear()
    {"stream": stream, "event": event, "device": device}[waited_on].sync()
    data.clear()
    assert buffer.tobytes() == b"abcd"


def test_a_failed_stream_lets_go_too(cpu, cpu_stream):
    data = bytearray(4)
    cpu_stream.call(lambda: 1 / 0)
    cpu_stream.copy(cpu.alloc(4), data)
    with pytest.raises(axle.HostFunctionError):
        cpu_stream.sync()
    data.clear()


def test_a_program_that_never_syncs_does_not_pile_up_memory(cpu, cpu_stream):
    buffer, alive = cpu.alloc(4, "int32"), weakref.WeakValueDictionary()
    for i in range(1000):
        alive[i] = source = ramp(4)
        cpu_stream.copy(buffer, source)
        done = threading.Event()
        cpu_stream.call(done.set)
        assert done.wait(PATIENCE)
        assert len(alive) < 200


def test_a_stream_reuses_its_own_block_at_once(device, stream):
    pool = axle.Pool(device)
    with held(stream):
        for _ in range(10):
            stream.fill(stream.alloc(1 << 20, pool=pool), 0)
        assert pool.info.peak_in_use == 1 << 20


def test_an_allocation_waits_for_garbage_before_it_fails(device, stream):
    pool, other = axle.Pool(device, limit=4 << 20), axle.Stream(device)
    block = stream.alloc(3 << 20, pool=pool)
    other.wait(stream.record())
    with held(other):
        other.fill(block, 0)
        del block
        second = Call(lambda: stream.alloc(3 << 20, pool=pool))
        second.join(0.02)
        assert second.is_alive()
    assert second.result().nbytes == 3 << 20


def test_a_host_function_may_drop_the_last_reference_to_everything():
    runtime = axle.Runtime()
    stream = axle.Stream(runtime.device("cpu"))
    things, done = [stream, stream.alloc(8), stream.device.alloc(8)], threading.Event()
    with held(stream):
        stream.fill(things[1], 0)
        stream.call(things.clear)
        stream.call(done.set)
        del runtime, stream
    assert done.wait(PATIENCE)


def test_a_host_function_lets_go_of_its_closure_at_once(cpu_stream):
    array, gone = ramp(1), threading.Event()
    weakref.finalize(array, gone.set)
    cpu_stream.call(len, array)
    del array
    assert gone.wait(PATIENCE)


def test_close_during_a_wait_on_another_thread(cpu, cpu_stream):
    buffer = cpu.alloc(2, "int32")
    with held(cpu_stream):
        cpu_stream.fill(buffer, 3)
        event = cpu_stream.record()
        calls = [Call(cpu_stream.sync), Call(event.sync), Call(buffer.tobytes)]
        for each in (cpu_stream, event, buffer):
            each.close()
    assert [call.result() for call in calls] == [True, True, np.int32([3, 3]).tobytes()]


def test_close_during_the_conversion_of_an_argument(cpu, cpu_stream):
    kernel, source, to = load(cpu, "add_one"), axle.to_device(cpu, ramp(2)), cpu.alloc(2, "int32")

    class Closer:
        def __index__(self):
            for each in (source, kernel.module, cpu_stream):
                each.close()
            gc.collect()
            return 2

    cpu_stream.launch(kernel, 1, 2, source, to, Closer())
    assert read(to) == [1, 2]


def test_a_consumer_waits_for_a_stream_that_another_thread_is_closing(cpu):
    for _ in range(200):  # the closing may be over before this thread runs
        producer, consumer, buffer = axle.Stream(cpu), axle.Stream(cpu), cpu.alloc(4)
        with held(producer):
            producer.fill(buffer, 3)
            Call(producer.close)
            axle.from_dlpack(buffer, stream=consumer)
            assert not consumer.sync(0)


def test_streams_that_are_never_synced_let_go_in_the_end(cpu):
    array, done = ramp(1), threading.Event()
    alive = weakref.ref(array)
    with axle.Stream(cpu) as stream:
        stream.fill(array, 0)
        stream.call(done.set)
    del array
    assert done.wait(PATIENCE)
    assert any(axle.Stream(cpu) and alive() is None for _ in range(1_000_000))


@pytest.mark.parametrize("lend", [memoryview, axle.Buffer.__dlpack__])
def test_a_chain_of_loans_is_freed_whatever_its_length(cpu, lend):
    before = allocated(cpu)
    chain = [cpu.alloc(4)]
    for _ in range(5000):
        chain[0] = axle.as_buffer(lend(chain[0]))
    usual = threading.stack_size(128 << 10)
    try:
        Call(chain.clear).result()
    finally:
        threading.stack_size(usual)
    assert allocated(cpu) == before


def test_what_closes_takes_weak_references(cpu):
    stream, gone = axle.Stream(cpu), []
    with stream.capture() as graph:
        pass
    things = [stream, graph, stream.record(), cpu.alloc(1), cpu.pool, load(cpu, "axpy").module]
    references = [weakref.ref(each, gone.append) for each in things]
    assert [each() for each in references] == things
    del stream, graph, things
    assert len(gone) == len(references)
