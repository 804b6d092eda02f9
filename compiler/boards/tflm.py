"""TFLite Micro as a back end: where the user's library and headers are, and how firmware is linked with them."""

import os
from dataclasses import replace
from pathlib import Path

from ..core.errors import BynameError
from ..core.limits import TFLM_STACK
from ..core.options import TfliteMicro
from .target import HOST, Target, find_target

_HEADERS = {
    "TFLite Micro": "tensorflow/lite/micro/micro_interpreter.h",
    "FlatBuffers": "flatbuffers/flatbuffers.h",
    "gemmlowp": "fixedpoint/fixedpoint.h",
}
# The directories of FlatBuffers and gemmlowp in a built clone, and in the output of its project generator.
_THIRD_PARTY = [
    f"{root}/{package}"
    for root in ("tensorflow/lite/micro/tools/make/downloads", "third_party")
    for package in ("flatbuffers/include", "gemmlowp")
]


def _list_include_directories(tflm: TfliteMicro) -> list[Path]:
    roots = [Path(directory).absolute() for directory in tflm.include]
    return [root / part for root in roots for part in ("", *_THIRD_PARTY) if os.path.isdir(root / part)]


def _list_missing_inputs(tflm: TfliteMicro, target: Target) -> list[str]:
    """Return the inputs that firmware for `target` needs and `tflm` lacks. An invalid input raises BynameError."""
    if tflm.library is not None and not os.path.isfile(tflm.library):
        raise BynameError(f"{os.fspath(tflm.library)}: there is no such TFLite Micro library")
    for name, header in _HEADERS.items() if tflm.include else ():
        if not any(os.path.isfile(directory / header) for directory in _list_include_directories(tflm)):
            raise BynameError(f"no --tflm-include directory contains {name}'s {header}. Add the one that does.")
    if target.sdk:  # ESP-IDF provides TFLite Micro as a component
        return []
    requirements = {
        "a board (--target NAME)": target.name != HOST,
        "TFLite Micro's library (--tflm-library FILE)": tflm.library is not None,
        "its headers (--tflm-include DIR)": bool(tflm.include),
    }
    return [description for description, given in requirements.items() if not given]


def _link_library(tflm: TfliteMicro, target: Target) -> Target:
    if target.sdk or tflm.library is None:
        return target
    library = Path(tflm.library).absolute()
    try:
        cmsis_nn = b"arm_fully_connected_s8" in library.read_bytes()
    except OSError as error:
        raise BynameError(f"{library}: {error.strerror}") from error
    defines = [
        "-DTF_LITE_STATIC_MEMORY",
        "-DTF_LITE_STRIP_ERROR_STRINGS",
        "-DNDEBUG",
        *(["-DCMSIS_NN"] if cmsis_nn else []),
    ]
    # Its error messages link the C library's printf, which references heap and file symbols without using them.
    support = ["-lstdc++", "-lm", "-Wl,--defsym=end=board_bss_end"]
    if target.compiler.startswith("arm-none-eabi"):
        support.append("--specs=nosys.specs")
    return replace(
        target,
        flags=(*target.flags, *defines, *(f"-isystem{directory}" for directory in _list_include_directories(tflm))),
        link_flags=(*target.link_flags, str(library), *support),
        stack_size=max(target.stack_size, TFLM_STACK),
    )


def choose_target(target: Target, tflm: TfliteMicro | None) -> tuple[Target, list[str]]:
    """Return the target to build for, and the inputs that `tflm` lacks. If it lacks any, the target is the host."""
    if tflm is None:
        return target, []
    missing = _list_missing_inputs(tflm, target)
    return find_target(HOST) if missing else _link_library(tflm, target), missing
