// Launching the kernels of kernels.c on tensors, on their device's current stream.
#pragma once

#include "layout.hpp"

#include <axle/module.h>

#include "kernel_arguments.h"

namespace axle_torch
{

struct Kernel {
    axle_kernel *handle;
    uint32_t max_threads;
};

struct Kernels {
    Kernel fill, copy, add, mul, relu, mm;
};

// Loads them at the first call. Null if the device runs none of their images.
const Kernels *kernels_of(c10::DeviceIndex device);

// Waits a few seconds for the devices that have kernels. PoCL compiles at a launch, and crashes if
// the process ends meanwhile. Axle sees to that only if the main thread has loaded a module.
void await_launches_at_exit();

// The widest word, up to 8 bytes, that the tensor's elements are made of and aligned to.
int32_t word_width(const at::Tensor &tensor);

// A tensor's two arguments. `at` counts words, and has no strides yet.
struct Operand {
    const void *pointer = nullptr;
    placement at{};
};
Operand operand_of(const at::Tensor &tensor, int32_t width);

// The most groups of that many threads that a grid may have along the axis.
int64_t max_groups(c10::DeviceIndex device, int axis, uint32_t threads);

// For a kernel that takes extents, an output, inputs, and then `values`. The inputs are broadcast
// to the output, and an undefined one is passed as NULL. The kernel sees words of `width` bytes.
void launch_elementwise(const Kernel &kernel, c10::ArrayRef<at::Tensor> tensors, int32_t width,
                        c10::ArrayRef<axle_arg> values = {});

} // namespace axle_torch
