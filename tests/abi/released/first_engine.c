#include "first_engine.h"

#include <axle/engine/vendor.h>

const struct call first_calls[] = {AXLE_VENDOR_CALLS(DESCRIBE_CALL){0}};
const int first_attribute_count = AXLE_ATTRIBUTE_COUNT;
