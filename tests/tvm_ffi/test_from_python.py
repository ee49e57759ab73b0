import ctypes
import functools
import os
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tvm_ffi
from triton_kernel import export_combine

registrar = ctypes.CDLL(os.environ["REGISTRAR"])
library = Path(os.environ["TRITON_KERNEL"]).read_bytes()

# In the order of AXLE_TYPE_*.
TYPES = ["V12", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "f2", "bf16", "?"]


@pytest.fixture(scope="module")
def axpy():
    assert registrar.register_axpy(b"test.axpy") == 0
    return tvm_ffi.get_global_func("test.axpy")


@functools.cache
def echo_function(kind):
    size = 2 if kind == "bf16" else np.dtype(kind).itemsize
    name = f"test.echo.{kind}"
    length = ctypes.c_size_t(len(library))
    assert registrar.register_echo(name.encode(), library, length, TYPES.index(kind), size) == 0
    return tvm_ffi.get_global_func(name), size


def echo(kind, value):
    """The bytes that a kernel gets for a parameter of that type."""
    function, size = echo_function(kind)
    out = np.zeros(size, np.uint8)
    function(out, value)
    return out.tobytes()


@pytest.fixture(scope="module")
def combine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("combine")
    export_combine(folder, library, [{"OP": op, "BLOCK": 64} for op in ["add", "multiply", None]])
    assert registrar.register_triton(b"test.combine", bytes(folder)) == 0
    return tvm_ffi.get_global_func("test.combine")


def ramp(count):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda array: array,
        lambda array: array.reshape(10, 1, 100),
        tvm_ffi.from_dlpack,
        lambda array: array.ctypes.data,
        lambda array: ctypes.c_void_p(array.ctypes.data),
    ],
    ids=["numpy", "3-D", "tensor", "address", "pointer"],
)
def test_result_is_there_when_the_call_returns(axpy, wrap):
    x, y = ramp(1003)[3:], np.ones(1000, np.float32)
    assert axpy(0.5, wrap(x), wrap(y), 1000) is None
    np.testing.assert_array_equal(y, 1 + x / 2)


def test_the_manuals_call_runs():
    manual = (Path(__file__).parents[2] / "docs" / "tvm-ffi.md").read_text()
    x, y = ramp(1000), np.ones(1000, np.float32)
    assert registrar.register_as_in_manual() == 0
    code = manual.split("```python\n")[1].split("```")[0]
    exec(code, {"tvm_ffi": tvm_ffi, "x": x, "y": y, "n": 1000})
    np.testing.assert_array_equal(y, 1 + 2 * x)


def test_strides_that_do_not_matter_are_taken(axpy):
    y = np.zeros(4, np.float32)
    axpy(1, ramp(8).reshape(2, 4)[::2], y, 4, None)
    axpy(1, ramp(8)[:0:2], y, 0)
    np.testing.assert_array_equal(y, ramp(4))


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({0: "2"}, TypeError, r"argument 0 \(a\) must be a number"),
        ({0: 1e39}, ValueError, r"argument 0 \(a\) is 1e\+39, too large"),
        ({1: 1.5}, TypeError, r"argument 1 \(x\) must be a tensor, a pointer or an address"),
        ({1: True}, TypeError, r"argument 1 \(x\)"),
        ({1: [1.0]}, TypeError, r"argument 1 \(x\)"),
        ({1: -8}, ValueError, r"argument 1 \(x\) must be from 0"),
        ({1: np.ones(4)}, TypeError, r"\(x\) must be a tensor of float32, not of float64"),
        ({1: ramp(8)[::2]}, ValueError, r"\(x\) must be contiguous, but its axis 0"),
        ({1: ramp(4)[::-1]}, ValueError, r"\(x\) must be contiguous"),
        ({1: ramp(4).reshape(2, 2).T}, ValueError, r"\(x\) must be contiguous"),
        ({3: 4.0}, TypeError, r"argument 3 \(n\) must be an integer, not float"),
        ({3: 2**31}, ValueError, r"argument 3 \(n\) must be from -2147483648 to 2147483647"),
        ({4: "stream"}, TypeError, r"argument 4 \(the stream\)"),
        ({4: None, 5: None}, TypeError, "takes 4 arguments, or a stream after them, not 6"),
    ],
)
def test_wrong_argument_is_named_and_nothing_runs(axpy, change, error, words):
    y = np.zeros(4, np.float32)
    with pytest.raises(error, match=f"test.axpy: .*{words}"):
        axpy(*({0: 1.0, 1: ramp(4), 2: y, 3: 4} | change).values())
    assert not y.any()


def test_too_few_arguments(axpy):
    with pytest.raises(TypeError, match=r"takes 4 arguments.*not 1"):
        axpy(1.0)


@pytest.mark.parametrize("kind", TYPES[1:9])
def test_integers_fill_their_range_and_no_more(kind):
    least, most = int(np.iinfo(kind).min), int(np.iinfo(kind).max)
    for value in [least, most, True]:
        assert echo(kind, value) == np.array(value, kind).tobytes()
    for value in [least - 1, most + 1, 2**200]:
        with pytest.raises(ValueError, match=f"must be from {least} to {most}"):
            echo(kind, value)


@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
def test_floats_round_as_numpys(kind):
    random = np.random.default_rng(1)
    values = [0.0, -0.0, 3, np.inf, -np.inf, 65519.9, 2.0**-25, 3 * 2.0**-25, 1 + 2.0**-11]
    for value in [*values, *(random.normal(size=500) * 2.0 ** random.integers(-30, 13, 500))]:
        assert echo(kind, float(value)) == np.array(value, kind).tobytes()
    assert np.isnan(np.frombuffer(echo(kind, np.nan), kind))


def test_bfloat16_bool_and_structs():
    assert echo("bf16", -3.0) == struct.pack("<f", -3.0)[2:]
    assert echo("bf16", 1 + 3 * 2.0**-8) == struct.pack("<f", 1 + 2.0**-6)[2:]
    assert echo("?", True) == b"\1"
    assert echo("V12", bytes(range(12))) == bytes(range(12))
    for kind, value in [("f2", 65520.0), ("bf16", 1e39), ("?", 2)]:
        with pytest.raises(ValueError, match=r"argument 1 \(value\)"):
            echo(kind, value)
    with pytest.raises(ValueError, match="must have 12 bytes, not 3"):
        echo("V12", b"abc")


def test_failing_kernel_raises_and_spares_later_calls():
    with pytest.raises(RuntimeError, match="kernel echo"):
        echo_function("i4")[0](None, 1)
    assert echo("i4", 7) == struct.pack("<i", 7)


@pytest.mark.parametrize(
    ("op", "expect"), [("add", np.add), ("multiply", np.multiply), (None, np.add)]
)
def test_triton_kernel_gets_its_constexprs_and_grid(combine, op, expect):
    x, y, out = ramp(200), ramp(200) + 1, np.zeros(200, np.float32)
    combine(x, y, out, 200, op, 64, 3)
    np.testing.assert_array_equal(out[:192], expect(x, y)[:192])
    assert not out[192:].any()


@pytest.mark.parametrize(
    ("rest", "error", "words"),
    [
        (("divide", 64, 1), ValueError, "variant"),
        (("add", 32, 1), ValueError, "variant"),
        (("add\0", 64, 1), ValueError, r"argument 4 \(OP\) has a null character"),
        ((1, 64, 1), TypeError, r"argument 4 \(OP\) must be a string"),
        (("add", None, 1), TypeError, r"argument 5 \(BLOCK\) must be an integer"),
        (("add", 64, -1), ValueError, r"argument 6 \(the grid\)"),
        (("add", 64, 2**31), ValueError, "grid"),
    ],
)
def test_triton_refusals(combine, rest, error, words):
    out = np.zeros(4, np.float32)
    with pytest.raises(error, match=words):
        combine(ramp(4), ramp(4), out, 4, *rest)
    assert not out.any()


def test_many_threads_call_one_function(axpy):
    def work(factor):
        y = np.zeros(100, np.float32)
        for _ in range(200):
            axpy(factor, ramp(100), y, 100)
        return y

    with ThreadPoolExecutor(8) as threads:
        for factor, y in enumerate(threads.map(work, range(8))):
            np.testing.assert_array_equal(y, 200 * factor * ramp(100))
