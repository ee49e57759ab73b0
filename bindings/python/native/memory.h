/* The owner of some memory. Buffers, exports, graphs and queued work refer to it, and it is freed
 * or given back when the last of them lets go. Python code never sees it. */
#ifndef NATIVE_MEMORY_H
#define NATIVE_MEMORY_H

#include "objects.h"

typedef struct Memory Memory;
struct Memory {
    PyObject ob_base;
    Device *device; /* NULL for plain host memory */
    uint32_t kind;
    unsigned generation;
    size_t size;

    void (*release)(Memory *memory); /* may be NULL; called with the GIL */
    void *pointer;                   /* this and the next two are for `release` */
    PyObject *lender;
    Py_buffer view;

    /* Memory from a pool is freed in the order of its home, so work there need not hold it. */
    struct Queue *home;
    uint64_t home_serial; /* of the home's ledger, when it was last used there */
    /* Likewise: its graph keeps its address (G4), and a replay holds it only while it lives. */
    struct Capture *born_in;
    Memory *next_born, **born_link;

    uint64_t serial;    /* of the ledger or the capture that took it last, to skip repeats */
    Py_ssize_t entries; /* references that ledgers have */
    Memory *next_put_off;
};

/* By AXLE_MEMORY_*. */
extern const char *const memory_kinds[];

Memory *memory_new(Device *device, uint32_t kind);

void memory_note_birth(Memory *memory, struct Capture *capture);

/* How a buffer, an export or a call lets go, so that the ledgers hear of garbage. Takes NULL. */
void memory_drop(Memory *memory);

static inline bool memory_is_on_host(const Memory *memory)
{
    return !memory->device || memory->device->is_host || memory->kind != AXLE_MEMORY_DEVICE;
}

/* As a copy names it. */
axle_device *memory_side(const Memory *memory);

/* Refuses what the device's kernels and fills cannot reach. */
bool memory_require_reach(const Memory *memory, const Device *device, const char *name);

/* Waits for the work that this package has queued with it. */
bool memory_wait(Memory *memory);

#endif
