"""The checker and the tracer."""

import json

import axle
import pytest
from support import held, load, run_script


def test_a_race_is_refused_unless_the_parts_are_marked(runtime):
    device = runtime.device("cpu")
    first, second, kernel = axle.Stream(device), axle.Stream(device), load(device, "note_shape")
    whole, parted = device.alloc(4, "uint32"), device.alloc(4, "uint32")
    parted[:2].mark_part()
    with held(first):
        first.launch(kernel, 1, 1, parted)
        second.launch(kernel, 1, 1, parted[2:])
        first.mark_access(whole, write=True)
        with pytest.raises(axle.Error, match="race"):
            second.fill(whole, 0)


def test_the_option_is_checked():
    assert axle.Runtime(check="warn").device("cpu")
    with pytest.raises(ValueError, match="check must be"):
        axle.Runtime(check="yes")


def names_in(trace):
    events = json.loads(trace.read_text())
    return {
        event["name"] for event in (events["traceEvents"] if isinstance(events, dict) else events)
    }


def test_a_trace_has_the_programs_ranges(tmp_path):
    runtime = axle.Runtime(trace=tmp_path / "trace.json")
    device = runtime.device("cpu")
    stream = axle.Stream(device)
    with axle.trace_range('a "step"', runtime), axle.trace_range("its work", stream):
        stream.launch(load(device, "note_shape"), 1, 1, device.alloc(8))
    stream.sync()
    runtime.flush_trace()
    assert {'a "step"', "its work", "note_shape"} <= names_in(tmp_path / "trace.json")


def test_settings_reach_the_default_runtime_and_exit_is_quiet(tmp_path):
    script = """
        kept = device.alloc(8), stream.alloc(8)
        with axle.trace_range("step"):
            stream.copy(*kept)
    """
    run_script(script, AXLE_TRACE=str(tmp_path / "trace.json"), AXLE_CHECK="1")
    assert "step" in names_in(tmp_path / "trace.json")


@pytest.mark.parametrize("ending", ["busy.sync()", "del own, gpu, busy, kept"])
def test_the_checker_sees_no_leak_in_what_the_package_keeps(tmp_path, ending):
    script = f"""
        own = axle.Runtime(check=True, trace={str(tmp_path / "trace.json")!r})
        gpu = own.device("cuda")
        busy, kept = axle.Stream(gpu), gpu.alloc(8)
        kept.__dlpack__()  # adopts the default stream
        with axle.trace_range("step", own):
            busy.call(len, "")
        {ending}
    """
    run_script(script)
    assert "step" in names_in(tmp_path / "trace.json")
