"""DLPack with NumPy, and its handshake on the simulated drivers."""

import ctypes
import gc
import weakref

import axle
import numpy as np
import pytest
from support import Call, allocated, held, paused, ramp, read

DTYPES = ["int8", "uint16", "int32", "uint64", "float16", "float32", "float64", "complex64"]
KEYS = [np.s_[:], np.s_[1:, ::2], np.s_[::-1, 1], np.s_[2, 3, ...], np.s_[:0]]
versioned = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="this NumPy has only legacy DLPack"
)


class Legacy:
    """A producer from before max_version."""

    def __init__(self, inner):
        self.inner, self.streams = inner, []
        self.__dlpack_device__ = inner.__dlpack_device__

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return self.inner.__dlpack__(stream=stream)


@pytest.mark.parametrize("wrap", [lambda each: each, Legacy])
@pytest.mark.parametrize("dtype", DTYPES)
def test_both_ways_without_a_copy(dtype, wrap):
    for key in KEYS:
        array = ramp(12, dtype).reshape(3, 4)[key]
        buffer = axle.from_dlpack(wrap(array))
        back = np.from_dlpack(wrap(buffer))
        assert (buffer.dtype, buffer.shape, buffer.device) == (dtype, array.shape, None)
        assert back.dtype == array.dtype
        assert np.array_equal(back, array)
        if array.size:
            assert buffer.address == back.ctypes.data == array.ctypes.data
            assert back.strides == array.strides


def test_each_side_keeps_the_others_memory(cpu, cpu_stream):
    before = allocated(cpu)
    with axle.to_device(cpu, ramp(4)) as buffer:
        array, unused = np.from_dlpack(buffer), buffer.__dlpack__(max_version=(1, 0))
    assert array.tolist() == [0, 1, 2, 3]
    assert "dltensor_versioned" in repr(unused)
    del array
    assert allocated(cpu) > before
    del unused
    assert allocated(cpu) == before

    array, result = ramp(4), cpu.alloc(4, "int32")
    alive = weakref.ref(array)
    with held(cpu_stream):
        cpu_stream.copy(result, axle.from_dlpack(array))
        del array
        gc.collect()
        assert alive() is not None
    cpu_stream.sync()
    assert alive() is None
    assert read(result) == [0, 1, 2, 3]


@pytest.mark.parametrize("pooled", [False, True])
def test_the_host_waits_for_the_work_on_a_buffer_and_no_other(cpu, cpu_stream, pooled):
    buffer = (cpu_stream if pooled else cpu).alloc(2, "int32")
    with held(cpu_stream):
        cpu_stream.fill(buffer, 7)
        buffer.__dlpack__(stream=-1)
        np.from_dlpack(cpu.alloc(1))
        consumer = Call(lambda: np.from_dlpack(buffer).tolist())
        cpu_stream.record()
        consumer.join(0.02)
        assert consumer.is_alive()
    assert consumer.result() == [7, 7]
    with held(cpu_stream):
        np.from_dlpack(buffer)


def test_a_capsule_is_consumed_once():
    capsule = ramp(2).__dlpack__()
    assert read(axle.from_dlpack(capsule)) == [0, 1]
    with pytest.raises(TypeError, match=r"source gave .*used_dltensor"):
        axle.from_dlpack(capsule)
    with pytest.raises(TypeError, match="source must be an object with __dlpack__"):
        axle.from_dlpack(b"ab")


def test_a_deleter_may_run_on_a_thread_that_python_does_not_know(cpu):
    api, libc = ctypes.pythonapi, ctypes.CDLL(None)
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", api)
    )
    before = allocated(cpu)
    capsule = cpu.alloc(4).__dlpack__(max_version=(1, 3))
    managed = get(capsule, b"dltensor_versioned")
    api.PyCapsule_SetName(ctypes.py_object(capsule), None)
    thread, deleter = ctypes.c_ulong(), ctypes.c_void_p.from_address(managed + 16)
    assert allocated(cpu) > before
    assert libc.pthread_create(ctypes.byref(thread), None, deleter, ctypes.c_void_p(managed)) == 0
    libc.pthread_join(thread, None)
    assert allocated(cpu) == before


def test_read_only_needs_the_versioned_struct(cpu):
    buffer = cpu.alloc(4).view(read_only=True)
    assert axle.from_dlpack(buffer.__dlpack__(max_version=(1, 0))).read_only
    with pytest.raises(BufferError, match="max_version"):
        buffer.__dlpack__()


@versioned
def test_numpy_agrees_on_read_only_bool_and_copies(device):
    array = np.array([True, False])
    assert np.from_dlpack(axle.from_dlpack(array)).flags.writeable
    array.flags.writeable = False
    assert not np.from_dlpack(axle.from_dlpack(array)).flags.writeable
    buffer = axle.to_device(device, ramp(6))[::-2]
    copied = np.from_dlpack(buffer, device="cpu", copy=True)
    assert copied.tolist() == [5, 3, 1]
    assert copied.ctypes.data != buffer.address


def test_devices_have_dlpacks_names_and_come_back(runtime, device):
    buffer = axle.to_device(device, ramp(4))[1:]
    names = {
        "cpu": (1, 0),
        "cuda": (2, 0),
        "hip": (10, 0),
        "opencl": (12, runtime.devices().index(device)),
    }
    assert buffer.__dlpack_device__() == names[device.info.backend]
    back = runtime.from_dlpack(Legacy(buffer))
    assert back.address == buffer.address
    assert read(back) == [1, 2, 3]
    assert back.device == (None if device.info.backend == "cpu" else device)
    assert device.alloc(1, kind="pinned").__dlpack_device__() == (1, 0)


def test_copies_are_made_only_as_allowed(runtime, gpu):
    buffer = axle.to_device(gpu, ramp(4))
    for asked, where in [({"dl_device": (1, 0)}, None), ({"copy": True}, gpu)]:
        copied = runtime.from_dlpack(buffer.__dlpack__(**asked))
        assert (copied.device, read(copied)) == (where, [0, 1, 2, 3])
        assert copied.address != buffer.address
    for asked in ({"dl_device": (1, 0), "copy": False}, {"dl_device": (7, 0)}):
        with pytest.raises(BufferError):
            buffer.__dlpack__(**asked)


def test_another_runtimes_memory_on_an_extension_device_is_refused(runtime):
    capsule = runtime.device("opencl").alloc(4).__dlpack__()
    with pytest.raises(
        ValueError, match=r"source: .*not within memory that this runtime allocated"
    ):
        axle.from_dlpack(capsule)


def test_a_consumers_stream_waits_without_the_host(runtime):
    opencl = runtime.device("opencl")
    producer, consumer, buffer = axle.Stream(opencl), axle.Stream(opencl), opencl.alloc(2, "int32")
    result, wrapped = np.zeros(2, "int32"), Legacy(buffer)
    with held(producer):
        producer.fill(buffer, 5)
        consumer.copy(result, wrapped)
        assert wrapped.streams == [consumer.handle]
        assert not consumer.sync(0)
    assert consumer.sync()
    assert result.tolist() == [5, 5]


@pytest.mark.parametrize("default", [False, True])
def test_a_vendors_stream_waits_without_the_host(gpu, default):
    producer, buffer = axle.Stream(gpu), gpu.alloc(2, "int32")
    consumer = axle.Stream(gpu, adopt=0) if default else axle.Stream(gpu)
    number = None if default else consumer.take_native()
    with paused(gpu):
        producer.fill(buffer, 5)
        assert consumer.sync(0)
        buffer.__dlpack__(stream=number)
        assert not consumer.sync(0)
    assert consumer.sync()
    assert producer.sync(0)


def test_a_producer_is_told_the_vendors_stream_which_stays_unshared(runtime, gpu):
    stream, wrapped = axle.Stream(gpu), Legacy(gpu.alloc(4))
    runtime.from_dlpack(wrapped, stream=stream)
    with held(stream):  # on a shared stream this would block
        pass
    assert wrapped.streams == [stream.take_native()]


def test_numbers_that_dlpack_forbids_are_refused(cpu, gpu):
    for device, number in [(cpu, 5), (gpu, -2), (gpu, 0 if gpu.info.backend == "cuda" else 1)]:
        with pytest.raises(ValueError, match="stream"):
            device.alloc(4).__dlpack__(stream=number)
