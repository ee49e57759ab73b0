"""Whole models, beside the same ones on torch.device("cpu")."""

import copy
import io
from pathlib import Path

import axle.torch
import pytest
import torch
from conftest import DEVICES
from support import assert_near, has_kernels
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint


@pytest.fixture(params=[*DEVICES, "vendor"])
def device(request):
    """vendor is what `axle new-backend` writes, built outside the tree."""
    return axle.torch.find_device(request.param)


def train(model, place, inputs, loss_of, optimiser_type, steps):
    """The losses, and the state that they lead to."""
    torch.manual_seed(1)
    model = copy.deepcopy(model).to(place)
    optimiser = optimiser_type(model.parameters(), lr=0.05)
    losses = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = loss_of(model, inputs.to(place, non_blocking=True))
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses, model.state_dict()


def check_training(model, device, inputs, loss_of, optimiser_type=torch.optim.SGD, steps=3):
    actual = train(model, device, inputs, loss_of, optimiser_type, steps)
    assert {tensor.device for tensor in actual[1].values()} == {device}
    assert_near(actual, train(model, "cpu", inputs, loss_of, optimiser_type, steps))
    return actual[0]


def mean_square(model, inputs):
    return model(inputs).square().mean()


def test_a_perceptron_learns(device):
    def loss_of(model, points):
        return functional.cross_entropy(model(points), (points[:, 0] * points[:, 1] > 0).long())

    model = nn.Sequential(nn.Linear(2, 24), nn.ReLU(), nn.Linear(24, 2))
    losses = check_training(model, device, torch.randn(64, 2), loss_of, torch.optim.Adam, 40)
    assert losses[-1] < losses[0] / 4
    fallen = set(axle.torch.fallback_counts())
    assert ({"aten::mm", "aten::relu"} <= fallen) != has_kernels(device)
    assert {"aten::mm", "aten::relu"}.isdisjoint(fallen) == has_kernels(device)


def test_a_transformer_block(device):
    block = nn.TransformerEncoderLayer(32, 4, 64, dropout=0, activation="gelu", batch_first=True)
    inputs = torch.randn(2, 9, 32)

    def loss_of(model, x):
        mask = nn.Transformer.generate_square_subsequent_mask(9, device=x.device)
        return functional.mse_loss(model(x, mask, is_causal=True), x.flip(1))

    check_training(block, device, inputs, loss_of)
    with torch.inference_mode():
        expected = block.eval()(inputs)
        assert_near(block.to(device)(inputs.to(device)), expected)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_an_encoder_with_padding(device):
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), 2).eval()
    inputs, padding = torch.randn(1, 3, 8), torch.tensor([[False, False, True]])
    with torch.no_grad():
        expected = encoder(inputs, src_key_padding_mask=padding)
        actual = encoder.to(device)(inputs.to(device), src_key_padding_mask=padding.to(device))
    assert_near(actual[:, :2], expected[:, :2])


def test_convolution_with_running_statistics(device):
    model = nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(True), nn.MaxPool2d(2))
    check_training(model, device, torch.randn(3, 2, 8, 8), mean_square)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_recurrent_layers(device, kind):
    layer, inputs = kind(3, 5), torch.randn(4, 2, 3)
    check_training(layer, device, inputs, lambda model, x: model(x)[0].square().sum())
    with torch.inference_mode():
        expected = layer(inputs)
        assert_near(layer.to(device)(inputs.to(device)), expected)


def test_a_checkpoint_drops_the_same_elements_again(device):
    def loss_of(model, x):
        return checkpoint(model, x, use_reentrant=False).square().mean()

    model = nn.Sequential(nn.Linear(6, 6), nn.Dropout(), nn.Linear(6, 1))
    check_training(model, device, torch.randn(8, 6), loss_of)


@pytest.mark.parametrize("fused", [False, True])
def test_training_resumes_from_a_file(device, fused):
    def start(place):
        model = nn.Linear(3, 2, device=place)
        return model, torch.optim.AdamW(model.parameters(), lr=0.1, fused=fused)

    def step(model, optimiser):
        optimiser.zero_grad()
        mean_square(model, torch.eye(3, device=model.weight.device)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.1)
        optimiser.step()
        return model.state_dict()

    first, file = start(device), io.BytesIO()
    step(*first)
    torch.save([part.state_dict() for part in first], file)
    expected = step(*first)
    for place, map_location in ("cpu", "cpu"), (device, "cpu"), (device, None):
        file.seek(0)
        resumed = start(place)
        for part, state in zip(resumed, torch.load(file, map_location), strict=True):
            part.load_state_dict(state)
        assert_near(step(*resumed), expected)


def test_the_manuals_first_program(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "pytorch.md").read_text()
    exec(manual.split("```python")[1].split("```")[0])
    assert "'aten::addmm': 1" in capsys.readouterr().out


def test_gradients_cross_vendors(device, other):
    def gradient(first, second):
        leaf = torch.linspace(-1, 1, 9, requires_grad=True)
        ((leaf.to(first) * 3).to(second).relu() + 1).square().sum().backward()
        return leaf.grad

    assert_near(gradient(device, other), gradient("cpu", "cpu"))
