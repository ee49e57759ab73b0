/* The layer that finds the program's mistakes: AXLE_CHECK. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "stream/operation.h"

/* Sets runtime->checker if the flags or the environment ask for one. */
axle_status check_start(axle_runtime *runtime, uint32_t flags);
void check_finish(struct checker *checker);

/* Gives a finding's status, or that of next(perform, operation). */
typedef axle_status (*layer_fn)(perform_fn perform, const struct operation *operation);
axle_status check_run(struct checker *checker, layer_fn next, perform_fn perform,
                      const struct operation *operation);

/* A blocking copy from the host to the host names no runtime, so all checked ones judge it. */
axle_status check_host_copy(const struct command *command);

/* At the user's last release of the runtime. */
void check_report_leaks(struct checker *checker);

void check_count_reference(const void *handle, enum handle_type type);
bool check_count_release(const void *handle, enum handle_type type);

/* Ends a call that has made the handle or retained it, and gives AXLE_OK. */
static inline axle_status check_note_held(const void *handle, enum handle_type type)
{
    if (handle_is_checked(handle))
        check_count_reference(handle, type);
    return AXLE_OK;
}

/* Precedes the user's release. False, after a finding, if there is nothing left to release. */
static inline bool check_allows_release(const void *handle, enum handle_type type)
{
    return !handle_is_checked(handle) || check_count_release(handle, type);
}

#endif
