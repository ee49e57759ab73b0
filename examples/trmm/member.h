/* A device of a team, and the steps by which it computes its share. */
#ifndef TRMM_MEMBER_H
#define TRMM_MEMBER_H

#include "library.h"

#include <pthread.h>

enum {
    MOST_COLUMNS = 16, /* of tiles in a panel */
    MOST_FREES = 64,   /* that uploads may run ahead of */
    TICKS = 100,       /* in which a share's progress is counted */
    PRECISIONS = 4,
    MESSAGE_SIZE = 512
};

enum role {
    UPLOAD,
    COMPUTE,
    DOWNLOAD,
    PROGRESS,
    ROLES
};

/* A share is worked through in panels, which are all of B's tile rows and some of its tile columns.
 * With A on the right, rows and columns trade places, here and in all that follows. */
struct plan {
    struct trmm_problem problem; /* the share */
    int64_t tile, width;         /* a tile's size along A, and across */
    int64_t rows, columns;       /* of tiles in a panel */
    int64_t kept_rows;           /* that stay on the device between their uses */
    int64_t blocks;              /* of the pool that it may use; each holds any one tile */
    size_t block_size;
};

struct speed {
    double flops;        /* a second, in tile products; 0 until it is measured */
    double byte_seconds; /* that a copy to the device takes for each byte */
    double correction;   /* how the last long product compared with what these two promised */
};

struct progress {
    pthread_mutex_t lock;
    int64_t done, total; /* in lines times ticks */
};

struct member {
    axle_device *device;
    const struct trmm_options *options;
    const struct library *library;
    void *state; /* the library's */
    axle_pool *pool;
    size_t reserved_size; /* of the blocks that it last reserved */
    axle_stream *streams[ROLES];
    axle_event *hand_over;
    axle_event *frees[MOST_FREES];
    struct speed speeds[PRECISIONS];
    char lack[MESSAGE_SIZE]; /* why it has no BLAS of its vendor's */

    /* Of one product. */
    struct plan plan;
    struct trmm_share share;
    struct progress *progress;
    axle_status status;
    char message[MESSAGE_SIZE];
};

/* problem.c */
axle_status check_size(const char *name, int64_t size, int64_t least);

/* member.c. A member that failed to open must still be closed. */
axle_status member_open(struct member *member, axle_device *device,
                        const struct trmm_options *options);
void member_close(struct member *member);
axle_status member_follow(struct member *member, enum role later, enum role earlier);
void member_note(struct member *member, axle_status status); /* keeps the first failure */

/* plan.c. Making a plan reserves its memory, so that a lack of it shows before B is touched. */
axle_status plan_choose_tile(const struct member *member, const struct trmm_problem *problem,
                             int64_t *out);
axle_status plan_refuse_tile(int64_t tile); /* after an allocation has failed */
axle_status plan_make(struct member *member, const struct trmm_problem *share);

/* tasks.c. Queues the planned share, and then waits for it. A failure is noted. */
void tasks_run(struct member *member);

/* speed.c. A speed is in flops a second, for a share of that problem. */
axle_status speed_estimate(struct member *member, const struct trmm_problem *problem, double *out);
void speed_learn(struct member *member, const struct trmm_problem *problem);

#endif
