#include "symbols.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#define LOADER "libOpenCL.so.1"

const axle_core *opencl_core;
struct opencl_functions cl;

static axle_status resolve(void *library, const char *name, void *out_function)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        return opencl_core->fail(AXLE_ERROR_NOT_FOUND,
                                 LOADER " lacks %s; an OpenCL 2.0 loader is needed", name);
    memcpy(out_function, &symbol, sizeof symbol);
    return AXLE_OK;
}

axle_status opencl_load_symbols(void)
{
    static bool loaded; /* the core starts a backend on one thread at a time */
    if (loaded)
        return AXLE_OK;
    void *library = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return opencl_core->fail(AXLE_ERROR_NOT_FOUND, "no OpenCL loader: %s", dlerror());
    const struct {
        const char *name;
        void *slot;
    } wanted[] = {
#define ENTRY(name) {"cl" #name, &cl.name},
        OPENCL_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; i < sizeof wanted / sizeof wanted[0]; i++)
        TRY(resolve(library, wanted[i].name, wanted[i].slot));
    loaded = true;
    return AXLE_OK;
}
