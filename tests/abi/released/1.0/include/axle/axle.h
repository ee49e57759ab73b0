/* Axle: one device, stream, memory and event API over every accelerator.
 *
 * These hold for every call. Marks such as (P7) name a rule in the manual.
 *  - Any call may be made from any thread (P3).
 *  - A refused call leaves its results untouched and nothing queued, and axle_last_error() says
 *    why. NULL or a handle of the wrong type gives AXLE_ERROR_INVALID_ARGUMENT (P7).
 *  - Set struct_size to the struct's sizeof and zero the fields that you do not use. Flags, kinds
 *    or fields that this library does not know give AXLE_ERROR_UNSUPPORTED. In a struct that it
 *    fills in, such fields become zero, even pointers that are otherwise never NULL.
 *  - Handles inherited through fork() give AXLE_ERROR_FORKED (P5). Once exit() has reached Axle,
 *    calls give AXLE_ERROR_INVALID_STATE (P4). In both cases releases do nothing. */
#ifndef AXLE_AXLE_H
#define AXLE_AXLE_H

#include <axle/base.h>
#include <axle/check.h>
#include <axle/device.h>
#include <axle/event.h>
#include <axle/graph.h>
#include <axle/memory.h>
#include <axle/module.h>
#include <axle/native.h>
#include <axle/pool.h>
#include <axle/runtime.h>
#include <axle/stream.h>
#include <axle/trace.h>

#endif
