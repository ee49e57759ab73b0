/* One stream copies and one computes. While a plate is being computed, the one before it is
 * downloaded and the one after it uploaded. Events order the two; the host waits only at the end.
 *
 *     copies:   up 0   up 1        down 0  up 2    down 1  up 3    ...
 *     compute:         plate 0 ... plate 1 ....... plate 2 ....... */
#include "heat.h"
#include "heat_kernels.h"

#include <stdio.h>
#include <string.h>

#define TRY(call)                     \
    do {                              \
        axle_status status_ = (call); \
        if (status_ != AXLE_OK)       \
            return status_;           \
    } while (0)

/* Room for one plate on the device. */
struct slot {
    void *grid[2];
    axle_event *uploaded, *computed;
};

struct solver {
    axle_device *device;
    struct problem problem;
    size_t bytes; /* of a plate */
    axle_module *module;
    axle_kernel *kernel;
    axle_kernel_info kernel_info;
    axle_stream *copies, *compute;
    axle_event *start, *end;
    struct slot slots[2];
    void *pinned;
};

static axle_status set_up(struct solver *s)
{
    TRY(axle_module_load(s->device, heat_kernels_images, heat_kernels_image_count, &s->module));
    TRY(axle_module_kernel(s->module, "heat_step", &s->kernel));
    s->kernel_info.struct_size = sizeof s->kernel_info;
    TRY(axle_kernel_get_info(s->kernel, &s->kernel_info));
    axle_stream_options urgent = {.struct_size = sizeof urgent, .priority = AXLE_PRIORITY_HIGH};
    TRY(axle_stream_create(s->device, &urgent, &s->copies));
    TRY(axle_stream_create(s->device, NULL, &s->compute));
    TRY(axle_event_create(s->device, AXLE_EVENT_TIMING, &s->start));
    TRY(axle_event_create(s->device, AXLE_EVENT_TIMING, &s->end));
    for (struct slot *slot = s->slots; slot < s->slots + 2; slot++) {
        TRY(axle_memory_alloc(s->device, s->bytes, AXLE_MEMORY_DEVICE, &slot->grid[0]));
        TRY(axle_memory_alloc(s->device, s->bytes, AXLE_MEMORY_DEVICE, &slot->grid[1]));
        TRY(axle_event_create(s->device, 0, &slot->uploaded));
        TRY(axle_event_create(s->device, 0, &slot->computed));
    }
    return axle_memory_alloc(s->device, s->bytes * (size_t)s->problem.plates, AXLE_MEMORY_PINNED,
                             &s->pinned);
}

/* Releases and frees take NULL, so this also undoes a set-up that failed halfway. */
static void tear_down(struct solver *s)
{
    axle_device_sync(s->device, AXLE_FOREVER);
    for (struct slot *slot = s->slots; slot < s->slots + 2; slot++) {
        axle_memory_free(s->device, slot->grid[0]);
        axle_memory_free(s->device, slot->grid[1]);
        axle_event_release(slot->uploaded);
        axle_event_release(slot->computed);
    }
    axle_memory_free(s->device, s->pinned);
    axle_event_release(s->start);
    axle_event_release(s->end);
    axle_stream_release(s->copies);
    axle_stream_release(s->compute);
    axle_module_release(s->module);
}

static void *on_host(const struct solver *s, int plate)
{
    return (char *)s->pinned + s->bytes * (size_t)plate;
}

static axle_status upload(struct solver *s, int plate)
{
    struct slot *slot = &s->slots[plate % 2];
    TRY(axle_stream_copy(s->copies, s->device, slot->grid[0], NULL, on_host(s, plate), s->bytes));
    /* The second grid needs the border too. */
    TRY(axle_stream_copy(s->copies, s->device, slot->grid[1], s->device, slot->grid[0], s->bytes));
    return axle_stream_record(s->copies, slot->uploaded);
}

static axle_status compute(struct solver *s, int plate, int steps)
{
    struct slot *slot = &s->slots[plate % 2];
    axle_launch launch = heat_launch(s->problem.size, s->kernel_info.max_group_threads);
    float rate = HEAT_RATE;
    TRY(axle_stream_wait(s->compute, slot->uploaded));
    if (plate == 0)
        TRY(axle_stream_record(s->compute, s->start));
    for (int i = 0; i < steps; i++) {
        axle_arg args[] = {AXLE_ARG_IN(slot->grid[i % 2]), AXLE_ARG_OUT(slot->grid[1 - i % 2]),
                           AXLE_ARG(s->problem.size), AXLE_ARG(rate)};
        TRY(axle_stream_launch(s->compute, s->kernel, &launch, args, 4));
    }
    return axle_stream_record(s->compute, slot->computed);
}

static axle_status download(struct solver *s, int plate)
{
    struct slot *slot = &s->slots[plate % 2];
    TRY(axle_stream_wait(s->copies, slot->computed));
    return axle_stream_copy(s->copies, NULL, on_host(s, plate), s->device,
                            slot->grid[s->problem.steps % 2], s->bytes);
}

static axle_status run_pipeline(struct solver *s)
{
    TRY(upload(s, 0));
    for (int plate = 0; plate < s->problem.plates; plate++) {
        TRY(compute(s, plate, s->problem.steps));
        if (plate + 1 < s->problem.plates)
            TRY(upload(s, plate + 1));
        TRY(download(s, plate));
    }
    TRY(axle_stream_record(s->compute, s->end));
    TRY(axle_stream_sync(s->compute, AXLE_FOREVER));
    return axle_stream_sync(s->copies, AXLE_FOREVER);
}

static axle_status solve(struct solver *s, float *plates, struct report *out)
{
    size_t all_bytes = s->bytes * (size_t)s->problem.plates;
    TRY(set_up(s));
    memcpy(s->pinned, plates, all_bytes);

    /* A driver may compile at the first launch, which is not what we want to time. */
    TRY(upload(s, 0));
    TRY(compute(s, 0, 1));
    TRY(axle_stream_sync(s->compute, AXLE_FOREVER));

    double began = heat_clock();
    TRY(run_pipeline(s));
    out->seconds = heat_clock() - began;
    int64_t kernel_ns;
    TRY(axle_event_elapsed(s->start, s->end, &kernel_ns));
    out->kernel_seconds = (double)kernel_ns * 1e-9;
    snprintf(out->image, sizeof out->image, "%s %s", s->kernel_info.format, s->kernel_info.target);
    memcpy(plates, s->pinned, all_bytes);
    return AXLE_OK;
}

bool heat_solve(axle_device *device, const struct problem *problem, float *plates,
                struct report *out)
{
    struct solver solver = {
        .device = device, .problem = *problem, .bytes = plate_cells(problem) * sizeof(float)};
    axle_status status = solve(&solver, plates, out);
    if (status != AXLE_OK)
        fprintf(stderr, "heat: %s: %s\n", axle_status_name(status), axle_last_error());
    tear_down(&solver);
    return status == AXLE_OK;
}
