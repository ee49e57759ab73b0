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
    Memory *memory;
    const struct layout *layout;
    PyObject *buffer;
};

/* A tensor of DLPack's is made ready for the queue, or with NULL ready now. `out` can be cleared
 * after a failure too. */
bool operand_read(PyObject *value, const char *name, Runtime *runtime, Queue *queue,
                  struct operand *out);
void operand_clear(struct operand *operand);

/* protocol.c: the buffer protocol, both ways. */
PyObject *borrow_buffer(PyObject *source, const char *name);
int buffer_get_view(PyObject *self, Py_buffer *view, int flags);
void buffer_release_view(PyObject *self, Py_buffer *view);
PyObject *buffer_to_array(PyObject *self, PyObject *args, PyObject *kwargs);

#endif
