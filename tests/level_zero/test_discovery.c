/* Loaders, drivers and devices: present, absent and failing. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct ze_sim_control *add_second_driver(void)
{
    setenv("ZE_ENABLE_ALT_DRIVERS", DRIVER "," SECOND_DRIVER, 1);
    control_of(SECOND_DRIVER)->set_api("1.1");
    return control_of(SECOND_DRIVER);
}

static axle_backend_info backend_info(void)
{
    axle_backend_info info = {.struct_size = sizeof info, .name = ""};
    for (uint32_t i = 0; strcmp(info.name, "level_zero") != 0; i++)
        assert_ok(axle_backend_get_info(runtime, i, &info));
    return info;
}

static void every_device_of_every_driver_works(void)
{
    const struct ze_sim_control *second = add_second_driver();
    start();
    assert_int_equal(backend_info().device_count, 2 * ZE_SIM_DEVICES);
    axle_device *previous = device;
    void *value = new_memory(AXLE_MEMORY_DEVICE, sizeof(int)), *next;
    fill_int(stream, value, 42);
    int older = 0;
    for (int i = 2 * ZE_SIM_DEVICES; i--; value = next) {
        char name[32];
        snprintf(name, sizeof name, "level_zero:%d", i);
        axle_device *each = device_named(runtime, name);
        bool is_older = strstr(info_of(each).description, "API 1.1");
        assert_contains(info_of(each).driver, is_older ? "1.1" : "1.7");
        assert_int_equal(info_of(each).max_allocation, is_older ? GIB : 8 * GIB);
        assert_memory_not_equal(info_of(each).uuid, info_of(previous).uuid, 16);
        older += is_older;
        assert_ok(axle_memory_alloc(each, sizeof(int), AXLE_MEMORY_DEVICE, &next));
        assert_ok(axle_stream_copy(stream, each, next, previous, value, sizeof(int)));
        previous = each;
    }
    assert_int_equal(read_int(value), 42);
    assert_int_equal(older, ZE_SIM_DEVICES);
    assert_int_equal(second->live(ZE_SIM_CONTEXTS), ZE_SIM_DEVICES);
    finish();
    sim = second;
    assert_nothing_lives();
}

static void assert_only_the_second_driver_works(void)
{
    const struct ze_sim_control *second = add_second_driver();
    start();
    assert_int_equal(backend_info().device_count, ZE_SIM_DEVICES);
    assert_contains(info_of(device).description, "API 1.1");
    int *value = new_memory(AXLE_MEMORY_DEVICE, sizeof(int));
    fill_int(stream, value, 42);
    assert_int_equal(read_int(value), 42);
    sim = second;
    finish();
}

static void driver_without_devices_leaves_the_other(void)
{
    sim->set_device_count(0);
    assert_only_the_second_driver_works();
}

static void driver_that_does_not_start_leaves_the_other(void)
{
    sim->fail_call("zeInit", 0, ZE_SIM_ALWAYS, ZE_RESULT_ERROR_UNINITIALIZED);
    assert_only_the_second_driver_works();
}

static void driver_that_describes_no_device_leaves_the_other(void)
{
    sim->fail_call("zeDeviceGetComputeProperties", 0, ZE_SIM_ALWAYS, ZE_RESULT_ERROR_UNKNOWN);
    assert_only_the_second_driver_works();
}

static const char *expected_reason;

static void look_for_devices(void)
{
    unsetenv("ZEL_ENABLE_BASIC_LEAK_CHECKER"); /* it prints */
    runtime = new_runtime();
    assert_int_equal(backend_info().device_count, 0);
    assert_contains(backend_info().reason, expected_reason);
    assert_fails(axle_device_find(runtime, "level_zero", &device), AXLE_ERROR_NOT_FOUND,
                 expected_reason);
    assert_string_equal(info_of(device_named(runtime, NULL)).backend, "cpu");
    axle_runtime_release(runtime);
}

static void assert_silently_absent(const char *reason)
{
    int status;
    expected_reason = reason;
    assert_string_equal(output_of(look_for_devices, &status), "");
    assert_int_equal(status, 0);
}

static void missing_loader_is_a_reason(void)
{
    setenv("AXLE_LEVEL_ZERO_LIBRARY", DRIVER ".missing", 1);
    assert_silently_absent("no Level Zero loader at AXLE_LEVEL_ZERO_LIBRARY");
}

static void library_that_is_no_loader_is_a_reason(void)
{
    setenv("AXLE_LEVEL_ZERO_LIBRARY", DRIVER, 1);
    assert_silently_absent("the Level Zero loader lacks ze");
}

/* The loader then looks for no other, so this holds on a machine with a GPU too. */
static void missing_driver_is_a_reason(void)
{
    setenv("ZE_ENABLE_ALT_DRIVERS", DRIVER ".missing", 1);
    assert_silently_absent("found no driver");
}

static void driver_that_does_not_start_is_a_reason(void)
{
    sim->fail_call("zeInit", 0, ZE_SIM_ALWAYS, ZE_RESULT_ERROR_UNINITIALIZED);
    assert_silently_absent("zeInit gave ZE_RESULT_ERROR_UNINITIALIZED");
}

static void driver_without_devices_is_a_reason(void)
{
    sim->set_device_count(0);
    assert_silently_absent("has a device");
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST(every_device_of_every_driver_works, 7),
        TEST(driver_without_devices_leaves_the_other, 4),
        TEST(driver_that_does_not_start_leaves_the_other, 4),
        TEST(driver_that_describes_no_device_leaves_the_other, 4),
        TEST(missing_loader_is_a_reason, 4),
        TEST(library_that_is_no_loader_is_a_reason, 4),
        TEST(missing_driver_is_a_reason, 4),
        TEST(driver_that_does_not_start_is_a_reason, 4),
        TEST(driver_without_devices_is_a_reason, 4),
    };
    return run_each(tests, COUNT(tests), argc, argv);
}
