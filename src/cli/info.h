#ifndef CLI_INFO_H
#define CLI_INFO_H

#include <stdbool.h>

/* Prints the backends and devices, and returns the exit status. */
int info_print(bool as_json);

#endif
