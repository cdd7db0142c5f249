# Only lambert-import links Assimp. It is found beside the program, and its absence is explained.
. "$(dirname "$0")/common.sh"

! ldd "$build/lambert" "$LIBRARY" | grep -E 'libassimp|libtinyexr' || fail "those belong to lambert-import"

mkdir bin lib
cp "$build/lambert" bin
cp "$LIBRARY" "lib/liblambert.so.${version%%.*}"
export LD_LIBRARY_PATH=lib
write_fbx_scene

# expect_message TEXT
expect_message() {
    ! bin/lambert check triangle.ini 2>message.txt || fail "it should have failed with: $1"
    grep -qF "$1" message.txt || fail "'$1' is not in: $(cat message.txt)"
}

expect_message "triangle.fbx: the program lambert-import is missing"
printf '#!/bin/sh\nexec "%s" model 0.1\n' "$build/lambert-import" >bin/lambert-import
expect_message "lambert-import cannot be started: Permission denied"
chmod +x bin/lambert-import
expect_message "lambert-import is not that of lambert $version"
cp "$build/lambert-import" bin
bin/lambert check triangle.ini >/dev/null
