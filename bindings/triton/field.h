/* Values of a manifest that know their place in it, so that a refusal names the field. */
#ifndef TRITON_FIELD_H
#define TRITON_FIELD_H

#include "common/fail.h"

#include <jansson.h>
#include <stdbool.h>

/* The parent must outlive it. */
struct field {
    json_t *json; /* NULL if it is missing */
    const struct field *parent;
    const char *key; /* NULL in an array */
    size_t index;
};

static inline struct field field_in(const struct field *object, const char *key)
{
    return (struct field){json_object_get(object->json, key), object, key, 0};
}

static inline struct field field_at(const struct field *array, size_t index)
{
    return (struct field){json_array_get(array->json, index), array, NULL, index};
}

/* Sets the message to the field's path and value, followed by these words. */
void field_blame(struct field field, const char *format, ...) AXLE_PRINTF(2, 3);
#define DAMAGED(field, ...) (field_blame(field, __VA_ARGS__), AXLE_ERROR_BAD_IMAGE)
#define UNSUPPORTED(field, ...) (field_blame(field, __VA_ARGS__), AXLE_ERROR_UNSUPPORTED)

axle_status field_object(struct field field);
axle_status field_array(struct field field, uint32_t least, uint32_t most, uint32_t *out_count);
axle_status field_text(struct field field, const char **out); /* not empty */
axle_status field_bool(struct field field, bool *out);
axle_status field_i64(struct field field, int64_t least, int64_t most, int64_t *out);
axle_status field_u32(struct field field, uint32_t least, uint32_t most, uint32_t *out);
axle_status field_power_of_two(struct field field, uint32_t *out);

#endif
