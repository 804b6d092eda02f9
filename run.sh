#!/usr/bin/env bash
# Sets up what is missing (Debian or Ubuntu packages, and a virtual environment in .venv), then runs it.
#
#   ./run.sh demo    the demo, on an emulated Cortex-M4
#   ./run.sh test    the tests; further arguments go to pytest
#   ./run.sh lint    ruff, mypy, clang-format, clang-tidy, and the dependency direction of the layers
set -euo pipefail
cd "$(dirname "$0")"

packages=(python3-venv gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm)
case "${1:-}" in
    demo) extras="" ;;
    test)
        extras="[test]"
        packages+=(gcc-riscv64-unknown-elf gcc-xtensa-lx106 qemu-system-misc openocd)
        packages+=(build-essential git clang libclang-rt-dev llvm cmake ninja-build arduino-builder chromium)
        ;;
    lint)
        extras="[test,lint]"
        packages+=(clang-format clang-tidy git)
        ;;
    *) sed -n '2,6s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac

if command -v apt-get >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing ${missing[*]}"
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
    fi
fi

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
if [[ ! .venv/installed$extras -nt pyproject.toml ]]; then  # so that a second run needs no network
    echo "Installing byname$extras in .venv"
    .venv/bin/pip install --quiet --disable-pip-version-check --editable ".$extras"
    touch ".venv/installed$extras"
    [[ $1 != lint ]] || touch ".venv/installed[test]"
fi

case "$1" in
    demo) exec .venv/bin/byname "$@" ;;
    test)
        workers=(--numprocesses auto --maxprocesses 4)
        [[ " $* " != *" --port"* ]] || workers=(--numprocesses 0)  # one board serves one process
        arguments=()
        shift
        while (($#)); do  # Without the =, pytest takes a port or a target directory for a test path.
            case "$1" in --port | --target) arguments+=("$1=${2:-}") && shift ;; *) arguments+=("$1") ;; esac
            shift
        done
        .venv/bin/python -m compileall -q compiler  # for the tests' child processes, if Python may not write bytecode
        OMP_NUM_THREADS=1 exec .venv/bin/pytest "${workers[@]}" "${arguments[@]}"
        ;;
    lint)
        .venv/bin/ruff check
        .venv/bin/ruff format --check
        .venv/bin/python .ci/check_c_layers.py
        mkdir -p .venv/typing
        ln -sfn ../../compiler .venv/typing/byname
        PYTHONPATH=.venv/typing .venv/bin/lint-imports --no-cache --no-logo
        .ci/lint_c.sh &  # beside mypy, which uses one core
        .venv/bin/mypy || { wait; exit 1; }
        wait $!
        ;;
esac
