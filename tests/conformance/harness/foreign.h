/* Foreign code on a stream. It is a second runtime that has adopted the stream's handle, so the
 * first knows nothing of its work. */
#ifndef HARNESS_FOREIGN_H
#define HARNESS_FOREIGN_H

#include "expect.h"
#include "fixture.h"
#include "sanitizers.h"

axle_stream *new_adopted(struct fixture *f, void *handle);
/* A twin whose stream is the vendor's stream under f->stream. */
struct fixture *new_foreigner(struct fixture *f);

#define JOB_SIZE LASTING(16 * MIB)

/* Work that takes a while, and ends by writing a new byte to pinned memory. A copy to pageable
 * memory might be over before its call returns. */
struct job {
    void *memory;
    uint8_t *result, byte;
};

struct job *new_job(struct fixture *f);
void queue_job(struct job *job, struct fixture *on);
#define EXPECT_DONE(job) EXPECT_EQUAL(*(job)->result, (job)->byte)

#endif
