import os

import axle
import pytest
from support import KERNELS

IMAGES = {"cuda": (".cubin", ".ptx"), "hip": (".hsaco",)}


@pytest.fixture(scope="session")
def runtime():
    """It is checked, so a race or a bad pointer in any test's program is refused."""
    return axle.Runtime(check=True)


def find(runtime, name):
    if name in IMAGES and not any(file.endswith(IMAGES[name]) for file in os.listdir(KERNELS)):
        pytest.skip(f"there is no compiler for {name}")
    return runtime.device(name)


@pytest.fixture(params=["cpu", "opencl", "cuda", "hip"])
def device(request, runtime):
    """The last two are simulated."""
    return find(runtime, request.param)


@pytest.fixture(params=["cuda", "hip"])
def gpu(request, runtime):
    return find(runtime, request.param)


@pytest.fixture
def stream(device):
    return axle.Stream(device)


@pytest.fixture
def cpu():
    return axle.device("cpu")


@pytest.fixture
def cpu_stream(cpu):
    return axle.Stream(cpu)
