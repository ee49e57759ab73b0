/* The SPIR-V reader, asked for each kernel that the module may name. */
#include "spirv.h"
#include "fuzz.h"

enum {
    OP_ENTRY_POINT = 15,
    NAME_OFFSET = 12
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const axle_core core = {.fail = axle_fail};
    struct spirv *module;
    spirv_version(data, size);
    if (spirv_read(&core, data, size, &module) != AXLE_OK)
        return 0;
    for (size_t at = 0; at + NAME_OFFSET < size; at += sizeof(uint32_t)) {
        if (data[at] != OP_ENTRY_POINT || data[at + 1])
            continue;
        char *name = strndup((const char *)data + at + NAME_OFFSET, size - at - NAME_OFFSET);
        struct spirv_kernel kernel;
        spirv_find_kernel(&core, module, name, &kernel);
        free(name);
    }
    spirv_free(module);
    return 0;
}
