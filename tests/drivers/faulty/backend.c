/* The table, and the bugs of a driver that is a bad guest in a process. */
#include "faulty.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

const axle_core *cpu_core;
static char fault[64];
static void *volatile forgotten;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Markup, quotes, a terminal's command, bytes that are not UTF-8, and characters that XML forbids.
 */
static const char odd_text[] = "<a href=\"&amp;\">]]> 'q' \\ %s \x1b[2J \xff\xc0\xaf \xed\xa0\x80 "
                               "\xef\xbf\xbf \r\n\u00e9 \xe2";

bool has_fault(const char *name)
{
    return strcmp(fault, name) == 0;
}

void *allocate_zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    if (has_fault("crashes_at_start"))
        abort();
    *out_count = 2;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    *out = (axle_backend_device){
        .flags = AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES | AXLE_BACKEND_DEVICE_PRIORITIES |
                 AXLE_BACKEND_DEVICE_PEER_EVENTS,
        .description = has_fault("fails_with_odd_text") ? odd_text : "a device with a bug to order",
        .image_formats = has_fault("names_the_wrong_format") ? "spirv" : "cpu-elf",
        .target = cpu_best_target(),
        .pci_address = has_fault("pci_address_without_domain") ? "3b:00.0" : "0000:3b:00.0",
        .total_memory = TOTAL_MEMORY,
        .max_grid = {INT32_MAX, 65535, 65535},
        .max_block = {1024, 1024, 64},
        .max_group_threads = 1024,
        .max_shared_bytes = 48 << 10,
    };
    return AXLE_OK;
}

static void *spin(void *unused)
{
    for (;;) {
    }
    return NULL;
}

static void exit_badly(void)
{
    _exit(23);
}

/* As a driver may start its compiler. */
static void hang_with_a_helper(void)
{
    pid_t helper = fork();
    if (helper > 0)
        printf("faulty: processes %d %d hang\n", (int)getpid(), (int)helper);
    for (;;)
        pause();
}

static axle_status open_device(void *device)
{
    pthread_t thread;
    if (has_fault("prints_unasked"))
        puts("faulty: the device is open");
    if (has_fault("spins_while_idle") && pthread_create(&thread, NULL, spin, NULL) == 0)
        pthread_detach(thread);
    if (has_fault("fails_at_exit"))
        atexit(exit_badly);
    if (has_fault("leaks_host_memory")) /* which only a sanitizer sees */
        for (int i = 0; i < 10; i++)
            forgotten = allocate_zeroed(100);
    if (has_fault("hangs_at_open"))
        hang_with_a_helper();
    if (!has_fault("fails_with_odd_text"))
        return AXLE_OK;
    fputs(odd_text, stderr);
    return cpu_core->fail(AXLE_ERROR_BACKEND, "%s", odd_text);
}

static void close_backend(void *state)
{
}

const axle_backend *axle_backend_entry(const axle_core *core)
{
    static axle_backend table = {
        .struct_size = sizeof table,
        .abi = AXLE_BACKEND_ABI,
        .name = "faulty",
        .enumerate = enumerate,
        .describe = describe,
        .open = open_device,
        .close = close_backend,
    };
    if (cpu_core)
        return &table;
    cpu_core = core;
    core->read_setting("AXLE_FAULT", fault, sizeof fault);
    add_memory_functions(&table);
    add_transfer_functions(&table);
    add_queue_functions(&table);
    add_kernel_functions(&table);
    add_graph_functions(&table);
    return &table;
}
