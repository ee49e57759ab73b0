#include "device/module.h"

#include "base/error.h"
#include "base/sized.h"
#include "base/text.h"
#include "os/float_mode.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* An image as backends see it. */
struct candidate {
    axle_image image;
    char format[IMAGE_WORD_SIZE], target[IMAGE_WORD_SIZE];
};

static axle_status read_image(const axle_image *images, uint32_t index, struct candidate *out)
{
    axle_image *image = &out->image;
    const char *bytes = (const char *)images + (size_t)index * images->struct_size;
    TRY(SIZED_READ(image, bytes, axle_image, size));
    TRY(check_flags(image->flags, 0, "an image's flags"));
    if (!image->format || !image->data)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "image %u's %s is NULL", index,
                    image->format ? "data" : "format");
    if (image->size > AXLE_MAX_IMAGE_BYTES)
        return FAIL(AXLE_ERROR_LIMIT, "image %u has %zu bytes; the limit is %zu", index,
                    image->size, AXLE_MAX_IMAGE_BYTES);
    if (!text_to_lower(text_of(image->format), out->format, sizeof out->format) ||
        !text_to_lower(text_of(image->target), out->target, sizeof out->target))
        return FAIL(AXLE_ERROR_LIMIT, "image %u's format or target is longer than %d characters",
                    index, IMAGE_WORD_SIZE - 1);
    image->format = out->format;
    image->target = out->target;
    if (!image->options)
        image->options = "";
    return AXLE_OK;
}

static axle_status refuse_images(const axle_device *device, const axle_image *images,
                                 uint32_t count)
{
    error_set("%s runs none of the images. It takes %s%s%s, and was given:", device->name,
              device->about.image_formats, *device->about.target ? " for " : "",
              device->about.target);
    struct candidate candidate;
    for (uint32_t i = 0; i < count && read_image(images, i, &candidate) == AXLE_OK; i++)
        error_append("%s %s%s%s", i ? "," : "", candidate.format, *candidate.target ? " for " : "",
                     candidate.target);
    return AXLE_ERROR_UNSUPPORTED;
}

/* Brackets a load or an unload. On the host that is the dynamic loader's work. */
static void begin_loading(axle_device *device)
{
    atomic_fetch_add(&device->slow_calls, 1);
    if (device->about.flags & AXLE_BACKEND_DEVICE_IS_HOST)
        process_delay_fork();
}

static void end_loading(axle_device *device)
{
    if (device->about.flags & AXLE_BACKEND_DEVICE_IS_HOST)
        process_allow_fork();
    atomic_fetch_sub(&device->slow_calls, 1);
}

static axle_status load_best(axle_module *module, const axle_image *images, uint32_t count)
{
    axle_device *device = module->device;
    struct candidate candidate;
    uint32_t best = 0;
    uint32_t best_rank = 0;
    for (uint32_t i = 0; i < count; i++) {
        TRY(read_image(images, i, &candidate));
        if (strcmp(candidate.format, "signatures") == 0) {
            TRY(signatures_add(&module->signatures, &candidate.image));
            continue;
        }
        uint32_t rank = device->ops->image_rank(device->about.handle, &candidate.image);
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    if (!best_rank)
        return refuse_images(device, images, count);

    TRY(read_image(images, best, &candidate));
    if (candidate.image.size == 0)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "image %u (%s) is empty", best, candidate.format);
    memcpy(module->format, candidate.format, sizeof module->format);
    memcpy(module->target, candidate.target, sizeof module->target);
    log_write(&device->runtime->log, AXLE_LOG_DEBUG, "%s loads image %u: %s %s", device->name, best,
              module->format, module->target);
    return DEVICE_CALL(device, "load the image", module_load, &candidate.image, &module->native);
}

axle_status module_load(axle_device *device, const axle_image *images, uint32_t count,
                        axle_module **out)
{
    if (!device_is_native(device, AXLE_CAPABILITY_KERNELS))
        return FAIL(AXLE_ERROR_UNSUPPORTED, "%s runs no kernels", device->name);
    TRY(device_open(device));
    axle_module *module = calloc(1, sizeof *module);
    if (!module)
        return FAIL_NO_MEMORY("a module");
    module->device = device;
    module->blind_spots = atomic_load(&device->blind_spots);

    /* A shared object that was linked with -ffast-math changes the mode as it loads. */
    struct float_mode found = float_mode_reset();
    begin_loading(device);
    axle_status status = load_best(module, images, count);
    end_loading(device);
    float_mode_restore(found);
    driver_passed(device->backend->driver, DRIVER_LOADED_MODULE);
    if (status != AXLE_OK) {
        signatures_clear(&module->signatures);
        free(module);
        return status;
    }
    handle_init(&module->handle, HANDLE_MODULE, &device->handle);
    runtime_ref(device->runtime);
    *out = module;
    return AXLE_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const axle_kernel *)a)->info.name, ((const axle_kernel *)b)->info.name);
}

static void destroy_kernel(void *pointer)
{
    axle_kernel *kernel = pointer;
    kernel->device->ops->kernel_destroy(kernel->device->about.handle, kernel->native);
    usual_launch_finish(&kernel->usual);
    handle_free(&kernel->handle);
}

static axle_status describe_kernel(axle_module *module, const axle_backend_kernel *theirs,
                                   axle_kernel_info *info)
{
    const axle_backend_device *device = &module->device->about;
    info->struct_size = sizeof *info;
    info->format = module->format;
    info->target = module->target;
    info->max_group_threads = device->max_group_threads;
    if (theirs->max_group_threads && theirs->max_group_threads < device->max_group_threads)
        info->max_group_threads = theirs->max_group_threads;
    if (theirs->static_shared_bytes < device->max_shared_bytes)
        info->max_shared_bytes = device->max_shared_bytes - theirs->static_shared_bytes;
    memcpy(info->required_block, theirs->required_block, sizeof info->required_block);

    /* The backend's own signature gets the checks and the defaults of one that is given. */
    axle_signature own = {sizeof own, theirs->param_count, info->name, theirs->params};
    if (own.params && !signatures_find(&module->signatures, info->name))
        TRY(signatures_add_one(&module->signatures, &own));
    const axle_signature *given = signatures_find(&module->signatures, info->name);
    if (given && theirs->params && given->param_count != theirs->param_count)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "%s has %u parameters, but its signature lists %u",
                    info->name, theirs->param_count, given->param_count);
    for (uint32_t i = 0; given && theirs->params && i < given->param_count; i++) {
        uint32_t size = theirs->params[i].size;
        if (size && given->params[i].size && size != given->params[i].size)
            return FAIL(AXLE_ERROR_BAD_IMAGE,
                        "parameter %u of %s has %u bytes, but its signature says %u", i, info->name,
                        size, given->params[i].size);
    }
    info->params = given ? given->params : NULL;
    info->param_count = given ? given->param_count : theirs->param_count;
    return AXLE_OK;
}

static axle_status create_kernel(axle_module *module, const char *name, axle_kernel **out)
{
    axle_device *device = module->device;
    size_t name_size = strlen(name) + 1;
    axle_kernel *kernel = calloc(1, sizeof *kernel + name_size);
    if (!kernel)
        return FAIL_NO_MEMORY("a kernel");
    union {
        axle_backend_kernel about;
        char room[DESCRIPTION_ROOM];
    } theirs = {.room = {0}};
    theirs.about.struct_size = sizeof theirs.about;
    axle_status status =
        DEVICE_CALL(device, "find the kernel", kernel_create, module->native, name, &theirs.about);
    if (status != AXLE_OK) {
        free(kernel);
        return status;
    }

    handle_init(&kernel->handle, HANDLE_KERNEL, &module->handle);
    kernel->device = device;
    kernel->info.device = device;
    kernel->info.module = module;
    kernel->native = theirs.about.handle;
    kernel->info.name = memcpy(kernel + 1, name, name_size);
    status = describe_kernel(module, &theirs.about, &kernel->info);
    if (status == AXLE_OK)
        status = usual_launch_init(&kernel->usual, &device->about, &kernel->info);
    if (status == AXLE_OK && !tsearch(kernel, &module->kernels, compare_names))
        status = FAIL_NO_MEMORY("a kernel");
    if (status == AXLE_OK)
        *out = kernel;
    else
        destroy_kernel(kernel);
    return status;
}

axle_status module_kernel(axle_module *module, const char *name, axle_kernel **out)
{
    axle_status status = AXLE_OK;
    axle_kernel key = {.info.name = name};
    lock_acquire(&module->lock);
    axle_kernel **node = tfind(&key, &module->kernels, compare_names);
    if (node)
        *out = *node;
    else
        status = create_kernel(module, name, out);
    lock_release(&module->lock);
    return status;
}

static void disown_kernel(const void *node, VISIT visit, int depth)
{
    (void)visit;
    (void)depth;
    atomic_store(&(*(axle_kernel *const *)node)->handle.type, HANDLE_RELEASED);
}

void module_disown_kernels(axle_module *module)
{
    twalk(module->kernels, disown_kernel);
}

void module_destroy(axle_module *module)
{
    if (!process_delay_exit())
        return;
    axle_device *device = module->device;
    tdestroy(module->kernels, destroy_kernel);
    begin_loading(device);
    if (module->blind_spots == atomic_load(&device->blind_spots)) /* or it may still be running */
        device->ops->module_unload(device->about.handle, module->native);
    end_loading(device);
    signatures_clear(&module->signatures);
    handle_free(&module->handle);
    process_allow_exit();
    runtime_unref(device->runtime);
}
