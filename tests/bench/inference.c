/* How much a pool reserves for the allocations of a transformer that serves prompts of varying
 * lengths. The sizes are those of a model with 7 billion 16-bit weights, which are not in the pool.
 * The memory is never touched. */
#include "sections.h"
#include "sides.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>

enum {
    LAYERS = 32,
    HEADS = 32,
    WIDTH = 2 * 4096, /* bytes for each token, here and below */
    INNER = 2 * 11008,
    LOGITS = 4 * 32000,
    SHORTEST = 16,
    LONGEST = 2048,
    MOST_NEW_TOKENS = 64,
    MOST_AT_ONCE = 4,
    REQUESTS = 48,
    SEEDS = 5
};

#define TARGET 1.15

enum cache {
    NO_CACHE, /* the prompt is all, as in an encoder */
    WHOLE,    /* a request's keys and values are allocated at its start */
    GROWING   /* each token makes a new block of them, and frees the old */
};

static const struct pattern {
    const char *name;
    int at_once; /* requests that take turns */
    enum cache cache;
    bool scores;       /* attention has a matrix of the length squared */
    bool never_synced; /* else the stream is synced for each token, as sampling needs */
} patterns[] = {
    {"inference: prompts", 1, NO_CACHE, false, false},
    {"inference: prompts, scores", 1, NO_CACHE, true, false},
    {"inference: one cache", 1, WHOLE, false, false},
    {"inference: 4 caches", 4, WHOLE, false, false},
    {"inference: growing cache", 1, GROWING, true, false},
    {"inference: 4 growing caches", 4, GROWING, true, false},
    {"inference: 4, never synced", 4, WHOLE, false, true},
};

struct request {
    size_t length, last_length; /* 0 before the first step; when it ends */
    void *cache[2 * LAYERS];
};

static axle_stream *stream;
static axle_pool *pool;
static sem_t gate;

static void *take(size_t size)
{
    void *pointer;
    CHECK(axle_stream_alloc_from(stream, pool, size, &pointer));
    return pointer;
}

static void drop(void *pointer)
{
    CHECK(axle_stream_free(stream, pointer));
}

/* An operator that ends its input's life. */
static void *apply(void *input, size_t size)
{
    void *output = take(size);
    drop(input);
    return output;
}

static void *attend(const struct pattern *pattern, struct request *request, void **cache,
                    size_t tokens)
{
    void *qkv = apply(take(tokens * WIDTH), 3 * tokens * WIDTH);
    size_t cached = pattern->cache == GROWING ? request->length : request->last_length;
    for (int i = 0; i < 2; i++)
        if (pattern->cache == GROWING || (pattern->cache == WHOLE && !cache[i]))
            cache[i] = apply(cache[i], cached * WIDTH);
    size_t scores = pattern->scores ? (size_t)2 * HEADS * tokens * request->length : 0;
    void *mixed = apply(apply(take(scores), scores), tokens * WIDTH);
    drop(qkv);
    return apply(mixed, tokens * WIDTH);
}

static void *feed_forward(size_t tokens)
{
    void *normed = take(tokens * WIDTH);
    void *gated = apply(take(tokens * INNER), tokens * INNER);
    void *product = apply(apply(normed, tokens * INNER), tokens * INNER);
    drop(gated);
    return apply(product, tokens * WIDTH);
}

static void forward(const struct pattern *pattern, struct request *request, size_t tokens)
{
    request->length += tokens;
    void *hidden = take(tokens * WIDTH);
    for (size_t layer = 0; layer < 2 * (size_t)LAYERS; layer++) {
        void *change = layer % 2 ? feed_forward(tokens)
                                 : attend(pattern, request, &request->cache[layer], tokens);
        hidden = apply(hidden, tokens * WIDTH);
        drop(change);
    }
    drop(apply(hidden, LOGITS));
}

static axle_status pass_gate(void *user, axle_status stream_status)
{
    while (sem_wait(user) != 0)
        continue;
    return stream_status;
}

/* A device lags behind its host. So between these two, no free is complete. */
static void hold_stream(void)
{
    CHECK(axle_stream_call(stream, pass_gate, &gate));
}

static void sync_stream(void)
{
    sem_post(&gate);
    CHECK(axle_stream_sync(stream, AXLE_FOREVER));
}

/* True if the request has ended. */
static bool step(const struct pattern *pattern, struct request *request, uint32_t *random)
{
    size_t tokens = 1;
    if (!request->length) {
        tokens = SHORTEST + bench_random(random) % (LONGEST - SHORTEST);
        request->last_length = tokens + bench_random(random) % MOST_NEW_TOKENS;
    }
    forward(pattern, request, tokens);
    if (pattern->cache != NO_CACHE && request->length < request->last_length)
        return false;
    for (int i = 0; i < 2 * LAYERS; i++)
        drop(request->cache[i]);
    *request = (struct request){0};
    return true;
}

static axle_pool_info serve(const struct pattern *pattern, axle_device *device, uint32_t flags,
                            uint32_t random)
{
    struct request requests[MOST_AT_ONCE] = {0};
    CHECK(
        axle_pool_create(device, &(axle_pool_options){sizeof(axle_pool_options), flags, 0}, &pool));
    hold_stream();
    for (int begun = 0, ended = 0, turn = 0; ended < REQUESTS; turn++) {
        struct request *request = &requests[turn % pattern->at_once];
        if (!request->length && begun++ >= REQUESTS)
            continue;
        ended += step(pattern, request, &random);
        if (!pattern->never_synced) {
            sync_stream();
            hold_stream();
        }
    }
    sync_stream();
    axle_pool_info info = {.struct_size = sizeof info};
    CHECK(axle_pool_get_info(pool, &info));
    axle_pool_release(pool);
    return info;
}

static double excess(const axle_pool_info *info)
{
    return (double)info->peak_reserved / (double)info->peak_in_use;
}

static void report_worst(const struct pattern *pattern, uint32_t flags, const char *filter)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", pattern->name, flags ? ", plain" : "");
    if (!strcasestr(name, filter))
        return;
    axle_device *device = open_cpu_stream(&stream);
    axle_pool_info worst = {.peak_in_use = 1};
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        axle_pool_info info = serve(pattern, device, flags, seed);
        worst = excess(&info) > excess(&worst) ? info : worst;
    }
    axle_stream_release(stream);
    struct result result = {
        name,
        "MiB",
        COST,
        TARGET,
        .count = 2,
        .figures = {{"reserved", .median = (double)worst.peak_reserved / (1 << 20)},
                    {"live", .median = (double)worst.peak_in_use / (1 << 20)}}};
    snprintf(result.note, sizeof result.note, "it grew %d times",
             (int)worst.driver_allocation_total);
    report(&result);
}

void inference_run(int samples, const char *filter)
{
    (void)samples;
    report_section(
        "The most that a pool reserves, with virtual and with plain memory, for its worst seed");
    sem_init(&gate, 0, 0);
    for (int i = 0; i < COUNT_OF(patterns); i++) {
        report_worst(&patterns[i], 0, filter);
        report_worst(&patterns[i], AXLE_POOL_PLAIN_MEMORY, filter);
    }
    sem_destroy(&gate);
}
