#!/usr/bin/env bash
# Checks the hand-written C with clang-format and clang-tidy. With --fix, it formats the files in place first.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t files < <(git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cpp' ':!*/fixtures/*')
[[ ${1:-} != --fix ]] || clang-format -i "${files[@]}"
clang-format --dry-run --Werror "${files[@]}"

# clang-tidy needs the generated headers, so build a library that has every feature.
library=$(mktemp -d)
trap 'rm -rf "$library"' EXIT
features=(popularity context qualifiers tags seeded updates reader)
.venv/bin/byname build examples/contacts.csv -o "$library" --context-method lsh "${features[@]/#/--with=}" >/dev/null
.venv/bin/python - "$library" <<'PYTHON'
import sys
from pathlib import Path
from byname.boards.firmware import generate_harness_files
from byname.boards.target import find_target
from byname.output.publish import write_files
write_files(Path(sys.argv[1]), generate_harness_files(find_target("host"), "lint"))
PYTHON

# The hand-written headers come before their copies. The analyzer is shallow, since its deep mode takes minutes.
mapfile -t flags < <(find firmware/include firmware/runtime -type d -printf '-I%p\n')
flags+=(-I"$library/include" -I"$library/src" -I"$library/harness" -std=c99 -Xclang -analyzer-config -Xclang mode=shallow)
arm=(--target=arm-none-eabi -ffreestanding -Itargets/common)

# bilstm/ needs the headers of a SmallER model, and ports/ those of an SDK. base/catalog.c and tables.c are only data.
find firmware/runtime firmware/harness -name '*.c' ! -path '*/bilstm/*' ! -name catalog.c ! -name tables.c -print0 |
    xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" -fno-caret-diagnostics
kernels=firmware/runtime/encoder/kernels
clang-tidy --quiet $kernels/kernels_dsp.c -- "${flags[@]}" -fno-caret-diagnostics "${arm[@]}" -mcpu=cortex-m4
clang-tidy --quiet $kernels/kernels_helium.c -- "${flags[@]}" -fno-caret-diagnostics "${arm[@]}" -mcpu=cortex-m55 -mfloat-abi=hard
