import array
import random

import axle
import numpy as np
import pytest
from support import allocated, ramp, read


@pytest.mark.parametrize("dtype", ["float32", "FLOAT32", np.float32, np.dtype("f4")])
def test_alloc_takes_a_shape_and_any_spelling_of_a_dtype(cpu, dtype):
    buffer = cpu.alloc((2, np.int64(3)), dtype)
    assert (buffer.shape, buffer.strides, buffer.dtype) == ((2, 3), (3, 1), "float32")
    assert (buffer.nbytes, len(buffer), buffer.kind, buffer.device) == (24, 2, "device", cpu)


def test_copies_and_fills(device, stream):
    first = axle.to_device(device, ramp(8))
    second = stream.alloc(8, "int32")
    result = np.empty(8, "int32")
    stream.copy(second, first)
    stream.fill(second[1:3], -7)
    stream.fill(second[6:], b"\1\0")
    stream.copy(result, second)
    stream.sync()
    assert result.tolist() == [0, -7, -7, 3, 4, 5, 0x10001, 0x10001]


def test_empty_buffers_work(device, stream):
    empty = stream.alloc((0, 3), "int32")
    stream.fill(empty, 1)
    stream.copy(empty, np.empty((0, 3), "int32"))
    assert empty.tobytes() == device.alloc(0).tobytes() == b""


def test_copy_between_vendors(runtime, device, stream):
    there = axle.to_device(runtime.device("opencl"), ramp(5))
    here = device.alloc(5, "int32")
    stream.copy(here, there)
    assert read(here) == [0, 1, 2, 3, 4]


def test_strided_copies_match_numpy(device):
    whole = ramp(6 * 7 * 8).reshape(6, 7, 8)
    buffer = axle.to_device(device, whole)
    for key in [
        np.s_[1:5, 2:6, 3:],
        np.s_[::2],
        np.s_[:, 3],
        np.s_[2, 1::3, ::2],
        np.s_[-1, -1, -1],
    ]:
        assert read(buffer[key]) == whole[key].tolist()
    axle.copy(buffer[1:3, :, 2:4], whole[3:5, :, 6:])
    whole[1:3, :, 2:4] = whole[3:5, :, 6:].copy()
    assert read(buffer) == whole.tolist()


def test_random_slices_copy_as_numpy_or_are_refused():
    rng = random.Random(1)
    copied = 0
    for _ in range(500):
        whole = ramp(4 * 5 * 6).reshape(4, 5, 6)
        key = tuple(
            slice(rng.randint(-7, 2), rng.choice([None, 3, 9]), rng.choice([1, 1, 2, -1]))
            for _ in range(3)
        )
        part = axle.as_buffer(whole)[key]
        assert np.array_equal(np.asarray(part), whole[key])
        result = np.zeros(whole[key].shape, "int32", order=rng.choice("CCF"))
        try:
            axle.copy(result, part)
        except axle.InvalidArgumentError:
            continue
        assert np.array_equal(result, whole[key])
        copied += result.size > 1
    assert copied > 50


def test_random_views_stay_inside_or_are_refused(cpu):
    rng = random.Random(2)
    sizes = [0, 1, 1, 2, 2, 3, 5, -1, -2, 1 << 31, 1 << 62, -(1 << 63), 1 << 64]
    buffer = cpu.alloc(64)
    made = 0
    for _ in range(3000):
        shape, strides = ([rng.choice(sizes) for _ in range(2)] for _ in range(2))
        offset = rng.choice([*sizes, 32, 32, 64, 65])
        try:
            view = buffer.view("int16", shape, strides=strides, offset=offset)
        except axle.InvalidArgumentError:
            continue
        if view.nbytes:
            made += 1
            ends = [2 * (size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
            assert offset + sum(min(end, 0) for end in ends) >= 0
            assert offset + sum(max(end, 0) for end in ends) + 2 <= 64
    assert made > 100


@pytest.mark.parametrize(
    ("dst", "src", "error", "words"),
    [
        (ramp(4), ramp(5), ValueError, r"dst has the shape \(4,\), and src has \(5,\)"),
        (ramp(4), ramp(4, "float32"), TypeError, "dst is of int32, and src of float32"),
        (ramp(4), b"abc", ValueError, "dst has 16 bytes, and src has 3"),
        (b"abc", b"abc", ValueError, "dst is read-only"),
        (ramp(4), [1, 2, 3, 4], TypeError, "src must be a Buffer.* not list"),
        (ramp(4), ramp(4)[::-1], ValueError, "strides of dst and src"),
        (ramp(4), np.broadcast_to(ramp(1), 4), ValueError, "strides of dst and src"),
        (np.empty(1, object), bytes(8), TypeError, "dst holds Python objects"),
        (ramp(4), ramp(4, ">i4"), TypeError, "src is big-endian"),
        (np.empty(1, "M8[s]"), bytes(8), ValueError, "dst: "),
    ],
)
def test_bad_copies_name_the_argument(cpu_stream, dst, src, error, words):
    for copy in (axle.copy, cpu_stream.copy):
        with pytest.raises(error, match=words):
            copy(dst, src)


def test_structs_are_bytes_and_arrays_keep_their_type():
    assert axle.as_buffer(np.zeros(3, "i4,f8")).shape == (3, 12)
    assert axle.as_buffer(array.array("d", [1])).dtype == "float64"
    assert axle.as_buffer(ramp(1, "uint8")).dtype == "uint8"
    assert axle.as_buffer(bytearray(1)).dtype == "void"


def test_the_host_sees_pinned_memory_and_no_other(gpu):
    pinned = gpu.alloc(4, "int32", kind="pinned")
    view = np.asarray(pinned)
    pinned.close()
    view[:] = 5
    assert read(axle.to_device(gpu, view)) == [5] * 4
    with pytest.raises(BufferError, match="cannot reach"):
        memoryview(gpu.alloc(4))
    with pytest.raises(BufferError, match="cannot reach"):
        np.asarray(gpu.alloc(4))


def test_a_view_without_a_shape_keeps_its_axes_as_numpys_does():
    whole = ramp(24).reshape(2, 3, 4)
    buffer = axle.as_buffer(whole)
    for key, dtype in [(..., "int8"), (..., "int64"), (..., "int32"), (np.s_[::-1, 1], "float32")]:
        view = (buffer if key is ... else buffer[key]).view(dtype)
        assert np.array_equal(view.__array__(), whole[key].view(dtype))
    assert buffer[:, ::2].view(read_only=True).shape == (2, 2, 4)
    assert buffer[0, 0, 0].view("int16").shape == (2,)
    for asked in ({"dtype": "int8"}, {"shape": 4}, {"offset": 4}):
        with pytest.raises(ValueError, match="not contiguous"):
            buffer[:, ::2].view(**asked)
    with pytest.raises(ValueError, match="12 bytes are not a whole number of int64"):
        buffer.view(shape=(8, 3)).view("int64")


def test_registered_memory_keeps_its_owner(gpu):
    data = bytearray(b"abcd" * 4096)
    with gpu.register(data) as registered:
        assert registered.kind == "registered"
        assert axle.to_device(gpu, registered).tobytes() == data
        with pytest.raises(BufferError):
            data.clear()
    gpu.register(data).close()
    data.clear()


def test_a_slice_keeps_closed_memory(device):
    before = allocated(device)
    with axle.to_device(device, ramp(1024)) as whole:
        part = whole[2:4]
    assert read(part) == [2, 3]
    assert allocated(device) > before
    del part
    assert allocated(device) == before


def test_pool_limits_and_statistics(device, stream):
    pool = axle.Pool(device, limit=4 << 20)
    block = stream.alloc(1 << 20, pool=pool)
    assert (pool.info.in_use, pool.info.block_count) == (1 << 20, 1)
    with pytest.raises(axle.OutOfMemoryError):
        stream.alloc(8 << 20, pool=pool)
    with pytest.raises(ValueError, match="limit must be more than 0"):
        pool.set_limit(0)
    pool.set_limit(None)
    assert pool.info.limit is None
    stream.alloc(8 << 20, pool=pool)
    block.close()
    stream.sync()
    pool.trim()
    assert (pool.info.reserved, pool.info.peak_in_use) == (0, 9 << 20)
    pool.reset_peaks()
    assert pool.info.peak_in_use == 0
