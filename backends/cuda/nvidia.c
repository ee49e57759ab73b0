#include "nvidia.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *nvidia_imitator(void *library, const char *path)
{
    if (strstr(path, "PPU_SDK"))
        return "T-Head";
    if (strstr(path, "/corex") || dlsym(library, "ixdrvInit") || dlsym(library, "ixEventRecord"))
        return "Iluvatar";
    if (strstr(path, "/cu-bridge/"))
        return "MetaX";
    return strstr(path, "/dtk/") || strstr(path, "/dtk-") ? "Hygon" : NULL;
}

bool nvidia_device_is_ppu(const struct axle_vendor_device *device)
{
    return strncmp(device->name, "PPU", 3) == 0;
}

void nvidia_describe(struct axle_vendor_device *device, const char *library, bool genuine)
{
    snprintf(device->driver, sizeof device->driver, "%s %d.%d", library, device->version / 1000,
             device->version % 1000 / 10);
    device->trusts_virtual_memory = genuine;
    if (genuine)
        snprintf(device->target, sizeof device->target, "sm_%d%d",
                 device->attributes[AXLE_ATTRIBUTE_MAJOR],
                 device->attributes[AXLE_ATTRIBUTE_MINOR]);
}

/* "sm_90a" is 90 with the suffix 'a'. 0 if it is no such name. */
static unsigned long read_target(const char *target, char *out_suffix)
{
    const char *digits = strncmp(target, "sm_", 3) == 0        ? target + 3
                         : strncmp(target, "compute_", 8) == 0 ? target + 8
                                                               : "";
    char *rest;
    unsigned long number = strtoul(digits, &rest, 10);
    *out_suffix = *rest;
    return !*rest || strcmp(rest, "a") == 0 || strcmp(rest, "f") == 0 ? number : 0;
}

/* Machine code runs within its major version, and PTX on all later ones. The suffix 'a' ties either
 * to one version, and 'f' to the major one. An image with no target comes last. */
uint32_t nvidia_image_rank(const struct axle_vendor_device *device, const axle_image *image)
{
    bool is_cubin = strcmp(image->format, "cubin") == 0;
    uint32_t kind = is_cubin ? 3 : strcmp(image->format, "fatbin") == 0 ? 2 : 1;
    if (!*image->target)
        return kind;
    char suffix;
    unsigned long ours = read_target(device->target, &suffix);
    unsigned long theirs = read_target(image->target, &suffix);
    if (!theirs || theirs > ours || (suffix == 'a' && theirs != ours) ||
        ((is_cubin || suffix) && theirs / 10 != ours / 10))
        return 0;
    if (kind == 2 && theirs / 10 != ours / 10) /* it runs only if it has PTX inside */
        kind = 0;
    return kind << 24 | (uint32_t)theirs << 2 | (suffix == 'a' ? 2 : suffix == 'f');
}
