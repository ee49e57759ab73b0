#include "sched/parallel.h"

#include "sched/census.h"
#include "sched/loops.h"

/* Not inline, since its frame is large. */
__attribute__((noinline)) static axle_status share_out(uint64_t count, uint32_t threads,
                                                       axle_range_fn body, void *user)
{
    enum lane lane = census_lane;
    if (lane == LANE_WAITING)
        workers_enter(LANE_NORMAL);
    struct loop loop;
    loop_init(&loop, count, threads, body, user);
    struct loop_post *post = loops_post(&loop, threads - 1, census_lane);
    workers_recruit();
    loop_work(&loop, 0, NULL, NULL);
    if (post)
        loops_retract(post, threads <= census_cores());
    if (lane == LANE_WAITING)
        workers_leave();
    return atomic_load(&loop.status);
}

static _Thread_local bool in_series;

struct float_mode parallel_begin_series(void)
{
    in_series = true;
    return float_mode_get();
}

void parallel_end_series(struct float_mode found)
{
    in_series = false;
    float_mode_restore(found);
}

axle_status parallel_for(uint64_t count, axle_range_fn body, void *user)
{
    uint32_t threads = count < workers_limit() ? (uint32_t)count : workers_limit();
    if (threads > 1)
        return share_out(count, threads, body, user);
    if (count == 0)
        return AXLE_OK;
    if (in_series) {
        float_mode_overwrite();
        return body(user, 0, count);
    }
    struct float_mode found = float_mode_reset();
    axle_status status = body(user, 0, count);
    float_mode_restore(found);
    return status;
}
