#include "fallback.hpp"

#include "devices.hpp"
#include "generator.hpp"

#include <atomic>
#include <mutex>

namespace axle_torch
{
namespace
{

struct Fallbacks {
    std::atomic<FallbackMode> mode = FallbackMode::allow;
    std::mutex mutex;
    std::map<std::string, int64_t> counts;
};

Fallbacks &fallbacks()
{
    static auto &all = *new Fallbacks;
    return all;
}

// The defined tensors of an argument, which may be a list.
std::vector<at::Tensor> tensors_in(const c10::IValue &value)
{
    std::vector<at::Tensor> tensors;
    for (const c10::IValue &item : value.isList() ? value.toListRef() : c10::ArrayRef(value))
        if (item.isTensor() && item.toTensor().defined())
            tensors.push_back(item.toTensor());
    return tensors;
}

std::optional<c10::Device> first_axle_device(c10::ArrayRef<c10::IValue> arguments)
{
    for (const c10::IValue &argument : arguments) {
        if (argument.isDevice() && argument.toDevice().type() == device_type)
            return c10::Device(device_type, or_current(argument.toDevice().index()));
        for (const at::Tensor &tensor : tensors_in(argument))
            if (tensor.device().type() == device_type)
                return tensor.device();
    }
    return std::nullopt;
}

// As on other devices, only numbers and indices may be on the CPU.
void check_device(const c10::FunctionSchema &schema, const c10::Argument &parameter,
                  const c10::IValue &argument, c10::Device device)
{
    const bool written = parameter.alias_info() && parameter.alias_info()->isWrite();
    for (const at::Tensor &tensor : tensors_in(argument)) {
        const bool may_be_on_cpu =
            !written && (tensor.dim() == 0 || argument.isOptionalTensorList());
        TORCH_CHECK(tensor.device() == device || (tensor.is_cpu() && may_be_on_cpu),
                    "Expected all tensors to be on the same device, but the argument '",
                    parameter.name(), "' of ", schema.name(), " is on ", tensor.device(),
                    " and others are on ", device);
    }
}

bool is_generator(const c10::Argument &parameter)
{
    const c10::TypePtr &type = parameter.type();
    return type->kind() == c10::TypeKind::OptionalType &&
           type->containedType(0)->kind() == c10::TypeKind::GeneratorType;
}

// These write their running statistics though their schemas do not say so.
bool updates_statistics(const c10::FunctionSchema &schema, c10::ArrayRef<c10::IValue> arguments)
{
    if (schema.name() != "aten::native_batch_norm")
        return schema.name() == "aten::batch_norm_update_stats";
    const std::optional<int> training = schema.argumentIndexWithName("training");
    return training && arguments[*training].toBool();
}

} // namespace

void fall_back(const c10::OperatorHandle &op, c10::Stack *stack)
{
    const c10::FunctionSchema &schema = op.schema();
    const size_t count = schema.arguments().size();
    const std::optional<c10::Device> device = first_axle_device(torch::jit::last(stack, count));
    TORCH_CHECK(device, "Expected a 'cpu' device type for generator but found 'axle'");
    device_handle(device->index());

    const bool has_statistics = updates_statistics(schema, torch::jit::last(stack, count));
    std::vector<std::pair<at::Tensor, at::Tensor>> write_backs;
    for (size_t i = 0; i < count; i++) {
        const c10::Argument &parameter = schema.arguments()[i];
        c10::IValue &argument = torch::jit::peek(stack, i, count);
        check_device(schema, parameter, argument, *device);
        if (is_generator(parameter)) {
            argument = generator_for_cpu(argument.isNone() ? default_generator(device->index())
                                                           : argument.toGenerator());
        } else if (has_statistics && parameter.name().starts_with("running_") &&
                   !tensors_in(argument).empty()) {
            write_backs.emplace_back(argument.toTensor(), argument.toTensor().cpu());
            argument = write_backs.back().second;
        }
    }
    note_fallback(schema.name());
    // The CPU's code calls other operators, and torch.autocast("cpu") is not meant for those.
    const c10::impl::ExcludeDispatchKeyGuard as_given(c10::DispatchKey::AutocastCPU);
    at::native::cpu_fallback(op, stack, /*error_on_views=*/true);

    for (const auto &[original, on_cpu] : write_backs)
        original.variable_data().copy_(on_cpu);
    // PyTorch puts results where the first tensor is, and that may be a number on the CPU.
    for (size_t i = 0; i < schema.returns().size(); i++) {
        c10::IValue &result = torch::jit::peek(stack, i, schema.returns().size());
        if (result.isTensor() && result.toTensor().defined() && result.toTensor().is_cpu())
            result = result.toTensor().to(*device);
    }
}

void note_fallback(const std::string &name)
{
    Fallbacks &all = fallbacks();
    TORCH_CHECK_NOT_IMPLEMENTED(all.mode != FallbackMode::error, name,
                                " would fall back to the CPU, and the fallback mode is \"error\"");
    if (all.mode == FallbackMode::warn) {
        TORCH_WARN(name, " falls back to the CPU");
    }
    const std::lock_guard lock(all.mutex);
    all.counts[name]++;
}

void set_fallback_mode(FallbackMode mode)
{
    fallbacks().mode = mode;
}

std::map<std::string, int64_t> fallback_counts(bool reset)
{
    if (is_in_bad_fork())
        return {};
    Fallbacks &all = fallbacks();
    const std::lock_guard lock(all.mutex);
    return reset ? std::exchange(all.counts, {}) : all.counts;
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library)
{
    library.fallback(torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

// Left alone, PyTorch would turn a convolution into an operator that the CPU lacks, and these
// losses into their forms with `out`, which warn on the CPU.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library)
{
    for (const char *name :
         {"convolution", "_convolution", "convolution_backward", "mse_loss", "smooth_l1_loss"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

} // namespace axle_torch
