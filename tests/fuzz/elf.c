/* The checks that a plugin, a CPU image and a GPU's ELF image pass before anything trusts them. */
#include "fuzz.h"
#include "loader/elf_file.h"
#include "loader/library_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    library_check(data, size);
    elf_check_bounds(data, size);
    return 0;
}
