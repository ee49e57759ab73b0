/* traced STEP...: a program for the scripts to trace. It takes the steps in order, on the CPU. */
#include "cpu_support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct cpu cpu;
static struct gate gate;
static axle_runtime_options options = {.struct_size = sizeof options};
static char **rest;

static void require(axle_status status)
{
    if (status == AXLE_OK)
        return;
    fprintf(stderr, "%s: %s\n", axle_status_name(status), axle_last_error());
    exit(1);
}

static void open_runtime(const char *label)
{
    int threads = count_threads();
    require(axle_runtime_create(&options, &cpu.runtime));
    assert_true(count_threads() <= threads); /* P2 */
    cpu.device = device_named(cpu.runtime, "cpu");
    axle_stream_options named = {sizeof named, .label = label};
    require(axle_stream_create(cpu.device, &named, &cpu.stream));
    axle_image image = image_from_file(RAW_KERNELS_1);
    require(axle_module_load(cpu.device, &image, 1, &cpu.module));
    free((void *)image.data);
}

static void switch_stream(const char *unused)
{
    cpu.stream = new_stream(cpu.device, AXLE_PRIORITY_NORMAL);
}

static void launch(const char *count)
{
    static atomic_int visits;
    for (long i = strtol(count, NULL, 10); i > 0; i--)
        visit(&cpu, cpu.stream, grid_of(1), visit_count, &visits);
}

static void fill(const char *size)
{
    static char bytes[4096];
    require(axle_stream_fill(cpu.stream, bytes, "x", 1, strtoul(size, NULL, 10)));
}

/* Ranges that begin among calls which follow one another closely. */
static void interleave(const char *count)
{
    for (long i = strtol(count, NULL, 10); i > 0; i--) {
        fill("1");
        require(axle_trace_begin_range(cpu.runtime, "among"));
        fill("1");
        fill("1");
        require(axle_trace_end_range(cpu.runtime));
    }
}

/* Ranges with long names, which soon fill the trace's memory. */
static void flood(const char *count)
{
    static char name[AXLE_TRACE_MAX_NAME];
    memset(name, 'x', sizeof name - 1);
    for (long i = strtol(count, NULL, 10); i > 0; i--) {
        require(axle_trace_begin_range(cpu.runtime, name));
        require(axle_trace_end_range(cpu.runtime));
    }
}

static void begin_range(const char *name)
{
    require(axle_trace_begin_range(cpu.runtime, name));
    require(axle_stream_begin_range(cpu.stream, name));
}

static void end_range(const char *unused)
{
    require(axle_stream_end_range(cpu.stream));
    require(axle_trace_end_range(cpu.runtime));
}

static void replay(const char *count)
{
    axle_graph *graph;
    require(axle_stream_begin_capture(cpu.stream, NULL));
    launch(count);
    require(axle_stream_end_capture(cpu.stream, &graph));
    require(axle_stream_replay(cpu.stream, graph));
    axle_graph_release(graph);
}

static void sync_stream(const char *unused)
{
    require(axle_stream_sync(cpu.stream, AXLE_FOREVER));
}

static void flush(const char *unused)
{
    require(axle_trace_flush(cpu.runtime));
}

static void hang(const char *unused)
{
    visit(&cpu, cpu.stream, grid_of(1), visit_gate, &gate);
}

static void close_runtime(const char *unused)
{
    cpu_close(&cpu);
}

static void set_path(const char *path)
{
    options.trace_path = path;
}

static void stall_once(void *user, const axle_trace_record *record)
{
    static bool stalled;
    if (!stalled)
        gate_pass(&gate, AXLE_OK);
    stalled = true;
}

static void stall(const char *unused)
{
    options.trace = stall_once;
}

static void resume(const char *unused)
{
    gate_open(&gate);
}

/* Until the process goes a while with no thread but this one waking (P6). */
static void await_rest(const char *unused)
{
    struct rusage before;
    struct rusage after;
    do {
        getrusage(RUSAGE_SELF, &before);
        usleep(60000);
        getrusage(RUSAGE_SELF, &after);
    } while (after.ru_nvcsw - before.ru_nvcsw > 2);
}

static struct rlimit usual_limit;

static void lift_limit(void)
{
    setrlimit(RLIMIT_FSIZE, &usual_limit);
}

static void limit_files(const char *bytes)
{
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual_limit), 0);
    struct rlimit limit = {strtoul(bytes, NULL, 10), usual_limit.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    atexit(lift_limit); /* coverage is written after that */
}

static void blunder(const char *unused)
{
    assert_status(axle_stream_fill(cpu.stream, &cpu, NULL, 1, 1), AXLE_ERROR_INVALID_ARGUMENT);
}

static void print_error_words(const char *unused)
{
    printf("last error: %s\n", axle_last_error());
}

static void await_input(const char *unused)
{
    getchar();
}

static void die(const char *signal_number)
{
    raise((int)strtol(signal_number, NULL, 10));
}

/* The child takes the steps up to "exit", and the parent those after it, once the child is gone. */
static void fork_child(const char *unused)
{
    pid_t child = fork();
    if (child == 0)
        return;
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    while (strcmp(*rest++, "exit") != 0)
        continue;
}

static void exit_now(const char *unused)
{
    exit(0);
}

static void exec_rest(const char *unused)
{
    execv("/proc/self/exe", rest - 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*take)(const char *value);
    } steps[] = {{"open", open_runtime},
                 {"close", close_runtime},
                 {"path", set_path},
                 {"stream", switch_stream},
                 {"limit", limit_files},
                 {"blunder", blunder},
                 {"error", print_error_words},
                 {"launch", launch},
                 {"fill", fill},
                 {"replay", replay},
                 {"begin", begin_range},
                 {"end", end_range},
                 {"interleave", interleave},
                 {"sync", sync_stream},
                 {"flush", flush},
                 {"hang", hang},
                 {"stall", stall},
                 {"resume", resume},
                 {"rest", await_rest},
                 {"read", await_input},
                 {"die", die},
                 {"fork", fork_child},
                 {"exit", exit_now},
                 {"exec", exec_rest},
                 {"flood", flood}};
    alarm(120);
    gate_init(&gate);
    for (rest = argv + 1; *rest;) {
        char *name = *rest++;
        char *value = strchrnul(name, '=');
        if (*value)
            *value++ = '\0';
        size_t i = 0;
        while (i < COUNT(steps) && strcmp(steps[i].name, name) != 0)
            i++;
        if (i == COUNT(steps))
            return 2;
        steps[i].take(value);
    }
    return 0;
}
