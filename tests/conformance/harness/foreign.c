#include "foreign.h"

axle_stream *new_adopted(struct fixture *f, void *handle)
{
    axle_stream *stream;
    OK(axle_stream_adopt(f->device, handle, NULL, &stream));
    own(f, OWNED_STREAM, stream);
    return stream;
}

struct fixture *new_foreigner(struct fixture *f)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct fixture *twin = new_twin(f);
    release(twin, twin->stream);
    twin->stream = new_adopted(twin, handle_of(f->stream));
    return twin;
}

struct job *new_job(struct fixture *f)
{
    struct job *job = NEW(f, struct job, 1);
    *job = (struct job){new_allocation(f, f->device, JOB_SIZE, AXLE_MEMORY_DEVICE),
                        new_allocation(f, f->device, 1, AXLE_MEMORY_PINNED), 0};
    *job->result = 0;
    return job;
}

void queue_job(struct job *job, struct fixture *on)
{
    OK(fill_bytes(on->stream, job->memory, ++job->byte, JOB_SIZE));
    OK(axle_stream_copy(on->stream, NULL, job->result, on->device, job->memory, 1));
}
