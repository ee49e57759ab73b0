// How a few tensors of one shape lie in memory, in as few dimensions as can say it.
#pragma once

#include <ATen/core/Tensor.h>

#include <array>

namespace axle_torch
{

constexpr size_t max_operands = 3;
using PerOperand = std::array<int64_t, max_operands>;

struct Dimension {
    int64_t size;
    PerOperand stride; // in elements
};

// From the first tensor's smallest stride to its largest. No dimension has size 1.
using Layout = c10::SmallVector<Dimension, 6>;

// The first tensor gives the shape, and the others are broadcast to it. An undefined one has
// strides of 0.
Layout layout_of(c10::ArrayRef<at::Tensor> tensors);

// Where its first element is, for work to be queued on. Throws if its storage has since been
// resized to less than it needs.
char *address_of(const at::Tensor &tensor);

// Whether they are on one device, and the bytes from first to last element meet.
bool may_overlap(const at::Tensor &a, const at::Tensor &b);

// A view in which each dimension that was expanded has size 1 again.
at::Tensor without_repeats(const at::Tensor &tensor);

} // namespace axle_torch
