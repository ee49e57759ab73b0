/* Sleeping on a word of memory. */
#ifndef OS_FUTEX_H
#define OS_FUTEX_H

#include <stdatomic.h>
#include <stdint.h>

/* Sleeps while *word is expected. May return early, so callers check their condition again. */
void futex_wait(atomic_uint *word, unsigned expected, uint64_t deadline);

/* Wakes one sleeper. The word is not read, so its memory may be gone already. */
void futex_wake(atomic_uint *word);

#endif
