/* A module's own copy of the "signatures" images that it was loaded with, and of its backend's. */
#ifndef DEVICE_SIGNATURES_H
#define DEVICE_SIGNATURES_H

#include <axle/module.h>

/* All zeros is an empty set. */
struct signatures {
    void *tree;
};

axle_status signatures_add(struct signatures *signatures, const axle_image *image);
axle_status signatures_add_one(struct signatures *signatures, const axle_signature *theirs);

/* NULL if the kernel has none. Its params are never NULL. */
const axle_signature *signatures_find(const struct signatures *signatures, const char *kernel);

void signatures_clear(struct signatures *signatures);

#endif
