#include "transfer.hpp"

#include "devices.hpp"
#include "layout.hpp"
#include "pinned.hpp"
#include "status.hpp"
#include "streams.hpp"
#include "waits.hpp"

namespace axle_torch
{
namespace
{

constexpr size_t fair_row_bytes = 256;

// One copy of the region for each index of the other dimensions, whose strides are in bytes.
struct Copies {
    axle_region region{};
    Layout others;
};

Copies copies_of(const at::Tensor &dst, const at::Tensor &src)
{
    Copies copies;
    axle_region &region = copies.region;
    region.struct_size = sizeof region;
    region.extent[0] = dst.itemsize();
    region.extent[1] = region.extent[2] = 1;
    // A pitch must step over all that lies inside it.
    size_t dst_span = region.extent[0], src_span = region.extent[0], pitches = 0;
    for (const Dimension &dimension : layout_of({dst, src})) {
        const size_t size = dimension.size;
        const size_t dst_step = dimension.stride[0] * dst.itemsize();
        const size_t src_step = dimension.stride[1] * dst.itemsize();
        if (pitches == 0 && dst_step == dst_span && src_step == src_span) {
            region.extent[0] *= size;
        } else if (pitches < 2 && dst_step >= dst_span && src_step >= src_span) {
            region.dst_pitch[pitches] = dst_step;
            region.src_pitch[pitches] = src_step;
            region.extent[++pitches] = size;
        } else {
            copies.others.push_back(
                {dimension.size, {static_cast<int64_t>(dst_step), static_cast<int64_t>(src_step)}});
            continue;
        }
        dst_span += (size - 1) * dst_step;
        src_span += (size - 1) * src_step;
    }
    return copies;
}

axle_device *device_or_host(const at::Tensor &tensor)
{
    return tensor.is_cpu() ? nullptr : device_handle(tensor.device().index());
}

void queue_copies(axle_stream *stream, const at::Tensor &dst, const at::Tensor &src)
{
    const Copies copies = copies_of(dst, src);
    int64_t count = 1;
    for (const Dimension &dimension : copies.others)
        count *= dimension.size;
    dst.mutable_data_ptr(); // parts a lazy clone on the host from its twin
    char *const first_to = address_of(dst);
    const char *const first_from = address_of(src);
    for (int64_t i = 0; i < count; i++) {
        char *to = first_to;
        const char *from = first_from;
        int64_t rest = i;
        for (const Dimension &dimension : copies.others) {
            to += rest % dimension.size * dimension.stride[0];
            from += rest % dimension.size * dimension.stride[1];
            rest /= dimension.size;
        }
        check(axle_stream_copy_strided(stream, device_or_host(dst), to, device_or_host(src), from,
                                       &copies.region));
    }
}

// The source's stream copies, and the destination's is ordered with it on both sides.
void transfer_between_devices(const at::Tensor &dst, const at::Tensor &src)
{
    const c10::Stream reader = current_stream(src.device().index());
    const c10::Stream writer = current_stream(dst.device().index());
    wait_for_stream(reader, writer);
    queue_copies(stream_handle(reader), dst, src);
    wait_for_stream(writer, reader);
}

} // namespace

bool is_quick_to_transfer(const at::Tensor &dst, const at::Tensor &src)
{
    const auto [region, others] = copies_of(dst, src);
    return others.empty() && (region.extent[1] == 1 || region.extent[0] >= fair_row_bytes);
}

void transfer(const at::Tensor &dst, const at::Tensor &src, bool non_blocking)
{
    if (!dst.is_cpu() && !src.is_cpu())
        return transfer_between_devices(dst, src);
    const at::Tensor &host = dst.is_cpu() ? dst : src;
    const c10::Stream stream = current_stream((dst.is_cpu() ? src : dst).device().index());
    axle_stream *handle = stream_handle(stream);
    try {
        queue_copies(handle, dst, src);
    } catch (...) {
        await_stream(handle); // those that were queued still use the host's memory
        throw;
    }
    if (!non_blocking || !keep_pinned_for(host.storage().data_ptr(), stream))
        check(await_stream(handle));
}

} // namespace axle_torch
