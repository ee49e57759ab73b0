"""What a launch with three arguments costs from Python, beside PyOpenCL's in the same run.

usage: bench.py KERNELS [ROUNDS]
"""

import statistics
import sys
import time

import axle
import numpy as np
import pyopencl as cl

BATCH = 2000
MOST_NS, MOST_OF_PYOPENCL = 1000, 1 / 3
SOURCE = """
kernel void add_one(global const int *from, global int *to, int n)
{
    if (get_global_id(0) < n)
        to[get_global_id(0)] = from[get_global_id(0)] + 1;
}
"""


def with_axle(name, kernels, fresh=False, place=axle.to_device):
    """With `fresh`, no launch has the buffers of the last ones, so each must note both."""
    device = axle.device(name)
    stream, kernel = axle.Stream(device), axle.load_module(device, kernels).kernel("add_one")
    pairs = [[place(device, np.int32([6])) for _ in range(2)] for _ in range(100 if fresh else 1)]
    arguments = pairs * (BATCH // len(pairs))

    def launch():
        for source, to in arguments:
            stream.launch(kernel, 1, 1, source, to, 1)

    return launch, stream.sync, lambda: pairs[-1][1].tobytes()


def with_pyopencl():
    """Its fastest way: with the scalars' types declared."""
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue, kernel = cl.CommandQueue(context), cl.Program(context, SOURCE).build().add_one
    kernel.set_scalar_arg_dtypes([None, None, np.int32])
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    pair = [cl.Buffer(context, flags, hostbuf=np.int32([6])) for _ in range(2)]
    arguments = [pair] * BATCH

    def launch():
        for source, to in arguments:
            kernel(queue, (1,), (1,), source, to, 1)

    def result():
        out = bytearray(4)
        cl.enqueue_copy(queue, out, pair[1])
        return out

    return launch, queue.finish, result


def measure(rows, rounds):
    """The rows take turns. Gives the nanoseconds to queue a launch, and with the final sync too."""
    times = {name: ([], []) for name in rows}
    for _ in range(rounds + 1):
        for name, (launch, sync, _) in rows.items():
            start = time.perf_counter_ns()
            launch()
            queued = time.perf_counter_ns()
            sync()
            times[name][0].append((queued - start) / BATCH)
            times[name][1].append((time.perf_counter_ns() - start) / BATCH)
    for name, (_, _, result) in rows.items():
        assert result() == np.int32(7).tobytes(), f"{name} gave a wrong result"
    return {name: (queued[1:], done[1:]) for name, (queued, done) in times.items()}


def main(kernels, rounds="51"):
    rows = {
        "Axle, cpu": with_axle("cpu", kernels),
        "Axle, cpu, other buffers each time": with_axle("cpu", kernels, fresh=True),
        "Axle, cpu, NumPy's arrays": with_axle("cpu", kernels, place=lambda device, array: array),
        "Axle, opencl": with_axle("opencl", kernels),
        "PyOpenCL": with_pyopencl(),
    }
    times = measure(rows, int(rounds))
    peer = statistics.median(times["PyOpenCL"][0])
    driver = axle.device("opencl").info.driver
    print(f"Python {sys.version.split()[0]}, PyOpenCL {cl.VERSION_TEXT}, {driver}")
    print(f"{'ns a launch':36}{'queued':>8}{'quartiles':>16}{'complete':>10}{'of PyOpenCL':>13}")
    for name, (queued, done) in times.items():
        low, middle, high = statistics.quantiles(queued, n=4)
        spread, complete = f"{low:.0f}-{high:.0f}", statistics.median(done)
        print(f"{name:36}{middle:8.0f}{spread:>16}{complete:10.0f}{middle / peer:13.2f}")
    ours = statistics.median(times["Axle, cpu"][0])
    outcome = "met" if ours <= MOST_NS and ours <= MOST_OF_PYOPENCL * peer else "MISSED"
    print(f"target on the CPU device, {MOST_NS} ns and a third of PyOpenCL: {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
