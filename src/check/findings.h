/* The words of each finding: what happened, to which allocation, and what would mend it.
 * They become the thread's last error, and the result is the status for the call. */
#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

#include "check/touches.h"

/* In each, the mark is the present call's. */
axle_status found_race(const struct mark *mark, const struct touch *touch,
                       const struct mark *earlier, struct span bytes);
axle_status found_use_before_allocation(const struct mark *mark, const struct touch *touch);
axle_status found_use_after_free(const struct mark *mark, const struct touch *touch);
axle_status found_out_of_bounds(const struct mark *mark, const struct touch *touch);
axle_status found_wrong_device(const struct mark *mark, const struct touch *touch);
axle_status found_stray(const struct mark *mark, const struct touch *touch, bool in_pool);

/* Adds to the message. */
void say_buffer(const struct buffer *buffer);

#endif
