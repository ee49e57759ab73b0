/* The engine asks of a driver only what the author of a table for 1.0 could hold against it. */
#include "first_engine.h"

#include <axle/engine/vendor.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

const struct axle_vendor axle_vendor; /* the engine does not link without one */

static const struct call calls[] = {AXLE_VENDOR_CALLS(DESCRIBE_CALL){0}};

static const struct call *find(const struct call *list, const char *role)
{
    while (list->role && strcmp(list->role, role) != 0)
        list++;
    return list;
}

static void the_first_calls_keep_their_names_and_types(void **state)
{
    for (const struct call *first = first_calls; first->role; first++) {
        const struct call *call = find(calls, first->role);
        if (!call->role || strcmp(call->driver_name, first->driver_name) != 0 ||
            strcmp(call->runtime_name, first->runtime_name) != 0 ||
            strcmp(call->type, first->type) != 0)
            fail_msg("%s is not as it was in 1.0", first->role);
    }
}

static void a_later_call_has_no_name_but_the_tables(void **state)
{
    for (const struct call *call = calls; call->role; call++)
        if (!find(first_calls, call->role)->role && (*call->driver_name || *call->runtime_name))
            fail_msg("%s came after 1.0, so leave its names to the tables", call->role);
}

static void a_later_attribute_has_no_id_but_the_tables(void **state)
{
    int with_id = 0;
    for (int i = 0; i < AXLE_ATTRIBUTE_COUNT; i++)
        with_id += axle_cuda_attributes[i] != 0;
    assert_int_equal(with_id, first_attribute_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_calls_keep_their_names_and_types),
        cmocka_unit_test(a_later_call_has_no_name_but_the_tables),
        cmocka_unit_test(a_later_attribute_has_no_id_but_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
