// Axle's statuses as PyTorch's exceptions.
#pragma once

#include <axle/base.h>

#include <c10/util/Exception.h>

namespace axle_torch
{

// Throws torch.AcceleratorError, whose error_code is the status, or torch.OutOfMemoryError.
inline void check(axle_status status)
{
    if (status == AXLE_OK)
        return;
    const std::string message = c10::str(axle_status_name(status), ": ", axle_last_error());
    TORCH_CHECK_WITH(OutOfMemoryError, status != AXLE_ERROR_OUT_OF_MEMORY, message);
    throw c10::AcceleratorError({__func__, __FILE__, __LINE__}, status, message);
}

// For the answer to a poll.
inline bool is_ready(axle_status status)
{
    if (status == AXLE_NOT_READY)
        return false;
    check(status);
    return true;
}

} // namespace axle_torch
