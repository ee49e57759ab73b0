// copy_ and .to() for any strides, types and devices. The host converts types. Elements are put in
// another order by the host or by the kernel `copy`, so that what travels is mostly packed.
#include "devices.hpp"
#include "fallback.hpp"
#include "launch.hpp"
#include "pinned.hpp"
#include "transfer.hpp"

#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/ops/empty_strided.h>

namespace axle_torch
{
namespace
{

// Pinned memory is kept once made, so a larger upload of pageable memory waits instead.
constexpr size_t max_staged_bytes = 16 << 20;

// Room for a tensor's elements with no gaps, in the order in which they lie.
at::Tensor packed_like(const at::Tensor &like, const c10::TensorOptions &options)
{
    return at::empty_strided(like.sizes(), at::infer_dense_strides(like.sizes(), like.strides()),
                             options);
}

at::Tensor packed_on(c10::Device device, const at::Tensor &like)
{
    return packed_like(like, like.options().device(device));
}

bool is_packed_like(const at::Tensor &tensor, const at::Tensor &like)
{
    return tensor.strides().equals(at::infer_dense_strides(like.sizes(), like.strides()));
}

bool can_rearrange(const at::Tensor &tensor)
{
    return tensor.is_cpu() || kernels_of(tensor.device().index());
}

// Within the host, or a device that has kernels.
void rearrange(const at::Tensor &dst, const at::Tensor &src)
{
    if (dst.is_cpu()) {
        dst.copy_(src);
        return;
    }
    const int32_t width = std::min(word_width(dst), word_width(src));
    launch_elementwise(kernels_of(dst.device().index())->copy, {dst, src}, width,
                       {axle_arg AXLE_ARG(width)});
}

// The caller may change pageable memory as soon as the call returns, so a copy that does not wait
// must read a pinned one.
void send(const at::Tensor &dst, const at::Tensor &src, bool non_blocking)
{
    if (!non_blocking || !src.is_cpu() || src.nbytes() > max_staged_bytes ||
        is_pinned(src.const_data_ptr()))
        return transfer(dst, src, non_blocking);
    transfer(dst, packed_like(src, src.options().pinned_memory(true)).copy_(src), true);
}

// Between two places, of which at least one can rearrange.
void copy_across(const at::Tensor &dst, at::Tensor src, bool non_blocking)
{
    // Each repeated element travels once, if it can be repeated again where it lands.
    const at::Tensor distinct = can_rearrange(dst) ? without_repeats(src) : src;
    const bool repeats = distinct.numel() < src.numel();
    const at::Tensor order = repeats || !can_rearrange(src) ? distinct : dst;
    src = distinct;
    if (can_rearrange(src) && !is_packed_like(src, order)) {
        if (src.is_cpu())
            await_pinned(src.const_data_ptr(), dst.device().index());
        const at::Tensor packed = packed_on(src.device(), order);
        rearrange(packed, src);
        src = packed;
    }
    if (!repeats && (!can_rearrange(dst) || is_quick_to_transfer(dst, src)))
        return send(dst, src, non_blocking);
    const at::Tensor landed = packed_on(dst.device(), order);
    send(landed, src, non_blocking);
    rearrange(dst, landed);
}

// They have one shape and type, share no memory, and are not both on the host.
void copy_elements(const at::Tensor &dst, const at::Tensor &src, bool non_blocking)
{
    if (is_quick_to_transfer(dst, src))
        return send(dst, src, non_blocking);
    if (dst.device() == src.device() && can_rearrange(dst))
        return rearrange(dst, src);
    if (can_rearrange(dst) || can_rearrange(src))
        return copy_across(dst, src, non_blocking);
    note_fallback("aten::copy_");
    const at::Tensor distinct = without_repeats(src);
    const at::Tensor host = packed_on(c10::kCPU, distinct);
    transfer(host, distinct, false);
    copy_across(dst, host.expand(dst.sizes()), non_blocking);
}

// A view of the same memory, to be conjugated and negated on reading, or not.
at::Tensor with_marks(const at::Tensor &tensor, bool conjugate, bool negate)
{
    if (tensor.is_conj() == conjugate && tensor.is_neg() == negate)
        return tensor;
    at::Tensor view = tensor.alias();
    view._set_conj(conjugate);
    view._set_neg(negate);
    return view;
}

// As copy_elements, but the marks are ignored, src is broadcast, and the two may overlap.
void copy_stored(const at::Tensor &marked_dst, const at::Tensor &marked_src, bool non_blocking)
{
    const at::Tensor dst = with_marks(marked_dst, false, false);
    at::Tensor src = with_marks(marked_src, false, false);
    if (may_overlap(dst, src)) {
        const at::Tensor apart = packed_on(src.device(), src);
        copy_elements(apart, src, non_blocking);
        src = apart;
    }
    copy_elements(dst, src.sizes() == dst.sizes() ? src : src.expand(dst.sizes()), non_blocking);
}

void copy_converted(const at::Tensor &dst, const at::Tensor &src, bool non_blocking)
{
    if (!dst.is_cpu() && !src.is_cpu())
        note_fallback("aten::copy_");
    at::Tensor host = without_repeats(src);
    if (src.is_cpu()) {
        await_pinned(src.const_data_ptr(), dst.device().index());
    } else {
        const at::Tensor stored = packed_on(c10::kCPU, host);
        copy_stored(stored, host, false);
        host = with_marks(stored, src.is_conj(), src.is_neg());
    }
    if (dst.is_cpu()) {
        dst.copy_(host);
        return;
    }
    const at::Tensor converted = packed_like(host, dst.options().device(c10::kCPU));
    with_marks(converted, dst.is_conj(), dst.is_neg()).copy_(host);
    copy_stored(dst, converted, non_blocking);
}

at::Tensor copy_from(const at::Tensor &src, const at::Tensor &dst, bool non_blocking)
{
    for (const at::Tensor &end : {src, dst})
        TORCH_CHECK((end.is_cpu() || end.device().type() == device_type) && !end.is_quantized() &&
                        end.layout() == c10::kStrided,
                    "Axle copies only plain tensors of its own and of the CPU, not a ",
                    end.toString());
    const c10::DimVector shape = at::infer_size_dimvector(dst.sizes(), src.sizes());
    TORCH_CHECK(dst.sizes().equals(shape), "output with shape ", dst.sizes(),
                " doesn't match the broadcast shape ", c10::IntArrayRef(shape));
    const bool alike = dst.dtype() == src.dtype() && dst.is_conj() == src.is_conj() &&
                       dst.is_neg() == src.is_neg();
    if (dst.numel() == 0 || (alike && dst.device() == src.device() && dst.is_set_to(src)))
        return dst;
    at::assert_no_internal_overlap(dst);
    at::assert_no_partial_overlap(dst, src);
    if (alike)
        copy_stored(dst, src, non_blocking);
    else
        copy_converted(dst, src, non_blocking);
    return dst;
}

// How the fallback writes a result back. One that is resized takes the order that the CPU chose.
at::Tensor copy_from_and_resize(const at::Tensor &src, const at::Tensor &dst)
{
    if (dst.sizes() != src.sizes()) {
        dst.resize_(src.sizes());
        if (src.is_non_overlapping_and_dense())
            dst.as_strided_(src.sizes(), src.strides());
    }
    return copy_from(src, dst, false);
}

c10::Scalar read_item(const at::Tensor &self)
{
    TORCH_CHECK(self.numel() > 0, "an empty tensor has no item");
    return self.as_strided({}, {}).cpu().item();
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library)
{
    library.impl("_copy_from", copy_from);
    library.impl("_copy_from_and_resize", copy_from_and_resize);
    library.impl("_local_scalar_dense", read_item);
}

// PyTorch would resolve the marks first, with a copy, and so without end.
TORCH_LIBRARY_IMPL(aten, Conjugate, library)
{
    library.impl("_copy_from", torch::CppFunction::makeFallthrough());
    library.impl("_copy_from_and_resize", torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(aten, Negative, library)
{
    library.impl("_copy_from", torch::CppFunction::makeFallthrough());
    library.impl("_copy_from_and_resize", torch::CppFunction::makeFallthrough());
}

} // namespace
} // namespace axle_torch
