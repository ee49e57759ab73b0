/* The one OpenCL runtime that the parent lets the loader find, as a child. */
#include "../sides.h"
#include "child.h"

static double sample(struct request *request)
{
    static bool prepared;
    if (!prepared)
        opencl_side_prepare(sizeof(float[HEAT_SIZE][HEAT_SIZE]));
    prepared = true;
    return take_sample(request->work == HEAT  ? opencl_side_heat
                       : request->work == HOP ? opencl_side_hop
                                              : opencl_side_empty,
                       &request->workload);
}

int main(void)
{
    if (!opencl_side_open(""))
        return 1;
    struct greeting greeting = {.ready_ns = now_ns()};
    opencl_side_describe(greeting.name, greeting.version);
    serve(&greeting, sample);
    opencl_side_close();
    return 0;
}
