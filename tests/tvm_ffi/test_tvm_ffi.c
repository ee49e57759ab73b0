/* The binding from C: streams, devices and lifetimes. Python's tests have the arguments' types. */
#include "ffi_kernels.h"
#include "sim.h"
#include "support.h"

#include <axle/tvm_ffi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tvm/ffi/c_api.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <unistd.h>

#define INT(value)                     \
    {                                  \
        kTVMFFIInt, .v_int64 = (value) \
    }
#define REAL(value)                        \
    {                                      \
        kTVMFFIFloat, .v_float64 = (value) \
    }
#define POINTER(value)                     \
    {                                      \
        kTVMFFIOpaquePtr, .v_ptr = (value) \
    }
#define TENSOR(value)                         \
    {                                         \
        kTVMFFIDLTensorPtr, .v_ptr = &(value) \
    }
#define TEXT(value)                       \
    {                                     \
        kTVMFFIRawStr, .v_c_str = (value) \
    }
#define CALL(...) call((TVMFFIAny[]){__VA_ARGS__}, COUNT(((TVMFFIAny[]){__VA_ARGS__})))

enum {
    CUDA_UNKNOWN_ERROR = 999
};

static const axle_launch one_group = {sizeof one_group, .grid = {1, 1, 1}, .block = {32, 1, 1}};
static axle_runtime *runtime;

/* Calls "f". Gives "" or the exception's kind and message. */
static const char *call(TVMFFIAny *args, size_t count)
{
    static char words[512];
    TVMFFIObjectHandle function, error;
    TVMFFIAny result = {0};
    assert_int_equal(TVMFFIFunctionGetGlobal(&(TVMFFIByteArray){"f", 1}, &function), 0);
    int raised = TVMFFIFunctionCall(function, args, (int32_t)count, &result);
    TVMFFIObjectDecRef(function);
    if (!raised)
        return "";
    TVMFFIErrorMoveFromRaised(&error);
    const TVMFFIErrorCell *cell = (const void *)((char *)error + sizeof(TVMFFIObject));
    snprintf(words, sizeof words, "%.*s: %.*s", (int)cell->kind.size, cell->kind.data,
             (int)cell->message.size, cell->message.data);
    TVMFFIObjectDecRef(error);
    return words;
}

static axle_status offer(axle_device *device, const char *name, axle_tvm_options options)
{
    axle_module *module;
    assert_ok(axle_module_load(device, ffi_kernels_images, ffi_kernels_image_count, &module));
    options.struct_size = sizeof options;
    axle_status status = axle_tvm_register("f", kernel_named(module, name), &one_group, &options);
    axle_module_release(module);
    return status;
}

static axle_device *offer_on(const char *device_name, const char *name, axle_tvm_options options)
{
    axle_device *device = device_named(runtime, device_name);
    options.flags |= AXLE_TVM_REPLACE;
    assert_ok(offer(device, name, options));
    return device;
}

static DLTensor floats(void *data, DLDeviceType type, int32_t id)
{
    static int64_t shape[] = {2};
    return (DLTensor){data, {type, id}, 1, {kDLFloat, 32, 1}, shape, NULL, 0};
}

static void tensors_offset_alignment_and_device_count(void **state)
{
    offer_on("cpu", "axpy", (axle_tvm_options){0});
    float x[] = {1, 2, 3};
    float y[] = {10, 20};
    DLTensor from = floats(x, kDLCUDAHost, 0);
    DLTensor to = floats(y, kDLCPU, 0);
    from.byte_offset = 4;
    assert_string_equal(CALL(REAL(2), TENSOR(from), TENSOR(to), INT(2)), "");
    from.byte_offset = 2;
    assert_string_equal(CALL(REAL(2), TENSOR(from), TENSOR(to), INT(2)),
                        "ValueError: f: argument 1 (x) must be aligned to 4 bytes");
    from = floats(x, kDLCUDA, 1);
    assert_string_equal(CALL(REAL(2), TENSOR(from), TENSOR(to), INT(2)),
                        "ValueError: f: argument 1 (x) must be on cpu:0, not on cuda:1");
    assert_true(y[0] == 14 && y[1] == 26);
}

static void call_with_a_stream_only_queues(void **state)
{
    axle_stream *stream = new_stream(offer_on("cpu", "axpy", (axle_tvm_options){0}), 0);
    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_stream_call(stream, gate_pass, &gate));
    float x = 1;
    float y = 0;
    assert_string_equal(CALL(REAL(2), POINTER(&x), POINTER(&y), INT(1), POINTER(stream)), "");
    assert_int_equal(TVMFFIEnvSetStream(kDLCPU, 0, stream, NULL), 0);
    assert_string_equal(CALL(REAL(3), POINTER(&x), POINTER(&y), INT(1)), "");
    assert_int_equal(TVMFFIEnvSetStream(kDLCPU, 0, NULL, NULL), 0);
    assert_contains(CALL(REAL(4), POINTER(&x), POINTER(&y), INT(1), POINTER(runtime)),
                    "ValueError: f: stream must be a stream, but is a runtime");
    assert_true(y == 0);
    gate_open(&gate);
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_true(y == 5);
    axle_stream_release(stream);
}

static axle_status double_the_width(void *user, const axle_arg *args, uint32_t count,
                                    axle_launch *launch)
{
    launch->grid[2] = 2 * launch->grid[0];
    return launch->grid[1] < 9 ? AXLE_OK : axle_fail(AXLE_ERROR_LIMIT, "too high");
}

static void count_release(void *user)
{
    ++*(int *)user;
}

static void grid_comes_from_arguments_and_the_callback(void **state)
{
    offer_on("cpu", "note_grid", (axle_tvm_options){.grid_args = 2, .shape = double_the_width});
    uint32_t grid[3];
    assert_string_equal(CALL(POINTER(grid), INT(3), INT(4)), "");
    assert_string_equal(CALL(POINTER(grid), INT(1), INT(9)), "ValueError: f: too high");
    assert_memory_equal(grid, ((uint32_t[]){3, 4, 6}), sizeof grid);
}

static void user_is_released_when_the_function_is_gone(void **state)
{
    int releases = 0;
    axle_tvm_options options = {.user = &releases, .release_user = count_release};
    axle_device *device = offer_on("cpu", "axpy", options);
    assert_fails(offer(device, "axpy", options), AXLE_ERROR_INVALID_STATE, "already registered");
    assert_int_equal(releases, 0);
    offer_on("cpu", "axpy", (axle_tvm_options){0});
    assert_int_equal(releases, 1);
}

static void bad_registrations_are_refused(void **state)
{
    axle_device *cpu = device_named(runtime, "cpu");
    assert_status(offer(cpu, "axpy", (axle_tvm_options){.flags = 4}), AXLE_ERROR_UNSUPPORTED);
    assert_fails(offer(cpu, "axpy", (axle_tvm_options){.grid_args = 4}),
                 AXLE_ERROR_INVALID_ARGUMENT, "grid_args");
    axle_module *good;
    assert_ok(axle_module_load(cpu, ffi_kernels_images, ffi_kernels_image_count, &good));
    assert_fails(axle_tvm_register("g", kernel_named(good, "axpy"), &one_group,
                                   &(axle_tvm_options){.struct_size = UINT32_MAX}),
                 AXLE_ERROR_INVALID_ARGUMENT, "struct_size");
    axle_module_release(good);
    assert_fails(axle_tvm_register("g", NULL, &one_group, NULL), AXLE_ERROR_INVALID_ARGUMENT,
                 "NULL");
    assert_fails(axle_tvm_register_triton("g", NULL, one_group.grid, NULL),
                 AXLE_ERROR_INVALID_ARGUMENT, "NULL");
    assert_status(axle_tvm_forget_stream(NULL, NULL), AXLE_ERROR_INVALID_ARGUMENT);

    axle_image image = image_from_file(RAW_KERNELS_1);
    axle_module *module;
    assert_ok(axle_module_load(cpu, &image, 1, &module));
    assert_fails(axle_tvm_register("g", kernel_named(module, "answer"), &one_group, NULL),
                 AXLE_ERROR_UNSUPPORTED, "the signature of answer is not known");
    axle_module_release(module);
    free((void *)image.data);
}

static const struct sim_control *simulator(void)
{
    bool has_image = false;
    for (uint32_t i = 0; i < ffi_kernels_image_count; i++)
        has_image |= strcmp(ffi_kernels_images[i].format, "ptx") == 0 ||
                     strcmp(ffi_kernels_images[i].format, "cubin") == 0;
    if (!has_image) {
        print_message("SKIPPED a vendor's streams: there is no CUDA compiler\n");
        skip();
    }
    return dlsym(dlopen(getenv("AXLE_CUDA_LIBRARY"), RTLD_NOW), "sim_control");
}

/* The simulator is paused, so a stream is busy only if it has got the launch. */
static void vendors_stream_is_the_argument_the_environments_or_the_default(void **state)
{
    const struct sim_control *sim = simulator();
    axle_device *gpu = offer_on("cuda:1", "axpy", (axle_tvm_options){0});
    axle_stream *streams[3] = {new_stream(gpu, 0), new_stream(gpu, 0)};
    void *handles[2];
    assert_ok(axle_stream_adopt(gpu, NULL, NULL, &streams[2]));
    for (int i = 0; i < 2; i++)
        assert_ok(axle_stream_get_native(streams[i], &handles[i]));
    float values[] = {1, 0};
    void *memory;
    assert_ok(axle_memory_alloc(gpu, sizeof values, AXLE_MEMORY_DEVICE, &memory));
    assert_ok(axle_memory_copy(gpu, memory, NULL, values, sizeof values));
    DLTensor x = floats(memory, kDLCUDA, 1);
    TVMFFIAny args[] = {REAL(2), TENSOR(x), POINTER((float *)memory + 1), INT(1),
                        INT((intptr_t)handles[0])};

    for (int turn = 0; turn < 3; turn++) {
        assert_int_equal(TVMFFIEnvSetStream(kDLCUDA, 1, turn < 2 ? handles[1] : NULL, NULL), 0);
        sim->pause();
        assert_string_equal(call(args, turn == 0 ? 5 : 4), "");
        for (int i = 0; i < 3; i++)
            assert_status(axle_stream_sync(streams[i], 0), i == turn ? AXLE_NOT_READY : AXLE_OK);
        sim->resume();
        assert_ok(axle_stream_sync(streams[turn], AXLE_FOREVER));
    }
    assert_ok(axle_memory_copy(NULL, values, gpu, memory, sizeof values));
    assert_true(values[1] == 6);
    x.device.device_id = 0;
    assert_contains(call(args, 4), "must be on cuda:1, not on cuda:0");

    /* The simulator aborts if a destroyed stream is touched. */
    for (int i = 0; i < 3; i++) {
        assert_ok(axle_tvm_forget_stream(gpu, i < 2 ? handles[i] : NULL));
        axle_stream_release(streams[i]);
    }
    assert_ok(axle_device_sync(gpu, AXLE_FOREVER));
}

static void flag_makes_a_vendors_device_take_axles_streams(void **state)
{
    simulator();
    axle_device *gpu = offer_on("cuda", "note_grid",
                                (axle_tvm_options){.flags = AXLE_TVM_AXLE_STREAMS, .grid_args = 1});
    axle_stream *stream = new_stream(gpu, 0);
    uint32_t *grid;
    assert_ok(axle_memory_alloc(gpu, 3 * sizeof *grid, AXLE_MEMORY_PINNED, (void **)&grid));
    assert_string_equal(CALL(POINTER(grid), INT(2), POINTER(stream)), "");
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_int_equal(grid[0], 2);
    assert_string_equal(CALL(POINTER(grid), INT(3)), "");
    assert_int_equal(grid[0], 3);
    axle_stream_release(stream);
}

/* Nobody can sync the stream that stands for the vendor's, so a failure must not stick to it. */
static void drivers_failure_is_raised_and_spares_later_calls(void **state)
{
    const struct sim_control *sim = simulator();
    axle_device *gpu = offer_on("cuda", "note_grid", (axle_tvm_options){.grid_args = 1});
    uint32_t *grid;
    assert_ok(axle_memory_alloc(gpu, 3 * sizeof *grid, AXLE_MEMORY_PINNED, (void **)&grid));
    sim->fail_call("cuLaunchKernel", 0, SIM_ALWAYS, CUDA_UNKNOWN_ERROR);
    const char *raised = CALL(POINTER(grid), INT(2));
    sim->reset();
    assert_contains(raised, "RuntimeError: f: ");
    assert_contains(raised, "note_grid");
    assert_string_equal(CALL(POINTER(grid), INT(3)), "");
    assert_ok(axle_device_sync(gpu, AXLE_FOREVER));
    assert_int_equal(grid[0], 3);

    /* This one happens outside any call, and Axle skips the next launch for it (S6). */
    assert_string_equal(CALL(POINTER(grid), INT(3)), "");
    sim->fail_call("cuEventRecord", 0, SIM_ALWAYS, CUDA_UNKNOWN_ERROR);
    sim->fail_call("cuStreamSynchronize", 0, SIM_ALWAYS, CUDA_UNKNOWN_ERROR);
    axle_device_sync(gpu, AXLE_FOREVER);
    sim->reset();
    assert_contains(CALL(POINTER(grid), INT(4)), "RuntimeError: f: ");
    assert_string_equal(CALL(POINTER(grid), INT(5)), "");
    assert_ok(axle_device_sync(gpu, AXLE_FOREVER));
    assert_int_equal(grid[0], 5);
}

static void first_call_may_be_in_a_foreign_capture(void **state)
{
    simulator();
    void *cuda = dlopen(getenv("AXLE_CUDA_LIBRARY"), RTLD_NOW);
    int (*begin)(void *, int), (*end)(void *, void **), (*destroy)(void *), (*enter)(void *);
    *(void **)&enter = dlsym(cuda, "cuCtxSetCurrent");
    *(void **)&begin = dlsym(cuda, "cuStreamBeginCapture_v2");
    *(void **)&end = dlsym(cuda, "cuStreamEndCapture");
    *(void **)&destroy = dlsym(cuda, "cuGraphDestroy");
    axle_device *gpu = offer_on("cuda", "note_grid", (axle_tvm_options){0});
    axle_stream *stream = new_stream(gpu, 0);
    void *handle, *graph;
    uint32_t *grid;
    assert_ok(axle_memory_alloc(gpu, 3 * sizeof *grid, AXLE_MEMORY_PINNED, (void **)&grid));
    grid[0] = 0;
    assert_ok(axle_stream_get_native(stream, &handle));
    axle_native_device native = {.struct_size = sizeof native};
    assert_ok(axle_device_get_native(gpu, &native));
    assert_int_equal(enter(native.context), 0);
    assert_int_equal(begin(handle, 0), 0);
    assert_string_equal(CALL(POINTER(grid), POINTER(handle)), "");
    assert_int_equal(end(handle, &graph), 0);
    assert_int_equal(destroy(graph), 0);
    assert_int_equal(enter(NULL), 0);
    assert_ok(axle_tvm_forget_stream(gpu, handle));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_int_equal(grid[0], 0);
    axle_stream_release(stream);
}

struct forgetter {
    axle_device *device; /* or NULL, to let the device's last function go */
    pthread_t thread;
    atomic_int id;
    atomic_bool returned;
    struct gate end;
};

static void *forget_default_stream(void *pointer)
{
    struct forgetter *forgetter = pointer;
    TVMFFIObjectHandle other;
    TVMFFIFunctionGetGlobal(&(TVMFFIByteArray){"ffi.Array", 9}, &other);
    atomic_store(&forgetter->id, gettid());
    if (forgetter->device)
        axle_tvm_forget_stream(forgetter->device, NULL);
    else
        TVMFFIFunctionSetGlobal(&(TVMFFIByteArray){"f", 1}, other, 1);
    atomic_store(&forgetter->returned, true);
    TVMFFIObjectDecRef(other);
    gate_pass(&forgetter->end, AXLE_OK);
    return NULL;
}

/* Its caller goes on to destroy the stream (V3). */
static void forgetting_waits_for_a_release_on_another_thread(void **state)
{
    const struct sim_control *sim = simulator();
    for (int by_function = 0; by_function < 2; by_function++) {
        axle_device *gpu = offer_on("cuda", "axpy", (axle_tvm_options){0});
        sim->pause();
        assert_string_equal(CALL(REAL(2), POINTER(NULL), POINTER(NULL), INT(0)), "");
        struct forgetter both[2] = {{.device = by_function ? NULL : gpu}, {.device = gpu}};
        for (int i = 0; i < 2; i++) {
            gate_init(&both[i].end);
            pthread_create(&both[i].thread, NULL, forget_default_stream, &both[i]);
            await_sleep(&both[i].id);
        }
        bool early = atomic_load(&both[1].returned);
        sim->resume();
        for (int i = 0; i < 2; i++) {
            gate_open(&both[i].end);
            pthread_join(both[i].thread, NULL);
        }
        assert_false(early);
    }
}

/* The real exporter's cubin, of which the simulator sees the launch. Only the variant for a `bias`
 * of None drops that parameter. */
static void exported_kernel_gets_its_variant(void **state)
{
    const struct sim_control *sim =
        dlsym(dlopen(getenv("AXLE_CUDA_LIBRARY"), RTLD_NOW), "sim_control");
    axle_device *gpu = device_named(runtime, "cuda");
    axle_triton_kernel *kernel;
    assert_ok(axle_triton_load_folder(gpu, *state, &kernel));
    axle_tvm_options options = {sizeof options, .grid_args = 1};
    assert_ok(axle_tvm_register_triton("f", kernel, one_group.grid, &options));
    axle_triton_release(kernel);
    void *memory;
    assert_ok(axle_memory_alloc(gpu, 8, AXLE_MEMORY_DEVICE, &memory));
    DLTensor x = floats(memory, kDLCUDA, 0);
    TVMFFIAny args[] = {TENSOR(x),
                        TENSOR(x),
                        INT(2),
                        TEXT("relu"),
                        TEXT("fp16"),
                        REAL(0.5),
                        {kTVMFFIBool, .v_int64 = 1},
                        INT(7)};
    static struct sim_launch seen;
    for (size_t pointers = 2; pointers > 0; pointers--) {
        assert_string_equal(call(args, COUNT(args)), "");
        sim->last_launch(&seen);
        assert_string_equal(seen.kernel, "choices");
        assert_int_equal(seen.grid[0], 7);
        assert_memory_equal(seen.arguments, ((void *[]){memory, memory}), 8 * pointers);
        assert_memory_equal(seen.arguments + 8 * pointers, &(int32_t){2}, 4);
        args[1] = (TVMFFIAny){.type_index = kTVMFFINone};
    }
    args[3] = (TVMFFIAny)TEXT("gelu");
    assert_contains(call(args, COUNT(args)), "ValueError: f: no variant of choices");
    assert_ok(axle_device_sync(gpu, AXLE_FOREVER));
}

/* With the folder of the export `choices`, it tests only that. */
int main(int argc, char **argv)
{
    const struct CMUnitTest with_export[] = {
        cmocka_unit_test_prestate(exported_kernel_gets_its_variant, argv[1])};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_offset_alignment_and_device_count),
        cmocka_unit_test(call_with_a_stream_only_queues),
        cmocka_unit_test(grid_comes_from_arguments_and_the_callback),
        cmocka_unit_test(user_is_released_when_the_function_is_gone),
        cmocka_unit_test(bad_registrations_are_refused),
        cmocka_unit_test(vendors_stream_is_the_argument_the_environments_or_the_default),
        cmocka_unit_test(flag_makes_a_vendors_device_take_axles_streams),
        cmocka_unit_test(drivers_failure_is_raised_and_spares_later_calls),
        cmocka_unit_test(first_call_may_be_in_a_foreign_capture),
        cmocka_unit_test(forgetting_waits_for_a_release_on_another_thread),
    };
    runtime = new_runtime();
    int failures = argc > 1 ? cmocka_run_group_tests(with_export, NULL, NULL)
                            : cmocka_run_group_tests(tests, NULL, NULL);
    axle_runtime_release(runtime);
    return failures;
}
