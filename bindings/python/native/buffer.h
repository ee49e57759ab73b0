#ifndef NATIVE_BUFFER_H
#define NATIVE_BUFFER_H

#include "layout.h"
#include "queue.h"

/* Its core is a Memory, and its layout never changes. */
typedef struct {
    Resource resource;
    struct layout layout;
} Buffer;

/* Takes over the memory. If that is NULL it passes the exception on. */
PyObject *buffer_new(Memory *memory, const struct layout *layout);

/* A reference to the memory of a Buffer, for memory_drop. */
Memory *buffer_take(PyObject *buffer, const char *name);

/* An argument that stands for memory: a Buffer, or any object with the buffer protocol or DLPack.
 */
struct operand {
    Memory *memory; /* for memory_drop */
    const struct layout *layout;
    struct layout borrowed; /* unless the argument is a Buffer, which the caller keeps alive */
};

/* A tensor of DLPack's is made ready for the queue, or with NULL ready now. After a failure
 * out->memory is NULL. */
bool operand_read(PyObject *value, const char *name, Runtime *runtime, Queue *queue,
                  struct operand *out);

/* protocol.c: the buffer protocol, both ways. */
Memory *borrow_buffer(PyObject *source, const char *name, struct layout *out);
int buffer_get_view(PyObject *self, Py_buffer *view, int flags);
void buffer_release_view(PyObject *self, Py_buffer *view);
PyObject *buffer_to_array(PyObject *self, PyObject *args, PyObject *kwargs);

#endif
