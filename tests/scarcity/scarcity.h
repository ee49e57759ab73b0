/* Makes the C library refuse Axle memory, files and threads, while the test, the drivers and the
 * sanitizers go on getting theirs. */
#ifndef SCARCITY_SCARCITY_H
#define SCARCITY_SCARCITY_H

#include <stdbool.h>

/* Loads the shared object, and turns its requests to this file. */
void scarcity_watch(const char *path);

/* That many requests are granted, and the next is refused. If it lasts, so are all later ones but
 * those for threads, without which queued work would rightly wait. */
void scarcity_begin(int granted, bool lasts);

/* Gives the function that was refused first, or NULL if it never came to that. */
const char *scarcity_end(void);

#endif
