import ctypes
import math
import os
import struct
from pathlib import Path

import axle
import numpy as np
import pytest
from support import KERNELS, PARAMS, RAW_KERNELS, load, ramp, read
from triton_kernel import export_combine


def test_launch_with_plain_numbers(device, stream):
    x, y = (axle.to_device(device, ramp(100, "float32")) for _ in range(2))
    stream.launch(load(device, "axpy"), 4, 32, 2, x[:50], y, 50)
    assert read(y) == [3 * i if i < 50 else i for i in range(100)]


def test_grid_and_block_have_up_to_three_sizes(device, stream):
    out = device.alloc(2, "uint32")
    stream.launch(load(device, "note_shape"), (2, 3), [4, 1, 2], out)
    assert read(out) == [231, 412]


def test_the_cpu_takes_arrays_as_they_are(cpu, cpu_stream):
    to = ramp(3)
    cpu_stream.launch(load(cpu, "add_one"), 1, 3, ramp(3).tobytes(), to, np.int64(3))
    cpu_stream.sync()
    assert to.tolist() == [1, 2, 3]


def test_modules_load_from_bytes_files_and_several_images(runtime):
    source = b"kernel void put(global int *out) { *out = ANSWER; }"
    opencl, cpu = runtime.device("opencl"), runtime.device("cpu")
    out = opencl.alloc(1, "int32")
    images = [axle.Image(source, "opencl-c", options="-DANSWER=42"), Path(RAW_KERNELS)]
    axle.Stream(opencl).launch(axle.load_module(opencl, *images).kernel("put"), 1, 1, out)
    assert read(out) == [42]
    assert axle.load_module(cpu, *images).kernel("echo").info.format == "cpu-elf"
    assert axle.load_module(cpu, Path(RAW_KERNELS).read_bytes(), format="cpu-elf").kernel("echo")


def test_a_folder_takes_a_format_and_options(runtime):
    opencl = runtime.device("opencl")
    kernel = axle.load_module(opencl, KERNELS, format="OpenCL-C").kernel("axpy")
    assert (kernel.name, repr(kernel)) == ("axpy", "<Kernel axpy on opencl:0>")
    with pytest.raises(axle.Error, match=r"(?i)option"):
        axle.load_module(opencl, KERNELS, options="-no-such-option")
    with pytest.raises(ValueError, match="has no images of the format 'fatbin'"):
        axle.load_module(opencl, KERNELS, format="fatbin")


@pytest.mark.parametrize(
    ("image", "format", "error", "words"),
    [
        (b"\x7fELF", "cpu-elf", axle.BadImageError, "cpu:0"),
        (b"x", None, ValueError, "image 0 needs a format"),
        (b"x", "cubin", axle.UnsupportedError, "cubin"),
        (bytes(64), " Signatures", ValueError, "holds pointers"),
        (bytes(64), "cpu-functions", ValueError, "holds pointers"),
        ("no-such.so", None, FileNotFoundError, "no-such.so"),
        (os.devnull, "cpu-elf", ValueError, "not a regular file"),
        ("kernel void f()\n{}", "opencl-c", ValueError, "give source code as bytes"),
        (7, None, TypeError, "image 0 must be bytes"),
    ],
)
def test_bad_images_say_why(cpu, image, format, error, words):
    with pytest.raises(error, match=words):
        axle.load_module(cpu, image, format=format)


def echo(cpu, param, value, size):
    """The bytes that the kernel gets."""
    out = bytearray(size)
    kernel = axle.load_module(cpu, RAW_KERNELS).kernel("echo", ["void*", param])
    with axle.Stream(cpu) as stream:
        stream.launch(kernel, 1, 1, out, value, shared_bytes=size)
        stream.sync()
    return out


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("kind", ["int", "uint"])
def test_integers_fit_or_are_refused(cpu, kind, bits):
    limits = np.iinfo(f"{kind}{bits}")
    for value in (limits.min, limits.max):
        assert (
            echo(cpu, limits.dtype.name, value, bits // 8)
            == np.array(value, limits.dtype).tobytes()
        )
    for value in (limits.min - 1, limits.max + 1, 1 << 200):
        with pytest.raises(ValueError, match="argument 1 of echo"):
            echo(cpu, limits.dtype.name, value, 1)
    with pytest.raises(TypeError, match="argument 1 of echo must be an integer, not float"):
        echo(cpu, limits.dtype.name, 1.0, 1)


@pytest.mark.parametrize(
    ("param", "value", "wanted"),
    [
        ("float32", 0.1, struct.pack("f", 0.1)),
        ("float32", -math.inf, struct.pack("f", -math.inf)),
        (" Float64  x ", 3, struct.pack("d", 3)),
        ("float16", np.float32(0.1), struct.pack("e", 0.1)),
        ("bfloat16", 1.0, b"\x80\x3f"),
        ("bool", np.True_, b"\1"),
        ("complex64", np.complex64(1j), struct.pack("ff", 0, 1)),
        ("bytes[3]", bytearray(b"abc"), b"abc"),
        ("bytes [ 2 ]", ctypes.c_int16(5), b"\5\0"),
        ("const void *", None, bytes(8)),
    ],
)
def test_other_values(cpu, param, value, wanted):
    assert echo(cpu, param, value, len(wanted)) == wanted


@pytest.mark.parametrize(
    "param", ["float", "void", "int32**", "bytes[0]", "bytes[2", "int32 a b", ""]
)
def test_bad_declarations_are_refused(cpu, param):
    with pytest.raises(ValueError, match=r"params\[1\] must be like"):
        echo(cpu, param, 0, 1)


def test_without_a_signature_a_launch_asks_for_one(cpu, cpu_stream):
    kernel = axle.load_module(cpu, RAW_KERNELS).kernel("echo")
    assert kernel.params is None
    with pytest.raises(TypeError, match=r"give Module.kernel its params"):
        cpu_stream.launch(kernel, 1, 1)
    assert list(load(cpu, "axpy").params) == PARAMS["axpy"]


@pytest.mark.parametrize("gpu", ["cuda"], indirect=True)
def test_where_only_sizes_are_known_numbers_need_a_type(gpu):
    kernel, stream = axle.load_module(gpu, KERNELS).kernel("add_one"), axle.Stream(gpu)
    source, to = axle.to_device(gpu, ramp(2)), gpu.alloc(2, "int32")
    stream.launch(kernel, 1, 32, source, to, np.int32(2))
    assert read(to) == [1, 2]
    with pytest.raises(TypeError, match=r"argument 2 .*numpy.float32"):
        stream.launch(kernel, 1, 32, source, to, 2)
    with pytest.raises(ValueError, match=r"argument 2 .*must have 4 bytes, not 8"):
        stream.launch(kernel, 1, 32, source, to, np.int64(2))


def test_wrong_arguments_are_named(runtime):
    opencl, cpu = runtime.device("opencl"), runtime.device("cpu")
    stream, axpy = axle.Stream(opencl), load(opencl, "axpy")
    good, closed = opencl.alloc(8, "float32"), opencl.alloc(8, "float32")
    closed.close()
    for y, error, words in [
        (opencl.alloc(8, "int32"), TypeError, "must be a buffer of float32, not of int32"),
        (cpu.alloc(8, "float32"), ValueError, "must be on opencl:0, not on cpu:0"),
        (ramp(8, "float32"), ValueError, "must be on opencl:0, not on the host"),
        (axle.device("opencl").alloc(8), ValueError, "is of another runtime"),
        (good[::2], ValueError, "must be contiguous"),
        (good.view(read_only=True), ValueError, "is read-only"),
        (good.view("void", offset=1), ValueError, "must be aligned to 4 bytes"),
        (good.address, TypeError, "must be a Buffer"),
        (closed, axle.ClosedError, "is closed"),
    ]:
        with pytest.raises(error, match=rf"argument 2 \(y\) of axpy {words}"):
            stream.launch(axpy, 1, 1, 1.0, good, y, 8)
    for args, error, words in [
        ((axpy, 1, 1, 1e39, good, good, 8), ValueError, r"\(a\) .* too large for float32"),
        ((axpy, 1, 1, "1", good, good, 8), TypeError, r"\(a\) .* must be a number, not str"),
        ((axpy, 1, 1, 1.0), TypeError, "axpy takes 4 arguments, not 1"),
        ((axpy, -1, 1), ValueError, "grid must be from 0"),
        ((axpy, 1, (1, 1, 1, 1)), ValueError, "block must have 1 to 3"),
        ((axpy, 1, 1 << 30, 1.0, good, good, 8), axle.LimitError, "block"),
        ((load(cpu, "axpy"), 1, 1), ValueError, "kernel is of cpu:0, and the stream of opencl:0"),
        ((stream, 1, 1), TypeError, "kernel must be a Kernel, not Stream"),
    ]:
        with pytest.raises(error, match=words):
            stream.launch(*args)


def test_a_peers_buffer_is_taken_once_it_is_open():
    runtime = axle.Runtime()
    device, peer = runtime.device("cuda:0"), runtime.device("cuda:1")
    stream, out = axle.Stream(device), peer.alloc(2, "uint32")
    with pytest.raises(ValueError, match="must be on cuda:0, not on cuda:1"):
        stream.fill(out, 3)
    device.open_peer(peer)
    stream.fill(out, 3)
    assert read(out) == [3, 3]


@pytest.fixture
def exported(tmp_path):
    export_combine(tmp_path, Path(RAW_KERNELS).read_bytes(), [{"OP": "add"}, {"OP": "multiply"}])
    return tmp_path


def test_triton_takes_arguments_by_place_or_name(cpu, cpu_stream, exported):
    x, out = ramp(100, "float32"), cpu.alloc(100, "float32")
    kernel = axle.load_triton(cpu, exported)
    cpu_stream.launch_triton(kernel, 2, x, x, out, OP="multiply", n=100)
    assert read(out) == (x * x).tolist()
    assert (kernel.name, kernel.choose(x, x, out, 1, "add")) == ("combine", 0)
    for named, error, words in [
        ({"n": 1, "OP": "divide"}, ValueError, "OP"),
        ({"n": 1, "OP": 1}, TypeError, r"\(OP\) of combine must be a string"),
        ({"n": 1, "x": x}, TypeError, r"\(x\) of combine is given twice"),
        ({"n": 1, "op": "add"}, TypeError, "no parameter 'op'"),
    ]:
        with pytest.raises(error, match=words):
            cpu_stream.launch_triton(kernel, 2, x, x, out, **named)


def test_triton_from_bytes_in_a_graph(cpu, cpu_stream, exported):
    kernel = axle.load_triton(cpu, {file.name: file.read_bytes() for file in exported.iterdir()})
    out = cpu.alloc(2, "float32")
    with cpu_stream.capture() as graph:
        cpu_stream.launch_triton(kernel, 1, out, out, out, 2, "add")
    graph.set_triton_launch(0, kernel, 1, ramp(2, "float32"), ramp(2, "float32"), out, 2, OP="add")
    with pytest.raises(ValueError, match="set_triton_launch"):
        graph.set_arg(0, 0, out)
    kernel.close()
    cpu_stream.replay(graph)
    assert read(out) == [0, 2]
