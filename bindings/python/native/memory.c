#include "memory.h"

#include "interpreter.h"
#include "queue.h"
#include "wait.h"

const char *const memory_kinds[] = {"device", "pinned", "shared", "registered"};

Memory *memory_new(Device *device, uint32_t kind)
{
    Memory *memory = object_new(&memory_class);
    if (memory) {
        memory->device = (Device *)Py_XNewRef((PyObject *)device);
        memory->kind = kind;
        memory->generation = fork_generation;
    }
    return memory;
}

void memory_note_birth(Memory *memory, Capture *capture)
{
    memory->born_in = SHARE(capture);
    memory->born_link = &capture->born;
    if ((memory->next_born = capture->born))
        memory->next_born->born_link = &memory->next_born;
    capture->born = memory;
}

static void forget_birth(const Memory *memory)
{
    if (memory->born_link && (*memory->born_link = memory->next_born))
        memory->next_born->born_link = memory->born_link;
}

static void destroy(Memory *memory)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    /* A free may wait for the device, and exit must not. */
    if (memory->release && !(memory->device && interpreter_is_exiting()))
        memory->release(memory);
    DROP(memory->lender);
    DROP(memory->home);
    DROP(memory->born_in);
    DROP(memory->device);
    PyErr_Restore(type, exception, traceback);
    object_free(memory);
}

/* Memory that is lent and borrowed again and again makes a chain, which may be longer than the
 * stack is deep. So the outermost call takes over what lies too far down. */
static void memory_dealloc(PyObject *self)
{
    enum {
        MOST_DEPTH = 16
    };
    static _Thread_local unsigned depth;
    static _Thread_local Memory *put_off;
    Memory *memory = (Memory *)self;
    forget_birth(memory);
    if (depth == MOST_DEPTH) {
        memory->next_put_off = put_off;
        put_off = memory;
        return;
    }
    depth++;
    destroy(memory);
    while (depth == 1 && (memory = put_off)) {
        put_off = memory->next_put_off;
        destroy(memory);
    }
    depth--;
}

struct py_class memory_class = {"_Memory", sizeof(Memory),
                                (PyType_Slot[]){{Py_tp_dealloc, memory_dealloc}, {0}}, NULL};

void memory_drop(Memory *memory)
{
    if (memory && memory->entries && Py_REFCNT((PyObject *)memory) == memory->entries + 1)
        ledgers_note_garbage(memory->size);
    DROP(memory);
}

axle_device *memory_side(const Memory *memory)
{
    bool is_devices = memory->kind == AXLE_MEMORY_DEVICE || memory->kind == AXLE_MEMORY_SHARED;
    return memory->device && is_devices ? memory->device->handle : NULL;
}

bool memory_require_reach(const Memory *memory, const Device *device, const char *name)
{
    axle_device *side = memory_side(memory);
    if (side == device->handle || (device->is_host && memory_is_on_host(memory)) ||
        (side && device_has_peer(device, memory->device)))
        return true;
    if (side && memory->device->runtime != device->runtime)
        return REFUSE_VALUE("%s is of another runtime", name);
    return REFUSE_VALUE("%s must be on %s, not on %s", name, device->name,
                        side ? memory->device->name : "the host");
}

bool memory_wait(Memory *memory)
{
    return wait_for_all(ledgers_pending(memory));
}
