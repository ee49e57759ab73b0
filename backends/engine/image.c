/* Which image a device runs, and whether it is whole. The drivers take an image without its size,
 * and read as far as its headers say (K3). */
#include "engine.h"

#include <string.h>

#define ELF_MAGIC "\177ELF"
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define PACKED_BUNDLE_MAGIC "CCOB"

struct bytes {
    const char *start;
    uint64_t size;
};

static bool list_has(const char *list, char separator, const char *item, size_t length)
{
    for (const char *end; *list; list = *end ? end + 1 : end) {
        end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && memcmp(list, item, length) == 0)
            return true;
    }
    return false;
}

/* The more of the device's features an image names, the better. */
static uint32_t rank_by_features(const char *device_target, const char *target)
{
    size_t length = strcspn(target, ":");
    if (length != strcspn(device_target, ":") || memcmp(target, device_target, length) != 0)
        return 0;
    uint32_t rank = 2;
    for (target += length; *target++ == ':'; target += length, rank++) {
        length = strcspn(target, ":");
        if (!list_has(device_target, ':', target, length))
            return 0;
    }
    return rank;
}

uint32_t image_rank(void *pointer, const axle_image *image)
{
    const struct axle_vendor_device *device = &((struct device *)pointer)->known;
    if (!list_has(axle_vendor.image_formats, ' ', image->format, strlen(image->format)))
        return 0;
    if (axle_vendor.image_rank)
        return axle_vendor.image_rank(device, image);
    return *image->target ? rank_by_features(device->target, image->target) : 1;
}

static bool starts_with(struct bytes bytes, const char *magic)
{
    return bytes.size >= strlen(magic) && memcmp(bytes.start, magic, strlen(magic)) == 0;
}

/* A little-endian field, or more than any size if it lies outside. */
static uint64_t field(struct bytes bytes, uint64_t offset, size_t width)
{
    uint64_t value = 0;
    if (offset > bytes.size || width > bytes.size - offset)
        return UINT64_MAX;
    memcpy(&value, bytes.start + offset, width);
    return value;
}

static axle_status part_of(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *out)
{
    if (offset > whole.size || size > whole.size - offset)
        return FAIL(AXLE_ERROR_BAD_IMAGE,
                    "it is truncated or damaged: a part of it ends past its last byte");
    *out = (struct bytes){whole.start + offset, size};
    return AXLE_OK;
}

/* A header, and then entries that each have a header and a payload, which may be compressed. */
static axle_status check_fatbin(struct bytes fatbin)
{
    struct bytes entries;
    struct bytes payload;
    TRY(part_of(fatbin, field(fatbin, 6, 2), field(fatbin, 8, 8), &entries));
    while (entries.size) {
        uint64_t header_size = field(entries, 4, 4);
        TRY(part_of(entries, header_size < 16 ? UINT64_MAX : header_size, field(entries, 8, 8),
                    &payload));
        if (starts_with(payload, ELF_MAGIC))
            TRY(axle_engine_core->check_elf(payload.start, payload.size));
        entries =
            (struct bytes){payload.start + payload.size, entries.size - header_size - payload.size};
    }
    return AXLE_OK;
}

/* A count, and for each entry its offset, its size, and a name with its length. */
static axle_status check_bundle(struct bytes bundle)
{
    struct bytes code;
    struct bytes name;
    uint64_t at = strlen(BUNDLE_MAGIC) + 8;
    for (uint64_t left = field(bundle, at - 8, 8); left; left--) {
        TRY(part_of(bundle, field(bundle, at, 8), field(bundle, at + 8, 8), &code));
        TRY(part_of(bundle, at + 24, field(bundle, at + 16, 8), &name));
        if (starts_with(code, ELF_MAGIC))
            TRY(axle_engine_core->check_elf(code.start, code.size));
        at += 24 + name.size;
    }
    return AXLE_OK;
}

/* Only from its second version on does the header have the size. */
static axle_status check_packed_bundle(struct bytes bundle)
{
    uint64_t version = field(bundle, 4, 2);
    if (version != 2 && version != 3)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "it is a compressed bundle of an unknown version");
    return part_of(bundle, 0, field(bundle, 8, version == 2 ? 4 : 8), &bundle);
}

static axle_status check_text(struct bytes text)
{
    while (text.size && !text.start[text.size - 1])
        text.size--;
    if (!text.size || memchr(text.start, 0, text.size) || starts_with(text, ELF_MAGIC) ||
        starts_with(text, FATBIN_MAGIC))
        return FAIL(AXLE_ERROR_BAD_IMAGE, "it is not text, as PTX must be");
    return AXLE_OK;
}

axle_status image_check(const axle_image *image)
{
    struct bytes bytes = {image->data, image->size};
    if (*image->options)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "an image of the format %s takes no options",
                    image->format);
    if (strcmp(image->format, "ptx") == 0)
        return check_text(bytes);
    if (starts_with(bytes, FATBIN_MAGIC))
        return check_fatbin(bytes);
    if (starts_with(bytes, BUNDLE_MAGIC))
        return check_bundle(bytes);
    if (starts_with(bytes, PACKED_BUNDLE_MAGIC))
        return check_packed_bundle(bytes);
    return axle_engine_core->check_elf(bytes.start, bytes.size);
}
