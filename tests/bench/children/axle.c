/* The CPU device, as a child. */
#include "../sides.h"
#include "child.h"

static struct workload plates;

static double sample(struct request *request)
{
    if (request->work != HEAT)
        return take_sample(request->work == HOP ? axle_side_hop : axle_side_empty,
                           &request->workload);
    if (!plates.buffers[0])
        axle_side_allocate(&plates, sizeof(float[HEAT_SIZE][HEAT_SIZE]));
    request->workload.buffers[0] = plates.buffers[0];
    request->workload.buffers[1] = plates.buffers[1];
    return take_sample(axle_side_heat, &request->workload);
}

int main(void)
{
    axle_side_open();
    axle_side_first_result();
    serve(&(struct greeting){"Axle", .ready_ns = now_ns()}, sample);
    axle_side_close();
    return 0;
}
