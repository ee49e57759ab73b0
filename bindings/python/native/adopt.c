/* Wrapping a vendor's stream. A driver trusts the handle, so one that is known to be wrong is
 * refused here. */
#include "queue.h"

#include <string.h>

struct adoption {
    void *native;
    Queue *lender;
    bool is_axles;
};

static void compare_handles(Queue *queue, void *context)
{
    struct adoption *adoption = context;
    adoption->is_axles |= queue->handle == adoption->native;
    if (queue->has_native && !queue->adopted && queue->native == adoption->native &&
        !adoption->lender)
        adoption->lender = SHARE(queue);
}

static bool read_adoption(PyObject *value, struct adoption *out)
{
    enum {
        FIRST_ADDRESS = 4096
    };
    uint64_t number;
    if (PyBool_Check(value))
        return REFUSE_TYPE(value, "adopt", "a vendor's handle");
    if (!read_unsigned(value, "adopt", UINTPTR_MAX, &number))
        return false;
    if (number && number < FIRST_ADDRESS)
        return REFUSE_VALUE("adopt must be a vendor's handle, or 0 for its default stream, not %d",
                            (int)number);
    out->native = (void *)number;
    ledgers_visit(compare_handles, out);
    return !out->is_axles ||
           REFUSE_VALUE("adopt is a Stream's handle; take_native() gives the vendor's");
}

static axle_status adopt(const Device *device, const struct adoption *adoption,
                         const axle_stream_options *options, axle_stream **out)
{
    axle_native_device ours = {.struct_size = sizeof ours};
    axle_native_device theirs = ours;
    const Device *origin = adoption->lender ? adoption->lender->device : NULL;
    if (origin && axle_device_get_native(device->handle, &ours) == AXLE_OK &&
        axle_device_get_native(origin->handle, &theirs) == AXLE_OK &&
        strcmp(ours.api, theirs.api) != 0)
        return axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "adopt is a stream of %s, not of %s",
                         origin->name, device->name);
    return axle_stream_adopt(device->handle, adoption->native, options, out);
}

Queue *queue_adopt(Device *device, PyObject *native, const axle_stream_options *options)
{
    struct adoption adoption = {0};
    axle_stream *handle = NULL;
    axle_status status = STATUS_RAISED;
    if (read_adoption(native, &adoption))
        WITHOUT_GIL(status = adopt(device, &adoption, options, &handle));
    Queue *queue = succeeded(status) ? queue_new(device, handle) : NULL;
    if (!queue) {
        DROP(adoption.lender);
        return NULL;
    }
    queue->adopted = queue->has_native = true;
    queue->native = adoption.native;
    queue->lender = adoption.lender;
    return queue;
}
