/* What is remembered of a call, for a finding that may come much later. */
#ifndef CHECK_DEED_H
#define CHECK_DEED_H

#include <stdbool.h>
#include <stdint.h>

/* What it does to the memory that it names. */
enum deed_role {
    DEED_TOUCHES,
    DEED_FREES,
    DEED_MARKS
};

struct deed {
    uint32_t refs, strand;
    uint64_t tick;
    uint64_t number; /* among its stream's deeds, or its graph's, from 1 */
    bool refused;    /* the call failed after all, and touches nothing */
    bool captured;
    enum deed_role role;
    const char *action; /* "a fill", "a launch of "; a literal */
    const char *stream; /* its name; "" for a blocking call */
    char kernel[];      /* its name, or "" */
};

/* NULL if there is no memory. It copies the two names. */
struct deed *deed_create(const char *action, const char *kernel, const char *stream);

/* Both take NULL. */
struct deed *deed_ref(struct deed *deed);
void deed_unref(struct deed *deed);

#define NO_ARGUMENT UINT32_MAX

/* Who touches some bytes. */
struct mark {
    struct deed *deed;
    struct deed *step; /* the graph's command, if the deed is a replay */
    uint32_t argument; /* of a launch */
    bool writes;
};

#endif
