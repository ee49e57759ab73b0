/* What Axle adds to a vendor's call: the backend cuda beside direct calls, on the null driver. */
#include "sections.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLS = 200000,
    TARGET_NS = 20
};

static struct {
    int (*set_current)(void *);
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  void *, void **, void **);
    int (*copy)(void *, void *, size_t, void *);
    int (*record)(void *, void *);
    int (*wait)(void *, void *, unsigned);
    int (*sync)(void *);
} driver;

static axle_device *device;
static axle_stream *stream, *second_stream;
static axle_event *event;
static axle_kernel *kernel;
static char memory[2][64];

static void check(axle_status status)
{
    if (status != AXLE_OK)
        give_up("the null driver", axle_last_error());
}

static void axle_launches(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        void *x = memory[0];
        void *y = memory[1];
        axle_launch shape = {sizeof shape, .grid = {4, 1, 1}, .block = {256, 1, 1}};
        axle_arg args[] = {AXLE_ARG_IN(x), AXLE_ARG_OUT(y), AXLE_ARG(i)};
        check(axle_stream_launch(stream, kernel, &shape, args, 3));
        if (workload->sync_each == 1)
            check(axle_stream_sync(stream, AXLE_FOREVER));
    }
}

static void direct_launches(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        void *x = memory[0];
        void *y = memory[1];
        check(driver.launch(memory, 4, 1, 1, 256, 1, 1, 0, memory, (void *[]){&x, &y, &i}, NULL));
        if (workload->sync_each == 1)
            check(driver.sync(memory));
    }
}

static void axle_copies(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++)
        check(axle_stream_copy(stream, device, memory[0], NULL, memory[1], sizeof memory[0]));
}

static void direct_copies(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++)
        check(driver.copy(memory[0], memory[1], sizeof memory[0], memory));
}

static void axle_records(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        check(axle_stream_record(stream, event));
        if (workload->size == 2)
            check(axle_stream_wait(second_stream, event));
    }
}

static void direct_records(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        check(driver.record(memory[0], memory));
        if (workload->size == 2)
            check(driver.wait(memory[1], memory[0], 0));
    }
}

enum setting {
    PLAIN,
    NO_CONTEXT, /* the thread has none current, so each call sets it and puts it back */
    ADOPTED
};

static const struct row {
    const char *name;
    struct contender sides[2];
    struct workload workload; /* size counts the streams */
    enum setting setting;
    bool has_target;
} rows[] = {
#define SIDES(work)                 \
    {                               \
        {"Axle", axle_##work},      \
        {                           \
            "direct", direct_##work \
        }                           \
    }
    {"vendor launch", SIDES(launches), {.count = CALLS}, PLAIN, true},
    {"vendor copy", SIDES(copies), {.count = CALLS}, PLAIN, true},
    {"vendor record", SIDES(records), {.count = CALLS}, PLAIN, true},
    {"vendor launch, no context", SIDES(launches), {.count = CALLS}, NO_CONTEXT, true},
    {"vendor copy, no context", SIDES(copies), {.count = CALLS}, NO_CONTEXT, true},
    {"vendor record, no context", SIDES(records), {.count = CALLS}, NO_CONTEXT, true},
    {"vendor launch, adopted", SIDES(launches), {.count = CALLS}, ADOPTED, true},
    {"vendor launch, then sync", SIDES(launches), {.count = CALLS, .sync_each = 1}, PLAIN, false},
    {"vendor record, then wait", SIDES(records), {.count = CALLS, .size = 2}, PLAIN, false},
#undef SIDES
};

static void bind_direct_calls(void)
{
    void *library = dlopen(NULL_DRIVER, RTLD_NOW);
    if (!library)
        give_up("dlopen", dlerror());
    *(void **)&driver.set_current = dlsym(library, "cuCtxSetCurrent");
    *(void **)&driver.launch = dlsym(library, "cuLaunchKernel");
    *(void **)&driver.copy = dlsym(library, "cuMemcpyAsync");
    *(void **)&driver.record = dlsym(library, "cuEventRecord");
    *(void **)&driver.wait = dlsym(library, "cuStreamWaitEvent");
    *(void **)&driver.sync = dlsym(library, "cuStreamSynchronize");
}

/* With a signature, so that each launch is checked in full. */
static axle_module *load_module(void)
{
    static const axle_param params[] = {{AXLE_ARG_CONST_POINTER, 8, AXLE_TYPE_F32, 0, "x"},
                                        {AXLE_ARG_POINTER, 8, AXLE_TYPE_F32, 0, "y"},
                                        {AXLE_ARG_VALUE, 4, AXLE_TYPE_I32, 0, "n"}};
    axle_signature signature = {sizeof signature, 3, "kernel", params};
    axle_image images[] = {
        {sizeof *images, .format = "ptx", .data = "text", .size = 4},
        {sizeof *images, .format = "signatures", .data = &signature, .size = sizeof signature}};
    axle_module *module;
    check(axle_module_load(device, images, 2, &module));
    check(axle_module_kernel(module, "kernel", &kernel));
    return module;
}

static void run_row(const struct row *row, int samples)
{
    axle_runtime *runtime;
    axle_native_device native = {.struct_size = sizeof native};
    setenv("AXLE_CUDA_LIBRARY", NULL_DRIVER, 1);
    check(axle_runtime_create(NULL, &runtime));
    check(axle_device_find(runtime, "cuda", &device));
    check(axle_device_get_native(device, &native));
    axle_module *module = load_module();
    check(row->setting == ADOPTED ? axle_stream_adopt(device, memory, NULL, &stream)
                                  : axle_stream_create(device, NULL, &stream));
    check(axle_stream_create(device, NULL, &second_stream));
    check(axle_event_create(device, 0, &event));
    driver.set_current(row->setting == NO_CONTEXT ? NULL : native.context);

    struct result result = {row->name, .relation = ADDED,
                            .target = row->has_target ? TARGET_NS : 0};
    measure(&result, row->sides, 2, &row->workload, samples);
    report(&result);

    axle_event_release(event);
    axle_stream_release(second_stream);
    axle_stream_release(stream);
    axle_module_release(module);
    axle_runtime_release(runtime);
}

void overhead_run(int samples, const char *filter)
{
    report_section("What Axle adds to a vendor's call, on a driver that does nothing");
    bind_direct_calls();
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (strcasestr(rows[i].name, filter))
            run_row(&rows[i], samples);
}
