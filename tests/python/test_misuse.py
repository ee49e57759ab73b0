"""Whatever is done with the package's objects raises at worst."""

import contextlib
import copy
import inspect
import pickle
import random
import sys
import threading

import axle
import pytest
from support import load, ramp

CLASSES = [
    each
    for each in vars(axle).values()
    if inspect.isclass(each) and each is not axle.Image and not issubclass(each, Exception)
]
EXPECTED = (axle.Error, TypeError, ValueError, IndexError, BufferError)


@pytest.mark.parametrize("kind", CLASSES)
def test_no_class_can_be_subclassed_changed_or_left_uninitialised(kind):
    for attempt in (
        lambda: type("Child", (kind,), {}),
        lambda: object.__new__(kind),
        lambda: setattr(kind, "close", None),
    ):
        with pytest.raises(TypeError):
            attempt()


def make_objects(device):
    stream, kernel, buffer = axle.Stream(device), load(device, "add_one"), device.alloc(8, "int32")
    with stream.capture() as graph:
        stream.launch(kernel, 1, 1, buffer, buffer, 0)
    made = [stream.alloc((2, 4), "int32"), stream.record(), axle.Pool(device), stream.capture()]
    return [stream, axle.Stream(device), kernel, kernel.module, buffer, graph, *made]


def test_nothing_can_be_copied_or_pickled(cpu):
    for each in [*make_objects(cpu), cpu, cpu.runtime]:
        for duplicate in (
            copy.copy,
            pickle.dumps,
            lambda each: pickle.loads(pickle.dumps(each, 0)),
        ):
            with pytest.raises(TypeError):
                duplicate(each)


def call_anything(rng, objects, values):
    subject = rng.choice(objects)
    names = [name for name in dir(subject) if not name.startswith("__")]
    name = rng.choice([*names, "__enter__", "__exit__", "__getitem__", "__dlpack__", "__repr__"])
    if name == "close" and rng.random() < 0.8:
        return
    member = getattr(subject, name, None)
    if callable(member):
        result = member(*rng.choices(objects + values, k=rng.choice([0, 1, 1, 2, 2, 3, 6])))
        if type(result) in CLASSES:
            objects.append(result)


def test_random_calls_with_random_arguments(cpu):
    rng = random.Random(3)
    values = [
        None,
        0,
        1,
        8,
        -1,
        1 << 40,
        1 << 70,
        0.5,
        "",
        "int32",
        "\0",
        "\ud800",
        b"ab",
        (),
        (2, 2),
        ((),),
        [None],
        slice(1, None),
        ramp(8),
        int,
    ]
    raised = 0
    for _ in range(60):
        objects = [*make_objects(cpu), cpu]
        for _ in range(500):
            try:
                call_anything(rng, objects, values)
            except EXPECTED:
                raised += 1
        for each in objects:
            if isinstance(each, axle.Capture):
                with contextlib.suppress(axle.Error):
                    each.__exit__()
    assert 5000 < raised < 25000


def test_threads_that_race_on_one_stream_get_errors_at_worst(cpu):
    """The kernel copies, so that it touches whatever it was given."""
    kernel, streams, graphs, failures = load(cpu, "add_one"), [axle.Stream(cpu)], [], []

    def capture(stream):
        with stream.capture() as graph:
            launch(stream)
        graphs.append(graph)

    def launch(stream):
        stream.launch(kernel, 4, 1024, ramp(1 << 12), stream.alloc(1 << 12, "int32"), 1 << 12)

    def replace(stream):
        streams.append(axle.Stream(cpu))
        stream.close()

    actions = [
        launch,
        launch,
        capture,
        replace,
        lambda stream: stream.call(len, ramp(1)),
        lambda stream: stream.sync(),
        lambda stream: stream.wait(streams[-1].record()),
        lambda stream: stream.replay(graphs[-1]),
        lambda stream: graphs[-1].set_arg(0, 0, ramp(1 << 12)),
        lambda stream: graphs.pop(0).close(),
    ]

    def work(rng):
        for _ in range(2000):
            try:
                rng.choice(actions)(streams[-1])
            except (
                axle.InvalidStateError,
                axle.InvalidArgumentError,
                axle.NotFoundError,
                IndexError,
            ):
                pass
            except Exception as error:
                failures.append(error)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    threads = [threading.Thread(target=work, args=[random.Random(seed)]) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert cpu.sync()
    assert failures == []
