#ifndef NATIVE_GRAPH_H
#define NATIVE_GRAPH_H

#include "queue.h"

/* Its core is a Handle, from the end of its capture on. */
typedef struct {
    Resource resource;
    bool pending;     /* it is being captured, and has not been closed */
    unsigned replays; /* calls that are under way */
    Capture *capture; /* until it is destroyed */
    PyObject *held;   /* this and the next come from that */
    PyObject *kernels;
    PyObject *changed; /* a dict: the Memory of each (launch, argument) that was changed */
} Graph;

PyObject *stream_replay(PyObject *self, PyObject *graph);

#endif
