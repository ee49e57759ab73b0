/* Choosing among the variants of a matrix product, and a whole launch on a driver that does
 * nothing.
 *
 * There are 32 variants: eight tilings, as a tuner leaves them, each at four levels of hints. */
#include "sections.h"

#include <axle/triton.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    TILINGS = 8,
    LEVELS = 4,
    CALLS = 64, /* different ones, so that the choice is not the same each time */
    DECLARED = 13,
    TARGET_NS = 30
};

static const char ptx[] = "text";
static axle_triton_kernel *kernel;
static axle_kernel *plain;
static axle_stream *stream;
static struct call {
    void *pointers[3];
    int32_t numbers[DECLARED - 3];
    axle_arg args[DECLARED];
} calls[CALLS];

static int32_t block_size(uint32_t tiling, int axis)
{
    return (axis == 2 ? 32 : 64) << (tiling >> axis & 1);
}

static void write_variant(FILE *to, uint32_t tiling, uint32_t level)
{
    fprintf(to, "{'constants': {'BLOCK_M': %d, 'BLOCK_N': %d, 'BLOCK_K': %d%s}, ",
            block_size(tiling, 0), block_size(tiling, 1), block_size(tiling, 2),
            level > 0 ? ", 'a_column': 1, 'b_column': 1" : "");
    fprintf(to, "'divisible_by': {%s%s}, ",
            level > 1 ? "'a': 16, 'b': 16, 'c': 16, 'n': 16, 'k': 16, 'a_row': 16, 'b_row': 16"
                      : "",
            level > 2 ? ", 'm': 16" : "");
    fprintf(to,
            "'images': [{'file': 'code', 'format': 'ptx', 'size': %zu, 'crc32': %lu, "
            "'symbol': 'matmul', 'warps': 4, 'warp_size': 32, 'shared_bytes': 0, "
            "'cluster': [1, 1, 1], 'grid_scale': [1, 1, 1], 'cooperative': false, 'needs': [], "
            "'hidden': [{'kind': 'global_scratch', 'bytes_per_program': 0, 'align': 1}, "
            "{'kind': 'profile_scratch', 'bytes_per_program': 0, 'align': 1}]}]}",
            sizeof ptx, crc32(0, (const Bytef *)ptx, sizeof ptx));
}

static void load(axle_device *device)
{
    static const char *const names[DECLARED] = {
        "a",        "b",     "c",        "m",       "n",       "k",      "a_row",
        "a_column", "b_row", "b_column", "BLOCK_M", "BLOCK_N", "BLOCK_K"};
    char *text;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        give_up("open_memstream", "out of memory");
    fputs("{'format': 'axle-triton', 'version': 1, 'name': 'matmul', 'triton': '3', ", to);
    for (int i = 0; i < DECLARED; i++)
        fprintf(to, "%s{'name': '%s', 'type': '%s'}", i ? ", " : "'parameters': [", names[i],
                i < 3    ? "*fp16"
                : i < 10 ? "i32"
                         : "constexpr");
    for (uint32_t i = 0; i < TILINGS * LEVELS; i++) {
        fputs(i ? ", " : "], 'variants': [", to);
        write_variant(to, i / LEVELS, i % LEVELS);
    }
    fputs("]}", to);
    fclose(to);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    axle_triton_file files[] = {{"manifest.json", text, size}, {"code", ptx, sizeof ptx}};
    CHECK(axle_triton_load(device, files, 2, &kernel));
    free(text);
}

static void make_calls(void)
{
    uint32_t seed = 1;
    for (struct call *call = calls; call < calls + CALLS; call++) {
        uint32_t tiling = bench_random(&seed) % TILINGS;
        uint32_t level = bench_random(&seed) % LEVELS;
        int32_t m = level > 2 ? 512 : 511;
        int32_t k = level > 1 ? 4096 : 4095;
        int32_t column = level > 0 ? 1 : 2;
        *call =
            (struct call){.pointers = {(void *)4096, (void *)8192, (void *)12288},
                          .numbers = {m, 1024, k, k, column, 1024, column, block_size(tiling, 0),
                                      block_size(tiling, 1), block_size(tiling, 2)}};
        for (int i = 0; i < DECLARED; i++)
            call->args[i] = i < 3 ? (axle_arg)AXLE_ARG_OUT(call->pointers[i])
                                  : (axle_arg)AXLE_ARG(call->numbers[i - 3]);
        uint32_t variant;
        CHECK(axle_triton_choose(kernel, call->args, DECLARED, &variant));
        if (variant != tiling * LEVELS + level)
            give_up("axle_triton_choose", "it chose the wrong variant");
    }
}

static void choose(const struct workload *workload)
{
    uint32_t variant;
    for (int i = 0; i < workload->count; i++)
        CHECK(axle_triton_choose(kernel, calls[i % CALLS].args, DECLARED, &variant));
}

static void launch(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++)
        CHECK(axle_triton_launch(stream, kernel, (uint32_t[]){8, 8, 1}, calls[i % CALLS].args,
                                 DECLARED));
    CHECK(axle_stream_sync(stream, AXLE_FOREVER));
}

/* As many arguments as a variant with folded strides gets. */
static void launch_plain(const struct workload *workload)
{
    axle_launch shape = {sizeof shape, .grid = {8, 8, 1}, .block = {128, 1, 1}};
    for (int i = 0; i < workload->count; i++)
        CHECK(axle_stream_launch(stream, plain, &shape, calls[i % CALLS].args, 10));
    CHECK(axle_stream_sync(stream, AXLE_FOREVER));
}

void triton_run(int samples, const char *filter)
{
    struct result choice = {"triton: check and choose", .limit = TARGET_NS};
    struct result whole = {"triton: the whole launch", .relation = COST};
    if (!strcasestr(choice.name, filter) && !strcasestr(whole.name, filter))
        return;
    axle_runtime *runtime;
    axle_device *device;
    axle_module *module;
    setenv("AXLE_CUDA_LIBRARY", NULL_DRIVER, 1);
    CHECK(axle_runtime_create(NULL, &runtime));
    CHECK(axle_device_find(runtime, "cuda", &device));
    CHECK(axle_stream_create(device, NULL, &stream));
    axle_image image = {sizeof image, .format = "ptx", .data = ptx, .size = sizeof ptx};
    CHECK(axle_module_load(device, &image, 1, &module));
    CHECK(axle_module_kernel(module, "matmul", &plain));
    load(device);
    make_calls();

    struct workload workload = {.count = 100000};
    report_section("Triton with 32 variants and 13 arguments, on a driver that does nothing");
    measure(&choice, &(struct contender){"Axle", choose}, 1, &workload, samples);
    report(&choice);
    measure(&whole, (struct contender[]){{"Axle", launch}, {"a plain launch", launch_plain}}, 2,
            &workload, samples);
    report(&whole);

    axle_triton_release(kernel);
    axle_module_release(module);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
}
