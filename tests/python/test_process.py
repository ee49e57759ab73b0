"""Exit, fork, and the package under other names."""

import shutil
import subprocess
import sys

import axle
import pytest
from support import run_script

BUSY = """
    device = axle.device("{device}")
    stream, kernel = axle.Stream(device), load(device, "add_one")
    source, to = stream.alloc(1 << 16, "int32"), device.alloc(1 << 16, "int32")
    def queue_work():
        stream.copy(source, ramp(1 << 16))
        stream.launch(kernel, 512, 128, source, to, 1 << 16)
        stream.call(sum, range(100))
    for _ in range(200):
        queue_work()
"""
ENDINGS = {
    "plain": "",
    "in a host function": "stream.call(any, iter(lambda: Gate().opened.wait(0.001), 1))",
    "daemon thread": "Call(lambda: any(queue_work() or not stream.sync() for _ in iter(int, 1)))",
    "in a capture": "stream.capture().__enter__(); queue_work()",
    "with an export": "capsule = to.__dlpack__(stream=-1); sys.kept = capsule",
}


@pytest.mark.parametrize(
    ("device", "ending"), [*(("cpu", ending) for ending in ENDINGS), ("opencl", "plain")]
)
def test_exit_with_work_in_flight(device, ending):
    assert run_script(f"{BUSY.format(device=device)}    {ENDINGS[ending]}") == ""


def test_exit_lets_a_running_host_function_end():
    """Python would abort if it cut off a thread that has the lock of sys.stdout."""
    script = """
        import io, time
        class Slow(io.RawIOBase):
            writable = lambda self: True
            def write(self, data):
                reached.set()
                time.sleep(0.1)
                return os.write(1, data)
        reached, sys.stdout = threading.Event(), io.TextIOWrapper(io.BufferedWriter(Slow()))
        stream.call(lambda: print("whole", flush=True))
        stream.call(print, "too late")
        Call(stream.sync)
        reached.wait()
    """
    assert run_script(script) == "whole\n"


def test_host_functions_work_in_atexit_and_are_refused_later():
    script = """
import atexit, os
atexit.register(lambda: (stream.call(print, "atexit"), stream.sync()))
import axle
stream = axle.Stream(axle.device("cpu"))
class Late:
    def __del__(self, stream=stream, write=os.write):
        stream.call(write, 1, b"ran")
        try:
            stream.sync()
        except RuntimeError as error:
            write(1, str(error).encode())
late = Late()
"""
    done = subprocess.run(
        [sys.executable, "-uc", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("atexit\n")
    assert done.stdout.endswith("the interpreter is exiting")


def test_a_finalizer_does_not_wait_for_a_host_function_that_exit_cut_off():
    script = """
        gate = Gate()
        stream.call(gate)
        gate.reached.wait()
        class Late:
            def __del__(self, stream=stream, write=os.write):
                try:
                    stream.sync()
                except RuntimeError:
                    write(1, b"refused")
        late = Late()
    """
    assert run_script(script) == "refused"


def test_a_forked_child_gets_errors_and_a_runtime_of_its_own():
    script = """
        import multiprocessing
        buffer = stream.alloc(4)
        def child():
            for use in (stream.sync, buffer.tobytes, lambda: device.alloc(1)):
                try:
                    use()
                except axle.ForkedError:
                    print("forked")
            stream.close(), buffer.close()
            own = axle.Stream(axle.device("cpu"))
            own.call(print, "child")
            own.sync()
        with held(stream):
            stream.copy(buffer, bytearray(b"abcd"))
            process = multiprocessing.get_context("fork").Process(target=child)
            process.start()
            process.join()
        print(process.exitcode, buffer.tobytes())
    """
    words = run_script(script, PYTHONWARNINGS="ignore").split()
    assert words == ["forked"] * 3 + ["child", "0", "b'abcd'"]


def test_a_vendored_copy_works_alone_and_beside_the_real_one(tmp_path):
    copy = tmp_path / "their_project" / "_rt"
    shutil.copytree(axle.get_prefix(), copy, ignore=shutil.ignore_patterns("bin"))
    alone = """
import sys
sys.modules["axle"] = None
from their_project._rt import device, to_device, triton_export
print(type(to_device(device("cpu"), b"abc")), triton_export.__name__)
"""
    done = subprocess.run(
        [sys.executable, "-c", alone], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr == ""
    assert done.stdout == "<class 'their_project._rt.Buffer'> their_project._rt.triton_export\n"
    beside = f"""
        sys.path.append({str(tmp_path)!r})
        from their_project import _rt
        theirs = _rt.Stream(_rt.device("cpu"))
        ours = device.alloc(2, "int32")
        stream.fill(ours, 4)
        theirs.copy(result := theirs.alloc(2, "int32"), ours)
        print(read(result), _rt.Error is axle.Error)
        try:
            _rt.Stream(device)
        except TypeError:
            print("refused")
    """
    assert run_script(beside) == "[4, 4] False\nrefused\n"


def test_a_second_import_keeps_working():
    script = """
        for name in [name for name in sys.modules if name.split(".")[0] == "axle"]:
            del sys.modules[name]
        import axle
        print(axle.Stream(device).sync())
    """
    assert run_script(script) == "True\n"


def test_the_command_lists_devices():
    done = subprocess.run([sys.executable, "-m", "axle", "info"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "cpu:0" in done.stdout
