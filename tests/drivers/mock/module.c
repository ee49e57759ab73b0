/* Modules and kernels. */
#include "state.h"

uint32_t mock_image_rank(void *device, const axle_image *image)
{
    return strcmp(image->format, "mock") == 0;
}

axle_status mock_module_load(void *device, const axle_image *image, void **out)
{
    return mock_create(device, MOCK_MODULE_LOAD, MOCK_MODULES, sizeof(struct module), out);
}

void mock_module_unload(void *device, void *module)
{
    mock_enter(device, MOCK_DESTROY);
    lock();
    PROMISED(((struct module *)module)->users == 0);
    unlock();
    free(module);
    mock_count(device, MOCK_MODULES, -1);
}

axle_status mock_kernel_create(void *device, void *module, const char *name,
                               axle_backend_kernel *out)
{
    static const char *const names[] = {[NOTHING] = "nothing", [FAULT] = "fault", [LOSE] = "lose"};
    for (enum action action = NOTHING; action <= LOSE; action++) {
        if (strcmp(name, names[action]) != 0)
            continue;
        struct kernel *kernel = mock_zeroed(sizeof *kernel);
        *kernel = (struct kernel){module, action};
        lock();
        kernel->module->users++;
        unlock();
        out->handle = kernel;
        return AXLE_OK;
    }
    return mock_core->fail(AXLE_ERROR_NOT_FOUND, "no kernel \"%s\"", name);
}

void mock_kernel_destroy(void *device, void *kernel)
{
    lock();
    ((struct kernel *)kernel)->module->users--;
    unlock();
    free(kernel);
}

axle_status mock_launch(void *device, void *queue, void *handle, const axle_launch *shape,
                        const axle_arg *args, uint32_t arg_count)
{
    const struct kernel *kernel = handle;
    return mock_submit(queue, MOCK_LAUNCH,
                       (struct work){.action = kernel->action, .module = kernel->module});
}
