/* The entry points of axle/runtime.h. */
#include "device/runtime.h"
#include "base/error.h"
#include "base/sized.h"
#include "check/check.h"
#include "device/backend.h"
#include "layers/layers.h"

uint32_t axle_version(void)
{
    return AXLE_VERSION;
}

axle_status axle_runtime_create(const axle_runtime_options *options, axle_runtime **out)
{
    REQUIRE(out);
    axle_runtime_options ours = {0};
    if (options)
        TRY(SIZED_READ(&ours, options, axle_runtime_options, reserved));
    TRY(check_flags(ours.flags,
                    AXLE_RUNTIME_NO_DEFAULT_PATH | AXLE_RUNTIME_CHECK | AXLE_RUNTIME_CHECK_WARN,
                    "flags"));
    TRY(check_flags(ours.reserved, 0, "reserved"));
    axle_runtime *runtime;
    TRY(runtime_create(&ours, &runtime));
    axle_status status = layers_start(runtime, &ours);
    if (status == AXLE_OK)
        *out = runtime;
    else
        runtime_unref(runtime);
    return status;
}

axle_status axle_runtime_retain(axle_runtime *runtime)
{
    return handle_retain(runtime, HANDLE_RUNTIME, "runtime");
}

void axle_runtime_release(axle_runtime *runtime)
{
    if (check_allows_release(runtime, HANDLE_RUNTIME) && handle_release(runtime, HANDLE_RUNTIME)) {
        layers_note_release(runtime);
        log_detach_callback(&runtime->log);
        runtime_unref(runtime);
    }
}

axle_status axle_backend_load(axle_runtime *runtime, const char *path, const char **out_name)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(path);
    return runtime_add_backend(runtime, path, NULL, out_name);
}

axle_status axle_backend_register(axle_runtime *runtime, axle_backend_entry_fn entry,
                                  const char **out_name)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(entry);
    return runtime_add_backend(runtime, NULL, entry, out_name);
}

axle_status axle_backend_count(axle_runtime *runtime, uint32_t *out)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(out);
    *out = 0;
    for (struct backend *backend = NULL; (backend = runtime_next_backend(runtime, backend));)
        ++*out;
    return AXLE_OK;
}

axle_status axle_backend_get_info(axle_runtime *runtime, uint32_t index, axle_backend_info *out)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(out);
    struct backend *backend = runtime_next_backend(runtime, NULL);
    uint32_t passed = 0;
    for (; backend && passed < index; passed++)
        backend = runtime_next_backend(runtime, backend);
    if (!backend)
        return FAIL(AXLE_ERROR_NOT_FOUND, "there is no backend %u; the count is %u", index, passed);
    bool tried = backend_start(backend, false);
    axle_backend_info info = {
        .device_count = tried ? backend->device_count : 0,
        .name = backend->name,
        .path = backend->path ? backend->path : "",
        .reason = tried ? backend_reason(backend) : "it starts only when named, as by AXLE_DEVICE",
    };
    return SIZED_WRITE(out, &info, axle_backend_info, reason);
}
