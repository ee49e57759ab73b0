#include "ledger.h"

#include "clock.h"
#include "interpreter.h"
#include "queue.h"

#include <stdlib.h>

enum {
    ENTRIES_PER_MARK = 64,
    CLOSES_PER_COLLECT = 64,
    GARBAGE_PER_TIDY = 16 << 20
};

struct entry {
    struct entry *next;
    uint64_t serial;
    PyObject *object; /* a Memory, a list or a dict that may have some in it, or the Device */
};

struct mark {
    struct mark *next;
    uint64_t serial;
    axle_event *event;
};

static struct ledger *ledgers;
static size_t garbage;  /* bytes, at least 1 if there is any that may not be marked yet */
static unsigned closes; /* since all ledgers were last collected */

/* A forked child leaves the parent's entries alone. */
static struct ledger **all(void)
{
    static unsigned generation;
    if (generation != fork_generation)
        ledgers = NULL;
    generation = fork_generation;
    return &ledgers;
}

uint64_t next_serial(void)
{
    static uint64_t serial;
    return ++serial;
}

struct ledger *ledger_new(Queue *queue)
{
    if (closes >= CLOSES_PER_COLLECT)
        ledgers_collect();
    struct ledger *ledger = malloc(sizeof *ledger);
    if (!ledger)
        return (void *)PyErr_NoMemory();
    *ledger = (struct ledger){.next = *all(),
                              .queue = queue,
                              .entries_end = &ledger->entries,
                              .marks_end = &ledger->marks,
                              .serial = next_serial()};
    return ledgers = ledger;
}

void ledger_hold(struct ledger *ledger, PyObject *object)
{
    Memory *memory = IS(object, memory_class) ? (Memory *)object : NULL;
    ledger->used = ledger->serial;
    if (memory && memory->home == ledger->queue)
        memory->home_serial = ledger->serial;
    if (memory && (memory->home == ledger->queue || memory->serial == ledger->serial))
        return;
    Py_INCREF(object);
    struct entry *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = (struct entry){.serial = ledger->serial, .object = object};
    *ledger->entries_end = entry;
    ledger->entries_end = &entry->next;
    ledger->fresh++;
    if (memory) {
        memory->serial = ledger->serial;
        memory->entries++;
    }
}

static void mark_on(struct ledger *ledger, const Queue *queue)
{
    if (ledger->used <= ledger->marked || queue->capture || queue->changing)
        return;
    uint64_t serial = ledger->serial;
    uint64_t changes = queue->changes;
    ledger->serial = next_serial();
    ledger->fresh = 0;
    axle_event *event;
    WITHOUT_GIL(event = queue_record_now(queue));
    bool useful = event && changes == queue->changes && serial > ledger->marked;
    struct mark *mark = useful ? malloc(sizeof *mark) : NULL;
    if (!mark) {
        axle_event_release(event);
        return;
    }
    *mark = (struct mark){.serial = serial, .event = event};
    *ledger->marks_end = mark;
    ledger->marks_end = &mark->next;
    ledger->marked = serial;
}

void ledger_mark(struct ledger *ledger)
{
    mark_on(ledger, ledger->queue);
}

/* A failure of the stream comes only once the stream has got there (S6). */
static bool is_complete(const struct mark *mark)
{
    axle_status status = axle_event_sync(mark->event, 0);
    return status != AXLE_NOT_READY && status != AXLE_ERROR_WOULD_DEADLOCK;
}

/* Moves the entries that can go to `done`. */
static void settle(struct ledger *ledger, struct entry **done)
{
    for (struct mark *mark; (mark = ledger->marks) && is_complete(mark);) {
        if (!(ledger->marks = mark->next))
            ledger->marks_end = &ledger->marks;
        ledger->complete = mark->serial;
        axle_event_release(mark->event);
        free(mark);
    }
    for (struct entry *entry; (entry = ledger->entries) && entry->serial <= ledger->complete;) {
        if (!(ledger->entries = entry->next))
            ledger->entries_end = &ledger->entries;
        entry->next = *done;
        *done = entry;
    }
}

/* This runs finalizers and lets other threads in, so it comes after any walk over the ledgers. */
static void drop_entries(struct entry *done)
{
    for (struct entry *entry; (entry = done);) {
        done = entry->next;
        if (IS(entry->object, memory_class))
            ((Memory *)entry->object)->entries--;
        DROP(entry->object);
        free(entry);
    }
}

void ledger_collect(struct ledger *ledger)
{
    struct entry *done = NULL;
    settle(ledger, &done);
    drop_entries(done);
}

/* Marks that stay hold the device, since the checker calls them leaks if their runtime goes. */
void ledger_close(struct ledger *ledger)
{
    const Queue *queue = ledger->queue;
    struct entry *done = NULL;
    settle(ledger, &done);
    ledger->queue = NULL;
    if (ledger->entries || ledger->marks) {
        ledger_hold(ledger, (PyObject *)queue->device);
        ledger->marking_last = true;
        mark_on(ledger, queue);
        ledger->marking_last = false;
    }
    closes++;
    drop_entries(done);
}

void ledgers_collect(void)
{
    struct entry *done = NULL;
    closes = 0;
    for (struct ledger **place = all(), *ledger; (ledger = *place);) {
        settle(ledger, &done);
        if (ledger->queue || ledger->marking_last || ledger->entries || ledger->marks) {
            place = &ledger->next;
        } else {
            *place = ledger->next;
            free(ledger);
        }
    }
    drop_entries(done);
}

void ledger_balance(struct ledger *ledger)
{
    if (garbage >= GARBAGE_PER_TIDY) {
        ledgers_tidy();
    } else if (ledger->fresh >= ENTRIES_PER_MARK) {
        ledger_mark(ledger);
        ledgers_collect();
    }
}

/* A ledger that has a queue stays listed, and holding the queue keeps it so. */
static struct ledger *next_open(struct ledger *ledger)
{
    while (ledger && !ledger->queue)
        ledger = ledger->next;
    if (ledger)
        Py_INCREF((PyObject *)ledger->queue);
    return ledger;
}

void ledgers_visit(void (*visit)(Queue *queue, void *context), void *context)
{
    for (struct ledger *ledger = next_open(*all()); ledger;) {
        Queue *queue = ledger->queue;
        visit(queue, context);
        ledger = next_open(ledger->next);
        DROP(queue);
    }
}

/* A call on a shared stream may block, and a record would wait for it (V3). */
static void mark_if_free(Queue *queue, void *device)
{
    if (!queue->calls && (device ? queue->device->handle == device : !!queue->ledger->entries))
        ledger_mark(queue->ledger);
}

void ledgers_mark(axle_device *device)
{
    ledgers_visit(mark_if_free, device);
}

void ledgers_note_garbage(size_t size)
{
    garbage += size < GARBAGE_PER_TIDY ? size + 1 : GARBAGE_PER_TIDY;
}

void ledgers_tidy(void)
{
    if (garbage) {
        garbage = 0;
        ledgers_mark(NULL);
    }
    ledgers_collect();
}

static bool is_or_has(PyObject *object, const Memory *memory)
{
    PyObject *item;
    if (PyList_CheckExact(object)) {
        for (Py_ssize_t i = PyList_Size(object); i--;)
            if (PyList_GetItem(object, i) == (void *)memory)
                return true;
    } else if (PyDict_CheckExact(object)) {
        for (Py_ssize_t at = 0; PyDict_Next(object, &at, NULL, &item);)
            if (item == (void *)memory)
                return true;
    }
    return object == (void *)memory;
}

static bool is_garbage(PyObject *object)
{
    return IS(object, memory_class) && Py_REFCNT(object) == ((Memory *)object)->entries;
}

/* 0 if there is none that may be incomplete. */
static uint64_t last_use(const struct ledger *ledger, const Memory *memory)
{
    uint64_t last =
        memory && memory->home && memory->home == ledger->queue ? memory->home_serial : 0;
    for (const struct entry *entry = ledger->entries; entry; entry = entry->next)
        if (entry->serial > last &&
            (memory ? is_or_has(entry->object, memory) : is_garbage(entry->object)))
            last = entry->serial;
    return last > ledger->complete ? last : 0;
}

static void mark_if_used(Queue *queue, void *memory)
{
    if (last_use(queue->ledger, memory) > queue->ledger->marked)
        ledger_mark(queue->ledger);
}

/* Another thread is closing a stream that uses it, and has yet to add the last mark. */
static bool awaits_last_mark(const Memory *memory)
{
    for (const struct ledger *ledger = *all(); ledger; ledger = ledger->next)
        if (ledger->marking_last && last_use(ledger, memory) > ledger->marked)
            return !interpreter_is_exiting();
    return false;
}

DEFINE_RELEASE(event)

PyObject *ledgers_pending(Memory *memory)
{
    PyObject *events = PyList_New(0);
    if (!events)
        return NULL;
    ledgers_visit(mark_if_used, memory);
    while (awaits_last_mark(memory))
        WITHOUT_GIL(nap());
    for (const struct ledger *ledger = *all(); ledger; ledger = ledger->next) {
        uint64_t last = last_use(ledger, memory);
        const struct mark *mark = last ? ledger->marks : NULL;
        while (mark && mark->serial < last)
            mark = mark->next;
        if (!mark || axle_event_retain(mark->event) != AXLE_OK)
            continue;
        Handle *event = handle_new(mark->event, release_event);
        bool noted = event && PyList_Append(events, (PyObject *)event) == 0;
        DROP(event);
        if (!noted) {
            DROP(events);
            return NULL;
        }
    }
    return events;
}
