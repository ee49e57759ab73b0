/* Findings about handles. */
#ifndef CHECK_HANDLES_H
#define CHECK_HANDLES_H

#include "base/handle.h"

/* Words and logs the use of a handle after its last release. */
void handles_report_released(const struct handle *handle, enum handle_type type);

#endif
