/* With two devices' names, the faulty programs on those. With none, the tests that need only the
 * mock and the CPU. */
#include "fixture.h"

int main(int argc, char **argv)
{
    if (argc == 1)
        return test_handles() + test_settings() + test_refusals() + test_threads() != 0;
    if (argc != 3) {
        print_error("usage: %s [DEVICE:N DEVICE:N]\n", argv[0]);
        return 2;
    }
    device_names[0] = argv[1];
    device_names[1] = argv[2];
    return test_races() + test_pointers() + test_graphs() != 0;
}
