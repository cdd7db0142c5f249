# Another project fetches lambert from a git URL, builds it and solves.
. "$(dirname "$0")/common.sh"
skip_without git

# A repository of the files as they are now, whether committed or not.
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --initial-branch main origin
echo "/${build#"$checkout"/}" >>origin/.git/info/exclude
git -C origin --work-tree "$checkout" add --all
git -C origin -c user.name=test -c user.email= commit --quiet --message "The working tree"

build_consumer -DLAMBERT_URL="file://$work/origin"
"$CMAKE" --install consumer/build --prefix "$work/installed" >/dev/null
[ -n "$(find installed -name 'liblambert.so.*')" ] || fail "the library is not installed with it"
[ -n "$(find installed -name lambert-import)" ] || fail "lambert-import is not installed with it"
[ ! -e installed/bin ] || fail "the program is installed with it"

rm -rf origin consumer/build/_deps/lambert-src
expect_furnace consumer/build/consumer
write_fbx_scene
consumer/build/consumer triangle.ini
expect_furnace consumer/build/_deps/lambert-build/lambert measure

for unwanted in CPackConfig.cmake compile_commands.json _deps/lambert-build/tests; do
    [ ! -e "consumer/build/$unwanted" ] || fail "lambert has made $unwanted"
done
