"""Mixed precision."""

import axle.torch
import pytest
import torch
from support import assert_near, assert_same
from torch import nn
from torch.nn import functional


@pytest.mark.parametrize("narrow", axle.torch.get_amp_supported_dtype(), ids=str)
def test_the_types_of_results(device, narrow):
    wide = torch.ones(2, 2, device=device)
    small = wide.to(narrow)
    with torch.autocast("axle", narrow):
        for result, dtype in [
            (wide @ small, narrow),
            (torch.einsum("ij,jk", wide, wide), narrow),
            (functional.conv1d(wide, wide[None]), narrow),
            (functional.scaled_dot_product_attention(wide, small, wide), narrow),
            (small.softmax(0), torch.float32),
            (small.sum(), torch.float32),
            (small.sum(dtype=torch.float64), torch.float64),
            (functional.layer_norm(small, [2], wide[0]), torch.float32),
            (torch.dot(small[0], small[1]), narrow),
            (torch.dot(small[0], wide[1]), torch.float32),
            (small.relu(), narrow),
            (wide.double() @ wide.double(), torch.float64),
            (wide.long() @ wide.long(), torch.int64),
            (wide.cpu() @ wide.cpu(), torch.float32),
        ]:
            assert result.dtype == dtype
    assert (wide @ wide).dtype == torch.float32


def test_training_with_a_scaler(device):
    def train(place):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 2)).to(place)
        inputs, labels = torch.randn(6, 3).to(place), torch.randint(2, (6,)).to(place)
        optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
        scaler = torch.amp.GradScaler(place.type, init_scale=2.0**19)
        for _ in range(5):
            optimiser.zero_grad()
            with torch.autocast(place.type, torch.float16):
                scores = model(inputs)
            scaler.scale(functional.cross_entropy(scores.float(), labels)).backward()
            scaler.step(optimiser)
            scaler.update()
        assert 2**14 < scaler.get_scale() < 2**19  # some steps overflowed, and some did not
        return torch.tensor(scaler.get_scale()), model.state_dict()

    (scale, state), (expected_scale, expected_state) = train(device), train(torch.device("cpu"))
    assert_same(scale, expected_scale)
    assert_near(state, expected_state)
