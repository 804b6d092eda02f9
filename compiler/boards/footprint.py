"""Measures the flash and RAM that each part of a firmware uses, and checks them against the target's capacity."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ..core.errors import BynameError
from ..image.container import Sections
from .target import Target

_BILSTM_PREFIX = "bn_smaller_"  # these weights are placed in the catalog region, if the target has one
# Constant data by symbol name prefix. The remaining flash is reported as code.
_DATA_PARTS = {
    "encoder weights": ("bn_taps", "bn_thresholds", "bn_dense_weights", "bn_dense_bias", "bn_tflite", _BILSTM_PREFIX),
    "edit costs": ("bn_mention_rows", "bn_name_pairs"),
    "confidence model": ("bn_candidate_", "bn_fusion_", "bn_known_words"),
    "pronunciation": ("bn_g2p_",),
    "normaliser tables": (
        "bn_fold_",
        "bn_lexicon_",
        "bn_contrast_",
        "bn_word_roles",
        "bn_inflection",
        "bn_negating_",
        "bn_spelling_",
    ),
    "synonyms and nicknames": ("bn_thesaurus", "bn_nicknames"),
}
# Parts of the image by section name prefix.
_IMAGE_PARTS = {
    "names": ("TRIE", "TEXT", "SYNONYM", "QUALIFIER", "UNCOMPRESSED"),
    "ids": ("ID", "CATALOG_VERSIONS"),
    "codes": ("SIGN", "KEY"),
    "tree": ("TREE",),
    "exact look-up": ("HASH",),
    "popularity": ("POPULARITY",),
    "descriptions": ("CONTEXT",),
    "tags": ("TAG",),
    "patterns": ("PATTERN",),
    "completion": ("PREFIX",),
}


@dataclass(frozen=True)
class MemoryUsage:
    """The capacity of one memory region and the size of each part in it, in bytes."""

    capacity: int
    parts: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.parts.values())


def compute_image_sizes(image: bytes, sections: Sections) -> dict[str, int]:
    """Return the size in bytes of each part of `image`."""
    parts = {
        part: sum(len(body) for section, body in sections.items() if section.name.startswith(prefixes))
        for part, prefixes in _IMAGE_PARTS.items()
    }
    return {part: size for part, size in parts.items() if size} | {"header": len(image) - sum(parts.values())}


@dataclass(frozen=True)
class Sizes:
    """Sizes in bytes of a program or a set of object files."""

    flash: int
    ram: int
    symbols: Counter[str]  # size of each data symbol


def read_sizes(paths: Iterable[Path]) -> Sizes:
    """Return the summed sizes of the ELF files at `paths`."""
    flash_size = ram_size = 0
    symbols: Counter[str] = Counter()
    for path in paths:
        with path.open("rb") as file:
            program = ELFFile(file)
            allocated_sections = [
                section for section in program.iter_sections() if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
            ]
            flash_size += sum(
                section["sh_size"] for section in allocated_sections if section["sh_type"] != "SHT_NOBITS"
            )
            ram_size += sum(
                section["sh_size"] for section in allocated_sections if section["sh_flags"] & SH_FLAGS.SHF_WRITE
            )
            for table in program.iter_sections("SHT_SYMTAB"):
                for symbol in cast(SymbolTableSection, table).iter_symbols():
                    if symbol["st_info"]["type"] == "STT_OBJECT":
                        symbols[symbol.name] += symbol["st_size"]
    return Sizes(flash_size, ram_size, symbols)


def compute_flash_sizes(sizes: Sizes, image_sizes: dict[str, int]) -> dict[str, int]:
    """Return the flash bytes of the code and of each model table, without the catalog image."""
    data = {
        part: sum(size for name, size in sizes.symbols.items() if name.startswith(prefixes))
        for part, prefixes in _DATA_PARTS.items()
    }
    return {"code": sizes.flash - sum(data.values()) - sum(image_sizes.values()), **data}


def label_catalog_sizes(image_sizes: dict[str, int]) -> dict[str, int]:
    return {f"catalog: {part}": size for part, size in image_sizes.items()}


def measure_firmware(elf: Path, target: Target, image_sizes: dict[str, int]) -> dict[str, MemoryUsage]:
    """Return the memory usage of the firmware `elf` by region of `target`."""
    sizes = read_sizes([elf])
    scratch_size = sizes.symbols["shared_buffer"]  # the test application's scratch buffer
    parts = {
        "flash": compute_flash_sizes(sizes, image_sizes),
        "ram": {
            "scratch": scratch_size,
            "stack": target.stack_size,
            "test application": sizes.ram - scratch_size - target.stack_size,
        },
    }
    bilstm_size = sum(size for name, size in sizes.symbols.items() if name.startswith(_BILSTM_PREFIX))
    if bilstm_size and "catalog" in target.memory and not target.linker_script:
        parts["catalog"] = {"encoder weights": parts["flash"].pop("encoder weights")}
    parts.setdefault("catalog" if "catalog" in target.memory else "flash", {}).update(label_catalog_sizes(image_sizes))
    return {region: MemoryUsage(target.memory[region].size, parts[region]) for region in parts}


def format_memory_usage(usage_by_region: dict[str, MemoryUsage]) -> str:
    """Return a text table of the regions and their parts."""
    lines = []
    for region, usage in usage_by_region.items():
        lines.append(
            f"{region:<26}{usage.total:>11,} of {usage.capacity:,} bytes ({usage.total / max(usage.capacity, 1):.0%})"
        )
        lines += [f"  {part:<24}{size:>11,}" for part, size in usage.parts.items()]
    return "\n".join(lines)


def check_memory_usage(usage_by_region: dict[str, MemoryUsage], name: str) -> None:
    """Raise if a region is over capacity. `name` describes the target or the limits in the message."""
    for region, usage in usage_by_region.items():
        if usage.total > usage.capacity:
            raise BynameError(
                f"the build does not fit {name}: it needs {usage.total - usage.capacity:,} bytes more of {region}. "
                f"Use fewer names, `--model small` or more memory.\n{format_memory_usage(usage_by_region)}"
            )
