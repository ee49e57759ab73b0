/* libaxle-dlpack, on the CPU, the minimal backend and the simulated CUDA and HIP drivers. */
#include "support.h"

#include <axle/dlpack.h>
#include <dlpack/dlpack.h>

static axle_runtime *runtime;
static float numbers[6];
static const int64_t shape[] = {2, 3};

static axle_tensor floats(axle_device *device, void *data)
{
    return (axle_tensor){sizeof(axle_tensor), .device = device,
                         .data = data,        .dtype = axle_dlpack_dtype(AXLE_TYPE_F32),
                         .ndim = 2,           .shape = shape};
}

static void count(void *user)
{
    atomic_fetch_add((atomic_int *)user, 1);
}

static void both_structs_go_out_and_come_back(void **state)
{
    atomic_int releases = 0;
    axle_tensor tensor = floats(NULL, numbers);
    axle_tensor back = {.struct_size = sizeof back};
    DLManagedTensor *legacy;
    assert_ok(axle_dlpack_export_legacy(&tensor, count, &releases, &legacy));
    const DLTensor *seen = &legacy->dl_tensor;
    assert_true(seen->device.device_type == kDLCPU && seen->dtype.code == kDLFloat);
    assert_true(seen->shape != shape && seen->strides[0] == 3 && seen->strides[1] == 1);
    legacy->dl_tensor.byte_offset = 4;
    assert_ok(axle_dlpack_import_legacy(NULL, legacy, &back));
    assert_true(back.data == &numbers[1] && !back.device && back.shape[1] == 3);
    legacy->deleter(legacy);

    tensor.flags = AXLE_TENSOR_READ_ONLY;
    tensor.strides = (int64_t[]){1, 2};
    DLManagedTensorVersioned *versioned;
    assert_fails(axle_dlpack_export_legacy(&tensor, count, &releases, &legacy),
                 AXLE_ERROR_UNSUPPORTED, "read-only");
    assert_ok(axle_dlpack_export(&tensor, count, &releases, &versioned));
    assert_ok(axle_dlpack_import(NULL, versioned, &back));
    assert_true(back.flags == AXLE_TENSOR_READ_ONLY && back.strides[1] == 2 &&
                back.dtype.bits == 32);
    assert_int_equal(releases, 1);
    versioned->deleter(versioned);
    assert_int_equal(releases, 2);
}

static void bad_tensors_are_refused(void **state)
{
    const DLManagedTensorVersioned good = {
        .version = {1, 99},
        .dl_tensor = {numbers, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, (int64_t *)shape, NULL, 0}};
    axle_tensor out = {.struct_size = sizeof out};
    DLManagedTensorVersioned bad;
#define REFUSES(change, status, words) \
    bad = good, bad.change;            \
    assert_fails(axle_dlpack_import(NULL, &bad, &out), status, words)
    REFUSES(version.major = 2, AXLE_ERROR_UNSUPPORTED, "DLPack 2");
    REFUSES(flags = UINT64_C(1) << 40, AXLE_ERROR_UNSUPPORTED, "flag");
    REFUSES(dl_tensor.ndim = -1, AXLE_ERROR_LIMIT, "-1 axes");
    REFUSES(dl_tensor.ndim = AXLE_TENSOR_MAX_DIMS + 1, AXLE_ERROR_LIMIT, "65 axes");
    REFUSES(dl_tensor.shape = NULL, AXLE_ERROR_INVALID_ARGUMENT, "shape");
    REFUSES(dl_tensor.data = NULL, AXLE_ERROR_INVALID_ARGUMENT, "data");
    REFUSES(dl_tensor.dtype.lanes = 0, AXLE_ERROR_INVALID_ARGUMENT, "lanes");
    REFUSES(dl_tensor.shape = ((int64_t[]){0, -1}), AXLE_ERROR_INVALID_ARGUMENT, "negative");
    REFUSES(dl_tensor.strides = ((int64_t[]){1, INT64_MIN}), AXLE_ERROR_INVALID_ARGUMENT,
            "overflow");
    REFUSES(dl_tensor.device.device_type = kDLOpenCL, AXLE_ERROR_UNSUPPORTED, "type 4");
    REFUSES(dl_tensor.device.device_type = kDLCUDA, AXLE_ERROR_INVALID_ARGUMENT, "not on the host");
    assert_null(out.data);
    assert_ok(axle_dlpack_import(NULL, &good, &out));
}

static void struct_sizes_are_bounded(void **state)
{
    struct {
        axle_tensor tensor;
        uint64_t later;
    } grown = {floats(NULL, numbers), 1};
    DLManagedTensorVersioned *managed;
    grown.tensor.struct_size = sizeof grown;
    assert_status(axle_dlpack_export(&grown.tensor, NULL, NULL, &managed), AXLE_ERROR_UNSUPPORTED);
    grown.later = 0;
    assert_ok(axle_dlpack_export(&grown.tensor, NULL, NULL, &managed));
    grown.tensor.struct_size = UINT32_MAX;
    assert_fails(axle_dlpack_import(NULL, managed, &grown.tensor), AXLE_ERROR_INVALID_ARGUMENT,
                 "struct_size");
    managed->deleter(managed);
    assert_fails(axle_dlpack_export(&grown.tensor, NULL, NULL, &managed),
                 AXLE_ERROR_INVALID_ARGUMENT, "struct_size");
}

static void devices_have_names_that_lead_back(void **state)
{
    const struct {
        const char *name;
        uint32_t kind;
        int32_t type, id;
    } cases[] = {{"cpu", AXLE_MEMORY_DEVICE, kDLCPU, 0},
                 {"cuda:1", AXLE_MEMORY_DEVICE, kDLCUDA, 1},
                 {"cuda:1", AXLE_MEMORY_SHARED, kDLCUDAManaged, 1},
                 {"cuda:1", AXLE_MEMORY_PINNED, kDLCPU, 0},
                 {"hip:1", AXLE_MEMORY_DEVICE, kDLROCM, 1},
                 {"minimal", AXLE_MEMORY_DEVICE, kDLExtDev, -1}};
    axle_device *found;
    for (size_t i = 0; i < COUNT(cases); i++) {
        axle_device *device = device_named(runtime, cases[i].name);
        int32_t type, id;
        assert_ok(axle_dlpack_get_device(device, cases[i].kind, &type, &id));
        assert_true(type == cases[i].type && (id == cases[i].id || cases[i].id < 0));
        assert_ok(axle_dlpack_find_device(runtime, type, id, &found));
        assert_ptr_equal(found, type == kDLCPU ? NULL : device);
    }
    assert_status(axle_dlpack_find_device(runtime, kDLCUDA, INT32_MAX, &found),
                  AXLE_ERROR_NOT_FOUND);
    assert_status(axle_dlpack_find_device(runtime, kDLExtDev, -1, &found), AXLE_ERROR_NOT_FOUND);
}

static void an_extension_devices_tensor_must_be_this_runtimes(void **state)
{
    axle_runtime *own = new_runtime();
    assert_ok(axle_backend_load(own, MINIMAL_PLUGIN, NULL));
    axle_device *device = device_named(own, "minimal");
    void *memory;
    assert_ok(axle_memory_alloc(device, sizeof numbers, AXLE_MEMORY_DEVICE, &memory));
    axle_tensor tensor = floats(device, memory);
    DLManagedTensorVersioned *managed;
    assert_ok(axle_dlpack_export(&tensor, NULL, NULL, &managed));
    axle_runtime_release(own); /* the tensor keeps it */
    assert_ok(axle_dlpack_import(device, managed, &tensor));
    assert_ptr_equal(tensor.device, device);
    assert_fails(axle_dlpack_import(device_named(runtime, "minimal"), managed, &tensor),
                 AXLE_ERROR_INVALID_ARGUMENT, "not within");
    managed->dl_tensor.byte_offset = 4;
    assert_fails(axle_dlpack_import(device, managed, &tensor), AXLE_ERROR_INVALID_ARGUMENT,
                 "not within");
    managed->deleter(managed);
}

static void a_deleter_waits_for_the_stream_even_if_it_fails(void **state)
{
    atomic_int releases = 0;
    axle_tensor tensor = floats(NULL, numbers);
    DLManagedTensorVersioned *versioned;
    DLManagedTensor *legacy;
    assert_ok(axle_dlpack_export(&tensor, count, &releases, &versioned));
    assert_ok(axle_dlpack_export_legacy(&tensor, count, &releases, &legacy));
    axle_stream *stream = new_stream(device_named(runtime, "cpu"), 0);
    axle_graph *graph;
    assert_ok(axle_stream_begin_capture(stream, NULL));
    assert_status(axle_dlpack_delete(stream, versioned), AXLE_ERROR_INVALID_STATE);
    assert_ok(axle_stream_end_capture(stream, &graph));
    axle_graph_release(graph);

    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_stream_call(stream, gate_pass, &gate));
    assert_ok(axle_dlpack_delete(stream, versioned));
    assert_ok(axle_stream_call(stream, return_status, (void *)AXLE_ERROR_LIMIT));
    assert_ok(axle_dlpack_delete_legacy(stream, legacy));
    gate_await(&gate);
    assert_int_equal(releases, 0);
    gate_open(&gate);
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_LIMIT);
    assert_int_equal(releases, 2);
    axle_stream_release(stream);
}

static axle_status note(void *user, int64_t number)
{
    *(int64_t *)user = number;
    return AXLE_OK;
}

static int64_t number_of(axle_stream *stream, int32_t type)
{
    int64_t number = 0;
    assert_ok(axle_dlpack_name_stream(stream, type, note, &number));
    return number;
}

/* NULL if the number names no stream. */
static void *native_for(axle_device *device, int64_t number)
{
    axle_stream *stream;
    void *native = NULL;
    assert_ok(axle_dlpack_open_stream(device, number, &stream));
    if (stream)
        assert_ok(axle_stream_get_native(stream, &native));
    axle_stream_release(stream);
    return native;
}

static void vendors_streams_go_by_their_handles(void **state)
{
    for (int is_hip = 0; is_hip < 2; is_hip++) {
        axle_device *device = device_named(runtime, is_hip ? "hip" : "cuda");
        int32_t type = is_hip ? kDLROCM : kDLCUDA;
        axle_stream *stream = new_stream(device, 0), *opened;
        int64_t number = number_of(stream, type);
        void *native;
        assert_ok(axle_stream_get_native(stream, &native));
        assert_true(number == (intptr_t)native && native_for(device, number) == native);
        assert_status(axle_dlpack_name_stream(stream, is_hip ? kDLCUDA : kDLROCM, note, &number),
                      AXLE_ERROR_INVALID_ARGUMENT);
        assert_status(axle_dlpack_open_stream(device, is_hip, &opened),
                      AXLE_ERROR_INVALID_ARGUMENT);
        assert_ok(axle_dlpack_open_stream(device, AXLE_DLPACK_NO_STREAM, &opened));
        assert_int_equal(number_of(opened, type), !is_hip);
        assert_null(native_for(device, AXLE_DLPACK_NO_SYNC));
        axle_stream_release(opened);
        axle_stream_release(stream);
    }
}

static void other_streams_go_by_their_addresses(void **state)
{
    axle_device *device = device_named(runtime, "minimal");
    axle_stream *stream = new_stream(device, 0), *opened;
    assert_true(number_of(stream, kDLCPU) == AXLE_DLPACK_NO_STREAM);
    assert_ok(axle_dlpack_open_stream(device, number_of(stream, kDLExtDev), &opened));
    assert_ptr_equal(opened, stream);
    axle_stream_release(opened);
    assert_status(axle_dlpack_open_stream(device_named(runtime, "cpu"), 7, &opened),
                  AXLE_ERROR_INVALID_ARGUMENT);
    assert_ok(axle_stream_begin_capture(stream, NULL));
    assert_true(number_of(stream, kDLExtDev) == AXLE_DLPACK_NO_SYNC);
    axle_stream_release(stream);
}

int main(void)
{
    runtime = new_runtime();
    assert_ok(axle_backend_load(runtime, MINIMAL_PLUGIN, NULL));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_structs_go_out_and_come_back),
        cmocka_unit_test(bad_tensors_are_refused),
        cmocka_unit_test(struct_sizes_are_bounded),
        cmocka_unit_test(devices_have_names_that_lead_back),
        cmocka_unit_test(an_extension_devices_tensor_must_be_this_runtimes),
        cmocka_unit_test(a_deleter_waits_for_the_stream_even_if_it_fails),
        cmocka_unit_test(vendors_streams_go_by_their_handles),
        cmocka_unit_test(other_streams_go_by_their_addresses),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    axle_runtime_release(runtime);
    return failures;
}
