// The operators that make tensors, or change only what their memory means.
#include "allocator.hpp"
#include "devices.hpp"
#include "fallback.hpp"
#include "streams.hpp"

#include <ATen/Context.h>
#include <ATen/EmptyTensor.h>
#include <ATen/native/ResizeCommon.h>
#include <ATen/ops/resize_native.h>
#include <ATen/ops/set_native.h>
#include <c10/core/DeviceGuard.h>

namespace axle_torch
{
namespace
{

constexpr c10::DispatchKeySet tensor_keys(c10::DispatchKey::PrivateUse1);

c10::Device device_to_create_on(std::optional<c10::Device> device, std::optional<bool> pinned)
{
    TORCH_CHECK(!pinned.value_or(false), "Only dense CPU tensors can be pinned");
    return device.value_or(device_type);
}

// torch.use_deterministic_algorithms promises that new memory holds NaN, or the largest integer.
bool must_fill_new_memory()
{
    return at::globalContext().deterministicAlgorithms() &&
           at::globalContext().deterministicFillUninitializedMemory();
}

at::Tensor filled_if_promised(at::Tensor tensor)
{
    if (must_fill_new_memory())
        at::native::fill_empty_deterministic_(tensor);
    return tensor;
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<c10::ScalarType> dtype,
                 std::optional<c10::Layout>, std::optional<c10::Device> device,
                 std::optional<bool> pinned, std::optional<c10::MemoryFormat> format)
{
    const c10::DeviceGuard guard(device_to_create_on(device, pinned));
    return filled_if_promised(at::detail::empty_generic(sizes, &device_allocator(), tensor_keys,
                                                        c10::dtype_or_default(dtype), format));
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<c10::ScalarType> dtype, std::optional<c10::Layout>,
                         std::optional<c10::Device> device, std::optional<bool> pinned)
{
    const c10::DeviceGuard guard(device_to_create_on(device, pinned));
    return filled_if_promised(at::detail::empty_strided_generic(
        sizes, strides, &device_allocator(), tensor_keys, c10::dtype_or_default(dtype)));
}

// The CPU's resize_ and set_ touch memory only to grow a storage, so after this they serve here.
// No strides means contiguous.
void grow_to_fit(const c10::Storage &storage, size_t item_size, int64_t offset,
                 c10::IntArrayRef sizes, c10::IntArrayRef strides)
{
    at::detail::check_size_nonnegative(sizes);
    TORCH_CHECK(offset >= 0, "Tensor: invalid storage offset ", offset);
    if (std::find(sizes.begin(), sizes.end(), 0) != sizes.end())
        return;
    const size_t size = strides.data()
                            ? at::detail::computeStorageNbytes(sizes, strides, item_size, offset)
                            : at::detail::computeStorageNbytesContiguous(sizes, item_size, offset);
    if (size > storage.nbytes())
        resize_storage(storage, size);
}

const at::Tensor &resize(const at::Tensor &self, c10::IntArrayRef sizes,
                         std::optional<c10::MemoryFormat> format)
{
    const auto old_bytes = static_cast<int64_t>(self.storage().nbytes());
    if (self.sizes() != sizes || format)
        grow_to_fit(self.storage(), self.itemsize(), self.storage_offset(), sizes, {});
    if (must_fill_new_memory())
        at::native::fill_resize_deterministic_(self, old_bytes);
    return at::native::resize_(self, sizes, format);
}

at::Tensor &set_storage(at::Tensor &self, c10::Storage storage, int64_t offset,
                        c10::IntArrayRef sizes, c10::IntArrayRef strides)
{
    if (storage.device() == self.device()) // else PyTorch refuses it
        grow_to_fit(storage, self.itemsize(), offset, sizes, strides);
    return at::native::set_storage_cpu_(self, std::move(storage), offset, sizes, strides);
}

at::Tensor &set_empty(at::Tensor &self)
{
    return self.set_(self.new_empty({0}));
}

void record_stream(at::Tensor &self, c10::Stream stream)
{
    device_allocator().recordStream(self.storage().data_ptr(), stream);
}

void use_cpu_code(const c10::OperatorHandle &op, c10::Stack *stack)
{
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library)
{
    library.impl("empty.memory_format", empty);
    library.impl("empty_strided", empty_strided);
    library.impl("resize_", resize);
    library.impl("set_.source_Storage_storage_offset", set_storage);
    library.impl("set_", set_empty);
    library.impl("record_stream", record_stream);

    // The CPU's code for these touches no memory, but through other operators. The fallback would
    // do for dropout, except that it takes no generator and so would draw from the CPU's.
    for (const char *name :
         {"as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex",
          "set_.source_Storage", "set_.source_Tensor", "is_set_to", "native_dropout"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<use_cpu_code>());
}

} // namespace
} // namespace axle_torch
