#include "sched/loops.h"

#include "os/float_mode.h"

#include <string.h>

enum {
    BOARD_SIZE = 64,
    CHUNKS_PER_PART = 64, /* fine enough that uneven work evens out */
    LARGEST_CHUNK = 32    /* coarse enough that taking a chunk costs next to nothing */
};

#define RETRACT_SPIN (200 * MICROSECOND)

/* A post's state is one word, so that joining and leaving are each one atomic step. */
enum {
    SEAT = 1,
    SEAT_MASK = 0xfff,
    HELPER = 0x1000,
    HELPER_MASK = 0xfff000,
    LANE_SHIFT = 24,
    TAKEN = 1 << 28,
    OWNER_SLEEPS = 1 << 29
};

struct loop_post {
    _Alignas(CACHE_LINE) atomic_uint state;
    struct loop *loop; /* read only by a helper that has a seat */
};

static struct {
    struct loop_post posts[BOARD_SIZE];
    atomic_uint used; /* no later post has ever been taken */
} board;

void loop_init(struct loop *loop, uint64_t count, uint32_t threads, axle_range_fn body, void *user)
{
    uint32_t parts = threads < LOOP_MOST_PARTS ? threads : LOOP_MOST_PARTS;
    uint64_t chunk = count / ((uint64_t)threads * CHUNKS_PER_PART);
    loop->body = body;
    loop->user = user;
    loop->chunk = chunk < 1 ? 1 : chunk > LARGEST_CHUNK ? LARGEST_CHUNK : chunk;
    loop->part_count = parts;
    atomic_init(&loop->status, AXLE_OK);
    uint64_t begin = 0;
    for (uint32_t i = 0; i < parts; i++) {
        atomic_init(&loop->parts[i].next, begin);
        begin += count / parts + (i < count % parts);
        loop->parts[i].end = begin;
    }
}

static bool work_on_part(struct loop *loop, struct loop_part *part, bool (*should_stop)(void *),
                         void *context)
{
    while (atomic_load_explicit(&part->next, memory_order_relaxed) < part->end &&
           atomic_load_explicit(&loop->status, memory_order_relaxed) == AXLE_OK) {
        if (should_stop && should_stop(context))
            return false;
        uint64_t begin = atomic_fetch_add_explicit(&part->next, loop->chunk, memory_order_relaxed);
        if (begin >= part->end)
            break;
        uint64_t end = part->end - begin < loop->chunk ? part->end : begin + loop->chunk;
        axle_status status = loop->body(loop->user, begin, end);
        axle_status none = AXLE_OK;
        if (status != AXLE_OK)
            atomic_compare_exchange_strong(&loop->status, &none, status);
    }
    return true;
}

bool loop_work(struct loop *loop, uint32_t part, bool (*should_stop)(void *), void *context)
{
    struct float_mode found = float_mode_reset();
    bool exhausted = true;
    for (uint32_t i = 0; i < loop->part_count && exhausted; i++)
        exhausted =
            work_on_part(loop, &loop->parts[(part + i) % loop->part_count], should_stop, context);
    float_mode_restore(found);
    return exhausted;
}

struct loop_post *loops_post(struct loop *loop, uint32_t seats, enum lane lane)
{
    for (unsigned i = 0; i < BOARD_SIZE; i++) {
        struct loop_post *post = &board.posts[i];
        unsigned vacant = 0;
        if (!atomic_compare_exchange_strong(&post->state, &vacant, TAKEN))
            continue;
        unsigned used = atomic_load(&board.used);
        while (used <= i && !atomic_compare_exchange_weak(&board.used, &used, i + 1))
            continue;
        post->loop = loop;
        atomic_store(&post->state, TAKEN | (unsigned)lane << LANE_SHIFT | seats);
        return post;
    }
    return NULL;
}

void loops_retract(struct loop_post *post, bool may_spin)
{
    uint64_t spin_until = 0;
    for (;;) {
        unsigned state = atomic_load(&post->state);
        if (!(state & HELPER_MASK)) {
            if (atomic_compare_exchange_strong(&post->state, &state, 0))
                return;
            continue;
        }
        if (may_spin && !spin_until)
            spin_until = clock_now() + RETRACT_SPIN;
        bool sleep = deadline_passed(spin_until);
        unsigned closed = (state & ~(unsigned)SEAT_MASK) | (sleep ? OWNER_SLEEPS : 0);
        if (closed != state && !atomic_compare_exchange_strong(&post->state, &state, closed))
            continue;
        if (sleep)
            futex_wait(&post->state, closed, NO_DEADLINE);
        else
            cpu_relax();
    }
}

static enum lane lane_of(unsigned state)
{
    return (enum lane)(state >> LANE_SHIFT & 0xf);
}

uint32_t loops_free_seats(enum lane before)
{
    uint32_t seats = 0;
    for (unsigned i = 0, used = atomic_load(&board.used); i < used; i++) {
        unsigned state = atomic_load(&board.posts[i].state);
        if (lane_of(state) < before)
            seats += state & SEAT_MASK;
    }
    return seats;
}

bool loops_join(struct loop_seat *out)
{
    struct loop_post *best = NULL;
    unsigned best_state = 0;
    for (unsigned i = 0, used = atomic_load(&board.used); i < used; i++) {
        unsigned state = atomic_load(&board.posts[i].state);
        if ((state & SEAT_MASK) && (!best || lane_of(state) < lane_of(best_state))) {
            best = &board.posts[i];
            best_state = state;
        }
    }
    if (!best ||
        !atomic_compare_exchange_strong(&best->state, &best_state, best_state - SEAT + HELPER))
        return false;
    *out = (struct loop_seat){best, best->loop, lane_of(best_state), best_state & SEAT_MASK};
    return true;
}

void loops_leave(const struct loop_seat *seat, bool exhausted)
{
    unsigned state = atomic_load(&seat->post->state);
    unsigned after;
    do
        after = (exhausted ? state & ~(unsigned)SEAT_MASK : state + SEAT) - HELPER;
    while (!atomic_compare_exchange_weak(&seat->post->state, &state, after));
    if ((after & OWNER_SLEEPS) && !(after & HELPER_MASK))
        futex_wake(&seat->post->state);
}

void loops_forget(void)
{
    memset(&board, 0, sizeof board);
}
