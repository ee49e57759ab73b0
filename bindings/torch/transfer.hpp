// Moving a tensor's bytes with Axle's copies, in the order of the current streams.
#pragma once

#include <ATen/core/Tensor.h>

// In both, the tensors have one shape and element size, are not empty, and share no memory.
namespace axle_torch
{

// Whether one copy with rows of a fair length does it. Others are right, but slow.
bool is_quick_to_transfer(const at::Tensor &dst, const at::Tensor &src);

// With an end on the host it waits, unless non_blocking is set and that end is PyTorch's pinned
// memory.
void transfer(const at::Tensor &dst, const at::Tensor &src, bool non_blocking);

} // namespace axle_torch
