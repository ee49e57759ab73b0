/* Manifests and folders that are damaged, newer, or only written differently. */
#include "manifests.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE "variants[0].images[0]"

static json_t *sound(void)
{
    return new_manifest(
        "out:*i64 a:i32 b:u8 f:fp32 BLOCK:constexpr",
        "[{'constants': {'BLOCK': 8, 'b': 1}, 'divisible_by': {'out': 8},"
        "  'hidden': [{'kind': 'global_scratch', 'bytes_per_program': 64, 'align': 8}]}]");
}

/* Sets what a path such as "a[0].b" leads to, or removes it if value is NULL. */
static json_t *changed(const char *path, const char *value)
{
    json_t *manifest = sound();
    for (json_t *at = manifest;;) {
        char key[64];
        int length = (int)strcspn(path, ".[]");
        snprintf(key, sizeof key, "%.*s", length, path);
        size_t index = strtoul(key, NULL, 10);
        path += length + (int)strspn(path + length, ".[]");
        if (*path)
            at = json_is_array(at) ? json_array_get(at, index) : json_object_get(at, key);
        else if (json_is_array(at))
            return json_array_set_new(at, index, parsed(value)) ? NULL : manifest;
        else
            return (value ? json_object_set_new(at, key, parsed(value)) : json_object_del(at, key))
                       ? NULL
                       : manifest;
    }
}

static void assert_refused(json_t *manifest, axle_status status, const char *words)
{
    axle_triton_kernel *kernel = NULL;
    assert_non_null(manifest);
    assert_fails(load_manifest(manifest, &kernel), status, words);
    assert_null(kernel);
}

static void assert_damaged(const char *path, const char *value)
{
    char words[256];
    snprintf(words, sizeof words, ": %s is %s", path, value ? "" : "missing");
    assert_refused(changed(path, value), AXLE_ERROR_BAD_IMAGE, words);
}

/* Each value within `json` in turn gets every type that it does not have, and each field is left
 * out. */
// NOLINTNEXTLINE(misc-no-recursion)
static int damage_each(json_t *json, const char *path)
{
    static const char *const others[] = {"{}", "[]", "'text'", "1", "1.5", "true", "null"};
    int count = 0;
    void *member = json_object_iter(json);
    for (size_t i = 0; i < json_array_size(json) + json_object_size(json); i++) {
        char inner[128];
        json_t *value = member ? json_object_iter_value(member) : json_array_get(json, i);
        if (member)
            snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "",
                     json_object_iter_key(member));
        else
            snprintf(inner, sizeof inner, "%s[%zu]", path, i);
        bool is_optional =
            strstr(inner, "target") || strstr(path, "constants") || strstr(path, "divisible_by");
        if (member && !is_optional)
            assert_damaged(inner, NULL);
        for (size_t k = 0; k < COUNT(others) && !is_optional; k++) {
            json_t *other = parsed(others[k]);
            if (json_typeof(other) != json_typeof(value) &&
                !(json_is_boolean(other) && json_is_boolean(value)))
                assert_damaged(inner, others[k]);
            json_decref(other);
        }
        count += 1 + damage_each(value, inner);
        member = member ? json_object_iter_next(json, member) : NULL;
    }
    return count;
}

static void a_field_that_is_missing_or_of_another_type_is_named(void **state)
{
    json_t *manifest = sound();
    assert_true(damage_each(manifest, "") > 50);
    json_decref(manifest);
    assert_refused(parsed("[]"), AXLE_ERROR_BAD_IMAGE, "the manifest is []");
}

static void assert_too_many(const char *key, int count, const char *words)
{
    json_t *manifest = sound();
    json_t *array = json_object_get(manifest, key);
    while (json_array_size(array) < (size_t)count)
        json_array_append(array, json_array_get(array, 0));
    assert_refused(manifest, AXLE_ERROR_BAD_IMAGE, words);
}

static void parameters_and_variants_have_limits(void **state)
{
    assert_too_many("parameters", AXLE_TRITON_MAX_PARAMS + 1, "an array of 0 to 256");
    assert_too_many("variants", AXLE_TRITON_MAX_VARIANTS + 1, "an array of 1 to 4096");
}

static void a_value_out_of_range_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"format", "'axle'"},
        {"version", "0"},
        {"name", "''"},
        {"variants", "[]"},
        {"parameters[1].name", "'out'"},
        {"parameters[0].const", "1"},
        {"variants[0].constants.BLOCK", NULL},
        {"variants[0].constants.BLOCK", "[8]"},
        {"variants[0].constants.nobody", "1"},
        {"variants[0].constants.out", "0"},
        {"variants[0].constants.a", "2147483648"},
        {"variants[0].constants.a", "null"},
        {"variants[0].constants.b", "-1"},
        {"variants[0].constants.b", "256"},
        {"variants[0].constants.f", "1"},
        {"variants[0].divisible_by.out", "0"},
        {"variants[0].divisible_by.out", "24"},
        {"variants[0].divisible_by.out", "'16'"},
        {"variants[0].divisible_by.f", "16"},
        {"variants[0].divisible_by.BLOCK", "16"},
        {"variants[0].divisible_by.nobody", "16"},
        {"variants[0].images", "[]"},
        {IMAGE ".file", "'../code.so'"},
        {IMAGE ".file", "'/code.so'"},
        {IMAGE ".file", "'..'"},
        {IMAGE ".format", "' cpu-elf'"},
        {IMAGE ".target", "90"},
        {IMAGE ".size", "0"},
        {IMAGE ".size", "2147483649"},
        {IMAGE ".crc32", "4294967296"},
        {IMAGE ".warps", "0"},
        {IMAGE ".warp_size", "4294967297"},
        {IMAGE ".shared_bytes", "-1"},
        {IMAGE ".cluster", "[1, 1]"},
        {IMAGE ".grid_scale[2]", "0"},
        {IMAGE ".hidden", "[1, 2, 3, 4, 5, 6, 7, 8, 9]"},
        {IMAGE ".hidden[0].align", "3"},
        {IMAGE ".hidden[0].bytes_per_program", "-1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_damaged(cases[i][0], cases[i][1]);
    json_t *twice = sound();
    json_t *variant = json_array_get(json_object_get(twice, "variants"), 0);
    json_array_append(json_object_get(variant, "images"), first_image(twice, 0));
    assert_refused(twice, AXLE_ERROR_BAD_IMAGE, "image 0 has the same format and target");
}

static void what_is_newer_is_refused_by_name(void **state)
{
    const axle_status unsupported = AXLE_ERROR_UNSUPPORTED;
    assert_refused(parsed("{'format': 'axle-triton', 'version': 2}"), unsupported, "version is 2");
    assert_refused(changed(IMAGE ".needs", "['launch_pdl']"), unsupported, "\"launch_pdl\"");
    assert_refused(changed(IMAGE ".hidden[0]", "{'kind': 'gsan'}"), unsupported, "\"gsan\"");
    assert_refused(changed("parameters[1].type", "'tensordesc<fp16[16,64]>'"), unsupported,
                   "tensordesc");
    assert_refused(changed("parameters[1].type", "'fp8e5'"), unsupported, "parameters[1].type");
    assert_refused(changed(IMAGE ".format", "'cubin'"), unsupported, "was given: cubin");
    assert_refused(new_manifest("x:fp16", "[{'symbol': 'one_number'}]"), unsupported, "\"fp16\"");
    axle_triton_release(loaded(changed(IMAGE ".comment", "'unknown fields are ignored'")));
}

static void an_image_must_be_the_one_described(void **state)
{
    assert_refused(changed(IMAGE ".size", "100"), AXLE_ERROR_BAD_IMAGE, "size is 100");
    assert_refused(changed(IMAGE ".crc32", "1"), AXLE_ERROR_BAD_IMAGE, "code.so has the crc32");
    assert_refused(changed(IMAGE ".symbol", "'absent'"), AXLE_ERROR_BAD_IMAGE, "absent");
    assert_refused(changed(IMAGE ".file", "'other.so'"), AXLE_ERROR_NOT_FOUND, "other.so");
}

static void each_image_has_its_own_symbol_and_settings(void **state)
{
    int64_t grid = 0;
    json_t *manifest = new_manifest(
        "out:*i64", "[{'symbol': 'one_number', 'format': 'cubin', 'grid_scale': [2, 2, 2]},"
                    " {'symbol': 'tell_grid', 'format': 'Triton-CPU'}]");
    json_t *variants = json_object_get(manifest, "variants");
    json_array_append(json_object_get(json_array_get(variants, 0), "images"),
                      first_image(manifest, 1));
    json_array_remove(variants, 1);
    axle_triton_kernel *kernel = loaded(manifest);
    assert_ok(axle_triton_launch(stream, kernel, GRID(1, 2, 3), ARGS(POINTER(&grid))));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_int_equal(grid, 30201);
    axle_triton_release(kernel);
}

static char *text_of(json_t *manifest, size_t flags)
{
    char *text = json_dumps(manifest, flags);
    json_decref(manifest);
    return text;
}

/* Takes over the kernel. */
static void assert_is_sound(axle_triton_kernel *kernel)
{
    axle_triton_info info = info_of(kernel);
    assert_string_equal(info.name, "probe");
    assert_int_equal(info.param_count, 5);
    assert_string_equal(info.params[4].name, "BLOCK");
    assert_int_equal(info.params[0].kind, AXLE_ARG_POINTER);
    assert_int_equal(info.params[0].type, AXLE_TYPE_I64);
    assert_ok(
        axle_triton_launch(stream, kernel, GRID(1, 1, 1),
                           ARGS(POINTER(8), I32(0), VALUE(uint8_t, 1), VALUE(float, 0), I32(8))));
    axle_triton_release(kernel);
}

static void spacing_and_line_ends_do_not_matter(void **state)
{
    const size_t styles[] = {JSON_COMPACT, JSON_INDENT(4) | JSON_SORT_KEYS};
    for (size_t style = 0; style < 2 * COUNT(styles); style++) {
        char *text = text_of(sound(), styles[style / 2]);
        char *saved = malloc(2 * strlen(text) + 16);
        char *end = stpcpy(saved, style % 2 ? "\xef\xbb\xbf" : "\r\n\t");
        for (const char *at = text; *at; at++)
            end = stpcpy(end, *at == '\n' ? "\r\n" : *at == ' ' ? "\t" : (char[]){*at, 0});
        axle_triton_kernel *kernel = NULL;
        assert_ok(load_text(saved, (size_t)(stpcpy(end, "\r\n") - saved), &kernel));
        assert_is_sound(kernel);
        free(saved);
        free(text);
    }
}

static void text_that_is_no_json_is_refused(void **state)
{
    axle_triton_kernel *kernel = NULL;
    const axle_status bad = AXLE_ERROR_BAD_IMAGE;
    assert_fails(load_text("", 0, &kernel), bad, "manifest.json is damaged");
    assert_fails(load_text("{\n\"a\": 1,\n\"a\": 2}", 17, &kernel), bad, "line 3");
    assert_fails(load_text("\xff\xfe{\0}", 6, &kernel), bad, "UTF-8");
    static char deep[100000];
    assert_fails(load_text(memset(deep, '[', sizeof deep), sizeof deep, &kernel), bad, "depth");
}

static const char *path_in(const char *folder, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void a_folder_is_read_with_care(void **state)
{
    const char *folder = *state;
    axle_triton_kernel *kernel = NULL;
#define assert_folder_fails(status, words) \
    assert_fails(axle_triton_load_folder(device, folder, &kernel), status, words)
    assert_fails(axle_triton_load_folder(device, path_in(folder, "none"), &kernel),
                 AXLE_ERROR_NOT_FOUND, "none\": No such file");
    assert_folder_fails(AXLE_ERROR_NOT_FOUND, "cannot open manifest.json");
    write_file(folder, "manifest.json", "{", 1);
    assert_int_equal(truncate(path_in(folder, "manifest.json"), 1LL << 36), 0);
    assert_folder_fails(AXLE_ERROR_LIMIT, "manifest.json has 68719476736 bytes");

    char *text = text_of(sound(), 0);
    write_file(folder, "manifest.json", text, strlen(text));
    free(text);
    assert_folder_fails(AXLE_ERROR_NOT_FOUND, "cannot open code.so");
    assert_int_equal(mkfifo(path_in(folder, "code.so"), 0600), 0);
    assert_folder_fails(AXLE_ERROR_NOT_FOUND, "code.so is not a regular file");
    assert_int_equal(unlink(path_in(folder, "code.so")), 0);
    write_file(folder, "code.so", code.data, code.size - 1);
    assert_folder_fails(AXLE_ERROR_BAD_IMAGE, "but the manifest's size is");
    assert_int_equal(truncate(path_in(folder, "code.so"), 1LL << 36), 0);
    assert_folder_fails(AXLE_ERROR_BAD_IMAGE, "code.so has 68719476736 bytes");
    assert_contains(axle_last_error(), folder);

    write_file(folder, "code.so", code.data, code.size);
    assert_ok(axle_triton_load_folder(device, folder, &kernel));
    assert_int_equal(truncate(path_in(folder, "code.so"), 0), 0); /* K3 */
    assert_is_sound(kernel);
}

/* Replaces a byte, or a value with one that is likely to be at some limit. */
static void mutate(char *text, unsigned *seed)
{
    static const char *const values[] = {"0",
                                         "-1",
                                         "1",
                                         "2",
                                         "256",
                                         "1024",
                                         "4294967296",
                                         "1e999",
                                         "0.5",
                                         "null",
                                         "true",
                                         "\"\"",
                                         "[]",
                                         "{}",
                                         "\"*i8\"",
                                         "\"constexpr\"",
                                         "\"i1\"",
                                         "\"b\"",
                                         "\"\\u0000\"",
                                         "9223372036854775807",
                                         "-9223372036854775808"};
    char *at = text + (size_t)rand_r(seed) % strlen(text);
    if (rand_r(seed) % 4 == 0) {
        *at = (char)(1 + rand_r(seed) % 255);
    } else if ((at = strchr(at, ':')) && !strchr("[{", *++at)) {
        const char *value = values[(size_t)rand_r(seed) % COUNT(values)];
        const char *rest = at + strcspn(at, ",}");
        memmove(at + strlen(value), rest, strlen(rest) + 1);
        while (*value)
            *at++ = *value++;
    }
}

/* Whatever loads is then used, with arguments that fit its own description. */
static void any_mutation_loads_or_is_refused(void **state)
{
    char *original = text_of(sound(), JSON_COMPACT);
    int counts[2] = {0};
    for (unsigned round = 0; round < 3000; round++) {
        char text[2048];
        unsigned seed = round;
        snprintf(text, sizeof text, "%s", original);
        for (unsigned i = 0; i <= round % 3; i++)
            mutate(text, &seed);
        axle_triton_kernel *kernel = NULL;
        axle_status status = load_text(text, strlen(text), &kernel);
        counts[status == AXLE_OK]++;
        if (status != AXLE_OK) {
            assert_null(kernel);
            assert_contains(axle_last_error(), "cannot load ");
            continue;
        }
        const int64_t values[] = {0, 0, 1, 0, 8};
        axle_arg args[COUNT(values)];
        axle_triton_info info = info_of(kernel);
        assert_int_equal(info.param_count, COUNT(args));
        for (uint32_t i = 0; i < COUNT(args); i++)
            args[i] = (axle_arg){info.params[i].kind, info.params[i].size,
                                 &values[info.params[i].kind == AXLE_ARG_VALUE ? i : 0]};
        axle_triton_launch(stream, kernel, GRID(1, 1, 1), args, COUNT(args));
        assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
        axle_triton_release(kernel);
    }
    assert_true(counts[0] > 1000 && counts[1] > 100);
    free(original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_that_is_missing_or_of_another_type_is_named),
        cmocka_unit_test(a_value_out_of_range_is_named),
        cmocka_unit_test(parameters_and_variants_have_limits),
        cmocka_unit_test(what_is_newer_is_refused_by_name),
        cmocka_unit_test(an_image_must_be_the_one_described),
        cmocka_unit_test(each_image_has_its_own_symbol_and_settings),
        cmocka_unit_test(spacing_and_line_ends_do_not_matter),
        cmocka_unit_test(text_that_is_no_json_is_refused),
        WITH_DIRECTORY(a_folder_is_read_with_care),
        cmocka_unit_test(any_mutation_loads_or_is_refused),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
