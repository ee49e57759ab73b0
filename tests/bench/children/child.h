/* A side of a comparison in a process of its own, which takes a sample whenever it is asked. It may
 * then have its own libraries, settings and cores, and is timed from its very start. */
#ifndef BENCH_CHILDREN_CHILD_H
#define BENCH_CHILDREN_CHILD_H

#include "../bench.h"

#include <sys/types.h>

enum {
    CHILD_SOCKET = 3, /* its descriptor in the child */
    HEAT_SIZE = 1026, /* the inside is 1024 wide, which OpenCL's groups divide */
    TRMM_SIZE = 4096
};

struct greeting {
    char name[32], version[256];
    double ready_ns; /* by now_ns(), when it had its first result or its first queue */
};

enum work {
    EMPTY,
    HOP,
    HEAT,
    TRMM_WITH_AXLE,
    TRMM_WITH_OPENBLAS
};

struct request {
    enum work work;
    struct workload workload; /* the buffers are the child's to add */
};

/* serve.c, in the child: greets, and then answers with nanoseconds until the parent hangs up. */
void serve(const struct greeting *greeting, double (*sample)(struct request *request));

/* parent.c */
struct child {
    pid_t pid;
    int socket;
    double started_ns;
    struct greeting greeting;
};

/* Settings are NAME=VALUE, up to a NULL. False if the child ended before it greeted. */
bool child_start(struct child *child, const char *program, char *const *settings);
double child_sample(const struct child *child, const struct request *request);
void child_end(const struct child *child);

#endif
