#!/usr/bin/env bash
# Whatever keeps OpenCL from starting gives a reason, and leaves the CPU working.
# shellcheck source=../package/common.sh
source "$(dirname "$0")/../package/common.sh"
PATH=$build_dir/bin:$PATH
odd_loader=$3

is_skipped() {
    axle info --json >info.json
    prints "$1" jq -r '.backends[] | select(.name == "opencl" and (.available | not)).reason' info.json
    prints true jq '.devices | map(.name) == ["cpu:0"]' info.json
}

has_device() {
    axle info --json >info.json
    prints true jq ".devices | map(select(.backend == \"opencl\")) | length == 1 and (.[0] | $1)" info.json
}

mkdir empty broken other
touch broken/libOpenCL.so.1
ln -s "$build_dir/lib/axle/libaxle_cpu.so" other/libOpenCL.so.1
LD_LIBRARY_PATH=$work/broken is_skipped 'no OpenCL loader: .*libOpenCL.so.1'
LD_LIBRARY_PATH=$work/other is_skipped 'lacks clBuildProgram; an OpenCL 1.2 loader is needed'
OCL_ICD_VENDORS=$work/empty is_skipped 'found no platform; install a driver'
POCL_DEVICES=none is_skipped 'none of the 1 OpenCL platform\(s\) has a device'
LD_LIBRARY_PATH=$odd_loader ODDITIES=old_device is_skipped 'it has OpenCL 1.1 .*; OpenCL 1.2 is needed'

LD_LIBRARY_PATH=$odd_loader ODDITIES=empty_platform has_device '.name == "opencl:0"'
LD_LIBRARY_PATH=$odd_loader ODDITIES=on_a_bus has_device \
    '.pci_address == "0001:3b:02.3" and .uuid == "61626364-6566-6768-696a-6b6c6d6e6f70"'
LD_LIBRARY_PATH=$odd_loader ODDITIES=no_timer has_device '.capabilities.timing == "emulated"'
LD_LIBRARY_PATH=$odd_loader ODDITIES=coarse_memory has_device \
    '(.driver | endswith("(svm)")) and .capabilities.shared_memory == "absent"'
LD_LIBRARY_PATH=$odd_loader ODDITIES=old_loader has_device '.driver | endswith("(buffers)")'

AXLE_OPENCL_MEMORY=' Buffers ' has_device \
    '.capabilities.real_addresses == "absent" and .pointer_alignment >= 64'
AXLE_OPENCL_MEMORY=SVM has_device '.capabilities.real_addresses == "native" and .pointer_alignment == 1'
AXLE_OPENCL_MEMORY=buffer is_skipped 'AXLE_OPENCL_MEMORY is "buffer"; it must be usm, svm or buffers'
LD_LIBRARY_PATH=$odd_loader ODDITIES=old_loader AXLE_OPENCL_MEMORY=usm \
    is_skipped 'AXLE_OPENCL_MEMORY is usm, but it has no unified shared memory'
