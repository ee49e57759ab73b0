// Running an operator on the CPU, and keeping count of that.
#pragma once

#include <ATen/native/CPUFallback.h>

#include <map>

namespace axle_torch
{

// PyTorch's CPU fallback, with the checks and the generator that a device's operator would have.
void fall_back(const c10::OperatorHandle &op, c10::Stack *stack);

// Counts one, and warns or throws if the mode says so.
void note_fallback(const std::string &name);

enum class FallbackMode {
    allow,
    warn,
    error
};
void set_fallback_mode(FallbackMode mode);
std::map<std::string, int64_t> fallback_counts(bool reset);

} // namespace axle_torch
