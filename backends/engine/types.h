/* The types of calls.h, as they are passed on a 64-bit machine. */
#ifndef ENGINE_TYPES_H
#define ENGINE_TYPES_H

#include "numbers.h"

typedef int vendor_result, vendor_attribute, vendor_function_attribute, vendor_copy_kind,
    vendor_capture_mode, vendor_capture_status, vendor_jit_option, vendor_granularity;
typedef unsigned vendor_word;
typedef void *vendor_address, *vendor_context, *vendor_stream, *vendor_event, *vendor_module,
    *vendor_function, *vendor_graph, *vendor_executable, *vendor_node;
typedef uint64_t vendor_capture_id, vendor_page;
typedef void vendor_edge, vendor_uuid; /* the latter has 16 bytes */
typedef struct properties vendor_properties;
typedef struct page_properties vendor_page_properties;
typedef struct page_access vendor_page_access;
typedef struct copy_3d vendor_copy_3d;
typedef struct launch_config vendor_launch_config;
typedef struct kernel_node vendor_kernel_node;
typedef struct sorted_kernel_node vendor_sorted_kernel_node;

#endif
