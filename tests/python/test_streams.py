"""Waits, events and host functions."""

import ctypes
import threading

import axle
import numpy as np
import pytest
from support import PATIENCE, RAW_KERNELS, Call, Gate, held, paused, ramp, read, run_script


def test_timeouts_and_polls(device, stream):
    with held(stream):
        event = stream.record()
        assert [each.sync(t) for each in (stream, event, device) for t in (0, 0.001)] == [False] * 6
    assert stream.sync()
    assert event.sync(0)
    assert device.sync(float("inf"))
    for timeout in (-1, float("nan"), "1"):
        with pytest.raises((ValueError, TypeError), match="timeout must be"):
            stream.sync(timeout)


def test_a_stream_waits_for_another_vendors_event(runtime, stream):
    other, order = axle.Stream(runtime.device("opencl"), priority="high", label="other"), []
    with held(stream):
        stream.call(order.append, 1)
        other.wait(stream.record())
        other.call(order.append, 2)
        assert not other.sync(0)
    assert other.sync()
    assert order == [1, 2]
    assert other.label == "other"


def test_elapsed_time(device, stream):
    start, end = (axle.Event(device, timing=True) for _ in range(2))
    stream.record(start)
    with held(stream):
        stream.record(end)
        with pytest.raises(axle.InvalidStateError, match="not complete"):
            start.elapsed(end)
    end.sync()
    assert 0 < start.elapsed(end) < PATIENCE


def test_a_long_wait_keeps_to_its_record(cpu, cpu_stream):
    with held(cpu_stream):
        event = cpu_stream.record()
        waiter = Call(event.sync, 0.15)  # several of the slices that it waits in
        axle.Stream(cpu).record(event)
        assert event.sync(0)
        assert waiter.result() is False


def test_a_host_function_runs_once_on_another_thread_and_may_use_axle(device, stream):
    seen, buffer = [], device.alloc(2, "int32")
    stream.fill(buffer, 9)
    stream.call(lambda extra: seen.append((threading.get_ident(), read(buffer), extra)), "extra")
    stream.sync()
    assert [each[1:] for each in seen] == [([9, 9], "extra")]
    assert seen[0][0] != threading.get_ident()


@pytest.mark.parametrize("exception", [KeyError("key"), SystemExit(3), KeyboardInterrupt()])
def test_an_exception_fails_the_stream_and_those_that_wait(cpu, cpu_stream, exception):
    def fail():
        raise exception

    seen, other = [], axle.Stream(cpu)
    cpu_stream.call(fail)
    cpu_stream.call(seen.append, "ran", on_failure=seen.append)
    other.wait(cpu_stream.record())
    with pytest.raises(axle.HostFunctionError) as caught:
        other.sync()
    assert caught.value.__cause__ is exception
    assert [error.__cause__ for error in seen] == [exception]
    with pytest.raises(axle.HostFunctionError, match=f"raised {type(exception).__name__}"):
        cpu_stream.sync()


def test_a_kernels_failure_is_its_exception(cpu, cpu_stream):
    kernel = axle.load_module(cpu, RAW_KERNELS).kernel("echo", ["void*", "int8"])
    seen = []
    cpu_stream.launch(kernel, 1, 1, None, 0)
    cpu_stream.call(print, on_failure=seen.append)
    with pytest.raises(axle.BackendError, match="echo"):
        cpu_stream.sync()
    assert [type(error) for error in seen] == [axle.BackendError]


def test_a_host_function_cannot_sync_its_own_stream(cpu_stream):
    cpu_stream.call(cpu_stream.sync)
    with pytest.raises(axle.HostFunctionError) as caught:
        cpu_stream.sync()
    assert isinstance(caught.value.__cause__, axle.WouldDeadlockError)


def test_ctrl_c_ends_every_kind_of_wait():
    script = """
        import signal
        buffer = device.alloc(4)
        with held(stream):
            stream.fill(buffer, 1)
            pool = axle.Pool(device, limit=4 << 20)
            stream.fill(axle.Stream(device).alloc(3 << 20, pool=pool), 0)
            waits = [stream.sync, stream.record().sync, device.sync, buffer.tobytes]
            waits += [buffer.__dlpack__, lambda: memoryview(buffer)]
            waits += [lambda: axle.copy(buffer, b"abcd"), lambda: stream.alloc(3 << 20, pool=pool)]
            for wait in waits:
                try:
                    # With no switching, the other thread gets on only when the wait lets go.
                    sys.setswitchinterval(PATIENCE)
                    go = threading.Lock()
                    go.acquire()
                    interrupt = lambda: go.acquire() and os.kill(os.getpid(), signal.SIGINT)
                    threading.Thread(target=interrupt).start()
                    go.release()
                    wait()
                except KeyboardInterrupt:
                    print("interrupted")
        print(buffer.tobytes())
    """
    assert run_script(script).split() == ["interrupted"] * 8 + [r"b'\x01\x01\x01\x01'"]


def test_a_vendors_stream_is_adopted_and_its_host_functions_block(gpu):
    owner = axle.Stream(gpu)
    buffer = gpu.alloc(4, "int32")
    with axle.Stream(gpu, adopt=owner.take_native()) as adopted:
        with paused(gpu):
            adopted.fill(buffer, 2)
            assert not owner.sync(0)
        gate = Gate()
        caller = Call(adopted.call, gate)
        assert gate.reached.wait(PATIENCE)
        adopted.close()
        gpu.alloc(4)
        gate.opened.set()
        assert caller.result() is None
    assert read(buffer) == [2] * 4


def test_another_extensions_stream_comes_in_a_capsule(cpu, cpu_stream):
    new = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
        ("PyCapsule_New", ctypes.pythonapi)
    )
    name = b"axle_stream"
    same = axle.Stream.from_capsule(cpu, new(cpu_stream.handle, name, None))
    with held(cpu_stream):
        cpu_stream.close()
        assert not same.sync(0)
    result = np.empty(2, "int32")
    same.copy(result, ramp(2))
    assert same.sync()
    assert result.tolist() == [0, 1]


def test_an_adopted_stream_keeps_the_one_that_lent_its_handle(runtime):
    device = runtime.device("opencl")
    stream = axle.Stream(device, adopt=(owner := axle.Stream(device)).take_native())
    owner.close()
    stream.fill(buffer := device.alloc(2, "int32"), 4)
    assert read(buffer) == [4, 4]


def test_what_is_known_to_be_no_vendors_handle_is_not_adopted(runtime):
    device = runtime.device("opencl")
    own, foreign = axle.Stream(device), axle.Stream(runtime.device("cuda"))
    for handle, error, words in [
        (True, TypeError, "must be a vendor's handle, not bool"),
        (1, ValueError, "must be a vendor's handle"),
        (own, TypeError, "must be an integer"),
        (own.handle, ValueError, "is a Stream's handle"),
        (foreign.take_native(), ValueError, "is a stream of cuda:0, not of opencl:0"),
    ]:
        with pytest.raises(error, match=f"adopt {words}"):
            axle.Stream(device, adopt=handle)


def test_a_host_function_on_a_shared_stream_reads_its_buffer(gpu):
    stream, buffer, seen = axle.Stream(gpu), gpu.alloc(2, "int32"), []
    stream.take_native()
    stream.fill(buffer, 6)
    Call(stream.call, lambda: seen.append(read(buffer))).result()
    assert seen == [[6, 6]]


def test_a_read_outlasts_a_kernel_that_fails_with_any_status(cpu, cpu_stream):
    module, buffer = axle.load_module(cpu, RAW_KERNELS), axle.to_device(cpu, b"ab")
    with held(cpu_stream):
        cpu_stream.launch(module.kernel("fail_with", ["int32", "void*"]), 1, 1, -1, buffer)
        reads = [Call(buffer.tobytes), Call(lambda: bytes(axle.from_dlpack(buffer)))]
    assert [each.result() for each in reads] == [b"ab"] * 2
    with pytest.raises(axle.Error, match="status -1"):
        cpu_stream.sync()
