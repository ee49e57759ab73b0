#include "fixture.h"

#include "program_kernels.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

const char *device_names[2] = {"mock:0", "cpu:0"};
axle_backend_entry_fn mock_entry = axle_backend_entry;
struct fixture the;
char host[2 * BYTES];
bool mended;

static axle_kernel *kernel;
static char message[4096];
static uint32_t message_level;
static int message_count;

static void keep_message(void *user, uint32_t level, const char *text)
{
    snprintf(message, sizeof message, "%s", text);
    message_level = level;
    message_count++;
}

int take_messages(void)
{
    int count = message_count;
    message_count = 0;
    return count;
}

const char *last_message(void)
{
    return message;
}

void check_logged(uint32_t level, const char *pattern, const char *file, int line)
{
    char whole[sizeof message];
    char *end = whole;
    for (const char *c = pattern; *c; c++)
        end = stpcpy(end, *c == '@' || *c == '&' ? device_names[*c == '&'] : (char[]){*c, '\0'});
    int count = take_messages();
    if (count != 1 || message_level != level || fnmatch(whole, message, 0) != 0) {
        print_error("expected one message of level %u:\n%s\ngot %d, the last of level %u:\n%s\n",
                    level, whole, count, message_level, count ? message : "");
        _fail(file, line);
    }
}

void check_finding(axle_status got, axle_status wanted, const char *pattern, const char *file,
                   int line)
{
    check_status(got, mended ? AXLE_OK : wanted, mended ? "" : message, file, line);
    if (!mended)
        check_logged(AXLE_LOG_ERROR, pattern, file, line);
}

void open_fixture(uint32_t flags)
{
    axle_runtime_options options = {sizeof options, flags, .log = keep_message};
    the = (struct fixture){0};
    kernel = NULL;
    assert_ok(axle_runtime_create(&options, &the.runtime));
    assert_ok(axle_backend_register(the.runtime, mock_entry, NULL));
    the.device = device_named(the.runtime, device_names[0]);
    the.other = device_named(the.runtime, device_names[1]);
    the.a = labelled_stream(the.device, "a");
    the.b = labelled_stream(the.device, "b");
    the.far = labelled_stream(the.other, "far");
    the.x = allocate(the.device, AXLE_MEMORY_DEVICE);
    the.y = allocate(the.device, AXLE_MEMORY_DEVICE);
    take_messages();
}

void close_fixture(void)
{
    if (the.runtime) {
        assert_ok(axle_device_sync(the.device, AXLE_FOREVER));
        assert_ok(axle_device_sync(the.other, AXLE_FOREVER));
        assert_ok(axle_memory_free(the.device, the.x));
        assert_ok(axle_memory_free(the.device, the.y));
    }
    axle_graph_release(the.graph);
    axle_module_release(the.module);
    axle_stream_release(the.a);
    axle_stream_release(the.b);
    axle_stream_release(the.far);
    axle_runtime_release(the.runtime);
    the = (struct fixture){0};
}

int set_up_faulty(void **state)
{
    mended = false;
    open_fixture(AXLE_RUNTIME_CHECK);
    return 0;
}

int set_up_mended(void **state)
{
    set_up_faulty(state);
    mended = true;
    return 0;
}

int tear_down(void **state)
{
    close_fixture();
    if (take_messages())
        fail_msg("it logged: %s", message);
    return 0;
}

axle_stream *labelled_stream(axle_device *device, const char *label)
{
    axle_stream *stream = NULL;
    axle_stream_options options = {sizeof options, .label = label};
    assert_ok(axle_stream_create(device, &options, &stream));
    return stream;
}

void follow(axle_stream *stream, axle_stream *leader)
{
    axle_event *event = recorded_event(leader);
    assert_ok(axle_stream_wait(stream, event));
    axle_event_release(event);
}

void sync_stream(axle_stream *stream)
{
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
}

char *allocate(axle_device *device, uint32_t kind)
{
    void *pointer = NULL;
    assert_ok(axle_memory_alloc(device, BYTES, kind, &pointer));
    return pointer;
}

char *take_block(axle_stream *stream, size_t size)
{
    void *pointer = NULL;
    assert_ok(axle_stream_alloc(stream, size, &pointer));
    return pointer;
}

void skip_without(uint32_t capability)
{
    uint32_t level = AXLE_ABSENT;
    assert_ok(axle_device_capability(the.device, capability, &level));
    if (level == AXLE_ABSENT) {
        print_message("%s lacks capability %u\n", device_names[0], capability);
        skip();
    }
}

axle_status fill(axle_stream *stream, void *pointer, size_t size)
{
    return axle_stream_fill(stream, pointer, "x", 1, size);
}

axle_status download(axle_stream *stream, const void *pointer, size_t size)
{
    return axle_stream_copy(stream, NULL, host, the.device, pointer, size);
}

static void load_kernel(void)
{
    bool on_mock = strstr(device_names[0], "mock");
    axle_image mocks = {sizeof mocks, .format = "mock", .data = "", .size = 1};
    axle_status status = axle_module_load(the.device, on_mock ? &mocks : program_kernels_images,
                                          on_mock ? 1 : program_kernels_image_count, &the.module);
    if (status == AXLE_ERROR_UNSUPPORTED) {
        print_message("%s\n", axle_last_error());
        skip();
    }
    assert_ok(status);
    kernel = kernel_named(the.module, on_mock ? "nothing" : "mix_in");
}

axle_status launch(axle_stream *stream, void *out, const void *in)
{
    if (!kernel)
        load_kernel();
    uint32_t zero = 0;
    axle_arg args[] = {AXLE_ARG_OUT(out), AXLE_ARG_IN(in), AXLE_ARG(zero), AXLE_ARG(zero)};
    axle_launch grid = grid_of(1);
    return axle_stream_launch(stream, kernel, &grid, args, COUNT(args));
}

void begin_capture(axle_stream *stream)
{
    assert_ok(axle_stream_begin_capture(stream, NULL));
}

void end_capture(axle_stream *stream)
{
    axle_graph_release(the.graph);
    the.graph = NULL;
    assert_ok(axle_stream_end_capture(stream, &the.graph));
}
