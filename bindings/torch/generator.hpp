// Random numbers. Those operators fall back, so a device's generator is a CPU generator inside.
#pragma once

#include <ATen/core/Generator.h>

namespace axle_torch
{

at::Generator create_generator(c10::DeviceIndex device);
const at::Generator &default_generator(c10::DeviceIndex device);

// Seeds every default generator, and starts no driver.
void seed_all(uint64_t seed);

// Throws if the generator is not Axle's.
at::Generator generator_for_cpu(const at::Generator &generator);

} // namespace axle_torch
