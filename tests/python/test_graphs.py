import gc
import sys
import weakref

import axle
import numpy as np
import pytest
from support import PATIENCE, Call, Gate, allocated, held, load, ramp, read


def test_a_graph_keeps_what_it_captured_and_a_replay_keeps_the_graph(device, stream):
    before = allocated(device)
    result, calls = np.zeros(4, "int32"), []
    with stream.capture() as graph:
        outside, inside = device.alloc(4, "int32"), stream.alloc(4, "int32")
        stream.copy(outside, ramp(4))
        assert stream.next_launch == 0
        stream.launch(load(device, "add_one"), 1, 32, outside, inside, 4)
        stream.copy(result, inside)
        stream.call(lambda: calls.append(result.tolist()))
        del outside, inside
    assert (graph.info.command_count, graph.info.launch_count) == (4, 1)
    assert "add_one" in graph.to_dot()
    assert stream.next_launch is None
    assert not calls
    stream.replay(graph)
    with held(stream):
        stream.replay(graph)
        graph.close()
    stream.sync()
    assert calls == [[1, 2, 3, 4]] * 2
    assert allocated(device) == before


def test_changes_hold_for_later_replays_and_keep_their_memory(device, stream):
    y = axle.to_device(device, np.zeros(2, "float32"))
    with stream.capture() as graph:
        stream.launch(load(device, "axpy"), 1, 32, 1, device.alloc(2, "float32"), y, 2)
    stream.sync()
    before = allocated(device)
    with held(stream):
        for power in range(3):
            graph.set_arg(0, "x", axle.to_device(device, np.float32([1, 2])))
            graph.set_arg(0, 0, 10**power)
            stream.replay(graph)
        graph.set_launch(0, 1, 32, 1000, axle.to_device(device, np.float32([1, 2])), y, 1)
        stream.replay(graph)
    assert read(y) == [1111, 222]
    graph.set_arg(0, "x", y)
    stream.sync()
    assert allocated(device) == before
    with pytest.raises(TypeError, match=r"\(n\) of axpy must be an integer"):
        graph.set_arg(0, "n", 0.5)
    with pytest.raises(axle.NotFoundError):
        graph.set_arg(1, 0, 0)


def test_another_stream_joins_and_reads_wait_for_a_replay(device, stream):
    other, third = axle.Stream(device), axle.Stream(device)
    with stream.capture() as graph:
        out = stream.alloc(2, "int32")
        other.wait(stream.record())
        other.copy(middle := device.alloc(2, "int32"), ramp(2))
        stream.wait(other.record())
        stream.copy(out, middle)
        del middle
    other.sync()
    third.replay(graph)
    assert read(out) == [0, 1]


def test_a_replay_keeps_what_its_capture_allocated(device, stream):
    other = axle.Stream(device)
    with stream.capture() as graph:
        blocks = [stream.alloc(1024) for _ in range(3)]
        for at in range(3):
            stream.fill(blocks[at], at)
    del blocks[1]
    with held(other):
        other.replay(graph)
        blocks.clear()
        assert graph.pool.info.in_use == 2048
    other.sync()
    assert graph.pool.info.in_use == 0
    other.replay(graph)
    assert other.sync()


def test_graphs_share_a_pool(device, stream):
    with stream.capture() as first:
        stream.fill(stream.alloc(1 << 20), 1)
    with stream.capture(pool=first.pool) as second:
        stream.fill(stream.alloc(1 << 20), 2)
    assert second.pool.info.peak_in_use == 1 << 20


def test_memory_dropped_during_a_capture_is_not_tied_to_the_graph(device, stream):
    before = allocated(device)
    unrelated = stream.alloc(1 << 20)
    with stream.capture() as graph:
        del unrelated
    stream.sync()
    assert allocated(device) == before
    assert not graph.closed


def test_a_failed_capture_gives_no_graph_and_the_stream_works_again(device, stream):
    other = axle.Stream(device)
    for mistake, error in [
        (lambda: 1 / 0, ZeroDivisionError),
        (stream.sync, axle.InvalidStateError),
        (
            lambda: other.wait(stream.record()) or other.fill(device.alloc(4), 0),
            axle.InvalidStateError,
        ),
        (lambda: stream.capture().__enter__(), axle.InvalidStateError),
    ]:
        with pytest.raises(error), stream.capture() as graph:
            mistake()
        with pytest.raises(axle.ClosedError, match="graph is closed"):
            stream.replay(graph)
        assert stream.sync()
        assert other.sync()


def test_a_graph_is_of_no_use_until_its_capture_ends(cpu, cpu_stream):
    with cpu_stream.capture() as graph:
        with pytest.raises(axle.InvalidStateError, match="still being captured"):
            axle.Stream(cpu).replay(graph)
        cpu_stream.close()
    axle.Stream(cpu).replay(graph)


def test_a_host_function_that_refers_to_its_graph_is_collected(cpu_stream):
    class Step:
        def run(self):
            pass

    step = Step()
    with cpu_stream.capture() as step.graph:
        cpu_stream.call(step.run)
    cpu_stream.replay(step.graph)
    cpu_stream.sync()
    step = weakref.ref(step)
    gc.collect()
    assert step() is None


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="it collects only between bytecodes")
def test_a_finalizer_may_change_a_graph_in_the_middle_of_a_change(cpu, cpu_stream):
    kernel, to, sources = load(cpu, "add_one"), cpu.alloc(1, "int32"), []
    with cpu_stream.capture() as graph:
        cpu_stream.launch(kernel, 1, 1, to, to, 1)

    def change_source(phase, info):
        source = ramp(1)
        sources.append(weakref.ref(source))
        graph.set_arg(0, 0, source)
        gc.set_threshold(*usual)

    class Count:
        def __index__(self):
            gc.disable()
            self.dicts = [{} for _ in range(200)]  # so that the next one is allocated
            gc.callbacks.append(change_source)
            gc.set_threshold(1)
            gc.enable()
            return 1

    usual, count = gc.get_threshold(), Count()
    try:
        graph.set_arg(0, "n", count)
        if not sources:
            gc.collect(0)
    finally:
        gc.set_threshold(*usual)
        gc.callbacks.remove(change_source)
    assert sources[-1]() is not None


def test_an_event_serves_in_and_after_a_capture(device, stream):
    other, event, out = axle.Stream(device), axle.Event(device), device.alloc(1, "int32")
    stream.record(event)
    with stream.capture() as graph:
        other.wait(stream.record(event))
        other.copy(out, np.int32([5]))
        stream.wait(other.record(event))
    stream.replay(graph)
    other.wait(stream.record(event))
    assert other.next_launch is None
    assert event.sync()
    assert read(out) == [5]


def test_a_record_that_races_with_a_capture_closes_its_event(gpu):
    """Calls on a shared stream wait while its host function runs."""
    stream, event, gate = axle.Stream(gpu), axle.Event(gpu), Gate()
    stream.take_native()
    Call(stream.call, gate)
    assert gate.reached.wait(PATIENCE)
    capture = stream.capture()
    record, begin = Call(stream.record, event), Call(capture.__enter__)
    gate.opened.set()
    assert "raced with a capture" in str(record.result())
    assert event.closed
    assert not begin.result().closed
    capture.__exit__()
