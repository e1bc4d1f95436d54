#!/bin/sh
# Tries the packages of `make dist-all`: the demo under qemu and Wine, and npm's choice of a package.
# The macOS programs cannot be run here, so only their headers are checked.
set -eu
checkout=$PWD dist=$PWD/target/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R docs/examples/demo "$scratch/demo"
# shellcheck source=tests/dist/client.sh
. tests/dist/client.sh

# check_demo WHAT: $scratch/output holds what the demo printed.
check_demo() {
    if [ "$(grep -c 'exit 2' "$scratch/output") $(grep -c 'exit 0' "$scratch/output")" != "3 1" ]; then
        cat "$scratch/output"
        echo "failed: $1" >&2
        exit 1
    fi
    echo "ok: $1"
}

# run_demo FOLDER: FOLDER holds a `hookrun`.
run_demo() {
    env -i HOME="$scratch/home" HOOKRUN_SYSTEM_ROOT="$scratch/system" PATH="$1:$(dirname "$(command -v node)"):/usr/bin:/bin" \
        sh "$scratch/demo/run.sh" >"$scratch/output"
}

# wrap NAME COMMAND: makes a folder $scratch/NAME whose `hookrun` runs the command.
wrap() {
    mkdir "$scratch/$1"
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"$scratch/$1/hookrun"
    chmod +x "$scratch/$1/hookrun"
}

(cd "$dist" && sha256sum --check --quiet ./*.sha256)

tar -C "$scratch" -xzf "$dist"/hookrun-*-aarch64-linux.tar.gz
wrap qemu "qemu-aarch64 $(echo "$scratch"/hookrun-*-aarch64-linux/bin/hookrun)"
run_demo "$scratch/qemu"
check_demo "the arm64 Linux archive, under qemu"

python3 -m zipfile --extract "$dist"/hookrun-*-windows.zip "$scratch"
if x86_64-w64-mingw32-objdump -p "$scratch"/hookrun-*-windows/hookrun.exe | grep 'DLL Name: lib'; then
    echo "failed: the Windows program needs a library of MinGW's, which Windows lacks" >&2
    exit 1
fi
# The demo's hooks are written for sh, and Jan would give its own to PowerShell. wine.sh sets the path of bash.
wrap wine "env JAN_AGENT_SHELL=\"\$CLAUDE_CODE_GIT_BASH_PATH\" wine $(echo "$scratch"/hookrun-*-windows/hookrun.exe)"
# Under Wine, bash cannot start another program, so each hook of the demo gets its `grep -q` as a function.
cp -R "$scratch/demo" "$scratch/wine-demo"
# shellcheck disable=SC2016
sed -i 's/if grep -q/grep() { read -r text; [[ $text =~ $2 ]]; }; &/' "$scratch"/wine-demo/*.json "$scratch"/wine-demo/*.toml
sh "$checkout/tests/windows/wine.sh" env PATH="$scratch/wine:$PATH" \
    HOOKRUN_SYSTEM_ROOT="$scratch/system" sh "$scratch/wine-demo/run.sh" >"$scratch/output"
check_demo "the Windows archive, under Wine"

mkdir "$scratch/npm"
npm install --silent --offline --ignore-scripts --prefix "$scratch/npm" "$dist"/hookrun-[0-9]*.tgz \
    --save-optional "$dist"/hookrun-linux-*.tgz "$dist"/hookrun-darwin-*.tgz "$dist"/hookrun-win32-*.tgz
test "$(cd "$scratch/npm/node_modules" && echo hookrun*)" = "hookrun hookrun-linux-x64"
wrap launcher "$scratch/npm/node_modules/hookrun/launcher.js"
run_demo "$scratch/launcher"
check_demo "npm, which picks the package for this machine"
check_node_client "the Node client, with that package's program" "no force pushes" "$scratch/npm"

for platform in manylinux2014_x86_64 musllinux_1_1_x86_64 manylinux2014_aarch64 musllinux_1_1_aarch64 \
    macosx_11_0_x86_64 macosx_11_0_arm64 win_amd64; do
    python3 -m pip install --quiet --no-index --disable-pip-version-check --root-user-action ignore \
        --find-links "$dist" --platform "$platform" --only-binary :all: --target "$scratch/$platform" hookrun
    test -x "$scratch/$platform"/bin/hookrun*
done
echo "ok: pip finds a wheel for each platform"

python3 -B "$checkout/tests/dist/mach_o.py" arm64 "$scratch/macosx_11_0_arm64/bin/hookrun"
python3 -B "$checkout/tests/dist/mach_o.py" x86_64 "$scratch/macosx_11_0_x86_64/bin/hookrun"
echo "ok: the macOS programs are for their processors, and ask for macOS 11"
