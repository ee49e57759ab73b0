"""The operators that run on the CPU, random numbers among them."""

import copy

import axle.torch
import pytest
import torch
from support import assert_near, assert_same
from torch.nn import functional


def test_results_land_on_the_device(device):
    def work(x, place):
        x[torch.tensor([0, 2])] = 7  # indices may be on the CPU
        return [
            *x.sort(),
            torch.cat([x, x]),
            x[x > 0],
            torch.where(torch.tensor(True), x, 0),
            torch.linalg.qr(x).R,
            torch.sin(x, out=x.new_empty(0)),
            torch.tril_indices(3, 3, device=place),
        ]

    host = torch.randn(3, 4)
    results = work(host.to(device), device)
    assert {result.device for result in results} == {device}
    assert_near(results, work(host, "cpu"))


def test_a_resized_out_has_the_strides_that_the_cpu_gives(device):
    host = torch.randn(2, 3, 4).permute(2, 0, 1)
    out = torch.sin(host.to(device), out=torch.empty(0, device=device))
    assert out.stride() == host.stride()
    assert_near(out, host.sin())


def test_devices_cannot_be_mixed(device):
    here = torch.ones(2, 2, device=device)
    elsewhere = torch.ones(2, 2, device=f"axle:{0 if device.index else 1}")
    for operator in torch.add, torch.mm, torch.equal, lambda a, b: torch.cat([a, b]):
        for pair in (here, elsewhere), (here, here.cpu()), (here.cpu(), here):
            with pytest.raises(RuntimeError, match="same device"):
                operator(*pair)


def test_fallbacks_can_be_seen(device):
    tensor = torch.ones(2, device=device)
    tensor.sin().sin().cos()
    assert axle.torch.fallback_counts(reset=True) == {"aten::sin": 2, "aten::cos": 1}
    axle.torch.set_fallback_mode(" Error")
    with pytest.raises(NotImplementedError, match="aten::sin would fall back"):
        tensor.sin()
    with pytest.raises(NotImplementedError, match="aten::copy_"):
        tensor.double()
    assert axle.torch.fallback_counts() == {}
    axle.torch.set_fallback_mode("warn")
    with pytest.warns(UserWarning, match="aten::sin falls back"):
        tensor.sin()
    with pytest.raises(ValueError, match="mode must be"):
        axle.torch.set_fallback_mode("loud")


def draw(place, **options):
    return [
        torch.randn(20, device=place, **options),
        torch.rand(3, device=place, **options),
        torch.empty(3, device=place).exponential_(**options),
        torch.randint(9, (4,), device=place, **options),
        torch.randperm(6, device=place, **options),
        torch.multinomial(torch.ones(8, device=place), 3, **options),
    ]


def test_a_seed_gives_the_numbers_of_the_cpu(device):
    for seed in 5, -1:
        torch.manual_seed(seed)
        actual = [*draw(device), functional.dropout(torch.ones(50, device=device), 0.3)]
        # The device has drawn from a generator of its own, so the CPU's is still at its start.
        assert_near(actual, [*draw("cpu"), functional.dropout(torch.ones(50), 0.3)])


def test_the_state_of_the_default_generator(device):
    with axle.torch.device(device):
        axle.torch.manual_seed(7)
        assert axle.torch.initial_seed() == 7
    with torch.random.fork_rng([device.index], device_type="axle"):
        first = torch.rand(4, device=device).cpu()
    state = axle.torch.get_rng_state(device)
    assert_same(torch.rand(4, device=device), first)
    assert not torch.equal(torch.rand(4, device=device).cpu(), first)
    axle.torch.set_rng_state(state, device)
    assert_same(torch.rand(4, device=device), first)


def test_the_states_of_all_generators(device):
    states = axle.torch.get_rng_state_all()
    first = torch.rand(4, device=device).cpu()
    for reseed in axle.torch.seed, axle.torch.seed_all:
        with axle.torch.device(device):
            reseed()
        assert not torch.equal(torch.rand(4, device=device).cpu(), first)
        axle.torch.set_rng_state_all(states)
    assert_same(torch.rand(4, device=device), first)


def test_a_generator_of_ones_own(device):
    generator = torch.Generator(device).manual_seed(3)
    assert generator.device == device
    twins = generator.clone_state(), copy.deepcopy(generator)
    for each in generator, *twins:
        expected = draw("cpu", generator=torch.Generator().manual_seed(3))
        assert_near(draw(device, generator=each), expected)
    with pytest.raises(RuntimeError, match="'axle' device type for generator"):
        torch.rand(1, device=device, generator=torch.Generator())
    with pytest.raises(RuntimeError, match="'cpu' device type for generator"):
        torch.empty(1).uniform_(generator=generator)


def test_the_cpus_autocast_does_not_reach_the_fallback(device):
    image, weight = torch.randn(1, 1, 4, 4), torch.randn(1, 1, 2, 2)
    with torch.autocast("cpu"):
        actual = functional.conv2d(image.to(device), weight.to(device))
    assert_same(actual, functional.conv2d(image, weight))


def test_statistics_are_written_only_in_training(device):
    with torch.inference_mode():  # these then refuse any write
        mean, variance = torch.ones(2, 2, device=device)
    actual = functional.batch_norm(torch.full((3, 2), 5.0, device=device), mean, variance)
    assert_near(actual, torch.full((3, 2), 4.0))
