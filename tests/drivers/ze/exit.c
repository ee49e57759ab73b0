/* Axle releases in the background, and stops that at exit (S4, P4), so a leak checker would see
 * whatever the race leaves. On request, exit first waits for the contexts to go. */
#include "driver.h"

#define SETTING "AXLE_SIM_ZE_DELAY_EXIT"
#define PATIENCE (10000 * MILLISECOND)

/* The C library's hook for a thread's destructors, which exit runs before any of its handlers. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *in_library);

static void await_contexts(void *unused)
{
    pthread_mutex_lock(&lock);
    uint64_t deadline = deadline_after(PATIENCE);
    while (live[ZE_SIM_CONTEXTS] && wait_until(&progress, deadline))
        continue;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void delay_exit(void)
{
    if (!getenv(SETTING))
        return;
    unsetenv(SETTING); /* children may exit with work in flight, on purpose */
    __cxa_thread_atexit_impl(await_contexts, NULL, &lock);
}
