#include "launch.hpp"

#include "devices.hpp"
#include "status.hpp"
#include "streams.hpp"

#include "torch_kernels.h"

#include <atomic>
#include <mutex>

namespace axle_torch
{
namespace
{

struct LoadedKernels {
    std::once_flag tried;
    std::optional<Kernels> kernels;
    std::atomic<bool> present;
};

Kernel find_kernel(axle_module *module, const char *name)
{
    axle_kernel *kernel = nullptr;
    axle_kernel_info info{};
    info.struct_size = sizeof info;
    check(axle_module_kernel(module, name, &kernel));
    check(axle_kernel_get_info(kernel, &info));
    return {kernel, info.max_group_threads};
}

std::optional<Kernels> load_kernels(c10::DeviceIndex device)
{
    axle_module *module = nullptr;
    const axle_status status = axle_module_load(device_handle(device), torch_kernels_images,
                                                torch_kernels_image_count, &module);
    if (status == AXLE_ERROR_BAD_IMAGE) {
        TORCH_WARN("all operators will fall back on axle:", +device, ": ", axle_last_error());
        return std::nullopt;
    }
    if (status == AXLE_ERROR_UNSUPPORTED)
        return std::nullopt;
    check(status);
    return Kernels{find_kernel(module, "fill"), find_kernel(module, "copy"),
                   find_kernel(module, "add"),  find_kernel(module, "mul"),
                   find_kernel(module, "relu"), find_kernel(module, "mm")};
}

// Some of the elements: as many as a layout has, from an offset into each tensor.
struct Part {
    Layout layout;
    PerOperand offset{};

    int64_t size(size_t dimension) const
    {
        return dimension < layout.size() ? layout[dimension].size : 1;
    }
};

// An element of several words gives one more dimension.
Layout layout_in_words(c10::ArrayRef<at::Tensor> tensors, int32_t width)
{
    Layout layout = layout_of(tensors);
    const int64_t words = static_cast<int64_t>(tensors[0].itemsize()) / width;
    if (words == 1)
        return layout;
    for (Dimension &dimension : layout)
        for (int64_t &stride : dimension.stride)
            stride *= words;
    layout.insert(layout.begin(), {words, {1, 1, 1}});
    return layout;
}

// Some drivers compile a kernel again for each shape of block, so there are only two.
axle_launch launch_with_block(const Kernel &kernel, const axle_device_info &info, const Part &all)
{
    axle_launch launch{};
    launch.struct_size = sizeof launch;
    const uint32_t threads = std::min({256U, kernel.max_threads, info.max_block[0]});
    const bool square =
        threads == 256 && info.max_block[1] >= 16 && all.size(0) < 128 && all.size(1) > 1;
    launch.block[0] = square ? 16 : threads;
    launch.block[1] = square ? 16 : 1;
    launch.block[2] = 1;
    return launch;
}

// Sets the grid, or gives a dimension that must be split first.
std::optional<size_t> fit_grid(axle_launch &launch, c10::DeviceIndex device, const Part &part)
{
    if (part.layout.size() > KERNEL_RANK)
        return part.layout.size() - 1;
    int64_t slices = 1;
    for (size_t i = 2; i < part.layout.size(); i++)
        slices *= part.size(i);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t groups = axis < 2 ? (part.size(axis) - 1) / launch.block[axis] + 1 : slices;
        if (groups > max_groups(device, axis, launch.block[axis]))
            return axis < 2 ? axis : part.layout.size() - 1;
        launch.grid[axis] = static_cast<uint32_t>(groups);
    }
    return std::nullopt;
}

Part slice_of(Part part, size_t dimension, int64_t first, int64_t count)
{
    for (size_t i = 0; i < max_operands; i++)
        part.offset[i] += first * part.layout[dimension].stride[i];
    part.layout[dimension].size = count;
    if (count == 1 && dimension + 1 == part.layout.size())
        part.layout.pop_back();
    return part;
}

void launch_part(const Kernel &kernel, const axle_launch &launch, const Part &part,
                 c10::ArrayRef<at::Tensor> tensors, int32_t width, c10::ArrayRef<axle_arg> values)
{
    extents all{};
    for (size_t i = 0; i < KERNEL_RANK; i++)
        all.size[i] = part.size(i);
    c10::SmallVector<axle_arg, 12> args{axle_arg AXLE_ARG(all)};
    std::array<Operand, max_operands> operands;
    for (size_t i = 0; i < tensors.size(); i++) {
        Operand &operand = operands[i];
        if (tensors[i].defined())
            operand = operand_of(tensors[i], width);
        operand.at.start += part.offset[i];
        for (size_t dimension = 0; dimension < part.layout.size(); dimension++)
            operand.at.stride[dimension] = part.layout[dimension].stride[i];
        args.push_back(i == 0 ? axle_arg AXLE_ARG_OUT(operand.pointer)
                              : axle_arg AXLE_ARG_IN(operand.pointer));
        args.push_back(AXLE_ARG(operand.at));
    }
    args.append(values.begin(), values.end());
    check(axle_stream_launch(stream_handle(current_stream(tensors[0].device().index())),
                             kernel.handle, &launch, args.data(), args.size()));
}

} // namespace

const Kernels *kernels_of(c10::DeviceIndex device)
{
    auto &loaded = state_of<LoadedKernels>(device);
    std::call_once(loaded.tried, [&] {
        loaded.kernels = load_kernels(device);
        loaded.present = loaded.kernels.has_value();
    });
    return loaded.present ? &*loaded.kernels : nullptr;
}

void await_launches_at_exit()
{
    constexpr uint64_t patience_ns = 5'000'000'000;
    if (!is_started() || is_in_bad_fork())
        return;
    for (c10::DeviceIndex device = 0; device < device_count(); device++)
        if (state_of<LoadedKernels>(device).present)
            axle_device_sync(device_handle(device), patience_ns);
}

int32_t word_width(const at::Tensor &tensor)
{
    const uintptr_t bits = reinterpret_cast<uintptr_t>(address_of(tensor)) | tensor.itemsize();
    return 1 << __builtin_ctzl(bits | 8);
}

Operand operand_of(const at::Tensor &tensor, int32_t width)
{
    const char *first = address_of(tensor);
    const uintptr_t past =
        reinterpret_cast<uintptr_t>(first) % device_info(tensor.device().index()).pointer_alignment;
    return {first - past, {static_cast<int64_t>(past) / width, {}}};
}

int64_t max_groups(c10::DeviceIndex device, int axis, uint32_t threads)
{
    const axle_device_info &info = device_info(device);
    const uint32_t by_threads = info.max_axis_threads ? info.max_axis_threads / threads : INT32_MAX;
    return std::min({info.max_grid[axis], by_threads, uint32_t{INT32_MAX}});
}

void launch_elementwise(const Kernel &kernel, c10::ArrayRef<at::Tensor> tensors, int32_t width,
                        c10::ArrayRef<axle_arg> values)
{
    if (tensors[0].numel() == 0)
        return;
    const c10::DeviceIndex device = tensors[0].device().index();
    c10::SmallVector<Part, 2> parts{Part{layout_in_words(tensors, width)}};
    axle_launch launch = launch_with_block(kernel, device_info(device), parts[0]);
    while (!parts.empty()) {
        const Part part = parts.pop_back_val();
        if (const std::optional<size_t> dimension = fit_grid(launch, device, part)) {
            const int64_t size = part.size(*dimension);
            parts.push_back(slice_of(part, *dimension, size / 2, size - size / 2));
            parts.push_back(slice_of(part, *dimension, 0, size / 2));
        } else {
            launch_part(kernel, launch, part, tensors, width, values);
        }
    }
}

} // namespace axle_torch
