"""Importing, forking and exiting. Importing PyTorch takes seconds, so few Pythons are started."""

import multiprocessing
import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import axle
import axle.torch
import pytest
import torch
from support import assert_same
from torch.utils.data import DataLoader, TensorDataset

pytestmark = pytest.mark.filterwarnings("ignore:.*(fork|worker)")


def run(program, **environment):
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_a_loader_with_forked_workers(device):
    rows = torch.arange(240.0).view(60, 4)
    total = torch.zeros(4, device=device)
    loader = DataLoader(
        TensorDataset(rows), 5, True, num_workers=2, pin_memory=True, multiprocessing_context="fork"
    )
    with axle.torch.device(device):
        for _ in range(2):
            for (batch,) in loader:
                assert batch.is_pinned()
                total += batch.to(device, non_blocking=True).sum(0)
    assert_same(total, 2 * rows.sum(0))


def test_a_forked_child_is_refused_and_harms_nothing(device):
    things = [torch.ones(3, device=device), torch.ones(3).pin_memory(), torch.Event()]
    things[0].copy_(things[1], non_blocking=True)
    things[2].record(torch.Stream(device))

    def child():
        for use in things[0].cpu, things[0].sin, things[0].relu, torch.ones(1).pin_memory:
            with pytest.raises(RuntimeError, match="spawn"):
                use()
        things.clear()
        torch.accelerator.empty_host_cache()
        torch.manual_seed(1)
        assert not axle.torch.is_initialized()
        assert torch.ones(2).sum() == 2

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert things[0].tolist() == [1, 1, 1]


def test_what_import_says_without_a_binding_that_fits(tmp_path):
    output = run(
        """
        import os, pathlib, sys
        import axle
        assert "torch" not in sys.modules
        import torch

        for name in None, "2.9.1+cpu", torch.__version__:
            if name:
                pathlib.Path(os.environ["AXLE_TORCH_DIR"], f"torch-{name}-{'0' * 12}.so").touch()
            try:
                import axle.torch
            except ImportError as error:
                print(error)
        torch.utils.rename_privateuse1_backend("rival")
        try:
            import axle.torch
        except ImportError as error:
            print(error)
        """,
        AXLE_TORCH_DIR=str(tmp_path),
    )
    missing, older, stale, taken = output.splitlines()
    command = shlex.join([sys.executable, "-m", "axle.torch_build"])
    assert f"{tmp_path} has none. Build it with: {command}" in missing
    assert f"not been built for PyTorch {torch.__version__}" in older
    assert "has one for PyTorch 2.9.1+cpu" in older
    assert "another build of that version" in stale
    assert 'has "rival" already' in taken


def test_a_vendored_copy_starts_no_driver_and_serves_a_forked_child(tmp_path):
    (tmp_path / "host").mkdir()
    (tmp_path / "host" / "engine").symlink_to(Path(axle.get_prefix()))
    output = run(
        """
        import os, sys
        import host.engine.torch
        import torch

        torch.manual_seed(0)
        assert "axle" not in sys.modules and not torch.ones(1).is_pinned()
        assert "libaxle_opencl" not in open("/proc/self/maps").read()
        if os.fork():
            os.wait()
        print(torch.axle.get_device_name(), torch.full((1,), 4, device="axle").item(), flush=True)
        try:
            torch.ones(1, device="axle").sin()
        except NotImplementedError:
            print("refused", flush=True)
        """,
        PYTHONPATH=str(tmp_path),
        PYTHONWARNINGS="ignore",
        AXLE_DEVICE="opencl",
        AXLE_TORCH_FALLBACK=" Error ",
    )
    assert output == "opencl:0 4\nrefused\n" * 2


def test_exit_with_work_in_flight(tmp_path):
    """Another thread loads the kernels, as autograd's may, and PoCL has yet to compile them."""
    output = run(
        """
        import threading
        import torch
        import axle.torch

        kept = []

        def queue_work():
            for name in "minimal", "mock", "cpu", "opencl":
                with torch.Stream(axle.torch.find_device(name)) as stream:
                    x = torch.ones(256, 256, device="axle")
                    for _ in range(5):
                        y = (x @ x).relu() * 2 + 1
                    kept.extend([y, y.to("cpu", non_blocking=True), stream.record_event()])

        torch.ones(1, device=axle.torch.find_device("mock"), requires_grad=True).sum().backward()
        thread = threading.Thread(target=queue_work)
        thread.start()
        thread.join()
        print(len(kept))
        """,
        POCL_CACHE_DIR=str(tmp_path),
    )
    assert output == "12\n"
