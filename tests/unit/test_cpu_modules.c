/* Loading shared objects as CPU modules. */
#include "cpu_support.h"

#include <elf.h>
#include <fenv.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static struct cpu cpu;
static axle_image one, two;

static int set_up(void **state)
{
    cpu = cpu_open(NULL);
    one = image_from_file(RAW_KERNELS_1);
    two = image_from_file(RAW_KERNELS_2);
    return 0;
}

static int tear_down(void **state)
{
    free((void *)one.data);
    free((void *)two.data);
    cpu_close(&cpu);
    return 0;
}

static int answer_of(axle_module *module)
{
    int result = 0;
    int *out = &result;
    axle_arg arg = AXLE_ARG_OUT(out);
    axle_launch launch = grid_of(1);
    assert_ok(axle_stream_launch(cpu.stream, kernel_named(module, "answer"), &launch, &arg, 1));
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    return result;
}

static int answer_of_best(const axle_image *images, uint32_t count)
{
    axle_module *module = NULL;
    assert_ok(axle_module_load(cpu.device, images, count, &module));
    int result = answer_of(module);
    axle_module_release(module);
    return result;
}

static void each_module_runs_its_own_code_and_keeps_no_descriptor(void **state)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max});
    axle_module *modules[100];
    for (size_t i = 0; i < COUNT(modules); i++)
        assert_ok(axle_module_load(cpu.device, i % 3 ? &one : &two, 1, &modules[i]));
    setrlimit(RLIMIT_NOFILE, &usual);
    for (size_t i = 0; i < COUNT(modules); i++) {
        assert_int_equal(answer_of(modules[i]), i % 3 ? 1 : 2);
        axle_module_release(modules[i]);
    }
}

static void only_a_modules_own_functions_are_kernels(void **state)
{
    const char *names[] = {"missing", "some_data", "getenv", ""};
    axle_kernel *kernel;
    for (size_t i = 0; i < COUNT(names); i++)
        assert_fails(axle_module_kernel(cpu.module, names[i], &kernel), AXLE_ERROR_NOT_FOUND,
                     names[i]);
}

static void the_best_image_that_runs_here_is_chosen(void **state)
{
    axle_device_info info = {.struct_size = sizeof info};
    assert_ok(axle_device_get_info(cpu.device, &info));
    axle_image images[] = {one, two, one, one};
    images[0].target = "some-future-processor";
    images[1].target = info.target;
    images[1].format = " CPU-ELF ";
    images[3].format = "ptx";
    assert_int_equal(answer_of_best(images, 4), 2);

    axle_module *module;
    assert_fails(axle_module_load(cpu.device, images, 1, &module), AXLE_ERROR_UNSUPPORTED,
                 "some-future-processor");
}

static void an_image_for_another_processor_is_passed_over_or_named(void **state)
{
    Elf64_Ehdr *foreign = memcpy(malloc(two.size), two.data, two.size);
    foreign->e_machine = EM_RISCV;
    axle_image images[] = {two, one};
    images[0].data = foreign;
    assert_int_equal(answer_of_best(images, 2), 1);
    axle_module *module;
    assert_fails(axle_module_load(cpu.device, images, 1, &module), AXLE_ERROR_BAD_IMAGE,
                 "another kind of processor");
    free(foreign);
}

static void every_truncation_is_refused(void **state)
{
    axle_image cut = one;
    axle_module *module;
    for (cut.size = 0; cut.size < one.size; cut.size++)
        assert_status(axle_module_load(cpu.device, &cut, 1, &module), AXLE_ERROR_BAD_IMAGE);
}

/* The headers and the loader's tables are the first segment. */
static void garbled_tables_are_refused_or_do_no_harm(void **state)
{
    const Elf64_Ehdr *header = one.data;
    const Elf64_Phdr *segment = (const void *)((const char *)one.data + header->e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    size_t tables = segment->p_flags & PF_X ? header->e_phoff + header->e_phnum * sizeof *segment
                                            : segment->p_filesz;
    unsigned char *bytes = malloc(one.size);
    axle_image garbled = one;
    garbled.data = bytes;
    unsigned seed = 1;
    int refused = 0;
    for (size_t at = 0; at < tables; at += 4) {
        memcpy(bytes, one.data, one.size);
        for (size_t i = at; i < at + 32; i++)
            bytes[i] = (unsigned char)rand_r(&seed);
        axle_module *module = NULL;
        axle_status status = axle_module_load(cpu.device, &garbled, 1, &module);
        assert_true(status == AXLE_OK || status == AXLE_ERROR_BAD_IMAGE);
        refused += status != AXLE_OK;
        axle_module_release(module);
    }
    assert_true(refused > (int)tables / 4 / 2);
    free(bytes);
}

/* On x86-64 fegetround reads only the x87's mode, so this also sees how a sum is rounded. */
static bool rounds(int mode)
{
    volatile float unit = 1;
    volatile float tiny = FLT_EPSILON / 8;
    return fegetround() == mode && (unit + tiny > unit) == (mode == FE_UPWARD) &&
           (unit - tiny < unit) == (mode == FE_DOWNWARD);
}

static bool is_default_mode(void)
{
    volatile float smallest = FLT_MIN;
    return rounds(FE_TONEAREST) && smallest / 4 != 0;
}

static axle_status check_and_spoil_mode(const axle_cpu_group *group, void *unused)
{
    bool was_default = is_default_mode();
    fesetround(FE_DOWNWARD);
    return was_default ? AXLE_OK : AXLE_ERROR_BACKEND;
}

static void neither_a_module_nor_a_kernel_changes_the_floating_point_mode(void **state)
{
    assert_int_equal(answer_of_best(&two, 1), 2); /* linked with -ffast-math */
    assert_true(is_default_mode());
    fesetround(FE_UPWARD);
    for (int i = 0; i < 100; i++)
        visit(&cpu, cpu.stream, grid_of(1), check_and_spoil_mode, NULL);
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    assert_true(rounds(FE_UPWARD));

    axle_graph *graph;
    assert_ok(axle_stream_begin_capture(cpu.stream, NULL));
    for (int i = 0; i < 100; i++)
        visit(&cpu, cpu.stream, grid_of(1), check_and_spoil_mode, NULL);
    assert_ok(axle_stream_end_capture(cpu.stream, &graph));
    assert_ok(axle_stream_replay(cpu.stream, graph));
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    assert_true(rounds(FE_UPWARD));
    axle_graph_release(graph);
    fesetround(FE_TONEAREST);
}

static void signatures_are_copied_and_checked(void **state)
{
    char name[] = "out";
    axle_param param = {AXLE_ARG_POINTER, sizeof(void *), AXLE_TYPE_I32, 0, name};
    axle_signature signatures[] = {{sizeof signatures[0], 1, "answer", &param},
                                   {sizeof signatures[0], 0, "answer", NULL}};
    axle_image images[] = {
        one, {sizeof one, 0, "signatures", NULL, NULL, signatures, sizeof signatures[0]}};
    axle_module *module = NULL;
    assert_ok(axle_module_load(cpu.device, images, 2, &module));
    memset(name, 0, sizeof name);
    axle_launch launch = grid_of(1);
    axle_arg value = AXLE_ARG(launch.shared_bytes);
    assert_fails(axle_stream_launch(cpu.stream, kernel_named(module, "answer"), &launch, &value, 1),
                 AXLE_ERROR_INVALID_ARGUMENT, "(out) of answer must be a pointer");
    axle_module_release(module);

    images[1].size = sizeof signatures;
    assert_fails(axle_module_load(cpu.device, images, 2, &module), AXLE_ERROR_BAD_IMAGE, "two");
    images[1].size--;
    assert_fails(axle_module_load(cpu.device, images, 2, &module), AXLE_ERROR_BAD_IMAGE,
                 "truncated");
}

static void a_signature_with_a_later_field_is_refused(void **state)
{
    axle_module *module = NULL;
    axle_kernel *kernel;
    assert_ok(axle_module_load(cpu.device, &one, 1, &module));
    assert_fails(axle_module_kernel(module, "later", &kernel), AXLE_ERROR_UNSUPPORTED, "a field");
    axle_module_release(module);
}

static void the_largest_arguments_arrive(void **state)
{
    static struct {
        int *out;
        char rest[32768 - sizeof(int *)];
    } large;
    int result = 0;
    large.out = &result;
    axle_arg arg = AXLE_ARG(large);
    axle_launch launch = grid_of(1);
    for (int i = 0; i < 5; i++)
        assert_ok(
            axle_stream_launch(cpu.stream, kernel_named(cpu.module, "answer"), &launch, &arg, 1));
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    assert_int_equal(result, 1);
}

static axle_status answer_seven(const axle_cpu_group *group, void *const *args)
{
    **(int **)args[0] = 7;
    return AXLE_OK;
}

static axle_image image_of_table(const void *table, size_t size)
{
    return (axle_image){sizeof(axle_image), .format = "cpu-functions", .data = table, .size = size};
}

static void the_programs_functions_are_kernels(void **state)
{
    char name[] = "answer";
    struct {
        axle_cpu_function known;
        uint64_t later;
    } table[] = {{.known = {sizeof table[0], .name = "other", .kernel = answer_seven}},
                 {.known = {sizeof table[0], .name = name, .kernel = answer_seven}}};
    axle_image images[] = {image_of_table(table, sizeof table), one};
    assert_int_equal(answer_of_best(images, 2), 1);

    axle_module *module = NULL;
    axle_kernel *kernel;
    assert_ok(axle_module_load(cpu.device, images, 1, &module));
    memset(table, 0, sizeof table);
    name[0] = 'X';
    assert_int_equal(answer_of(module), 7);
    assert_fails(axle_module_kernel(module, name, &kernel), AXLE_ERROR_NOT_FOUND, "Xnswer");
    axle_module_release(module);
}

static void a_bad_table_of_functions_is_refused(void **state)
{
    const axle_cpu_function good = {sizeof good, .name = "f", .kernel = answer_seven};
    const struct {
        axle_cpu_function second;
        axle_status status;
        const char *words;
    } cases[] = {
        {good, AXLE_ERROR_BAD_IMAGE, "two functions"},
        {{sizeof good, .name = "g"}, AXLE_ERROR_BAD_IMAGE, "no name or no kernel"},
        {{sizeof good, .kernel = answer_seven}, AXLE_ERROR_BAD_IMAGE, "no name or no kernel"},
        {{0, 0, "g", answer_seven}, AXLE_ERROR_BAD_IMAGE, "struct_size"},
        {{sizeof good, 1, "g", answer_seven}, AXLE_ERROR_UNSUPPORTED, "unknown"},
    };
    axle_module *module = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        axle_cpu_function table[] = {good, cases[i].second};
        axle_image image = image_of_table(table, sizeof table);
        assert_fails(axle_module_load(cpu.device, &image, 1, &module), cases[i].status,
                     cases[i].words);
    }
    axle_image wrong[] = {image_of_table(&good, sizeof good - 1), image_of_table(&good, 1),
                          image_of_table(one.data, one.size)};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_status(axle_module_load(cpu.device, &wrong[i], 1, &module), AXLE_ERROR_BAD_IMAGE);
}

static void thread_locals_versions_and_packed_relocations_pass_the_checks(void **state)
{
    axle_image image = image_from_file(RAW_KERNELS_4);
    axle_module *module;
    assert_ok(axle_module_load(cpu.device, &image, 1, &module));
    assert_int_equal(answer_of(module), 4);
    axle_module_release(module);
    free((void *)image.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_module_runs_its_own_code_and_keeps_no_descriptor),
        cmocka_unit_test(only_a_modules_own_functions_are_kernels),
        cmocka_unit_test(the_best_image_that_runs_here_is_chosen),
        cmocka_unit_test(an_image_for_another_processor_is_passed_over_or_named),
        cmocka_unit_test(thread_locals_versions_and_packed_relocations_pass_the_checks),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(garbled_tables_are_refused_or_do_no_harm),
        cmocka_unit_test(neither_a_module_nor_a_kernel_changes_the_floating_point_mode),
        cmocka_unit_test(signatures_are_copied_and_checked),
        cmocka_unit_test(a_signature_with_a_later_field_is_refused),
        cmocka_unit_test(the_largest_arguments_arrive),
        cmocka_unit_test(the_programs_functions_are_kernels),
        cmocka_unit_test(a_bad_table_of_functions_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
