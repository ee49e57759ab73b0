// torch.ops.axle: what the Python side calls. As operators, these need no Python headers, and their
// exceptions become Python's.
#include "allocator.hpp"
#include "devices.hpp"
#include "fallback.hpp"
#include "generator.hpp"
#include "launch.hpp"

namespace axle_torch
{
namespace
{

c10::DeviceIndex index_of(c10::Device device)
{
    TORCH_CHECK_VALUE(device.type() == device_type, "expected a device of Axle's, not ", device);
    return or_current(device.index());
}

TORCH_LIBRARY(axle, library)
{
    library.def("attach",
                [](int64_t runtime) { attach(reinterpret_cast<axle_runtime *>(runtime)); });
    library.def("await_launches_at_exit", await_launches_at_exit);
    library.def("is_started", is_started);
    library.def("is_in_bad_fork", is_in_bad_fork);
    library.def("device_count", [] { return int64_t{device_count()}; });
    library.def("device_name",
                [](c10::Device device) { return std::string(device_info(index_of(device)).name); });
    library.def("set_memory_limit", [](c10::Device device, int64_t bytes) {
        set_memory_limit(index_of(device), bytes);
    });
    library.def("default_generator",
                [](c10::Device device) { return default_generator(index_of(device)); });
    library.def("seed_all", [](int64_t seed) { seed_all(seed); });
    library.def("set_fallback_mode",
                [](int64_t mode) { set_fallback_mode(static_cast<FallbackMode>(mode)); });
    library.def("fallback_counts", [](bool reset) {
        c10::Dict<std::string, int64_t> counts;
        for (const auto &[name, count] : fallback_counts(reset))
            counts.insert(name, count);
        return counts;
    });
}

} // namespace
} // namespace axle_torch
