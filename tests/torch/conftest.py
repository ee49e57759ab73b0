import gc

import axle.torch
import pytest
import torch

# minimal has only the required functions, and memory that faults when the host touches it. mock
# adds queues with threads of their own. Neither runs the kernels.
WITH_KERNELS = ["cpu", "opencl"]
DEVICES = [*WITH_KERNELS, "minimal", "mock"]


@pytest.fixture(params=DEVICES)
def device(request):
    return axle.torch.find_device(request.param)


@pytest.fixture(params=WITH_KERNELS)
def kernel_device(request):
    return axle.torch.find_device(request.param)


@pytest.fixture(params=["cpu", "opencl", "minimal", "mock:1"])
def other(request):
    return axle.torch.find_device(request.param)


@pytest.fixture(autouse=True)
def _fresh_start():
    torch.manual_seed(0)
    axle.torch.set_fallback_mode("allow")
    axle.torch.fallback_counts(reset=True)


@pytest.fixture(autouse=True, scope="session")
def _quick_collections():
    gc.freeze()
