/* A backend's slips that the core can see get an error that names them. */
#include "mock.h"
#include "support.h"

static const axle_backend *sound;
static axle_backend table;
static void (*spoil_description)(axle_backend_device *about);
static axle_status allocation_result;
static uint32_t device_count = 2;

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    axle_status status = sound->enumerate(log, out_state, out_count);
    *out_count = device_count;
    return status;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    axle_status status = sound->describe(state, index, out);
    if (spoil_description)
        spoil_description(out);
    return status;
}

static axle_status allocate_nothing(void *device, size_t size, void **out)
{
    return allocation_result;
}

static const axle_backend *entry(const axle_core *core)
{
    table = *(sound = axle_backend_entry(core));
    table.enumerate = enumerate;
    table.describe = describe;
    table.allocate = allocate_nothing;
    return &table;
}

static axle_status find(axle_runtime **out_runtime, axle_device **out)
{
    *out_runtime = new_runtime();
    assert_ok(axle_backend_register(*out_runtime, entry, NULL));
    return axle_device_find(*out_runtime, "mock", out);
}

static void expect_no_device(void (*spoil)(axle_backend_device *), const char *words)
{
    axle_runtime *runtime;
    axle_device *device;
    spoil_description = spoil;
    assert_int_not_equal(find(&runtime, &device), AXLE_OK);
    assert_contains(axle_last_error(), words);
    spoil_description = NULL;
    axle_runtime_release(runtime);
}

static void forget_a_grid_limit(axle_backend_device *about)
{
    about->max_grid[2] = 0;
}

static void misstate_the_alignment(axle_backend_device *about)
{
    about->pointer_alignment = 24;
}

static void forget_the_memory(axle_backend_device *about)
{
    about->total_memory = 0;
}

static void misstate_the_pattern(axle_backend_device *about)
{
    about->max_pattern_size = 12;
}

static void description_that_cannot_work_is_refused(void **state)
{
    expect_no_device(forget_a_grid_limit, "has kernels, but its max_grid has a 0");
    expect_no_device(misstate_the_alignment, "pointer_alignment is no power of two");
    expect_no_device(forget_the_memory, "no usable total_memory");
    expect_no_device(misstate_the_pattern, "max_pattern_size is no power of two");
}

static void count_of_devices_that_cannot_be_is_refused(void **state)
{
    device_count = 0;
    expect_no_device(NULL, "it has no device");
    device_count = 4097;
    expect_no_device(NULL, "4097 devices; the limit is 4096");
    device_count = 2;
}

static void allocation_with_no_address_or_a_drivers_own_code_is_named(void **state)
{
    axle_runtime *runtime;
    axle_device *device;
    void *pointer;
    assert_ok(find(&runtime, &device));
    allocation_result = AXLE_OK;
    assert_fails(axle_memory_alloc(device, 1, AXLE_MEMORY_DEVICE, &pointer), AXLE_ERROR_BACKEND,
                 "mock:0 gave NULL");
    allocation_result = 719;
    assert_fails(axle_memory_alloc(device, 1, AXLE_MEMORY_DEVICE, &pointer), 719, "(719)");
    axle_runtime_release(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(description_that_cannot_work_is_refused),
        cmocka_unit_test(count_of_devices_that_cannot_be_is_refused),
        cmocka_unit_test(allocation_with_no_address_or_a_drivers_own_code_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
