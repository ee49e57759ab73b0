/* A newer plugin that cannot do without a service which this core lacks. */
#include "renamed_mock.h"

struct later_core {
    uint32_t struct_size;
    char known[sizeof(axle_core) - sizeof(uint32_t)];
    void (*later_service)(void);
};

const axle_backend *axle_backend_entry(const axle_core *core)
{
    if (AXLE_HAS_FIELD((const struct later_core *)core, later_service))
        return mock_entry(core);
    core->fail(AXLE_ERROR_UNSUPPORTED, "it needs the service later_service");
    return NULL;
}
