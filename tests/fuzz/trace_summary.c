/* `axle trace summary`, in both of its forms. It writes the trace in the working directory. */
#include "cli/trace_summary.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_file("trace.json", data, size);
    trace_summary_print("trace.json", size % 2);
    return 0;
}
