/* Follows a vendor's part, which gives calls.h the vendor's own types, lists the attributes in the
 * order of enum axle_attribute, and may excuse a function with LACKS_<name> or RENAMES_<name>. */
#include "calls.h"

#define DECLARE(role, driver_name, runtime_name, result, parameters) \
    typedef result our_##role parameters;
AXLE_VENDOR_CALLS(DECLARE)

#define CHECK_CALL(role, function)                                                 \
    _Static_assert(__builtin_types_compatible_p(our_##role, __typeof__(function)), \
                   #function " has another signature")

/* A header that renames a function has left the old name to an older ABI. */
#define EXPANDED(name) #name
#define CHECK_NAME(function) \
    _Static_assert(sizeof #function == sizeof EXPANDED(function), #function " is renamed")

/* What types.h assumes. */
_Static_assert(sizeof(vendor_result) == sizeof(int) && sizeof(vendor_attribute) == sizeof(int) &&
                   sizeof(vendor_function_attribute) == sizeof(int) &&
                   sizeof(vendor_copy_kind) == sizeof(int) && sizeof(vendor_word) == sizeof(int) &&
                   sizeof(vendor_capture_mode) == sizeof(int) &&
                   sizeof(vendor_capture_status) == sizeof(int) &&
                   sizeof(vendor_jit_option) == sizeof(int) &&
                   sizeof(vendor_capture_id) == sizeof(uint64_t) && sizeof(vendor_uuid) == 16 &&
                   sizeof(vendor_address) == sizeof(void *) &&
                   sizeof(vendor_properties) <= sizeof(struct properties),
               "a type has another size");
