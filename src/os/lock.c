#include "os/lock.h"

enum {
    SPINS = 100
};

bool lock_acquire_contended(struct lock *lock, uint64_t deadline)
{
    for (int i = 0; i < SPINS; i++) {
        cpu_relax();
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == LOCK_FREE && lock_try(lock))
            return true;
    }
    while (atomic_exchange(&lock->state, LOCK_HAS_SLEEPERS) != LOCK_FREE) {
        if (deadline_passed(deadline))
            return false;
        futex_wait(&lock->state, LOCK_HAS_SLEEPERS, deadline);
    }
    return true;
}
