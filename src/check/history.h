/* Finding races: two touches of one byte, at least one a write, that nothing orders. */
#ifndef CHECK_HISTORY_H
#define CHECK_HISTORY_H

#include "check/touches.h"

/* The touch is located. */
axle_status history_check(const struct checker *checker, const struct history *history,
                          const struct actor *actor, const struct touch *touch,
                          const struct mark *mark);
axle_status history_add(struct history *history, const struct touch *touch,
                        const struct mark *mark);

/* For memory that begins or ends a life: whatever had those addresses before is something else. */
axle_status history_erase(struct history *history, const struct touch *touch);

/* Drops what comes before the moment. */
void history_forget(struct history *history, const struct moment *moment);
void history_clear(struct history *history);

#endif
