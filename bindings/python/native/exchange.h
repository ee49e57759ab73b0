/* DLPack's protocol for Python, over libaxle-dlpack. */
#ifndef NATIVE_EXCHANGE_H
#define NATIVE_EXCHANGE_H

#include "buffer.h"

#define VERSIONED_CAPSULE "dltensor_versioned"
#define LEGACY_CAPSULE "dltensor"

/* import.c. The source is a capsule or has __dlpack__. It is made ready for the queue, or with NULL
 * ready now. */
Memory *borrow_tensor(PyObject *source, const char *name, Runtime *runtime, Queue *queue,
                      struct layout *out);
bool read_pair(PyObject *pair, const char *name, uint32_t out[2]);
bool read_dl_device(PyObject *pair, const char *name, DLDevice *out);
PyObject *runtime_from_dlpack(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *runtime_as_buffer(PyObject *self, PyObject *args, PyObject *kwargs);

/* export.c */
PyObject *buffer_dlpack(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *buffer_dlpack_device(PyObject *self, PyObject *ignored);

/* handshake.c. Makes the consumer's `stream`, or else this thread, wait for the work that uses the
 * memory. */
bool hand_over(Memory *memory, DLDevice where, PyObject *stream);

#endif
