#include "tiles.h"

enum {
    STAIR = 256 /* columns of a triangle that are copied together */
};

static axle_status await_oldest_free(struct mover *mover)
{
    struct member *member = mover->member;
    mover->taken--;
    return axle_stream_wait(member->streams[UPLOAD], member->frees[mover->awaited++ % MOST_FREES]);
}

static axle_status give_back(struct mover *mover, struct tile *tile, enum role role)
{
    struct member *member = mover->member;
    if (mover->freed - mover->awaited == MOST_FREES)
        TRY(await_oldest_free(mover));
    TRY(axle_stream_free(member->streams[role], tile->at));
    tile->at = NULL;
    return axle_stream_record(member->streams[role], member->frees[mover->freed++ % MOST_FREES]);
}

/* Copies a rectangle of the tile, in the direction of that stream. */
static axle_status copy(struct member *member, enum role role, const struct tile *tile, int64_t row,
                        int64_t rows, int64_t column, int64_t columns)
{
    const struct trmm_problem *problem = &member->plan.problem;
    size_t size = trmm_element_size(problem);
    void *host = element_at(problem, tile->host, tile->host_ld, row, column);
    void *there = element_at(problem, tile->at, tile->ld, row, column);
    bool up = role == UPLOAD;
    axle_region region = {sizeof region, .extent = {(size_t)rows * size, (size_t)columns, 1},
                          .dst_pitch = {(size_t)(up ? tile->ld : tile->host_ld) * size},
                          .src_pitch = {(size_t)(up ? tile->host_ld : tile->ld) * size}};
    *(up ? &member->share.bytes_in : &member->share.bytes_out) += (uint64_t)(rows * columns) * size;
    axle_stream *stream = member->streams[role];
    return up ? axle_stream_copy_strided(stream, member->device, there, NULL, host, &region)
              : axle_stream_copy_strided(stream, NULL, host, member->device, there, &region);
}

axle_status tile_place(struct mover *mover, struct tile *tile)
{
    struct member *member = mover->member;
    if (member->library->in_place) {
        tile->at = tile->host;
        tile->ld = tile->host_ld;
        return AXLE_OK;
    }
    if (mover->taken == member->plan.blocks)
        TRY(await_oldest_free(mover));
    mover->taken++;
    mover->compute_must_wait = true;
    tile->ld = tile->rows;
    return axle_stream_alloc_from(member->streams[UPLOAD], member->pool, member->plan.block_size,
                                  &tile->at);
}

axle_status tile_fetch(struct mover *mover, struct tile *tile)
{
    TRY(tile_place(mover, tile));
    if (mover->member->library->in_place)
        return AXLE_OK;
    int64_t stair = tile->triangle ? STAIR : tile->columns;
    for (int64_t first = 0; first < tile->columns; first += stair) {
        int64_t end = MIN(first + stair, tile->columns);
        int64_t top = tile->triangle == 'L' ? first : 0;
        int64_t bottom = tile->triangle == 'U' ? end : tile->rows;
        TRY(copy(mover->member, UPLOAD, tile, top, bottom - top, first, end - first));
    }
    return AXLE_OK;
}

axle_status tiles_await(struct mover *mover)
{
    if (!mover->compute_must_wait)
        return AXLE_OK;
    mover->compute_must_wait = false;
    return member_follow(mover->member, COMPUTE, UPLOAD);
}

axle_status tile_drop(struct mover *mover, struct tile *tile)
{
    if (!mover->member->library->in_place)
        return give_back(mover, tile, COMPUTE);
    tile->at = NULL;
    return AXLE_OK;
}

axle_status tile_store(struct mover *mover, struct tile *tile)
{
    if (mover->member->library->in_place)
        return tile_drop(mover, tile);
    TRY(member_follow(mover->member, DOWNLOAD, COMPUTE));
    TRY(copy(mover->member, DOWNLOAD, tile, 0, tile->rows, 0, tile->columns));
    return give_back(mover, tile, DOWNLOAD);
}
