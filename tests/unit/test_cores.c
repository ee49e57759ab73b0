/* Reading a cgroup's CPU quota. */
#include "os/cores.h"
#include "support.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static void put(const char *root, const char *name, const char *text)
{
    write_file(root, name, text, strlen(text));
}

static uint32_t quota(const char *root, const char *membership)
{
    char path[PATH_MAX];
    put(root, "membership", membership);
    snprintf(path, sizeof path, "%s/membership", root);
    return cores_in_cgroup(path, root);
}

static void version_2_takes_the_tightest_parent_and_rounds_up(void **state)
{
    put(*state, "a/cpu.max", "250000 100000\n");
    put(*state, "a/b/cpu.max", "max 100000\n");
    put(*state, "a/b/c/cpu.max", "800000 100000\n");
    assert_int_equal(quota(*state, "0::/a/b/c\n"), 3);
    assert_int_equal(quota(*state, "0::/\n"), UINT32_MAX);
    put(*state, "cpu.max", "5000 100000\n");
    assert_int_equal(quota(*state, "0::/seen/only/by/the/host\n"), 1);
}

static void version_1_is_read_from_the_cpu_controller(void **state)
{
    put(*state, "cpu/cpu.cfs_quota_us", "-1\n");
    put(*state, "cpu/job/cpu.cfs_quota_us", "400000\n");
    put(*state, "cpu/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota(*state, "3:cpuset:/other\n2:cpuacct,cpu:/job\n0::/\n"), 4);
    assert_int_equal(quota(*state, "3:cpuset:/job\n"), UINT32_MAX);
}

static void nonsense_means_no_quota(void **state)
{
    put(*state, "cpu.max", "100000 0\n");
    assert_int_equal(quota(*state, "garbage\n\n0::/\n"), UINT32_MAX);
    assert_int_equal(cores_in_cgroup("/no/such/file", *state), UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DIRECTORY(version_2_takes_the_tightest_parent_and_rounds_up),
        WITH_DIRECTORY(version_1_is_read_from_the_cpu_controller),
        WITH_DIRECTORY(nonsense_means_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
