# shellcheck shell=sh
# What demo, test and CI share: installing what is missing, and building. Source it from the root.

cores=$(getconf _NPROCESSORS_ONLN)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. Run this as root, then try again: $*" >&2
        exit 1
    fi
}

# is_present PACKAGE, or is_present PACKAGE:COMMAND where that command will do from any source.
is_present() {
    case $1 in
    *:*) command -v "${1#*:}" >/dev/null ;;
    *) dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed ;;
    esac
}

# Elsewhere than on Debian and Ubuntu this does nothing, and CMake names what it cannot find.
install_missing() {
    command -v apt-get >/dev/null || return 0
    missing=
    for wanted in "$@"; do
        is_present "$wanted" || missing="$missing ${wanted%:*}"
    done
    [ -n "$missing" ] || return 0
    echo "Installing$missing"
    # One unreachable source fails the update, though the others may have all that is needed.
    (as_root apt-get update -qq) || true
    # shellcheck disable=SC2086 # one word a package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}

# build FOLDER [CMAKE OPTION...]
build() {
    folder=$1
    shift
    cmake -S . -B "$folder" "$@"
    cmake --build "$folder" --parallel "$cores"
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() (
    cd "$1" || exit
    shift
    ctest --output-on-failure --no-tests=error --parallel "$cores" "$@"
)

# install_and_build [TARGET...] builds those targets, or all.
install_and_build() {
    install_missing gcc:cc g++:c++ make:make cmake:cmake pkg-config:pkg-config libc6-dev \
        ocl-icd-opencl-dev libassimp-dev libcjson-dev libcmocka-dev libembree-dev libinih-dev \
        libjpeg-dev libpng-dev libsdl2-dev libstb-dev libtinyexr-dev libxxhash-dev zlib1g-dev \
        libdraco-dev libmeshoptimizer-dev libwebp-dev
    cmake -S . -B build
    cmake --build build --parallel "$cores" --target "${@:-all}"
    # A driver's files prove nothing: it may be there without its hardware.
    build/lambert devices >/dev/null 2>&1 || install_missing pocl-opencl-icd
}
