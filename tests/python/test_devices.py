import os
import pickle

import axle
import pytest


def test_names_and_equality(cpu):
    assert cpu == axle.device("CPU:0")
    assert hash(cpu) == hash(axle.device("cpu"))
    assert cpu != axle.Runtime().device("cpu")
    assert cpu in axle.devices()
    assert cpu.runtime is axle.default_runtime()
    assert (cpu.name, cpu.info.kind, cpu.info.backend) == ("cpu:0", "cpu", "cpu")
    assert (cpu.info.pci_address, cpu.info.uuid) == ("", bytes(16))
    assert cpu.capabilities["host_memory"] == "native"


def test_a_missing_device_or_backend_says_why():
    with pytest.raises(axle.NotFoundError, match="cpu:0"):
        axle.device("abacus")
    reasons = {each.name: each.reason for each in axle.default_runtime().backends()}
    assert reasons["cpu"] == ""
    assert "no-such-library" in reasons["musa"]


def test_a_plugin_is_found_or_loaded_by_path():
    plugin = os.environ["MINIMAL_PLUGIN"]
    runtime = axle.Runtime(default_path=False)
    assert runtime.devices() == []
    device = runtime.device(runtime.load_backend(plugin))
    assert axle.to_device(device, b"abc").tobytes() == b"abc"
    assert axle.Runtime(backend_path=os.path.dirname(plugin)).device("minimal").name == device.name


def test_what_is_made_keeps_its_runtime():
    buffer = axle.to_device(axle.Runtime().device("cpu"), b"abc")
    assert buffer.tobytes() == b"abc"


def test_errors_are_builtin_ones_too_and_cross_processes():
    with pytest.raises(MemoryError) as caught:
        axle.device("cpu").alloc(1 << 60)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert type(copy) is axle.OutOfMemoryError
    assert copy.args == caught.value.args
