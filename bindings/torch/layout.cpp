#include "layout.hpp"

#include "allocator.hpp"

#include <ATen/EmptyTensor.h>

namespace axle_torch
{
namespace
{

bool follows_on(const Dimension &inner, const Dimension &outer)
{
    for (size_t i = 0; i < max_operands; i++)
        if (outer.stride[i] != inner.stride[i] * inner.size)
            return false;
    return true;
}

std::pair<uintptr_t, uintptr_t> byte_range(const at::Tensor &tensor)
{
    const auto first = reinterpret_cast<uintptr_t>(address_of(tensor));
    return {first, first + at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(),
                                                            tensor.itemsize())};
}

} // namespace

Layout layout_of(c10::ArrayRef<at::Tensor> tensors)
{
    Layout dimensions;
    for (int64_t from_end = 1; from_end <= tensors[0].dim(); from_end++) {
        Dimension dimension{tensors[0].size(-from_end), {}};
        for (size_t i = 0; i < tensors.size(); i++)
            if (tensors[i].defined() && from_end <= tensors[i].dim() &&
                tensors[i].size(-from_end) != 1)
                dimension.stride[i] = tensors[i].stride(-from_end);
        if (dimension.size != 1)
            dimensions.push_back(dimension);
    }
    std::sort(dimensions.begin(), dimensions.end(),
              [](const Dimension &a, const Dimension &b) { return a.stride < b.stride; });

    Layout merged;
    for (const Dimension &dimension : dimensions) {
        if (!merged.empty() && follows_on(merged.back(), dimension))
            merged.back().size *= dimension.size;
        else
            merged.push_back(dimension);
    }
    return merged;
}

char *address_of(const at::Tensor &tensor)
{
    const size_t needed = at::detail::computeStorageNbytes(
        tensor.sizes(), tensor.strides(), tensor.itemsize(), tensor.storage_offset());
    TORCH_CHECK(tensor.numel() == 0 || needed <= tensor.storage().nbytes(), "a tensor needs ",
                needed, " bytes, but its storage has ", tensor.storage().nbytes());
    if (!tensor.is_cpu())
        keep_for_queued_work(tensor.storage());
    return static_cast<char *>(const_cast<void *>(tensor.const_data_ptr()));
}

bool may_overlap(const at::Tensor &a, const at::Tensor &b)
{
    if (a.device() != b.device())
        return false;
    const auto [a_first, a_end] = byte_range(a);
    const auto [b_first, b_end] = byte_range(b);
    return a_first < b_end && b_first < a_end;
}

at::Tensor without_repeats(const at::Tensor &tensor)
{
    c10::DimVector sizes(tensor.sizes());
    for (size_t i = 0; i < sizes.size(); i++)
        if (tensor.strides()[i] == 0 && sizes[i] > 1)
            sizes[i] = 1;
    return tensor.sizes().equals(sizes) ? tensor : tensor.as_strided(sizes, tensor.strides());
}

} // namespace axle_torch
