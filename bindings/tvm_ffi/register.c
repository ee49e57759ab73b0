/* Making a function, and putting it in the FFI's table. */
#include "common/fail.h"
#include "common/sized.h"
#include "function.h"

#include <axle/dlpack.h>

#include <stdlib.h>
#include <string.h>

static axle_status read_options(const axle_tvm_options *theirs, axle_tvm_options *ours)
{
    if (theirs)
        TRY(READ_SIZED(ours, theirs, axle_tvm_options, release_user));
    if (ours->flags & ~(uint32_t)(AXLE_TVM_REPLACE | AXLE_TVM_AXLE_STREAMS) || ours->reserved)
        return axle_fail(AXLE_ERROR_UNSUPPORTED, "the options have an unknown flag");
    if (ours->grid_args > 3)
        return axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "grid_args is %u; a grid has 3 sizes",
                         ours->grid_args);
    return AXLE_OK;
}

static axle_status describe_device(struct function *function, axle_device *device)
{
    const axle_tvm_options *options = &function->options;
    uint32_t handles;
    TRY(axle_device_capability(device, AXLE_CAPABILITY_NATIVE_HANDLES, &handles));
    function->takes_native_streams = handles && !(options->flags & AXLE_TVM_AXLE_STREAMS);
    int32_t type = options->dl_device_type;
    int32_t id = options->dl_device_id;
    if (!type)
        TRY(axle_dlpack_get_device(device, AXLE_MEMORY_DEVICE, &type, &id));
    function->device = (DLDevice){(DLDeviceType)type, id};
    return AXLE_OK;
}

static void destroy(void *self)
{
    struct function *function = self;
    if (function->streams)
        streams_let_go(function->streams);
    axle_module_release(function->module);
    axle_triton_release(function->triton);
    if (function->options.release_user)
        function->options.release_user(function->options.user);
    free(function->name);
    free(function);
}

static axle_status take_error(axle_status status)
{
    TVMFFIObjectHandle error = NULL;
    TVMFFIErrorMoveFromRaised(&error);
    const TVMFFIErrorCell *cell = (const void *)((char *)error + sizeof(TVMFFIObject));
    axle_fail(status, "TVM FFI: %.*s", (int)cell->message.size, cell->message.data);
    TVMFFIObjectDecRef(error);
    return status;
}

/* Takes over the function, but `user` only if it succeeds. */
static axle_status publish(struct function *function, axle_device *device)
{
    axle_status status = streams_get(device, &function->streams);
    TVMFFIObjectHandle handle = NULL;
    if (status == AXLE_OK && TVMFFIFunctionCreate(function, function_call, destroy, &handle))
        status = take_error(AXLE_ERROR_OUT_OF_HOST_MEMORY);
    TVMFFIByteArray name = {function->name, strlen(function->name)};
    if (status == AXLE_OK &&
        TVMFFIFunctionSetGlobal(&name, handle, (function->options.flags & AXLE_TVM_REPLACE) != 0))
        status = take_error(AXLE_ERROR_INVALID_STATE);
    if (status != AXLE_OK)
        function->options.release_user = NULL;
    if (handle)
        TVMFFIObjectDecRef(handle);
    else
        destroy(function);
    return status;
}

/* The draft holds no reference yet. */
static axle_status create(struct function *draft, const char *name, axle_device *device,
                          const axle_tvm_options *options)
{
    if (!name || !*name)
        return axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "name is %s", name ? "empty" : "NULL");
    TRY(read_options(options, &draft->options));
    TRY(describe_device(draft, device));
    struct function *function = malloc(sizeof *function);
    draft->name = strdup(name);
    axle_status status = AXLE_ERROR_OUT_OF_HOST_MEMORY;
    if (function && draft->name)
        status =
            draft->triton ? axle_triton_retain(draft->triton) : axle_module_retain(draft->module);
    else
        axle_fail(status, "no host memory for a function");
    if (status != AXLE_OK) {
        free(draft->name);
        free(function);
        return status;
    }
    *function = *draft;
    return publish(function, device);
}

static bool has_signature(const axle_kernel_info *info)
{
    for (uint32_t i = 0; info->params && i < info->param_count; i++)
        if (!info->params[i].size || info->params[i].flags & AXLE_PARAM_ANY_KIND)
            return false;
    return info->params && info->param_count <= AXLE_MAX_ARGS;
}

axle_status axle_tvm_register(const char *name, axle_kernel *kernel, const axle_launch *launch,
                              const axle_tvm_options *options)
{
    axle_kernel_info info = {.struct_size = sizeof info};
    TRY(axle_kernel_get_info(kernel, &info));
    REQUIRE(launch);
    if (!has_signature(&info))
        return axle_fail(
            AXLE_ERROR_UNSUPPORTED,
            "the signature of %s is not known; load an image of \"signatures\" with it", info.name);
    struct function draft = {.kernel = kernel,
                             .module = info.module,
                             .params = info.params,
                             .param_count = info.param_count};
    TRY(READ_SIZED(&draft.launch, launch, axle_launch, shared_bytes));
    return create(&draft, name, info.device, options);
}

axle_status axle_tvm_register_triton(const char *name, axle_triton_kernel *kernel,
                                     const uint32_t grid[3], const axle_tvm_options *options)
{
    axle_triton_info info = {.struct_size = sizeof info};
    TRY(axle_triton_get_info(kernel, &info));
    REQUIRE(grid);
    struct function draft = {
        .triton = kernel,
        .params = info.params,
        .param_count = info.param_count,
        .launch = {sizeof draft.launch, .grid = {grid[0], grid[1], grid[2]}, .block = {1, 1, 1}}};
    return create(&draft, name, info.device, options);
}
