/* The process's checkers, so that a released handle, which leads nowhere, still finds its own. */
#ifndef CHECK_REGISTRY_H
#define CHECK_REGISTRY_H

#include "check/checker.h"

/* The checker of a handle that handle_is_checked, or NULL if its runtime is gone. The caller gets a
 * reference to that runtime. */
struct checker *registry_find(const struct handle *handle);

/* Likewise the first with that id or a later one. */
struct checker *registry_find_from(uint32_t id);

/* Lets go of the checker's lock. It gives up if that status says that it ran out of memory. */
void registry_unlock(struct checker *checker, axle_status status);

/* Writes the thread's last error to the log. */
void registry_report(struct checker *checker, uint32_t level);

#endif
