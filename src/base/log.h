/* A runtime's log: the user's callback, and stderr if AXLE_LOG asks for it. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "os/lock.h"

#include <axle/backend.h>

struct axle_log {
    uint32_t callback_level, stderr_level;
    bool is_set;      /* by AXLE_LOG */
    struct lock lock; /* held during the callback */
    axle_log_fn callback;
    void *user;
};

axle_status log_init(axle_log *log, const axle_runtime_options *options);

/* The callback is not called after this returns. */
void log_detach_callback(axle_log *log);

void log_write(axle_log *log, uint32_t level, const char *format, ...) AXLE_PRINTF(3, 4);

/* For what the user has asked to hear of in another way. If there is no callback and AXLE_LOG is
 * not set, it goes to stderr. It needs no memory. */
void log_insist(axle_log *log, uint32_t level, const char *message);

#endif
