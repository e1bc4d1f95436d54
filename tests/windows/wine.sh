#!/bin/sh
# wine.sh COMMAND [ARGUMENT...]: runs the command with a Wine prefix that has Python, PowerShell and bash on its PATH.
# They are installed once, in $TOOLS.
set -eu
mkdir -p "${TOOLS:=target/tools}"
tools=$(cd "$TOOLS" && pwd)
programs=$tools/windows-programs

if [ ! -f "$programs/ready" ]; then
    # micromamba refuses the folder that a failed attempt left.
    rm -rf "$programs"
    CONDA_OVERRIDE_WIN=10 micromamba create --yes --prefix "$programs" --platform win-64 --channel conda-forge \
        python=3.14 powershell=7.5 m2-bash >/dev/null
    touch "$programs/ready"
fi

export WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mshtml,winedbg.exe,winemenubuilder.exe='
# Wine takes the encoding of file names from the locale.
export LC_ALL=C.UTF-8
trap 'wineserver --kill || true' EXIT

# Wine 8 lacks this library, and every Rust program exits 53 without it.
random_library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -f "$WINEPREFIX/ready" ]; then
    wineboot --init
    wine winecfg -v win10
    if [ ! -f "$random_library" ]; then
        x86_64-w64-mingw32-gcc -shared -o "$random_library" "$(dirname "$0")/bcryptprimitives.c"
    fi
    touch "$WINEPREFIX/ready"
fi

drive_z=Z:$(printf %s "$programs" | tr / '\134')
export WINEPATH="$drive_z;$drive_z\\powershell;$drive_z\\Library\\usr\\bin"
# Claude Code looks for bash only where Git for Windows puts it, or here.
export CLAUDE_CODE_GIT_BASH_PATH="$drive_z\\Library\\usr\\bin\\bash.exe"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine

# Wine starts its desktop for the first program that needs one. If that were a hook, the desktop would hold the hook's
# output open until its timeout. So this program starts the desktop, and keeps it for as long as Wine runs.
started=$WINEPREFIX/drive_c/desktop-started
rm -f "$started"
wine python -c 'import ctypes, time
ctypes.windll.user32.GetDesktopWindow()
open("C:/desktop-started", "w").close()
time.sleep(86400)' </dev/null >/dev/null 2>&1 &
until [ -e "$started" ]; do
    kill -0 $! || { echo "Python does not run under Wine." >&2 && exit 1; }
    sleep 0.2
done

"$@"
