/* Built against a later header: with more slots, more fields, and flags that nobody knows yet. */
#include "renamed_mock.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LATER_FLAG ((uint32_t)1 << 31)

enum {
    ROOM = 1024 /* what backend.h promises for a struct that is filled in */
};

static axle_backend mock;

static struct {
    axle_backend known;
    void (*later[4])(void);
} table = {.later = {abort, abort, abort, abort}};

static void fill_later_fields(void *out, size_t known)
{
    static const char zeros[ROOM];
    if (memcmp((char *)out + known, zeros, ROOM - known) != 0)
        abort();
    memset((char *)out + known, 0xff, ROOM - known);
    uint32_t size = ROOM;
    memcpy(out, &size, sizeof size);
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    axle_status status = mock.describe(state, index, out);
    out->flags |= LATER_FLAG;
    out->lacks |= AXLE_CAPABILITY_BIT(63);
    out->kind = 99;
    fill_later_fields(out, sizeof *out);
    return status;
}

static axle_status kernel_create(void *device, void *module, const char *name,
                                 axle_backend_kernel *out)
{
    static const axle_param later = {.kind = 99};
    static const axle_param nameless = {.kind = AXLE_ARG_VALUE};
    bool is_later = strcmp(name, "later") == 0;
    bool is_odd = is_later || strcmp(name, "nameless") == 0;
    fill_later_fields(out, sizeof *out);
    axle_status status = mock.kernel_create(device, module, is_odd ? "nothing" : name, out);
    if (is_odd) {
        out->params = is_later ? &later : &nameless;
        out->param_count = 1;
    }
    return status;
}

const axle_backend *axle_backend_entry(const axle_core *core)
{
    if (!mock.name) {
        table.known = mock = mock_named(core, "newer");
        table.known.struct_size = sizeof table;
        table.known.flags |= LATER_FLAG;
        table.known.describe = describe;
        table.known.kernel_create = kernel_create;
    }
    return &table.known;
}
