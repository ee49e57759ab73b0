/* The settings and counts through which tests steer the mock. */
#include "state.h"

struct mock_state mock;
pthread_mutex_t mock_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t mock_changed = PTHREAD_COND_INITIALIZER;

axle_status mock_enter(const struct device *device, enum mock_call call)
{
    lock();
    PROMISED(device->opened == (call != MOCK_OPEN));
    bool fails = ++mock.calls[call].entered == mock.calls[call].fails_at;
    axle_status status = fails ? mock.calls[call].failure : AXLE_OK;
    pthread_cond_broadcast(&mock_changed);
    WAIT_UNTIL(!mock.calls[call].blocked);
    if (device->lost)
        status = AXLE_ERROR_DEVICE_LOST;
    unlock();
    return status == AXLE_OK ? AXLE_OK : mock_core->fail(status, "mockCall%d gave 42", call);
}

void mock_count(struct device *device, enum mock_object object, int change)
{
    lock();
    mock.live[object] += change;
    if (device)
        device->objects += change;
    unlock();
}

void *mock_zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

axle_status mock_create(struct device *device, enum mock_call call, enum mock_object object,
                        size_t size, void **out)
{
    axle_status status = mock_enter(device, call);
    if (status == AXLE_OK) {
        *out = mock_zeroed(size);
        mock_count(device, object, 1);
    }
    return status;
}

void mock_pause(bool paused)
{
    lock();
    mock.paused = paused;
    unlock();
}

void mock_replace_copies(mock_copy_fn function)
{
    lock();
    mock.on_copy = function;
    unlock();
}

void mock_fail(enum mock_call call, int after, axle_status status)
{
    lock();
    mock.calls[call].fails_at = mock.calls[call].entered + after + 1;
    mock.calls[call].failure = status;
    unlock();
}

void mock_block(enum mock_call call, bool blocked)
{
    lock();
    mock.calls[call].blocked = blocked;
    unlock();
}

static int read_locked(const int *counter)
{
    lock();
    int value = *counter;
    unlock();
    return value;
}

int mock_calls(enum mock_call call)
{
    return read_locked(&mock.calls[call].entered);
}

int mock_live(enum mock_object object)
{
    return read_locked(&mock.live[object]);
}

void mock_await_calls(enum mock_call call, int total)
{
    lock();
    WAIT_UNTIL(mock.calls[call].entered >= total);
    unlock();
}

void mock_await_live(enum mock_object object, int total)
{
    lock();
    WAIT_UNTIL(mock.live[object] == total);
    unlock();
}

void mock_await_idle(void)
{
    lock();
    WAIT_UNTIL(mock.queued == 0);
    unlock();
}

void mock_reset(void)
{
    lock();
    mock.paused = false;
    memset(mock.calls, 0, sizeof mock.calls);
    pthread_cond_broadcast(&mock_changed);
    WAIT_UNTIL(mock.live[MOCK_BACKENDS] == 0);
    memset(&mock, 0, sizeof mock);
    unlock();
}
