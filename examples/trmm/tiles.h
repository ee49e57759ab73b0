/* Moving tiles through a device's pool, ordered by events alone.
 *
 * Every block is allocated on the upload stream, and freed on the stream that uses it last. When
 * all that the plan allows are taken, the upload stream waits for the oldest free, and so the pool
 * hands it that block at once (M6). For a library that works in place, nothing here does anything.
 */
#ifndef TRMM_TILES_H
#define TRMM_TILES_H

#include "member.h"

struct tile {
    void *host;
    int64_t host_ld, rows, columns;
    char triangle; /* L or U if only that part counts, else 0 */
    void *at;      /* on the device; NULL while it is not there */
    int64_t ld;
};

struct mover {
    struct member *member;
    int64_t taken;          /* blocks whose free the upload stream has not waited for */
    int64_t freed, awaited; /* counts of frees */
    bool compute_must_wait; /* for the upload stream */
};

/* Gives the tile a place on the device, with its elements or without. */
axle_status tile_fetch(struct mover *mover, struct tile *tile);
axle_status tile_place(struct mover *mover, struct tile *tile);

/* Makes the compute stream wait for those. */
axle_status tiles_await(struct mover *mover);

/* When the compute stream gets here, the tile leaves the device, for the host or for good. */
axle_status tile_store(struct mover *mover, struct tile *tile);
axle_status tile_drop(struct mover *mover, struct tile *tile);

#endif
