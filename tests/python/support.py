"""What the tests share."""

import ctypes
import os
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager

import axle
import numpy as np

KERNELS = os.environ["AXLE_SIM_KERNELS"]
RAW_KERNELS = os.environ["RAW_KERNELS"]
PATIENCE = 60  # seconds; only a test that fails waits this long

# A GPU's driver tells at most the parameters' sizes.
PARAMS = {
    "axpy": ["float32 a", "const float32* x", "float32* y", "int32 n"],
    "add_one": ["const int32* from", "int32* to", "int32 n"],
    "note_shape": ["uint32* out"],
}


def load(device, name):
    declared = device.info.backend in ("cuda", "hip")
    return axle.load_module(device, KERNELS).kernel(name, PARAMS[name] if declared else None)


def ramp(count, dtype="int32"):
    return np.arange(count, dtype=dtype)


def read(buffer):
    return np.frombuffer(buffer.tobytes(), buffer.dtype).reshape(buffer.shape).tolist()


def allocated(device):
    info = device.memory_info()
    return info.allocated - info.cached


class Gate:
    """A host function that holds its stream up."""

    def __init__(self):
        self.reached = threading.Event()
        self.opened = threading.Event()

    def __call__(self):
        self.reached.set()
        assert self.opened.wait(PATIENCE)


@contextmanager
def held(stream):
    gate = Gate()
    stream.call(gate)
    assert gate.reached.wait(PATIENCE)
    try:
        yield gate
    finally:
        gate.opened.set()


@contextmanager
def paused(device):
    """Stops a simulated driver's queues, by `pause` and `resume` of its sim_control."""
    library = ctypes.CDLL(os.environ[f"AXLE_{device.info.backend.upper()}_LIBRARY"])
    pause, resume = (ctypes.CFUNCTYPE(None) * 5).in_dll(library, "sim_control")[3:]
    pause()
    try:
        yield
    finally:
        resume()


class Call(threading.Thread):
    """A function on another thread, which is in a call without the GIL once this returns."""

    def __init__(self, function, *args):
        super().__init__(daemon=True)
        self.function, self.args = function, args
        interval = sys.getswitchinterval()
        sys.setswitchinterval(PATIENCE)
        try:
            self.start()
        finally:
            sys.setswitchinterval(interval)

    def run(self):
        try:
            self.outcome = self.function(*self.args)
        except Exception as error:
            self.outcome = error

    def result(self):
        self.join(PATIENCE)
        return self.outcome


def run_script(script, **environment):
    """Runs it in a new process, with `device`, `stream` and these names. Gives its output."""
    start = "from support import *\ndevice = axle.device('cpu')\nstream = axle.Stream(device)\n"
    done = subprocess.run(
        [sys.executable, "-c", start + textwrap.dedent(script)],
        cwd=os.path.dirname(__file__),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout
