// What torch.accelerator, torch.Stream, torch.Event and autograd call.
#include "allocator.hpp"
#include "devices.hpp"
#include "status.hpp"
#include "streams.hpp"
#include "waits.hpp"

#include <c10/core/impl/DeviceGuardImplInterface.h>

namespace axle_torch
{
namespace
{

axle_event *event_handle(void *event)
{
    return static_cast<axle_event *>(event);
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override
    {
        return device_type;
    }

    c10::DeviceIndex deviceCount() const noexcept override
    {
        try {
            return device_count();
        } catch (const std::exception &) {
            return 0; // any use of a device gives the reason
        }
    }

    c10::Device getDevice() const override
    {
        return {device_type, current_device()};
    }

    void setDevice(c10::Device device) const override
    {
        const c10::DeviceIndex index = or_current(device.index());
        device_handle(index);
        set_current_device(index);
    }

    void uncheckedSetDevice(c10::Device device) const noexcept override
    {
        if (device.index() >= 0 && device.index() < deviceCount())
            set_current_device(device.index());
    }

    c10::Device exchangeDevice(c10::Device device) const override
    {
        const c10::Device before = getDevice();
        setDevice(device);
        return before;
    }

    // Every plain type can be stored, and the CPU computes with it.
    c10::DeviceCapability getDeviceCapability(c10::Device device) const override
    {
        device_handle(or_current(device.index()));
        c10::DeviceCapability capability;
        for (int type = 0; type < c10::NumScalarTypes; type++)
            if (c10::isQIntType(static_cast<c10::ScalarType>(type)))
                capability.capability_data.capability_bits &= ~(uint64_t{1} << type);
        return capability;
    }

    void synchronizeDevice(c10::DeviceIndex device) const override
    {
        synchronize_device(or_current(device));
    }

    c10::Stream getStream(c10::Device device) const override
    {
        return current_stream(or_current(device.index()));
    }

    c10::Stream getDefaultStream(c10::Device device) const override
    {
        return default_stream(or_current(device.index()));
    }

    c10::Stream getNewStream(c10::Device device, int priority) const override
    {
        return next_stream(or_current(device.index()), priority);
    }

    c10::Stream getStreamFromGlobalPool(c10::Device device, bool high_priority) const override
    {
        return getNewStream(device, high_priority ? -1 : 0);
    }

    c10::Stream exchangeStream(c10::Stream stream) const override
    {
        const c10::Stream before = getStream(stream.device());
        set_current_stream(stream);
        return before;
    }

    void *getStreamNativeHandle(c10::Stream stream) const override
    {
        return stream_handle(stream);
    }

    bool queryStream(const c10::Stream &stream) const override
    {
        return is_ready(axle_stream_sync(stream_handle(stream), 0));
    }

    void synchronizeStream(const c10::Stream &stream) const override
    {
        check(await_stream(stream_handle(stream)));
    }

    void recordDataPtrOnStream(const c10::DataPtr &data, const c10::Stream &stream) const override
    {
        device_allocator().recordStream(data, stream);
    }

    // An event is made at its first record, and then belongs to that stream's device.
    void record(void **event, const c10::Stream &stream, c10::DeviceIndex device,
                c10::EventFlag flag) const override
    {
        TORCH_CHECK(device == -1 || device == stream.device_index(), "an event of axle:", +device,
                    " cannot be recorded on ", stream);
        axle_stream *handle = stream_handle(stream);
        const uint32_t flags = flag == c10::EventFlag::BACKEND_DEFAULT ? AXLE_EVENT_TIMING : 0;
        if (!*event)
            *event = create_event(or_current(stream.device_index()), flags).release();
        check(axle_stream_record(handle, event_handle(*event)));
    }

    void block(void *event, const c10::Stream &stream) const override
    {
        check(axle_stream_wait(stream_handle(stream), event_handle(event)));
    }

    bool queryEvent(void *event) const override
    {
        return is_ready(axle_event_sync(event_handle(event), 0));
    }

    void synchronizeEvent(void *event) const override
    {
        check(without_python_lock(
            [&] { return axle_event_sync(event_handle(event), AXLE_FOREVER); }));
    }

    double elapsedTime(void *start, void *end, c10::DeviceIndex) const override
    {
        int64_t nanoseconds = 0;
        check(axle_event_elapsed(event_handle(start), event_handle(end), &nanoseconds));
        return static_cast<double>(nanoseconds) / 1e6;
    }

    void destroyEvent(void *event, c10::DeviceIndex) const noexcept override
    {
        axle_event_release(event_handle(event));
    }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

} // namespace
} // namespace axle_torch
