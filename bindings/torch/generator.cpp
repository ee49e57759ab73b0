#include "generator.hpp"

#include "devices.hpp"

#include <ATen/CPUGeneratorImpl.h>

#include <map>
#include <mutex>

namespace axle_torch
{
namespace
{

// The CPU's operators lock only the inner generator, so each method does too.
struct Generator final : c10::GeneratorImpl {
    mutable at::Generator inner;

    Generator(c10::DeviceIndex device, at::Generator on_cpu)
        : GeneratorImpl({device_type, device}, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)),
          inner(std::move(on_cpu))
    {
    }

    void set_current_seed(uint64_t seed) override
    {
        const std::lock_guard lock(inner.mutex());
        inner.set_current_seed(seed);
    }

    uint64_t current_seed() const override
    {
        const std::lock_guard lock(inner.mutex());
        return inner.current_seed();
    }

    uint64_t seed() override
    {
        const std::lock_guard lock(inner.mutex());
        return inner.seed();
    }

    void set_state(const c10::TensorImpl &state) override
    {
        const std::lock_guard lock(inner.mutex());
        inner.unsafeGetGeneratorImpl()->set_state(state);
    }

    c10::intrusive_ptr<c10::TensorImpl> get_state() const override
    {
        const std::lock_guard lock(inner.mutex());
        return inner.unsafeGetGeneratorImpl()->get_state();
    }

    // Pickling asks for the offset, and the state says all.
    uint64_t get_offset() const override
    {
        return 0;
    }

    void set_offset(uint64_t offset) override
    {
        TORCH_CHECK(offset == 0, "a generator of Axle's has no offset; use set_state");
    }

    Generator *clone_impl() const override
    {
        const std::lock_guard lock(inner.mutex());
        return new Generator(device().index(), inner.clone());
    }
};

struct DefaultGenerators {
    std::mutex mutex;
    std::optional<uint64_t> seed;
    std::map<c10::DeviceIndex, at::Generator> made;
};

DefaultGenerators &default_generators()
{
    static auto &generators = *new DefaultGenerators;
    return generators;
}

} // namespace

at::Generator create_generator(c10::DeviceIndex device)
{
    device_handle(device);
    return at::make_generator<Generator>(device, at::detail::createCPUGenerator());
}

const at::Generator &default_generator(c10::DeviceIndex device)
{
    device_handle(device);
    DefaultGenerators &generators = default_generators();
    const std::lock_guard lock(generators.mutex);
    at::Generator &generator = generators.made[device];
    if (!generator.defined()) {
        generator = create_generator(device);
        // Unseeded, it differs from the others, yet follows a seed that was set before the import.
        generator.set_current_seed(generators.seed.value_or(
            at::detail::getDefaultCPUGenerator().current_seed() + 1 + device));
    }
    return generator;
}

void seed_all(uint64_t seed)
{
    if (is_in_bad_fork())
        return;
    DefaultGenerators &generators = default_generators();
    const std::lock_guard lock(generators.mutex);
    generators.seed = seed;
    for (auto &[device, generator] : generators.made)
        generator.set_current_seed(seed);
}

at::Generator generator_for_cpu(const at::Generator &generator)
{
    TORCH_CHECK(generator.device().type() == device_type,
                "Expected an 'axle' device type for generator but found '",
                generator.device().type(), "'");
    return generator.get<Generator>()->inner;
}

} // namespace axle_torch
