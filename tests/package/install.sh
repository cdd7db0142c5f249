# An installation that has been moved runs, and programs can be built against it.
. "$(dirname "$0")/common.sh"

"$CMAKE" --install "$build" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv first "$prefix"
! grep -rIlF -e "$checkout/" -e "$build/" -e "$work/first" "$prefix" || fail "those name a folder"

expect_working "$prefix"
if [ -n "${MPIEXEC-}" ]; then
    expect_furnace "$MPIEXEC" --allow-run-as-root --oversubscribe --bind-to none --timeout 600 \
        -n 2 "$prefix/bin/lambert" measure
fi

build_consumer -DCMAKE_PREFIX_PATH="$prefix"
grep -qF "lambert_DIR:PATH=$prefix/" consumer/build/CMakeCache.txt
expect_furnace consumer/build/consumer
consumer/build/consumer triangle.ini

export PKG_CONFIG_PATH="$prefix/$LIBDIR/pkgconfig"
expect_same "pkg-config's version" "$(pkg-config --modversion lambert)" "$version"
for source in consumer/main.c "$prefix"/share/lambert/examples/*.c; do
    # shellcheck disable=SC2046 # several flags
    "$CC" "$source" -o "$(basename "$source" .c)" $(pkg-config --cflags --libs lambert)
done
expect_furnace env LD_LIBRARY_PATH="$(pkg-config --variable libdir lambert)" ./main
