/* The format "cpu-functions": a table of the program's own functions. */
#include "cpu.h"

#include <stdlib.h>
#include <string.h>

struct table {
    size_t count;
    struct entry {
        char *name;
        axle_cpu_kernel kernel;
    } entries[];
};

static void close_table(void *library)
{
    struct table *table = library;
    for (size_t i = 0; i < table->count; i++)
        free(table->entries[i].name);
    free(table);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static axle_status add_entry(struct table *table, const unsigned char *bytes, size_t stride)
{
    axle_cpu_function function;
    memcpy(&function, bytes, sizeof function);
    if (function.struct_size != stride)
        return cpu_core->fail(AXLE_ERROR_BAD_IMAGE, "function %zu has another struct_size",
                              table->count);
    uint32_t unknown = function.flags;
    for (size_t i = sizeof function; i < stride; i++)
        unknown |= bytes[i];
    if (unknown)
        return cpu_core->fail(AXLE_ERROR_UNSUPPORTED, "function %zu has unknown flags or fields",
                              table->count);
    if (!function.name || !function.kernel)
        return cpu_core->fail(AXLE_ERROR_BAD_IMAGE, "function %zu has no name or no kernel",
                              table->count);
    char *name = strdup(function.name);
    if (!name)
        return cpu_no_memory();
    table->entries[table->count++] = (struct entry){name, function.kernel};
    return AXLE_OK;
}

static axle_status fill_table(struct table *table, const axle_image *image, size_t stride)
{
    for (size_t at = 0; at < image->size; at += stride) {
        axle_status status = add_entry(table, (const unsigned char *)image->data + at, stride);
        if (status != AXLE_OK)
            return status;
    }
    qsort(table->entries, table->count, sizeof(struct entry), compare_names);
    for (size_t i = 1; i < table->count; i++)
        if (compare_names(&table->entries[i - 1], &table->entries[i]) == 0)
            return cpu_core->fail(AXLE_ERROR_BAD_IMAGE, "two functions are named \"%s\"",
                                  table->entries[i].name);
    return AXLE_OK;
}

static axle_status open_table(const axle_image *image, void **out)
{
    uint32_t stride = 0;
    if (image->size >= sizeof stride)
        memcpy(&stride, image->data, sizeof stride);
    if (stride < sizeof(axle_cpu_function) || image->size % stride)
        return cpu_core->fail(
            AXLE_ERROR_BAD_IMAGE,
            "%zu bytes are no array of axle_cpu_function with a struct_size of %u", image->size,
            stride);
    struct table *table = calloc(1, sizeof *table + image->size / stride * sizeof(struct entry));
    if (!table)
        return cpu_no_memory();
    axle_status status = fill_table(table, image, stride);
    if (status == AXLE_OK)
        *out = table;
    else
        close_table(table);
    return status;
}

static axle_status find_in_table(void *library, const char *name, cpu_function *out)
{
    const struct table *table = library;
    const struct entry *entry = bsearch(&(struct entry){.name = (char *)name}, table->entries,
                                        table->count, sizeof *entry, compare_names);
    if (!entry)
        return cpu_core->fail(AXLE_ERROR_NOT_FOUND, "the table has no function \"%s\"", name);
    *out = (cpu_function)entry->kernel;
    return AXLE_OK;
}

static const struct cpu_source tables = {open_table, close_table, find_in_table};
const struct cpu_format cpu_functions_format = {.name = "cpu-functions", .source = &tables};
