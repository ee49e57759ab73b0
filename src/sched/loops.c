#include "sched/loops.h"

#include "os/float_mode.h"

#include <string.h>

enum {
    BOARD_SIZE = 64,
    USER_PREFETCH = 4 * CACHE_LINE,
    CHUNKS_PER_PART = 64, /* fine enough that uneven work evens out */
    LARGEST_CHUNK = 32    /* coarse enough that taking a chunk costs next to nothing */
};

#define RETRACT_SPIN (200 * MICROSECOND)

/* A post's state is one word, so that joining and leaving are each one atomic step. */
enum {
    SEAT = 1,
    SEAT_MASK = 0x3ff,
    HELPER = 1 << 10,
    HELPER_MASK = 0x3ff << 10,
    LANE_SHIFT = 20,
    TAKEN = 1 << 22,
    OWNER_SLEEPS = 1 << 23,
    SERIAL = 1 << 24 /* and up: tells one loop from the next, as a hint only */
};
#define SERIAL_MASK (~(SERIAL - 1U))

#define CHUNKS_END (UINT64_C(1) << 32)
#define MOST_CHUNKS (UINT64_C(1) << 31)

/* The rest is read only by a helper that has a seat. */
struct loop_post {
    _Alignas(CACHE_LINE) atomic_uint state;
    uint32_t part_count;
    struct loop *loop;
    const void *user;
};

static struct {
    struct loop_post posts[BOARD_SIZE];
    atomic_uint used; /* no later post has ever been taken */
} board;

static uint64_t chunk_size(uint64_t count, uint32_t threads)
{
    if (count > MOST_CHUNKS * LARGEST_CHUNK)
        return count / MOST_CHUNKS + 1;
    uint64_t chunk = count / ((uint64_t)threads * CHUNKS_PER_PART);
    return chunk < 1 ? 1 : chunk > LARGEST_CHUNK ? LARGEST_CHUNK : chunk;
}

void loop_init(struct loop *loop, uint64_t count, uint32_t threads, axle_range_fn body, void *user)
{
    uint32_t parts = threads < LOOP_MOST_PARTS ? threads : LOOP_MOST_PARTS;
    loop->body = body;
    loop->user = user;
    loop->count = count;
    loop->chunk = chunk_size(count, threads);
    loop->part_count = parts;
    atomic_init(&loop->status, AXLE_OK);
    uint32_t chunks = (uint32_t)((count - 1) / loop->chunk + 1);
    loop->fair_share = chunks / threads;
    for (uint32_t i = 0, first = 0; i < parts; i++) {
        uint32_t end = first + chunks / parts + (i < chunks % parts);
        atomic_init(&loop->parts[i].chunks, first + end * CHUNKS_END);
        first = end;
    }
}

static bool take_chunk(struct loop_part *part, bool from_front, uint64_t *out)
{
    uint64_t chunks = atomic_load_explicit(&part->chunks, memory_order_relaxed);
    while (chunks % CHUNKS_END < chunks / CHUNKS_END) {
        *out = from_front ? chunks % CHUNKS_END : chunks / CHUNKS_END - 1;
        if (atomic_compare_exchange_weak_explicit(&part->chunks, &chunks,
                                                  from_front ? chunks + 1 : chunks - CHUNKS_END,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    }
    return false;
}

static void run_chunk(struct loop *loop, uint64_t chunk)
{
    uint64_t begin = chunk * loop->chunk;
    uint64_t end = loop->count - begin < loop->chunk ? loop->count : begin + loop->chunk;
    axle_status status = loop->body(loop->user, begin, end);
    axle_status none = AXLE_OK;
    if (status != AXLE_OK)
        atomic_compare_exchange_strong(&loop->status, &none, status);
}

enum loop_result loop_work(struct loop *loop, uint32_t part, bool (*should_stop)(void *),
                           void *context)
{
    struct float_mode found = float_mode_reset();
    uint32_t parts_left = loop->part_count;
    uint64_t done = 0;
    bool stopped = false;
    while (parts_left && atomic_load_explicit(&loop->status, memory_order_relaxed) == AXLE_OK &&
           !(stopped = should_stop && should_stop(context))) {
        uint64_t chunk;
        if (take_chunk(&loop->parts[part], parts_left == loop->part_count, &chunk)) {
            run_chunk(loop, chunk);
            done++;
        } else {
            parts_left--;
            part = part + 1 < loop->part_count ? part + 1 : 0;
        }
    }
    float_mode_restore(found);
    if (stopped)
        return LOOP_STOPPED;
    return 2 * done < loop->fair_share ? LOOP_LITTLE_LEFT : LOOP_FINISHED;
}

struct loop_post *loops_post(struct loop *loop, uint32_t seats, enum lane lane)
{
    for (unsigned i = 0; i < BOARD_SIZE; i++) {
        struct loop_post *post = &board.posts[i];
        unsigned state = atomic_load_explicit(&post->state, memory_order_relaxed);
        if ((state & TAKEN) || !atomic_compare_exchange_strong(&post->state, &state, state | TAKEN))
            continue;
        post->loop = loop;
        post->user = loop->user;
        post->part_count = loop->part_count;
        atomic_store(&post->state, (state + SERIAL) | TAKEN | (unsigned)lane << LANE_SHIFT | seats);
        unsigned used = atomic_load(&board.used);
        while (used <= i && !atomic_compare_exchange_weak(&board.used, &used, i + 1))
            continue;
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
            if (atomic_compare_exchange_strong(&post->state, &state, state & SERIAL_MASK))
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
    return (enum lane)(state >> LANE_SHIFT & 3);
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

struct loop_offer loops_best_offer(void)
{
    struct loop_offer best = {0};
    for (unsigned i = 0, used = atomic_load(&board.used); i < used; i++) {
        unsigned state = atomic_load(&board.posts[i].state);
        if ((state & SEAT_MASK) && (!best.post || lane_of(state) < lane_of(best.state)))
            best = (struct loop_offer){&board.posts[i], state};
    }
    return best;
}

bool loops_same_offer(struct loop_offer a, struct loop_offer b)
{
    return a.post == b.post && (a.state & SERIAL_MASK) == (b.state & SERIAL_MASK);
}

bool loops_join(struct loop_offer offer, struct loop_seat *out)
{
    struct loop_post *post = offer.post;
    unsigned state = offer.state;
    while (!atomic_compare_exchange_weak(&post->state, &state, state - SEAT + HELPER))
        if (!(state & SEAT_MASK))
            return false;
    *out = (struct loop_seat){post, post->loop, lane_of(state),
                              (state & SEAT_MASK) % post->part_count};
    /* The owner has just written all of these. Fetched one by one they would take most of the time
     * of a small loop. */
    __builtin_prefetch(out->loop);
    prefetch_to_write(&out->loop->parts[out->part]);
    for (size_t offset = 0; offset < USER_PREFETCH; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)post->user + offset));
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
