#include "copy.h"

#include "arguments.h"

#include <string.h>

/* In bytes. */
struct axis {
    int64_t count, dst_step, src_step;
};

static bool is_plain_bytes(const struct layout *layout)
{
    return !layout->dtype.bits && layout->contiguous;
}

static bool require_same_shape(const struct layout *dst, const struct layout *src)
{
    if (dst->ndim == src->ndim && memcmp(dst->shape, src->shape, dst->ndim * sizeof(int64_t)) == 0)
        return true;
    PyObject *dst_shape = axes_to_tuple(dst->ndim, dst->shape);
    PyObject *src_shape = dst_shape ? axes_to_tuple(src->ndim, src->shape) : NULL;
    if (src_shape)
        (void)REFUSE_VALUE("dst has the shape %R, and src has %R", dst_shape, src_shape);
    DROP(src_shape);
    DROP(dst_shape);
    return false;
}

/* Plain bytes go with anything of their size. */
static bool check_match(const struct layout *dst, const struct layout *src)
{
    if (dst->read_only)
        return REFUSE_VALUE("dst is read-only");
    if (is_plain_bytes(dst) || is_plain_bytes(src))
        return dst->reach.size == src->reach.size ||
               REFUSE_VALUE("dst has %lld bytes, and src has %lld", (long long)dst->reach.size,
                            (long long)src->reach.size);
    if (!same_dtype(dst->dtype, src->dtype))
        return REFUSE(PyExc_TypeError, "dst is of %s, and src of %s", name_of(dst->dtype).text,
                      name_of(src->dtype).text);
    return require_same_shape(dst, src);
}

/* Those of more than one element, by their step in dst. Gives how many there are. */
static uint32_t list_axes(const struct layout *dst, const struct layout *src, struct axis *out)
{
    const struct layout *model = is_plain_bytes(dst) ? src : dst;
    int64_t size = item_size(model->dtype);
    int64_t packed[AXLE_TENSOR_MAX_DIMS];
    pack_strides(model->ndim, model->shape, packed);
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->ndim; i++) {
        if (model->shape[i] == 1)
            continue;
        struct axis axis = {model->shape[i],
                            (is_plain_bytes(dst) ? packed : dst->strides)[i] * size,
                            (is_plain_bytes(src) ? packed : src->strides)[i] * size};
        uint32_t at = count++;
        for (; at && out[at - 1].dst_step > axis.dst_step; at--)
            out[at] = out[at - 1];
        out[at] = axis;
    }
    return count;
}

/* Axle copies rows, and slices of rows, that follow one another upwards on both sides. */
static bool plan(const struct layout *dst, const struct layout *src, axle_region *out)
{
    if (!check_match(dst, src))
        return false;
    *out = (axle_region){sizeof *out, .extent = {(size_t)dst->reach.size, 1, 1}};
    if (dst->contiguous && src->contiguous)
        return true;
    struct axis axes[AXLE_TENSOR_MAX_DIMS];
    uint32_t count = list_axes(dst, src, axes);
    struct axis last = {item_size((is_plain_bytes(dst) ? src : dst)->dtype), 1, 1};
    out->extent[0] = (size_t)last.count;
    for (uint32_t i = 0, level = 0; i < count; i++) {
        struct axis axis = axes[i];
        /* These are within twice a buffer's reach, so they fit. */
        uint64_t dst_end = (uint64_t)last.count * (uint64_t)last.dst_step;
        uint64_t src_end = (uint64_t)last.count * (uint64_t)last.src_step;
        bool merges = (uint64_t)axis.dst_step == dst_end && (uint64_t)axis.src_step == src_end;
        if (axis.dst_step <= 0 || axis.src_step <= 0 || (uint64_t)axis.dst_step < dst_end ||
            (uint64_t)axis.src_step < src_end || (!merges && level == 2))
            return REFUSE_VALUE("the strides of dst and src do not make one 3-D copy, as when one "
                                "is reversed, transposed or broadcast; make it contiguous first");
        if (merges) {
            last.count *= axis.count;
        } else {
            last = axis;
            out->dst_pitch[level] = (size_t)axis.dst_step;
            out->src_pitch[level++] = (size_t)axis.src_step;
        }
        out->extent[level] = (size_t)last.count;
    }
    return true;
}

struct copy {
    struct operand dst, src;
    axle_region region;
};

/* With no stream it blocks. */
static axle_status perform(const struct copy *copy, axle_stream *stream)
{
    axle_device *to = copy->dst.memory ? memory_side(copy->dst.memory) : NULL;
    axle_device *from = memory_side(copy->src.memory);
    void *dst = copy->dst.layout->data;
    const void *src = copy->src.layout->data;
    const axle_region *region = &copy->region;
    if (region->extent[1] == 1)
        return stream ? axle_stream_copy(stream, to, dst, from, src, region->extent[0])
                      : axle_memory_copy(to, dst, from, src, region->extent[0]);
    return stream ? axle_stream_copy_strided(stream, to, dst, from, src, region)
                  : axle_memory_copy_strided(to, dst, from, src, region);
}

static bool read_copy(PyObject *args, PyObject *kwargs, Runtime *runtime, Queue *queue,
                      struct copy *out)
{
    PyObject *dst, *src;
    return PARSE(args, kwargs, "OO:copy", ("dst", "src"), &dst, &src) &&
           operand_read(dst, "dst", runtime, queue, &out->dst) &&
           operand_read(src, "src", runtime, queue, &out->src) &&
           plan(out->dst.layout, out->src.layout, &out->region);
}

static void clear_copy(struct copy *copy)
{
    memory_drop(copy->dst.memory);
    memory_drop(copy->src.memory);
}

PyObject *stream_copy(PyObject *self, PyObject *args, PyObject *kwargs)
{
    Queue *queue = queue_take(self);
    struct copy copy = {0};
    struct command command;
    bool ok = queue && read_copy(args, kwargs, queue->device->runtime, queue, &copy) &&
              QUEUE_COMMAND(&command, queue, perform(&copy, queue->handle));
    if (ok) {
        command_hold(&command, copy.dst.memory);
        command_hold(&command, copy.src.memory);
    }
    clear_copy(&copy);
    return queue_finish(queue, ok);
}

static bool copy_now(const struct copy *copy)
{
    axle_status status;
    if ((copy->dst.memory && !memory_wait(copy->dst.memory)) || !memory_wait(copy->src.memory))
        return false;
    WITHOUT_GIL(status = perform(copy, NULL));
    return succeeded(status);
}

PyObject *runtime_copy(PyObject *self, PyObject *args, PyObject *kwargs)
{
    struct copy copy = {0};
    bool ok = read_copy(args, kwargs, (Runtime *)self, NULL, &copy) && copy_now(&copy);
    clear_copy(&copy);
    return none_if(ok);
}

PyObject *buffer_to_bytes(PyObject *self, PyObject *ignored)
{
    int64_t size = ((Buffer *)self)->layout.reach.size;
    struct layout layout = {.ndim = 1, .shape = {size}};
    struct copy copy = {.dst.layout = &layout};
    PyObject *bytes = NULL;
    if (operand_read(self, "buffer", NULL, NULL, &copy.src) &&
        layout_complete(&layout, true, "buffer") && plan(&layout, copy.src.layout, &copy.region) &&
        (bytes = PyBytes_FromStringAndSize(NULL, size))) {
        layout.data = PyBytes_AsString(bytes);
        if (!copy_now(&copy))
            Py_CLEAR(bytes);
    }
    clear_copy(&copy);
    return bytes;
}

/* NumPy's numbers have the buffer protocol too, so only bytes are a pattern. */
static bool read_pattern(PyObject *value, axle_dtype dtype, union scalar *room,
                         const void **out_pattern, size_t *out_size)
{
    if (PyBytes_Check(value)) {
        *out_pattern = PyBytes_AsString(value);
        *out_size = (size_t)PyBytes_Size(value);
        return true;
    }
    if (!dtype.bits)
        dtype = (axle_dtype){kDLUInt, 8, 1};
    *out_pattern = room;
    *out_size = (size_t)item_size(dtype);
    return is_number(dtype) ? read_number(value, "value", dtype, room)
                            : REFUSE_TYPE(value, "value", "bytes, for this dtype");
}

PyObject *stream_fill(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *target, *value;
    Queue *queue =
        PARSE(args, kwargs, "OO:fill", ("dst", "value"), &target, &value) ? queue_take(self) : NULL;
    struct operand dst = {0};
    union scalar room;
    const void *pattern;
    size_t size;
    struct command command;
    bool ok = queue && operand_read(target, "dst", queue->device->runtime, queue, &dst) &&
              require_usable(&dst, queue->device, true, "dst") &&
              read_pattern(value, dst.layout->dtype, &room, &pattern, &size) &&
              QUEUE_COMMAND(&command, queue,
                            axle_stream_fill(queue->handle, dst.layout->data, pattern, size,
                                             (size_t)dst.layout->reach.size));
    if (ok)
        command_hold(&command, dst.memory);
    memory_drop(dst.memory);
    return queue_finish(queue, ok);
}
