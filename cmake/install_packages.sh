#!/bin/sh
# install_packages.sh [test]: installs what building Weft, or testing it, needs and this machine
# lacks. Without apt-get it only names those packages.
set -eu
missing=

need_program() {
    command -v "$1" >/dev/null || missing="$missing $2"
}

need_header() {
    # shellcheck disable=SC2086 # CC and CFLAGS are lists of words
    echo "#include <$1>" | ${CC:-cc} ${CFLAGS:-} -E - >/dev/null 2>&1 || missing="$missing $2"
}

need_header omp.h build-essential
need_header zlib.h zlib1g-dev
need_program cmake cmake
if [ "${1:-}" = test ]; then
    need_header cmocka.h libcmocka-dev
    need_header suitesparse/umfpack.h libsuitesparse-dev
    need_program c++ g++
    need_program pkg-config pkg-config
    need_program python3 python3
fi
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Install these, as Debian names them, and run make again:$missing" >&2
    exit 1
fi
echo "Installing:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
