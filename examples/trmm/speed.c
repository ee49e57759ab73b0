/* How fast a device is. Tile products and copies are timed once for each precision, and since they
 * overlap, the slower sets the pace. Each long product then corrects that estimate. */
#include "member.h"

#include <string.h>

#define LONG_ENOUGH 0.005 /* seconds, for a probe to be believed */
#define LONG_PRODUCT 0.05

enum {
    FIRST_SIDE = 16,
    LAST_SIDE = 2048,
    TRIES = 2
};

struct probe {
    struct member *member;
    axle_stream *stream;
    axle_event *start, *end;
    struct task task;
    void *blocks[3];
    void *host;
    size_t size; /* of each of those */
};

static struct speed *speed_of(struct member *member, const struct trmm_problem *problem)
{
    return &member->speeds[2 * trmm_is_complex(problem) + trmm_is_double(problem)];
}

static axle_status multiply(const struct probe *probe)
{
    return probe->member->library->queue(probe->member->state, probe->stream, &probe->task);
}

static axle_status upload(const struct probe *probe)
{
    return axle_stream_copy(probe->stream, probe->member->device, probe->blocks[0], NULL,
                            probe->host, probe->size);
}

/* The best time counts, since a driver may compile at the first launch. */
static axle_status time_best(const struct probe *probe, axle_status (*queue)(const struct probe *),
                             double *out_seconds)
{
    int64_t best = INT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        int64_t elapsed;
        TRY(axle_stream_record(probe->stream, probe->start));
        TRY(queue(probe));
        TRY(axle_stream_record(probe->stream, probe->end));
        TRY(axle_event_sync(probe->end, AXLE_FOREVER));
        TRY(axle_event_elapsed(probe->start, probe->end, &elapsed));
        best = MIN(best, elapsed);
    }
    *out_seconds = (double)MAX(best, 1) * 1e-9;
    return AXLE_OK;
}

static axle_status time_side(struct probe *probe, int64_t side, struct speed *out, double *seconds)
{
    const struct member *member = probe->member;
    struct trmm_problem *of = &probe->task.of;
    probe->size = (size_t)(side * side) * trmm_element_size(of);
    for (int i = 0; i < 3; i++) {
        TRY(axle_stream_alloc_from(probe->stream, member->pool, probe->size, &probe->blocks[i]));
        TRY(axle_stream_fill(probe->stream, probe->blocks[i], &(float){0}, 4, probe->size));
    }
    of->m = of->n = of->lda = of->ldb = probe->task.k = probe->task.ldc = side;
    of->a = probe->blocks[0];
    of->b = probe->blocks[1];
    probe->task.c = probe->blocks[2];
    double copying = 0;
    TRY(time_best(probe, multiply, seconds));
    if (!member->library->in_place) {
        TRY(axle_memory_alloc(member->device, probe->size, AXLE_MEMORY_PINNED, &probe->host));
        memset(probe->host, 0, probe->size);
        TRY(time_best(probe, upload, &copying));
    }
    *out = (struct speed){2 * trmm_flops(of) / *seconds, copying / (double)probe->size, 1};
    return AXLE_OK;
}

static void free_memory(struct probe *probe)
{
    for (int i = 0; i < 3; i++) {
        axle_stream_free(probe->stream, probe->blocks[i]);
        probe->blocks[i] = NULL;
    }
    axle_stream_sync(probe->stream, AXLE_FOREVER);
    axle_memory_free(probe->member->device, probe->host);
    probe->host = NULL;
}

/* Doubles the side up to the tile's, until the time is long enough or the memory runs out. */
static axle_status time_sides(struct probe *probe, struct speed *out)
{
    int64_t tile;
    TRY(plan_choose_tile(probe->member, &probe->task.of, &tile));
    TRY(axle_event_create(probe->member->device, AXLE_EVENT_TIMING, &probe->start));
    TRY(axle_event_create(probe->member->device, AXLE_EVENT_TIMING, &probe->end));
    int64_t last = MIN(tile, LAST_SIDE);
    for (int64_t side = MIN(FIRST_SIDE, last);; side = MIN(2 * side, last)) {
        double seconds = 0;
        axle_status status = time_side(probe, side, out, &seconds);
        free_memory(probe);
        if (status == AXLE_ERROR_OUT_OF_MEMORY)
            return out->flops > 0 ? AXLE_OK : plan_refuse_tile(tile);
        if (status != AXLE_OK || seconds >= LONG_ENOUGH || side == last)
            return status;
    }
}

static axle_status measure(struct member *member, const struct trmm_problem *problem)
{
    struct probe probe = {.member = member, .task = {.of = *problem}};
    axle_stream_options options = {sizeof options, .label = "trmm probe"};
    TRY(axle_stream_create(member->device, &options, &probe.stream));
    axle_status status = time_sides(&probe, speed_of(member, problem));
    axle_event_release(probe.start);
    axle_event_release(probe.end);
    axle_stream_release(probe.stream);
    return status == AXLE_OK ? axle_pool_trim(member->pool, 0) : status;
}

/* As if the device had the whole problem: half of A goes up, and all of B. */
static double promised(const struct speed *speed, const struct trmm_problem *problem)
{
    double order = (double)trmm_order(problem);
    double elements = order * (order / 2 + (double)trmm_lines(problem));
    double copying = elements * (double)trmm_element_size(problem) * speed->byte_seconds;
    double flops = trmm_flops(problem);
    return flops > 0 ? flops / MAX(flops / speed->flops, copying) : speed->flops;
}

axle_status speed_estimate(struct member *member, const struct trmm_problem *problem, double *out)
{
    const struct speed *speed = speed_of(member, problem);
    if (speed->flops == 0)
        TRY(measure(member, problem));
    *out = promised(speed, problem) * speed->correction;
    return AXLE_OK;
}

void speed_learn(struct member *member, const struct trmm_problem *problem)
{
    struct speed *speed = speed_of(member, problem);
    double seconds = member->share.seconds;
    if (speed->flops > 0 && seconds >= LONG_PRODUCT)
        speed->correction = trmm_flops(&member->plan.problem) / seconds / promised(speed, problem);
}
