#include "sched/census.h"

#include "sched/loops.h"

#include <string.h>

#define TIME_SLICE MILLISECOND

/* Each woken worker wakes up to this many more, so a burst wakes a tree of them. */
#define WAKE_FANOUT 2

/* Threads are counted by what they do, in one word. */
#define COMPUTING UINT64_C(1)
#define SEARCHING (UINT64_C(1) << 32)

static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t threads;

    _Alignas(CACHE_LINE) struct lock ready_lock;
    atomic_uint ready_count[LANE_COUNT];
    struct list ready[LANE_COUNT];
    _Atomic uint64_t crowded_until; /* when guests must make room; 0 after a task is taken */

    _Alignas(CACHE_LINE) atomic_uint limit, cores;
} tally;

_Thread_local enum lane census_lane;

void census_forget(void)
{
    memset(&tally, 0, sizeof tally);
    census_lane = LANE_WAITING;
}

void census_set_size(uint32_t limit, uint32_t cores)
{
    atomic_store(&tally.cores, cores);
    atomic_store(&tally.limit, limit);
}

void census_add_searcher(void)
{
    atomic_fetch_add(&tally.threads, SEARCHING);
}

void census_remove_searcher(void)
{
    atomic_fetch_sub(&tally.threads, SEARCHING);
}

static uint32_t computing(uint64_t census)
{
    return (uint32_t)census;
}

static uint32_t searching(uint64_t census)
{
    return (uint32_t)(census / SEARCHING);
}

uint32_t census_cores(void)
{
    return atomic_load_explicit(&tally.cores, memory_order_relaxed);
}

uint32_t workers_limit(void)
{
    return atomic_load_explicit(&tally.limit, memory_order_relaxed);
}

bool workers_have_many_cores(void)
{
    return census_cores() > 1;
}

bool workers_have_spare_core(void)
{
    return workers_have_many_cores() && computing(atomic_load(&tally.threads)) < census_cores();
}

uint32_t census_ready_before(enum lane before)
{
    uint32_t count = 0;
    for (enum lane lane = LANE_HIGH; lane < before; lane++)
        count += atomic_load(&tally.ready_count[lane]);
    return count;
}

bool census_needs_searcher(void)
{
    uint64_t census = atomic_load(&tally.threads);
    uint32_t limit = workers_limit();
    uint32_t wanted = atomic_load(&tally.ready_count[LANE_WAITING]);
    if (computing(census) < limit) {
        uint32_t room = limit - computing(census);
        uint32_t work = census_ready_before(LANE_COUNT);
        if (work < room)
            work += loops_free_seats(LANE_COUNT);
        wanted += work < room ? work : room;
    }
    return searching(census) < (wanted < WAKE_FANOUT ? wanted : WAKE_FANOUT);
}

void census_push(struct task *task)
{
    lock_acquire(&tally.ready_lock);
    list_append(&tally.ready[task->lane], &task->link);
    atomic_fetch_add(&tally.ready_count[task->lane], 1);
    lock_release(&tally.ready_lock);
}

bool census_start_computing(void)
{
    uint64_t census = atomic_load(&tally.threads);
    while (computing(census) < workers_limit())
        if (atomic_compare_exchange_weak(&tally.threads, &census, census - SEARCHING + COMPUTING))
            return true;
    return false;
}

void census_resume_searching(void)
{
    atomic_fetch_add(&tally.threads, SEARCHING - (census_lane == LANE_WAITING ? 0 : COMPUTING));
    census_lane = LANE_WAITING;
}

struct task *census_take(void)
{
    bool has_room = computing(atomic_load(&tally.threads)) < workers_limit();
    if (!atomic_load(&tally.ready_count[LANE_WAITING]) &&
        !(has_room && census_ready_before(LANE_COUNT)))
        return NULL;

    struct task *task = NULL;
    enum lane lane = LANE_WAITING;
    lock_acquire(&tally.ready_lock);
    while (lane < LANE_COUNT && !tally.ready[lane].first)
        lane++;
    if (lane == LANE_WAITING)
        atomic_fetch_sub(&tally.threads, SEARCHING);
    if (lane == LANE_WAITING || (lane < LANE_COUNT && census_start_computing())) {
        task = CONTAINER_OF(list_pop(&tally.ready[lane]), struct task, link);
        atomic_fetch_sub(&tally.ready_count[lane], 1);
        atomic_store_explicit(&tally.crowded_until, 0, memory_order_relaxed);
    }
    lock_release(&tally.ready_lock);
    return task;
}

bool census_may_spin(void)
{
    uint64_t census = atomic_load(&tally.threads);
    return searching(census) < census_cores() && searching(census) <= workers_limit() &&
           searching(census) + computing(census) <= census_cores();
}

bool workers_should_yield(enum lane lane, uint64_t *slice_end)
{
    if (lane == LANE_WAITING)
        return false;
    if (census_ready_before(lane) || computing(atomic_load(&tally.threads)) > workers_limit())
        return true;
    return atomic_load(&tally.ready_count[lane]) && clock_has_run_for(TIME_SLICE, slice_end);
}

bool workers_guest_should_yield(enum lane lane, bool own_task_is_queued)
{
    if (lane == LANE_WAITING || census_ready_before(lane + 1) <= own_task_is_queued ||
        computing(atomic_load(&tally.threads)) < workers_limit())
        return false;
    uint64_t until = atomic_load_explicit(&tally.crowded_until, memory_order_relaxed);
    if (!until)
        atomic_store_explicit(&tally.crowded_until, clock_now() + TIME_SLICE, memory_order_relaxed);
    return until && deadline_passed(until);
}

void workers_enter(enum lane lane)
{
    census_lane = lane;
    if (lane != LANE_WAITING)
        atomic_fetch_add(&tally.threads, COMPUTING);
}

void census_stop_computing(void)
{
    census_lane = LANE_WAITING;
    atomic_fetch_sub(&tally.threads, COMPUTING);
}

bool census_has_tasks(void)
{
    return atomic_load(&tally.ready_count[LANE_WAITING]) || census_ready_before(LANE_COUNT);
}
