/* What every part of the benchmark shares: taking samples, and reporting them. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <axle/backend.h>

#include <stdbool.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* What all sides of a comparison are asked to do. */
struct workload {
    int count;     /* operations in one run */
    int sync_each; /* the host waits after this many */
    int size;      /* groups in a grid, cells along a plate, or bytes */
    int least_ms;  /* a sample repeats the run until it has taken this long */
    int idle_ms;   /* a sleep just before the timed run */
    void *buffers[2];
};

struct contender {
    const char *name;
    void (*run)(const struct workload *workload);
};

struct figure {
    const char *name;
    double median, low, high; /* low and high are the quartiles */
    int samples;              /* 0 for a figure that is exact */
    double target;            /* of the relation to this very peer */
};

/* Of Axle's figure to a peer's. */
enum relation {
    SPEED_UP, /* the peer's over Axle's; a target is the least */
    COST,     /* Axle's over the peer's; a target is the most */
    ADDED     /* Axle's less the peer's; a target is the most */
};

#define MOST_FIGURES 4
#define EXIT_NO_GPU 77 /* of axle-bench-cuda */

/* A row of the report. A target or a limit of 0 is none. */
struct result {
    const char *name;
    const char *unit; /* NULL for nanoseconds an operation */
    enum relation relation;
    double target;   /* of the relation to the fastest peer */
    double limit;    /* the most that Axle's own figure may be */
    bool has_rivals; /* the peers are what one might use in place of Axle */
    char note[256];  /* or why the row was skipped, if it has no figures */
    int count;
    struct figure figures[MOST_FIGURES]; /* Axle's, and then its peers' */
};

/* measure.c */
_Noreturn void give_up(const char *what, const char *why);
#define CHECK(call) ((call) == AXLE_OK ? (void)0 : give_up(#call, axle_last_error()))
double now_ns(void);
/* Waits until the process's other threads have stopped spinning. */
void settle(void);
/* An untimed run, and then the nanoseconds of an operation. Ends with settle(). */
double take_sample(void (*run)(const struct workload *), const struct workload *workload);
/* The sides take turns, sample by sample. Fills in the result's figures, but for their names. */
void take_turns(struct result *result, int sides, int samples,
                double (*sample)(int side, const void *context), const void *context);
/* take_turns() with take_sample(), in this process. */
void measure(struct result *result, const struct contender *contenders, int sides,
             const struct workload *workload, int samples);

/* For rows whose samples take a second. */
static inline int fewer_samples(int samples)
{
    return (samples + 2) / 3;
}

static inline uint32_t bench_random(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    return *state >> 12;
}

/* report.c. The path of the JSON file may be NULL. */
void report_open(const char *json_path, int samples);
void report_fact(const char *key, const char *text); /* about the machine or the build */
void report_peer(const char *name, const char *version);
void report_missing_peer(const char *name, const char *why);
void report_section(const char *title);   /* shown only if a row follows */
void report_show_section(void);           /* shows it now */
bool report(const struct result *result); /* false if it misses a target */
void report_skipped(const char *name, const char *why);
void report_merge(const char *json_path); /* another program's rows, which that has printed */
int report_count(void);                   /* of the rows so far */
void report_close(void);

#endif
