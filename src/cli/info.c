#include "info.h"

#include "json_text.h"

#include <axle/axle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const support_names[] = {"absent", "emulated", "native"};

static const char *kind_name(uint32_t kind)
{
    return kind == AXLE_DEVICE_CPU ? "cpu" : kind == AXLE_DEVICE_GPU ? "gpu" : "accelerator";
}

static uint32_t support_of(axle_device *device, uint32_t capability)
{
    uint32_t support = AXLE_ABSENT;
    axle_device_capability(device, capability, &support);
    return support;
}

static bool get_backend(axle_runtime *runtime, uint32_t index, axle_backend_info *out)
{
    *out = (axle_backend_info){.struct_size = sizeof *out};
    return axle_backend_get_info(runtime, index, out) == AXLE_OK;
}

struct device {
    axle_device *handle;
    axle_device_info info;
    bool is_default;
};

/* Asks nothing that would open the device, since that takes memory on every GPU. */
static bool get_device(axle_runtime *runtime, uint32_t index, struct device *out)
{
    axle_device *chosen = NULL;
    *out = (struct device){.info.struct_size = sizeof out->info};
    if (axle_device_at(runtime, index, &out->handle) != AXLE_OK)
        return false;
    out->is_default = axle_device_find(runtime, NULL, &chosen) == AXLE_OK && chosen == out->handle;
    return axle_device_get_info(out->handle, &out->info) == AXLE_OK;
}

static json_t *triple_as_json(const uint32_t values[3])
{
    return json_pack("[III]", (json_int_t)values[0], (json_int_t)values[1], (json_int_t)values[2]);
}

struct uuid_text {
    char text[40];
};

/* In the usual five groups; empty if it is not known. */
static struct uuid_text uuid_of(const axle_device_info *info)
{
    static const uint8_t unknown[sizeof info->uuid];
    struct uuid_text uuid = {""};
    if (memcmp(info->uuid, unknown, sizeof unknown) == 0)
        return uuid;
    for (size_t i = 0, at = 0; i < sizeof info->uuid; i++)
        at += (size_t)snprintf(uuid.text + at, sizeof uuid.text - at, "%s%02x",
                               i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", info->uuid[i]);
    return uuid;
}

static json_t *device_as_json(const struct device *device)
{
    const axle_device_info *info = &device->info;
    json_t *capabilities = json_object();
    for (uint32_t i = 0; axle_capability_name(i); i++)
        json_object_set_new(capabilities, axle_capability_name(i),
                            json_string(support_names[support_of(device->handle, i)]));
    /* clang-format off */
    return json_pack("{ss so so ss ss sb so ss so so so sI sI sI so so sI sI sI sI sI sI so}",
        "name", info->name,
        "description", json_text(info->description),
        "vendor", json_text(info->vendor),
        "backend", info->backend,
        "kind", kind_name(info->kind),
        "default", device->is_default,
        "pci_address", json_text(info->pci_address),
        "uuid", uuid_of(info).text,
        "driver", json_text(info->driver),
        "image_formats", json_text(info->image_formats),
        "target", json_text(info->target),
        "total_memory", (json_int_t)info->total_memory,
        "max_allocation", (json_int_t)info->max_allocation,
        "compute_units", (json_int_t)info->compute_units,
        "max_grid", triple_as_json(info->max_grid),
        "max_block", triple_as_json(info->max_block),
        "max_group_threads", (json_int_t)info->max_group_threads,
        "max_shared_bytes", (json_int_t)info->max_shared_bytes,
        "max_arg_bytes", (json_int_t)info->max_arg_bytes,
        "pointer_alignment", (json_int_t)info->pointer_alignment,
        "max_axis_threads", (json_int_t)info->max_axis_threads,
        "max_cluster_groups", (json_int_t)info->max_cluster_groups,
        "capabilities", capabilities);
    /* clang-format on */
}

static bool print_json(axle_runtime *runtime)
{
    json_t *backends = json_array();
    axle_backend_info backend;
    for (uint32_t i = 0; get_backend(runtime, i, &backend); i++)
        json_array_append_new(backends, json_pack("{so sb so so}", "name", json_text(backend.name),
                                                  "available", backend.device_count > 0, "reason",
                                                  json_text(backend.reason), "path",
                                                  json_text(backend.path)));
    json_t *devices = json_array();
    struct device device;
    for (uint32_t i = 0; get_device(runtime, i, &device); i++)
        json_array_append_new(devices, device_as_json(&device));
    json_t *all = json_pack("{so so}", "backends", backends, "devices", devices);
    bool written = json_dumpf(all, stdout, JSON_INDENT(2)) == 0 && putchar('\n') != EOF;
    json_decref(all);
    return written;
}

static void print_capabilities(axle_device *device, uint32_t support)
{
    bool any = false;
    for (uint32_t i = 0; axle_capability_name(i); i++) {
        if (support_of(device, i) != support)
            continue;
        if (!any)
            printf("  %-9s", support_names[support]);
        printf(" %s", axle_capability_name(i));
        any = true;
    }
    if (any)
        putchar('\n');
}

static void print_device(const struct device *device)
{
    const axle_device_info *info = &device->info;
    printf("\n%s  %s%s\n", info->name, info->description, device->is_default ? "  (default)" : "");
    printf("  hardware  %s, %u compute units, %.1f GiB\n", kind_name(info->kind),
           info->compute_units, (double)info->total_memory / (1 << 30));
    if (*info->pci_address)
        printf("  pci       %s\n", info->pci_address);
    if (*uuid_of(info).text)
        printf("  uuid      %s\n", uuid_of(info).text);
    if (*info->driver)
        printf("  driver    %s\n", info->driver);
    if (support_of(device->handle, AXLE_CAPABILITY_KERNELS) != AXLE_ABSENT)
        printf("  kernels   %s%s%s; groups of up to %u threads and %u KiB shared\n",
               info->image_formats, *info->target ? " for " : "", info->target,
               info->max_group_threads, info->max_shared_bytes / 1024);
    print_capabilities(device->handle, AXLE_NATIVE);
    print_capabilities(device->handle, AXLE_EMULATED);
    print_capabilities(device->handle, AXLE_ABSENT);
}

static void print_text(axle_runtime *runtime)
{
    axle_backend_info backend;
    for (uint32_t i = 0; get_backend(runtime, i, &backend); i++) {
        if (backend.device_count)
            printf("%-10s %u device%s\n", backend.name, backend.device_count,
                   backend.device_count == 1 ? "" : "s");
        else
            printf("%-10s skipped: %s (%s)\n", backend.name, backend.reason, backend.path);
    }
    struct device device;
    for (uint32_t i = 0; get_device(runtime, i, &device); i++)
        print_device(&device);
    axle_device *chosen;
    if (axle_device_find(runtime, NULL, &chosen) != AXLE_OK)
        printf("\n%s\n", axle_last_error());
}

int info_print(bool as_json)
{
    axle_runtime *runtime;
    /* It would replace the trace that a program has left, with an empty one. */
    axle_runtime_options options = {sizeof options, .trace_path = ""};
    if (axle_runtime_create(&options, &runtime) != AXLE_OK) {
        fprintf(stderr, "axle: %s\n", axle_last_error());
        return EXIT_FAILURE;
    }
    bool written = true;
    if (as_json)
        written = print_json(runtime);
    else
        print_text(runtime);
    axle_runtime_release(runtime);
    if (!written || fflush(stdout) != 0) {
        perror("axle: cannot write the output");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
