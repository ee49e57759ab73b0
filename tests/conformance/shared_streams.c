/* The order of Axle's work and foreign work on one stream: V3. */
#include "conformance.h"
#include "harness/foreign.h"

#include <sched.h>

#define FAILURE AXLE_ERROR_BAD_IMAGE

TEST(V3, foreign_work_and_axles_keep_their_order)
{
    const size_t size = 64 * KIB;
    const size_t hops = 60;
    struct fixture *sides[] = {f, new_foreigner(f)};
    uint8_t *data = new_random(f, size);
    char *chain = new_memory(f, size * (hops + 1), 0);
    OK(axle_memory_copy(f->device, chain, NULL, data, size));
    for (size_t i = 0; i < hops; i++, chain += size) {
        struct fixture *side = sides[i % 2];
        if (i % 3 == 0)
            new_probe(f, side->stream); /* it must not make Axle hold the copy back */
        OK(axle_stream_copy(side->stream, side->device, chain + size, side->device, chain, size));
    }
    FINISH(f->stream);
    EXPECT_BYTES(f->device, chain, data, size);
}

static axle_status check_job(void *user, axle_status stream_status)
{
    const struct job *job = user;
    return *job->result == job->byte ? stream_status : AXLE_ERROR_INVALID_STATE;
}

TEST(V3, host_function_waits_for_foreign_work)
{
    struct fixture *sides[] = {f, new_foreigner(f)};
    struct job *job = new_job(f);
    for (int i = 0; i < 8; i++) {
        queue_job(job, sides[i % 2]);
        OK(axle_stream_call(sides[1 - i % 2]->stream, check_job, job));
        FINISH(sides[1 - i % 2]->stream);
    }
}

static axle_status sync_patiently(struct fixture *f)
{
    return axle_stream_sync(f->stream, PATIENTLY);
}

static axle_status sync_forever(struct fixture *f)
{
    return sync_stream(f->stream);
}

static axle_status sync_by_polling(struct fixture *f)
{
    axle_status status;
    while ((status = axle_stream_sync(f->stream, 0)) == AXLE_NOT_READY)
        sched_yield();
    return status;
}

static axle_status sync_by_event(struct fixture *f)
{
    return sync_event(new_record(f, f->stream));
}

static axle_status sync_by_device(struct fixture *f)
{
    return sync_device(f->device);
}

static axle_status sync_by_waiter(struct fixture *f)
{
    axle_stream *waiter = new_stream(f);
    TRY(axle_stream_wait(waiter, new_record(f, f->stream)));
    return sync_stream(waiter);
}

TEST(V3, every_kind_of_sync_covers_foreign_work)
{
    axle_status (*const syncs[])(struct fixture *) = {sync_forever,    sync_patiently,
                                                      sync_by_polling, sync_by_event,
                                                      sync_by_device,  sync_by_waiter};
    struct fixture *sides[] = {f, new_foreigner(f)};
    struct job *job = new_job(f);
    for (size_t way = 0; way < COUNT_OF(syncs); way++) {
        for (int i = 0; i < 4; i++) {
            queue_job(job, sides[i / 2]);
            OK(syncs[way](sides[1 - i / 2]));
            if (*job->result != job->byte)
                FAIL_TEST("expected foreign work to be complete after sync %zu", way);
        }
    }
}

TEST(V3, free_follows_foreign_work_with_no_further_call)
{
    struct fixture *foreigner = new_foreigner(f);
    struct job *job = new_job(f);
    uint64_t before = allocated_bytes(f->device);
    queue_job(job, foreigner);
    OK(axle_stream_free(f->stream, job->memory));
    while (allocated_bytes(f->device) != before - JOB_SIZE)
        sched_yield();
    EXPECT_DONE(job);
}

TEST(V3, freed_block_goes_to_another_stream_only_after_foreign_work)
{
    struct fixture *foreigner = new_foreigner(f);
    struct job *job = new_job(f);
    axle_pool *pool;
    axle_pool_options options = {.struct_size = sizeof options, .limit = JOB_SIZE};
    OK(axle_pool_create(f->device, &options, &pool));
    OK(axle_stream_alloc_from(f->stream, pool, JOB_SIZE, &job->memory));
    queue_job(job, foreigner);
    OK(axle_stream_free(f->stream, job->memory));
    void *again;
    axle_status status = axle_stream_alloc_from(new_stream(f), pool, JOB_SIZE, &again);
    axle_pool_release(pool);
    OK(status);
    EXPECT_DONE(job);
}

TEST(V3, copies_with_another_vendor_keep_their_place_among_foreign_work)
{
    struct fixture *foreigner = new_foreigner(f);
    axle_device *other = other_device(f);
    void *ours = new_memory(f, MIB, 0);
    void *theirs = new_allocation(f, other, MIB, AXLE_MEMORY_DEVICE);
    OK(fill_bytes(foreigner->stream, ours, 1, MIB));
    OK(axle_stream_copy(f->stream, other, theirs, f->device, ours, MIB));
    OK(fill_bytes(foreigner->stream, ours, 2, MIB));
    OK(axle_stream_copy(f->stream, f->device, ours, other, theirs, MIB));
    OK(fill_bytes(foreigner->stream, ours, 3, KIB));
    FINISH(f->stream);
    EXPECT_FILLED(f->device, ours, 3, KIB);
    EXPECT_FILLED(f->device, (char *)ours + KIB, 1, MIB - KIB);
}

TEST(V3, failure_sticks_to_a_shared_stream_and_spares_foreign_work)
{
    struct fixture *foreigner = new_foreigner(f);
    char *memory = new_memory(f, 2 * KIB, 0);
    fail_stream(f, f->stream, FAILURE);
    OK(fill_bytes(foreigner->stream, memory, 1, KIB));
    OK(fill_bytes(f->stream, memory, 2, 2 * KIB));
    GIVES(FAILURE, new_probe(f, f->stream)->told);
    GIVES(FAILURE, sync_stream(f->stream));
    FINISH(foreigner->stream);
    EXPECT_FILLED(f->device, memory, 1, KIB);
    EXPECT_FILLED(f->device, memory + KIB, 0, KIB);
}
