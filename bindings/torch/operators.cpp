// The operators that have kernels. Each takes the cases that its kernel can do, and leaves the
// rest, bad arguments included, to the fallback. PyTorch makes a + b and a += b from the form with
// `out`.
#include "devices.hpp"
#include "fallback.hpp"
#include "launch.hpp"
#include "status.hpp"
#include "streams.hpp"

#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/ops/add_ops.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/fill_ops.h>
#include <ATen/ops/mm_ops.h>
#include <ATen/ops/mul_ops.h>
#include <ATen/ops/relu_ops.h>
#include <ATen/ops/result_type.h>
#include <ATen/ops/scalar_tensor.h>

#include <cstring>

namespace axle_torch
{
namespace
{

template <typename Operator> using Fallback = at::native::call_fallback_fn<fall_back, Operator>;

bool is_float_on(const at::Tensor &tensor, c10::Device device)
{
    return tensor.device() == device && tensor.scalar_type() == c10::kFloat && !tensor.is_neg() &&
           word_width(tensor) == sizeof(float);
}

// The device's kernels, if they can write this tensor.
const Kernels *kernels_for(const at::Tensor &out)
{
    if (out.device().type() != device_type || !is_float_on(out, out.device()) ||
        at::has_internal_overlap(out) == at::MemOverlap::Yes)
        return nullptr;
    return kernels_of(out.device().index());
}

// Whether a thread that writes an element of `out` leaves the others' elements of `in` alone.
bool can_read(const at::Tensor &in, const at::Tensor &out)
{
    return is_float_on(in, out.device()) &&
           (!may_overlap(in, out) || (in.const_data_ptr() == out.const_data_ptr() &&
                                      in.sizes() == out.sizes() && in.strides() == out.strides()));
}

bool is_number(const at::Tensor &tensor)
{
    return tensor.is_cpu() && tensor.dim() == 0;
}

// The tensors of add or mul. One that is a number is left undefined, and is the constant.
struct Binary {
    std::array<at::Tensor, 3> tensors;
    float constant = 0;
};

std::optional<Binary> binary_of(const at::Tensor &a, const at::Tensor &b, const at::Tensor &out)
{
    if (!kernels_for(out) || (is_number(a) && is_number(b)) ||
        at::result_type(a, b) != c10::kFloat ||
        out.sizes() != c10::IntArrayRef(at::infer_size_dimvector(a.sizes(), b.sizes())))
        return std::nullopt;
    Binary binary{{out, a, b}};
    for (size_t i : {1, 2}) {
        at::Tensor &input = binary.tensors[i];
        if (is_number(input))
            binary.constant = static_cast<float>(std::exchange(input, {}).item<double>());
        else if (!can_read(input, out))
            return std::nullopt;
    }
    return binary;
}

at::Tensor &add(const at::Tensor &a, const at::Tensor &b, const c10::Scalar &alpha, at::Tensor &out)
{
    const std::optional<Binary> binary = binary_of(a, b, out);
    if (!binary || alpha.isComplex() || alpha.isBoolean())
        return Fallback<at::_ops::add_out>::call(a, b, alpha, out);
    const float factor = alpha.toFloat();
    launch_elementwise(kernels_for(out)->add, binary->tensors, sizeof(float),
                       {axle_arg AXLE_ARG(binary->constant), axle_arg AXLE_ARG(factor)});
    return out;
}

at::Tensor &mul(const at::Tensor &a, const at::Tensor &b, at::Tensor &out)
{
    const std::optional<Binary> binary = binary_of(a, b, out);
    if (!binary)
        return Fallback<at::_ops::mul_out>::call(a, b, out);
    launch_elementwise(kernels_for(out)->mul, binary->tensors, sizeof(float),
                       {axle_arg AXLE_ARG(binary->constant)});
    return out;
}

at::Tensor relu(const at::Tensor &self)
{
    const Kernels *kernels = kernels_of(self.device().index());
    if (!kernels || !is_float_on(self, self.device()))
        return Fallback<at::_ops::relu>::call(self);
    at::Tensor out = at::empty_like(self);
    launch_elementwise(kernels->relu, {out, self}, sizeof(float));
    return out;
}

at::Tensor &relu_in_place(at::Tensor &self)
{
    const Kernels *kernels = kernels_for(self);
    if (!kernels)
        return Fallback<at::_ops::relu_>::call(self);
    launch_elementwise(kernels->relu, {self, self}, sizeof(float));
    return self;
}

bool is_factor_of(const at::Tensor &factor, const at::Tensor &product)
{
    return factor.dim() == 2 && is_float_on(factor, product.device()) &&
           !may_overlap(factor, product);
}

Operand matrix_of(const at::Tensor &tensor)
{
    Operand matrix = operand_of(tensor, sizeof(float));
    matrix.at.stride[0] = tensor.stride(1);
    matrix.at.stride[1] = tensor.stride(0);
    return matrix;
}

at::Tensor &mm(const at::Tensor &a, const at::Tensor &b, at::Tensor &out)
{
    const Kernels *kernels = kernels_for(out);
    if (!kernels || kernels->mm.max_threads < MM_TILE * MM_TILE || !is_factor_of(a, out) ||
        !is_factor_of(b, out) || a.size(1) != b.size(0) ||
        !out.sizes().equals({a.size(0), b.size(1)}))
        return Fallback<at::_ops::mm_out>::call(a, b, out);
    const c10::DeviceIndex device = out.device().index();
    const int64_t m = a.size(0), n = b.size(1), k = a.size(1);
    const int64_t tiles = (m + MM_TILE - 1) / MM_TILE * ((n + MM_TILE - 1) / MM_TILE);
    if (tiles > max_groups(device, 0, MM_TILE))
        return Fallback<at::_ops::mm_out>::call(a, b, out);

    const Operand product = matrix_of(out), left = matrix_of(a), right = matrix_of(b);
    const axle_arg args[] = {AXLE_ARG_OUT(product.pointer),
                             AXLE_ARG(product.at),
                             AXLE_ARG_IN(left.pointer),
                             AXLE_ARG(left.at),
                             AXLE_ARG_IN(right.pointer),
                             AXLE_ARG(right.at),
                             AXLE_ARG(m),
                             AXLE_ARG(n),
                             AXLE_ARG(k)};
    const axle_launch launch = {
        sizeof launch, {static_cast<uint32_t>(tiles), 1, 1}, {MM_TILE, MM_TILE, 1}, 0, 0, {}};
    check(axle_stream_launch(stream_handle(current_stream(device)), kernels->mm.handle, &launch,
                             args, std::size(args)));
    return out;
}

// `element` is one of self's type, on the host. Dense memory needs no kernel.
at::Tensor &fill_with(at::Tensor &self, const at::Tensor &element)
{
    const c10::DeviceIndex device = self.device().index();
    const size_t size = self.itemsize();
    const bool aligned = reinterpret_cast<uintptr_t>(address_of(self)) % size == 0;
    if (self.numel() == 0 || (aligned && self.is_non_overlapping_and_dense())) {
        check(axle_stream_fill(stream_handle(current_stream(device)), address_of(self),
                               element.const_data_ptr(), size, self.nbytes()));
    } else if (aligned && size <= sizeof(uint64_t) && kernels_of(device)) {
        const auto width = static_cast<int32_t>(size);
        uint64_t word = 0;
        std::memcpy(&word, element.const_data_ptr(), size);
        launch_elementwise(kernels_of(device)->fill, {self}, width,
                           {axle_arg AXLE_ARG(width), axle_arg AXLE_ARG(word)});
    } else {
        note_fallback("aten::fill_");
        without_repeats(self).copy_(element);
    }
    return self;
}

at::Tensor &fill(at::Tensor &self, const c10::Scalar &value)
{
    return fill_with(self, at::scalar_tensor(value, self.options().device(c10::kCPU)));
}

at::Tensor &fill_from_tensor(at::Tensor &self, const at::Tensor &value)
{
    TORCH_CHECK(value.dim() == 0,
                "fill_ only supports 0-dimension value tensor but got tensor with ", value.dim(),
                " dimensions.");
    if (value.device() != self.device())
        return fill(self, value.item());
    return self.copy_(may_overlap(self, value) ? value.clone() : value);
}

at::Tensor &zero(at::Tensor &self)
{
    return fill_with(self, self.new_zeros({}, self.options().device(c10::kCPU)));
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library)
{
    library.impl("fill_.Scalar", fill);
    library.impl("fill_.Tensor", fill_from_tensor);
    library.impl("zero_", zero);
    library.impl("add.out", add);
    library.impl("mul.out", mul);
    library.impl("relu", relu);
    library.impl("relu_", relu_in_place);
    library.impl("mm.out", mm);
}

} // namespace
} // namespace axle_torch
