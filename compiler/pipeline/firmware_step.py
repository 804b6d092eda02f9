"""Generates what a build contains besides the library: the SDK manifests and the target's firmware."""

from ..boards.budget import MemoryLimits, check_memory_limits
from ..boards.firmware import Firmware, link_firmware
from ..boards.idf import build_idf_firmware
from ..boards.target import HOST, Target
from ..codegen.library import Files
from ..codegen.manifests import generate_manifest_files
from ..output.directory import CATALOG


def build_firmware_files(
    target: Target,
    library: Files,
    image: bytes,
    build_id: str,
    image_sizes: dict[str, int],
    limits: MemoryLimits,
    with_updates: bool,
) -> Firmware:
    """Return the manifests and the firmware files, with the firmware's memory usage.

    For the host, which has no firmware, the usage is that of the library within `limits`. `image_sizes` has the
    bytes of each part of `image`.
    """
    manifests, usage = generate_manifest_files(library), check_memory_limits(limits, target, library, image_sizes)
    if target.name == HOST:
        return Firmware(manifests, usage)
    if target.sdk:
        firmware = build_idf_firmware(
            target, library | manifests | {CATALOG: image}, build_id, image_sizes, with_updates
        )
    else:
        firmware = link_firmware(target, library, build_id, image_sizes, with_updates)
    return Firmware(manifests | firmware.files, firmware.memory_usage)
