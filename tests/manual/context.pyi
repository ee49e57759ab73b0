# What the manual's blocks of Python take for granted.
from typing import Any

import axle as axle
import axle.torch
import numpy as numpy
import tvm_ffi as tvm_ffi

device: axle.Device
stream: axle.Stream
module: axle.Module
kernel: axle.Kernel
axpy: Any
x: axle.Buffer
y: axle.Buffer
grid: int
block: int
n: int
tensor: Any
vector_add: Any
