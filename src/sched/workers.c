/* No wake-up is lost because of one habit. Whoever adds work or room, or stops searching, makes
 * that change and then calls recruit(), which reads both the census and the waiting work. All of
 * these accesses are sequentially consistent, so the last of them sees every earlier change. */
#include "sched/workers.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "os/cores.h"
#include "os/thread.h"
#include "sched/loops.h"

#include <pthread.h>
#include <string.h>

/* A searching worker looks for tasks only this often. Commands then gather into batches, and a
 * caller that syncs at once gets to its own commands first, with no cache line changing cores.
 * The interval grows while callers keep doing so. */
#define LOOK_INTERVAL (2 * MICROSECOND)
#define LONGEST_LOOK_INTERVAL (16 * MICROSECOND)
#define SEARCH_TIME (200 * MICROSECOND)
#define YIELD_INTERVAL (20 * MICROSECOND)
#define HELP_TIME (50 * MICROSECOND)      /* before a helper leaves its loop for a task */
#define WORTHWHILE_HELP (4 * MICROSECOND) /* joining and leaving alone can take half of this */
#define TIME_SLICE MILLISECOND
#define IDLE_LIFETIME SECOND

/* Each woken worker wakes up to this many more, so a burst wakes a tree of them. */
#define WAKE_FANOUT 2

/* The census counts threads by what they do, in one word. */
#define COMPUTING UINT64_C(1)
#define SEARCHING (UINT64_C(1) << 32)

struct sleeper {
    struct link link;
    atomic_uint woken;
};

static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t census;

    _Alignas(CACHE_LINE) struct lock ready_lock;
    atomic_uint ready_count[LANE_COUNT];
    struct list ready[LANE_COUNT];
    _Atomic uint64_t crowded_until; /* when guests must make room; 0 after a task is taken */

    _Alignas(CACHE_LINE) atomic_uint limit, cores;

    _Alignas(CACHE_LINE) struct lock lock; /* for all below */
    struct list sleepers;
    uint32_t threads, reservations, clients;
    struct affinity affinity;
} pool;

/* The lane that this thread computes for; LANE_WAITING if it is not counted as computing. */
static _Thread_local enum lane current_lane;

static void on_fork_in_child(void)
{
    memset(&pool, 0, sizeof pool);
    loops_forget();
    current_lane = LANE_WAITING;
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

static uint32_t computing(uint64_t census)
{
    return (uint32_t)census;
}

static uint32_t searching(uint64_t census)
{
    return (uint32_t)(census / SEARCHING);
}

static uint32_t core_count(void)
{
    return atomic_load_explicit(&pool.cores, memory_order_relaxed);
}

uint32_t workers_limit(void)
{
    return atomic_load_explicit(&pool.limit, memory_order_relaxed);
}

bool workers_have_many_cores(void)
{
    return core_count() > 1;
}

bool workers_have_spare_core(void)
{
    return workers_have_many_cores() && computing(atomic_load(&pool.census)) < core_count();
}

/* The tasks that wait in the computing lanes before `before`. */
static uint32_t ready_to_compute(enum lane before)
{
    uint32_t count = 0;
    for (enum lane lane = LANE_HIGH; lane < before; lane++)
        count += atomic_load(&pool.ready_count[lane]);
    return count;
}

static bool needs_searcher(void)
{
    uint64_t census = atomic_load(&pool.census);
    uint32_t limit = workers_limit();
    uint32_t wanted = atomic_load(&pool.ready_count[LANE_WAITING]);
    if (computing(census) < limit) {
        uint32_t room = limit - computing(census);
        uint32_t work = ready_to_compute(LANE_COUNT);
        if (work < room)
            work += loops_free_seats(LANE_COUNT);
        wanted += work < room ? work : room;
    }
    return searching(census) < (wanted < WAKE_FANOUT ? wanted : WAKE_FANOUT);
}

static void *worker_main(void *unused);

/* These two run under the pool's lock. The worker that they provide counts as searching. */
static int start_worker(void)
{
    atomic_fetch_add(&pool.census, SEARCHING);
    int error = thread_start(worker_main, NULL);
    if (error)
        atomic_fetch_sub(&pool.census, SEARCHING);
    else
        pool.threads++;
    return error;
}

static atomic_uint *rouse(struct link *link)
{
    struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);
    atomic_fetch_add(&pool.census, SEARCHING);
    atomic_store(&sleeper->woken, 1);
    return &sleeper->woken;
}

static void recruit(void)
{
    for (int error = 0; !error && needs_searcher() && !process_exiting();) {
        atomic_uint *word = NULL;
        lock_acquire(&pool.lock);
        if (needs_searcher()) {
            if (pool.sleepers.first)
                word = rouse(list_pop(&pool.sleepers));
            else
                error = start_worker();
        }
        if (error)
            process_set_restless(true); /* so that waiting threads try again */
        lock_release(&pool.lock);
        if (word)
            futex_wake(word);
    }
}

void workers_catch_up(void)
{
    if (!process_is_restless())
        return;
    recruit();
    lock_acquire(&pool.lock);
    if (!needs_searcher())
        process_set_restless(false);
    lock_release(&pool.lock);
}

static void push_ready(struct task *task)
{
    lock_acquire(&pool.ready_lock);
    list_append(&pool.ready[task->lane], &task->link);
    atomic_fetch_add(&pool.ready_count[task->lane], 1);
    lock_release(&pool.ready_lock);
}

void workers_submit(struct task *task)
{
    push_ready(task);
    recruit();
}

/* Turns a searching worker into a computing one, if there is room. */
static bool start_computing(void)
{
    uint64_t census = atomic_load(&pool.census);
    while (computing(census) < workers_limit())
        if (atomic_compare_exchange_weak(&pool.census, &census, census - SEARCHING + COMPUTING))
            return true;
    return false;
}

static void resume_searching(void)
{
    atomic_fetch_add(&pool.census, SEARCHING - (current_lane == LANE_WAITING ? 0 : COMPUTING));
    current_lane = LANE_WAITING;
}

static struct task *take_task(void)
{
    bool has_room = computing(atomic_load(&pool.census)) < workers_limit();
    if (!atomic_load(&pool.ready_count[LANE_WAITING]) &&
        !(has_room && ready_to_compute(LANE_COUNT)))
        return NULL;

    struct task *task = NULL;
    enum lane lane = LANE_WAITING;
    lock_acquire(&pool.ready_lock);
    while (lane < LANE_COUNT && !pool.ready[lane].first)
        lane++;
    if (lane == LANE_WAITING)
        atomic_fetch_sub(&pool.census, SEARCHING);
    if (lane == LANE_WAITING || (lane < LANE_COUNT && start_computing())) {
        task = CONTAINER_OF(list_pop(&pool.ready[lane]), struct task, link);
        atomic_fetch_sub(&pool.ready_count[lane], 1);
        atomic_store_explicit(&pool.crowded_until, 0, memory_order_relaxed);
    }
    lock_release(&pool.ready_lock);
    return task;
}

/* Whether the time that starts at the first call with *end still 0 has run out. */
static bool has_run_for(uint64_t duration, uint64_t *end)
{
    uint64_t now = clock_now();
    if (!*end)
        *end = now + duration;
    return now >= *end;
}

struct help {
    struct loop_seat seat;
    uint64_t end;
};

/* A loop's owner finishes it in any case, so a stream that has no thread needs one more. */
static bool helper_should_stop(void *context)
{
    struct help *help = context;
    enum lane lane = help->seat.lane;
    bool wanted = ready_to_compute(lane + 1) || (lane > LANE_HIGH && loops_free_seats(lane));
    return wanted && has_run_for(HELP_TIME, &help->end);
}

/* One core is always left to the program's own threads. */
static bool may_spin(void)
{
    uint64_t census = atomic_load(&pool.census);
    return searching(census) < core_count() && searching(census) <= workers_limit() &&
           searching(census) + computing(census) <= core_count();
}

struct search {
    uint64_t now, worked_at;
    uint64_t task_look_at, task_interval;
    /* A loop that is over before a helper gets going is only slowed by it, and even by its
     * watching. So after one such, the helper is wary: it joins only what it has seen twice. */
    bool wary;
    uint64_t loop_look_at;
    struct loop_offer seen;
};

static bool try_task(struct search *search)
{
    if (search->now < search->task_look_at)
        return false;
    struct task *task = take_task();
    bool hurry = false;
    if (task) {
        current_lane = task->lane;
        recruit();
        enum task_result result = task->run(task);
        resume_searching();
        hurry = atomic_load(&pool.ready_count[LANE_WAITING]) || ready_to_compute(LANE_COUNT) ||
                !may_spin();
        if (result == TASK_AGAIN)
            push_ready(task);
        if (result != TASK_NEEDLESS)
            search->task_interval = LOOK_INTERVAL;
        else if (search->task_interval < LONGEST_LOOK_INTERVAL)
            search->task_interval *= 2;
        search->worked_at = search->now = clock_now();
    }
    search->task_look_at = hurry ? search->now : search->now + search->task_interval;
    return task != NULL;
}

static void help_with(struct search *search, struct loop_offer offer)
{
    struct help help = {0};
    bool joined = loops_join(offer, &help.seat);
    enum loop_result result = LOOP_LITTLE_LEFT;
    current_lane = joined ? help.seat.lane : LANE_LOW;
    if (joined) {
        recruit();
        result = loop_work(help.seat.loop, help.seat.part, helper_should_stop, &help);
    }
    /* Before leaving, so that the owner's next loop finds a searcher and wakes no one. */
    resume_searching();
    if (joined)
        loops_leave(&help.seat, result != LOOP_STOPPED);
    uint64_t began = search->now;
    search->worked_at = search->now = clock_now();
    search->wary = result == LOOP_LITTLE_LEFT || search->now - began < WORTHWHILE_HELP;
    if (result == LOOP_STOPPED)
        search->task_look_at = search->now;
}

static bool try_loop(struct search *search)
{
    if (search->wary && search->now < search->loop_look_at)
        return false;
    search->loop_look_at = search->now + LOOK_INTERVAL;
    struct loop_offer before = search->seen;
    search->seen = loops_best_offer();
    if (!search->seen.post)
        return false;
    if (search->wary && !loops_same_offer(before, search->seen)) {
        search->worked_at = search->now;
        return false;
    }
    if (!start_computing())
        return false;
    help_with(search, search->seen);
    return true;
}

/* Runs what work it finds, and returns when there has been none for a while. */
static void search_for_work(void)
{
    struct search search = {.now = clock_now(), .task_interval = LOOK_INTERVAL};
    search.worked_at = search.now;
    uint64_t yielded_at = 0;
    while (!process_exiting()) {
        bool looks = search.now >= search.task_look_at;
        if (try_task(&search) || try_loop(&search))
            continue;
        if (looks && (!may_spin() || search.now - search.worked_at > SEARCH_TIME))
            return;
        if (search.now - search.worked_at > YIELD_INTERVAL &&
            search.now - yielded_at > YIELD_INTERVAL) {
            sched_yield(); /* the thread that has work for us may be waiting for this very core */
            yielded_at = search.now;
        }
        cpu_relax();
        search.now = clock_now();
    }
}

/* Returns false if the thread is no longer needed. */
static bool sleep_until_needed(void)
{
    struct sleeper self = {0};
    lock_acquire(&pool.lock);
    list_insert_after(&pool.sleepers, NULL, &self.link); /* the warmest is woken first */
    atomic_fetch_sub(&pool.census, SEARCHING);
    lock_release(&pool.lock);
    recruit();

    for (uint64_t deadline = deadline_after(IDLE_LIFETIME);; deadline = NO_DEADLINE) {
        while (!atomic_load(&self.woken) && !deadline_passed(deadline))
            futex_wait(&self.woken, 0, deadline);
        if (atomic_load(&self.woken))
            return true;
        lock_acquire(&pool.lock);
        bool ends =
            !atomic_load(&self.woken) && (!pool.reservations || pool.threads > workers_limit());
        if (ends) {
            list_remove(&pool.sleepers, &self.link);
            pool.threads--;
        }
        lock_release(&pool.lock);
        if (ends)
            return false;
    }
}

static void *worker_main(void *unused)
{
    /* A thread inherits these from its maker, which may be pinned or in an odd mode. */
    lock_acquire(&pool.lock);
    struct affinity affinity = pool.affinity;
    lock_release(&pool.lock);
    sched_setaffinity(0, sizeof affinity, affinity.sets);
    float_mode_reset();
    pthread_setname_np(pthread_self(), "axle");

    do
        search_for_work();
    while (sleep_until_needed());
    return unused;
}

static axle_status take_size(void)
{
    uint32_t limit = 0;
    struct text setting = text_of_setting("AXLE_CPU_THREADS");
    if (setting.length && (!text_to_number(setting, &limit) || limit > WORKERS_MOST))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "AXLE_CPU_THREADS is \"%.*s\"; it must be a number from 1 to %d, or 0 for all "
                    "available cores",
                    TEXT_ARGS(setting), WORKERS_MOST);
    uint32_t cores = cores_available(&pool.affinity);
    atomic_store(&pool.cores, cores);
    atomic_store(&pool.limit, limit ? limit : cores < WORKERS_MOST ? cores : WORKERS_MOST);
    return AXLE_OK;
}

axle_status workers_add_client(void)
{
    lock_acquire(&pool.lock);
    axle_status status = pool.clients ? AXLE_OK : take_size();
    pool.clients += status == AXLE_OK;
    lock_release(&pool.lock);
    return status;
}

void workers_remove_client(void)
{
    lock_acquire(&pool.lock);
    pool.clients--;
    lock_release(&pool.lock);
}

axle_status workers_reserve(void)
{
    lock_acquire(&pool.lock);
    int error = pool.threads ? 0 : start_worker();
    pool.reservations += !error;
    lock_release(&pool.lock);
    return error ? FAIL(AXLE_ERROR_LIMIT, "cannot start a thread: %s", strerror(error)) : AXLE_OK;
}

void workers_unreserve(void)
{
    lock_acquire(&pool.lock);
    if (--pool.reservations == 0) /* those that sleep with no timeout must get one */
        while (pool.sleepers.first)
            futex_wake(rouse(list_pop(&pool.sleepers)));
    lock_release(&pool.lock);
}

bool workers_should_yield(enum lane lane, uint64_t *slice_end)
{
    if (lane == LANE_WAITING)
        return false;
    if (ready_to_compute(lane) || computing(atomic_load(&pool.census)) > workers_limit())
        return true;
    return atomic_load(&pool.ready_count[lane]) && has_run_for(TIME_SLICE, slice_end);
}

bool workers_guest_should_yield(enum lane lane, bool own_task_is_queued)
{
    if (lane == LANE_WAITING || ready_to_compute(lane + 1) <= own_task_is_queued ||
        computing(atomic_load(&pool.census)) < workers_limit())
        return false;
    uint64_t until = atomic_load_explicit(&pool.crowded_until, memory_order_relaxed);
    if (!until)
        atomic_store_explicit(&pool.crowded_until, clock_now() + TIME_SLICE, memory_order_relaxed);
    return until && deadline_passed(until);
}

void workers_enter(enum lane lane)
{
    current_lane = lane;
    if (lane != LANE_WAITING)
        atomic_fetch_add(&pool.census, COMPUTING);
}

enum lane workers_leave(void)
{
    enum lane lane = current_lane;
    if (lane != LANE_WAITING) {
        current_lane = LANE_WAITING;
        atomic_fetch_sub(&pool.census, COMPUTING);
        recruit();
    }
    return lane;
}

/* Not inline, since its frame is large. */
__attribute__((noinline)) static axle_status share_out(uint64_t count, uint32_t threads,
                                                       axle_range_fn body, void *user)
{
    enum lane lane = current_lane;
    if (lane == LANE_WAITING)
        workers_enter(LANE_NORMAL);
    struct loop loop;
    loop_init(&loop, count, threads, body, user);
    struct loop_post *post = loops_post(&loop, threads - 1, current_lane);
    recruit();
    loop_work(&loop, 0, NULL, NULL);
    if (post)
        loops_retract(post, threads <= core_count());
    if (lane == LANE_WAITING)
        workers_leave();
    return atomic_load(&loop.status);
}

static _Thread_local bool in_series;

struct float_mode workers_begin_series(void)
{
    in_series = true;
    return float_mode_get();
}

void workers_end_series(struct float_mode found)
{
    in_series = false;
    float_mode_restore(found);
}

axle_status workers_parallel_for(uint64_t count, axle_range_fn body, void *user)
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
