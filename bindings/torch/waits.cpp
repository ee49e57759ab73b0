#include "waits.hpp"

// Python has loaded the binding, and so supplies these. They are alike in all its versions, so the
// build needs none of its headers.
extern "C" {
int Py_IsInitialized();
int PyGILState_Check();
void *PyEval_SaveThread();
void PyEval_RestoreThread(void *thread);
}

namespace axle_torch
{

axle_status without_python_lock(c10::function_ref<axle_status()> call)
{
    if (!Py_IsInitialized() || !PyGILState_Check())
        return call();
    void *thread = PyEval_SaveThread();
    const axle_status status = call();
    PyEval_RestoreThread(thread);
    return status;
}

axle_status await_stream(axle_stream *stream)
{
    return without_python_lock([&] { return axle_stream_sync(stream, AXLE_FOREVER); });
}

axle_status await_device(axle_device *device)
{
    return without_python_lock([&] { return axle_device_sync(device, AXLE_FOREVER); });
}

} // namespace axle_torch
