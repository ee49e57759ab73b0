# Checked with actionlint, but never run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12 # ./dev asks for packages by its names
      # --init reaps what the tests of fork and exit leave; LeakSanitizer needs ptrace, and MPI /dev/shm.
      options: --init --cap-add SYS_PTRACE --shm-size 1g
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - name: Install what the next steps need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          git config --system --add safe.directory "$GITHUB_WORKSPACE" # the runner's user owns it

      - uses: actions/checkout@v4

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Install the CUDA toolkit, without a driver
        working-directory: /tmp
        run: |
          curl -fsSLO https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i cuda-keyring_1.1-1_all.deb
          apt-get update
          apt-get install -y --no-install-recommends \
            cuda-nvcc-13-0 cuda-cudart-dev-13-0 cuda-driver-dev-13-0 cuda-profiler-api-13-0 libcublas-dev-13-0
          dpkg --purge cuda-keyring # so that all else comes from Debian
          echo /usr/local/cuda/bin >>"$GITHUB_PATH"

      - run: .ci/run
