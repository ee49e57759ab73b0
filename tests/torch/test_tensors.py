"""Views, resizing, printing, saving and loading."""

import copy
import io
import pickle

import pytest
import torch
from support import assert_same, no_fallback


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.view(6, 4)[1:5:2],
        lambda x: x.reshape(2, 12).t(),
        lambda x: x.as_strided((3, 3), (5, 1), 2).diagonal(),
        lambda x: x.unfold(0, 2, 3),
        lambda x: x.view(torch.int16)[1::4],
        lambda x: torch.view_as_complex(x.view(12, 2)).conj().imag,
        lambda x: x[7],
    ],
)
def test_a_view_shares_memory(device, view):
    host = torch.arange(24.0)
    tensor = host.to(device)
    with no_fallback():
        viewed = view(tensor)
    assert_same(viewed, view(host))
    viewed.fill_(5)
    view(host).fill_(5)
    assert_same(tensor, host)


def test_a_view_stays_in_bounds(device):
    with pytest.raises(RuntimeError, match="out of bounds"):
        torch.zeros(4, device=device).as_strided((5,), (1,))


def test_resize_keeps_the_content(device):
    tensor = torch.arange(6, device=device)
    alias, tail = tensor.view(2, 3), tensor[4:]
    tensor.resize_(100, 100)
    assert tensor.flatten()[:6].tolist() == alias.flatten().tolist() == list(range(6))
    assert alias.data_ptr() == tensor.data_ptr()
    assert tail.resize_(20_000)[:2].tolist() == [4, 5]
    assert tensor.untyped_storage().nbytes() == 20_004 * 8
    assert tensor.resize_(2).tolist() == [0, 1]
    last = torch.empty(0, device=device).resize_(2, 3, 4, 5, memory_format=torch.channels_last)
    assert last.zero_().stride() == (60, 1, 15, 3)


def test_a_refused_resize_changes_nothing(device):
    tensor = torch.arange(3, device=device)
    for sizes, message in ((-1,), "negative"), ((2**62, 4), "overflow"), ((2**55,), "of memory"):
        with pytest.raises(RuntimeError, match=message):
            tensor.resize_(sizes)
    assert tensor.tolist() == [0, 1, 2]


def test_set(device):
    source, tensor = torch.arange(6.0, device=device), torch.empty(0, device=device)
    assert tensor.set_(source).is_set_to(source)
    assert tensor.set_(source.untyped_storage(), 1, (2, 2), (3, 1)).tolist() == [[1, 2], [4, 5]]
    assert tensor.set_(source.untyped_storage(), 5, (1000,))[0].item() == 5
    assert source.untyped_storage().nbytes() == 1005 * 4
    assert tensor.set_().shape == (0,)
    assert tensor.untyped_storage().device == device
    with pytest.raises(RuntimeError, match="different device"):
        tensor.set_(torch.ones(3).untyped_storage())


def test_storage(device):
    storage = torch.UntypedStorage(4, device=device).fill_(7)
    storage[1] = 9
    assert storage.resize_(1000).tolist()[:4] == [7, 9, 7, 7]
    assert storage.resize_(2).cpu().tolist() == [7, 9]
    assert storage.resize_(0).device == device


def test_a_tensor_whose_storage_has_shrunk(device):
    tensor = torch.ones(3, 3, device=device)
    for size in 8, 0:
        tensor.untyped_storage().resize_(size)
        for use in tensor.cpu, tensor.zero_, tensor.relu, lambda: tensor + 1, tensor.sin:
            with pytest.raises(RuntimeError, match="storage"):
                use()


def test_items_and_printing(device):
    for value in True, -3, 2.5, 1 + 2j:
        assert torch.tensor(value, device=device).item() == value
    assert torch.tensor([1j], device=device).conj().item() == -1j
    assert repr(torch.tensor([1.5, 2], device=device)) == (
        f"tensor([1.5000, 2.0000], device='{device}')"
    )
    for dtype in torch.bool, torch.half, torch.bfloat16, torch.complex64:
        for host in torch.ones((), dtype=dtype), torch.eye(2, dtype=dtype):
            assert repr(host.to(device)).split(", device")[0] in repr(host)
    assert "size=(0, 3)" in repr(torch.empty(0, 3, device=device))
    assert "1997, 1998, 1999" in str(torch.arange(2000, device=device))
    assert f"{torch.tensor(0.25, device=device):.1%}" == "25.0%"
    with pytest.raises(TypeError, match="cpu"):
        torch.ones(1, device=device).numpy()


def saved(thing, **options):
    file = io.BytesIO()
    torch.save(thing, file, **options)
    file.seek(0)
    return file


@pytest.mark.parametrize("zipped", [True, False])
def test_save_and_load(device, zipped):
    host = torch.arange(12.0).view(3, 4)
    whole = host.to(device)
    things = {"whole": whole, "part": whole[1:, ::2], "none": torch.empty(0, device=device)}
    loaded = torch.load(saved(things, _use_new_zipfile_serialization=zipped))
    assert {tensor.device for tensor in loaded.values()} == {device}
    assert_same(loaded["part"], host[1:, ::2])
    loaded["whole"].zero_()
    assert not loaded["part"].any()


def test_map_location(device, other):
    host = torch.arange(5)
    for place in "cpu", other, str(other), {str(device): str(other)}:
        loaded = torch.load(saved(host.to(device)), map_location=place)
        assert loaded.device == (host.device if place == "cpu" else other)
        assert_same(loaded, host)
    assert torch.load(saved(host), map_location=device).device == device
    with pytest.raises(RuntimeError, match="device_count"):
        torch.load(saved(host), map_location="axle:100")


def test_deepcopy_and_pickle(device):
    tensor = torch.arange(6, device=device)[1::2]
    for twin in copy.deepcopy(tensor), pickle.loads(pickle.dumps(tensor)):
        assert twin.device == device
        assert twin.add_(1).tolist() == [2, 4, 6]
    assert tensor.tolist() == [1, 3, 5]
