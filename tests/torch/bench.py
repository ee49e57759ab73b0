"""Microseconds a call on torch.device("cpu") and on the named devices: bench.py cpu opencl"""

import sys
import time

import axle.torch
import torch


def cases(device):
    small, large = torch.ones(16, device=device), torch.ones(1 << 22, device=device)
    matrix = torch.ones(512, 512, device=device)
    return {
        "empty, 16": lambda: torch.empty(16, device=device),
        "add, 16": lambda: small + small,
        "sub, 16 (falls back)": lambda: small - small,
        "add, 4 Mi": lambda: large + large,
        "sub, 4 Mi (falls back)": lambda: large - large,
        "mm, 512": lambda: matrix @ matrix,
    }


def measure(device, call):
    def seconds(count):
        start = time.perf_counter()
        for _ in range(count):
            call()
        if device.type == "axle":
            torch.accelerator.synchronize(device)
        return (time.perf_counter() - start) / count

    seconds(2)
    count = max(1, int(0.03 / seconds(3)))
    return min(seconds(count) for _ in range(5)) * 1e6


if __name__ == "__main__":
    devices = {"PyTorch's CPU": torch.device("cpu")}
    devices |= {name: axle.torch.find_device(name) for name in sys.argv[1:]}
    for name, device in devices.items():
        for case, call in cases(device).items():
            print(f"{name:14} {case:24} {measure(device, call):10.1f}")
