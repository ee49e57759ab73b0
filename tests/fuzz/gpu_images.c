/* The engine's checks of PTX, fat binaries and bundles, and its reading of targets. */
#include "../../backends/cuda/nvidia.h"
#include "fuzz.h"
#include "loader/elf_file.h"

#include "engine.h"

const struct axle_vendor axle_vendor = {.image_formats = "hsaco"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const axle_core core = {.fail = axle_fail, .check_elf = elf_check_bounds};
    axle_engine_core = &core;
    axle_image image = {.format = "ptx", .options = "", .data = data, .size = size};
    image_check(&image);
    image.format = "hsaco";
    image_check(&image);

    static struct device amd = {.known.target = "gfx90a:sramecc+:xnack-"};
    char *target = take_text(&data, &size);
    image.target = target;
    image_rank(&amd, &image);
    nvidia_image_rank(&(struct axle_vendor_device){.target = "sm_90"}, &image);
    free(target);
    return 0;
}
