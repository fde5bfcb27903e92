# shellcheck shell=bash
# Sourced by .ci/run. Installs its tools on a Debian or Ubuntu machine that has micromamba, and
# selects them through the environment. What is there already is kept.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/weft-ci

# Debian's PoCL is too old: it lacks generic pointers. This one is fetched while apt works.
export OCL_ICD_VENDORS=$tools/pocl/etc/OpenCL/vendors
{
    [ -e "$OCL_ICD_VENDORS/pocl.icd" ] ||
        micromamba create -q -y -p "$tools/pocl" -c conda-forge 'pocl-cpu=7'
} &
fetching_pocl=$!

packages=(build-essential clang clang-format clang-tidy cmake file gdb gfortran libclang-rt-dev
    libcmocka-dev libhypre-dev libomp-dev libopenmpi-dev libsuitesparse-dev ninja-build
    ocl-icd-libopencl1 openmpi-bin pkg-config python3-dev python3-venv zlib1g-dev)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        "${packages[@]}"
fi

[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
export VIRTUAL_ENV=$tools/python PATH=$tools/python/bin:$PATH
pip install -q ruff==0.17.8 mypy==2.5.0 scikit-build-core scipy

if [ -z "${WEFT_NVRTC:-}" ] && [ ! -e /usr/local/cuda/lib64/libnvrtc.so ]; then
    pip install -q nvidia-cuda-nvrtc-cu12
    WEFT_NVRTC=$(find "$VIRTUAL_ENV" -name libnvrtc.so.12 -print -quit)
    export WEFT_NVRTC LD_LIBRARY_PATH=${WEFT_NVRTC%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
wait "$fetching_pocl"
