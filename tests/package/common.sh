# shellcheck shell=sh
# What the scripts share. They take the build folder and the version, and work in an empty folder
# outside the checkout.
set -eu
build=$1
version=$2
here=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "$*" >&2
    exit 1
}

skip_without() {
    for tool in "$@"; do
        command -v "$tool" >/dev/null || { echo "Skipped: there is no $tool" && exit 77; }
    done
}

# expect_same WHAT ACTUAL EXPECTED
expect_same() {
    [ "$2" = "$3" ] || fail "$1: '$2', not '$3'"
}

# Runs a command on a closed room that emits 100 cd/m2 and reflects half, so that its sensor reads
# 100 pi / (1 - 0.5) lx. The command prints that in a CSV column named lux.
expect_furnace() {
    cp "$here/furnace.ini" .
    "$@" furnace.ini >lux.csv
    awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "lux") column = i }
              NR == 2 && column { ratio = $column / 628.32 }
              END { exit !(ratio > 0.99 && ratio < 1.01) }' lux.csv ||
        fail "$* gives $(cat lux.csv), not 628 lx"
}

# Writes triangle.ini, with one sensor and a model that only lambert-import can read.
write_fbx_scene() {
    cp "$here/triangle.fbx" .
    printf '[model]\nfile = triangle.fbx\n[sensors]\nfile = triangle.pts\n' >triangle.ini
    echo '0 1 0 0 1 0' >triangle.pts
}

# expect_working PREFIX: the program there uses its own library, solves, and reads the examples.
expect_working() {
    ldd "$1/bin/lambert" | grep -qF "liblambert.so.${version%%.*} => $1/" ||
        fail "the program does not use the library in $1"
    expect_same "the version" "$("$1/bin/lambert" --version)" "lambert $version"
    expect_furnace "$1/bin/lambert" measure
    write_fbx_scene
    "$1/bin/lambert" check triangle.ini >/dev/null
    for scene in "$checkout"/configs/*.ini; do
        "$1/bin/lambert" check "$1/share/lambert/examples/configs/${scene##*/}" >installed.txt 2>&1
        "$1/bin/lambert" check "$scene" >original.txt 2>&1
        expect_same "the lines on ${scene##*/}" "$(wc -l <installed.txt)" "$(wc -l <original.txt)"
    done
}

# build_consumer [CMAKE OPTION...] makes consumer/build/consumer.
build_consumer() {
    cp -R "$here/consumer" .
    "$CMAKE" -S consumer -B consumer/build "$@"
    "$CMAKE" --build consumer/build --parallel 2 >/dev/null
}
