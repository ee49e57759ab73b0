/* No wake-up is lost because of one habit. Whoever adds work or room, or stops searching, makes
 * that change and then calls workers_recruit(), which reads both the census and the waiting work.
 * All of these accesses are sequentially consistent, so the last of them sees every earlier change.
 */
#include "sched/workers.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "os/cores.h"
#include "os/float_mode.h"
#include "os/thread.h"
#include "sched/census.h"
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
#define HELP_TIME (50 * MICROSECOND)      /* before a helper leaves loops for a task */
#define WORTHWHILE_HELP (4 * MICROSECOND) /* joining and leaving alone can take half of this */
#define IDLE_LIFETIME SECOND

struct sleeper {
    struct link link;
    atomic_uint woken;
};

static struct {
    _Alignas(CACHE_LINE) struct lock lock; /* for all of this */
    struct list sleepers;
    uint32_t threads, reservations, clients;
    struct affinity affinity;
} pool;

static void on_fork_in_child(void)
{
    memset(&pool, 0, sizeof pool);
    census_forget();
    loops_forget();
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

static void *worker_main(void *unused);

/* These two run under the pool's lock. The worker that they provide counts as searching. */
static int start_worker(void)
{
    census_add_searcher();
    int error = thread_start(worker_main, NULL);
    if (error)
        census_remove_searcher();
    else
        pool.threads++;
    return error;
}

static atomic_uint *rouse(struct link *link)
{
    struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);
    census_add_searcher();
    atomic_store(&sleeper->woken, 1);
    return &sleeper->woken;
}

void workers_recruit(void)
{
    for (int error = 0; !error && census_needs_searcher() && !process_exiting();) {
        atomic_uint *word = NULL;
        lock_acquire(&pool.lock);
        if (census_needs_searcher()) {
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
    workers_recruit();
    lock_acquire(&pool.lock);
    if (!census_needs_searcher())
        process_set_restless(false);
    lock_release(&pool.lock);
}

void workers_submit(struct task *task)
{
    census_push(task);
    workers_recruit();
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
    bool wanted = census_ready_before(lane + 1) || (lane > LANE_HIGH && loops_free_seats(lane));
    return wanted && clock_has_run_for(HELP_TIME, &help->end);
}

struct search {
    uint64_t now, worked_at;
    uint64_t task_look_at, task_looked_at, task_interval;
    /* A loop that is over before a helper gets going is only slowed by it, and even by its
     * watching. So after one such, the helper is wary: it joins only what it has seen twice. */
    bool wary;
    uint64_t loop_look_at;
    struct loop_offer seen;
};

/* Once exit has begun, a task leaves the object that it was to destroy, and may have held the last
 * pointer to it. A leak checker would report that, so the pointer is kept. */
static void keep_reachable(const struct task *task)
{
    static const void *volatile kept[64];
    static atomic_uint count;
    unsigned at = atomic_fetch_add(&count, 1);
    if (at < sizeof kept / sizeof kept[0])
        kept[at] = task;
}

static bool try_task(struct search *search)
{
    if (search->now < search->task_look_at)
        return false;
    struct task *task = census_take();
    bool hurry = false;
    if (task) {
        census_lane = task->lane;
        workers_recruit();
        enum task_result result = task->run(task);
        if (process_exiting())
            keep_reachable(task);
        census_resume_searching();
        hurry = census_has_tasks() || !census_may_spin();
        if (result == TASK_AGAIN)
            census_push(task);
        if (result != TASK_NEEDLESS)
            search->task_interval = LOOK_INTERVAL;
        else if (search->task_interval < LONGEST_LOOK_INTERVAL)
            search->task_interval *= 2;
        search->worked_at = search->now = clock_now();
    }
    search->task_looked_at = search->now;
    search->task_look_at = hurry ? search->now : search->now + search->task_interval;
    return task != NULL;
}

static void help_with(struct search *search, struct loop_offer offer)
{
    struct help help = {0};
    bool joined = loops_join(offer, &help.seat);
    enum loop_result result = LOOP_LITTLE_LEFT;
    census_lane = joined ? help.seat.lane : LANE_LOW;
    if (joined) {
        workers_recruit();
        result = loop_work(help.seat.loop, help.seat.part, helper_should_stop, &help);
    }
    /* Before leaving, so that the owner's next loop finds a searcher and wakes no one. */
    census_resume_searching();
    if (joined)
        loops_leave(&help.seat, result != LOOP_STOPPED);
    uint64_t began = search->now;
    search->worked_at = search->now = clock_now();
    search->wary = result == LOOP_LITTLE_LEFT || search->now - began < WORTHWHILE_HELP;
    /* The owner may be between its next launch and that one's sync just now, and would lose its
     * stream to us. So the next loop gets the first chance. */
    bool hurry = result == LOOP_STOPPED || !census_may_spin();
    search->task_look_at = search->now + (hurry ? 0 : LOOK_INTERVAL);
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
    if (search->now - search->task_looked_at > HELP_TIME) {
        search->task_look_at = search->now;
        return false;
    }
    if (!census_start_computing())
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
        if (looks && (!census_may_spin() || search.now - search.worked_at > SEARCH_TIME))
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
    census_remove_searcher();
    lock_release(&pool.lock);
    workers_recruit();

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
    census_set_size(limit ? limit : cores < WORKERS_MOST ? cores : WORKERS_MOST, cores);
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

enum lane workers_leave(void)
{
    enum lane lane = census_lane;
    if (lane != LANE_WAITING) {
        census_stop_computing();
        workers_recruit();
    }
    return lane;
}
