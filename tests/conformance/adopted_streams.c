/* Adopting a vendor's stream, and letting go of it: V3. */
#include "conformance.h"
#include "harness/foreign.h"

TEST(V3, each_stream_has_one_handle_of_its_own)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    void *handle = handle_of(f->stream);
    EXPECT(handle_of(new_stream(f)) != handle);
    EXPECT(handle_of(f->stream) == handle);
    EXPECT(handle_of(new_adopted(f, handle)) == handle);
}

TEST(V3, adopted_stream_reports_its_options_and_takes_every_command)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    axle_stream_options options = {sizeof options, .priority = AXLE_PRIORITY_HIGH,
                                   .label = "theirs"};
    OK(axle_stream_adopt(f->device, handle_of(f->stream), &options, &f->stream));
    own(f, OWNED_STREAM, f->stream);
    axle_stream_info info = {.struct_size = sizeof info};
    OK(axle_stream_get_info(f->stream, &info));
    EXPECT(info.device == f->device && info.priority == AXLE_PRIORITY_HIGH);
    EXPECT_TEXT(info.label, "theirs");
    expect_device_works(f);
}

TEST(V3, default_stream_can_be_adopted)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    f->stream = new_adopted(f, NULL);
    expect_device_works(f);
}

TEST(P7, adopting_refuses_bad_arguments)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    axle_stream *stream = NULL;
    axle_stream_options unsized = {0};
    axle_stream_options unknown = {sizeof unknown, .flags = 1U << 31};
    INVALID(axle_stream_adopt(f->device, NULL, NULL, NULL));
    INVALID(axle_stream_adopt(f->device, NULL, &unsized, &stream));
    UNSUPPORTED(axle_stream_adopt(f->device, NULL, &unknown, &stream));
    EXPECT(!stream);
    axle_native_device native = {0};
    INVALID(axle_device_get_native(f->device, &native));
    EXPECT(!native.api);
}

TEST(V3, work_on_an_adopted_stream_survives_every_order_of_release)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct job *job = new_job(f);
    for (int order = 0; order < 6; order++) {
        struct fixture *foreigner = new_foreigner(f);
        queue_job(job, foreigner);
        void *handles[] = {foreigner->stream, new_record(foreigner, foreigner->stream),
                           foreigner->runtime};
        for (int i = 0; i < 3; i++)
            release(foreigner, handles[(order + (order < 3 ? i : 2 * i)) % 3]);
        FINISH(f->stream);
        EXPECT_DONE(job);
    }
}

/* The handle is destroyed as soon as its owner is released and idle. */
TEST(V3, event_and_module_outlive_an_adopted_stream_and_its_handle)
{
    struct fixture *foreigner = new_foreigner(f);
    struct job *job = new_job(f);
    axle_module *module = runs_kernels(f) ? new_rival(foreigner) : NULL;
    void *mark = new_memory(f, 4, 0);
    if (module)
        OK(launch_identify(foreigner->stream, kernel_of(module, "identify"), mark));
    queue_job(job, foreigner);
    axle_event *event = new_record(foreigner, foreigner->stream);
    release(foreigner, foreigner->stream);
    release(f, f->stream);
    OK(sync_device(f->device));
    if (module)
        release(foreigner, module);
    axle_stream *waiter = new_stream(foreigner);
    OK(axle_stream_wait(waiter, event));
    OK(sync_event(event));
    OK(sync_device(foreigner->device));
    EXPECT_DONE(job);
    EXPECT_WORDS(f->device, mark, module ? RIVAL_MARK : 0, 1);
}

TEST(V3, only_the_last_release_lets_go_of_an_adopted_handle)
{
    struct fixture *foreigner = new_foreigner(f);
    struct job *job = new_job(f);
    OK(axle_stream_retain(foreigner->stream));
    axle_stream_release(foreigner->stream);
    queue_job(job, f);
    FINISH(foreigner->stream);
    EXPECT_DONE(job);
}

TEST(V3, device_sync_covers_a_released_shared_stream)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct job *job = new_job(f);
    handle_of(f->stream);
    queue_job(job, f);
    release(f, f->stream);
    OK(sync_device(f->device));
    EXPECT_DONE(job);
}

static axle_status release_own_stream(void *user, axle_status stream_status)
{
    struct fixture *f = user;
    release(f, f->stream);
    return stream_status;
}

TEST(V3, host_function_may_release_its_own_adopted_or_shared_stream)
{
    struct fixture *sides[] = {new_foreigner(f), f};
    struct job *job = new_job(f);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        queue_job(job, sides[i]);
        OK(axle_stream_call(sides[i]->stream, release_own_stream, sides[i]));
        EXPECT_DONE(job);
        OK(sync_device(sides[i]->device));
    }
}

TEST(V3, host_function_of_the_owner_may_release_the_adopted_stream)
{
    struct fixture *foreigner = new_foreigner(f);
    struct job *job = new_job(f);
    queue_job(job, foreigner);
    OK(axle_stream_call(f->stream, release_own_stream, foreigner));
    EXPECT_DONE(job);
    expect_device_works(f);
}
