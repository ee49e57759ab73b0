/* A libOpenCL.so.1 that hands on to the real one, but refuses a call on request, and counts the
 * objects that are alive. */
#ifndef SCARCITY_REFUSING_OPENCL_H
#define SCARCITY_REFUSING_OPENCL_H

#include <axle/base.h>

/* That many calls go through, and the next gives CL_OUT_OF_HOST_MEMORY. Those that retain, release
 * or look up a function cannot fail. */
AXLE_API void opencl_refuse_after(int granted);

/* Gives the call that was refused, or NULL if it never came to that. */
AXLE_API const char *opencl_stop_refusing(void);

/* References that were made and not released. */
AXLE_API int opencl_live_objects(void);

#endif
