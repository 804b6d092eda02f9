"""The schema of `target.toml`, so that an invalid key is reported before anything is compiled."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Unsigned = Annotated[int, Meta(ge=0)]
Text = Annotated[str, Meta(min_length=1)]


def _check_choice(key: str, value: str, *choices: str) -> None:
    if value and value not in choices:
        raise ValueError(f"{key} must be one of {', '.join(choices)}, got {value!r}")


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which an unknown key is an error."""


class Region(_Table, frozen=True):
    origin: Unsigned  # address
    kb: Unsigned

    @property
    def size(self) -> int:
        """The size in bytes."""
        return self.kb << 10


class Toolchain(_Table, frozen=True):
    compiler: str = ""
    flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    linker_script: str = ""


class Emulator(_Table, frozen=True):
    kind: Text = "qemu"
    command: tuple[str, ...] = ()
    hz: Unsigned = 0  # tick frequency, if the emulated clock differs from core_hz
    rom: tuple[str, ...] = ()  # sources of a program that is loaded beside the firmware
    stand_in: str = ""  # a target in targets/common that runs the C instead of the firmware

    def __post_init__(self) -> None:
        _check_choice("emulator.kind", self.kind, "qemu", "renode")
        _check_choice("emulator.stand_in", self.stand_in, "xtensa")
        if not (self.command or self.stand_in):
            raise ValueError("`command` is required unless `stand_in` is set")


class IdentityWord(_Table, frozen=True):
    """The chip is the expected one if the 32-bit word at `address`, masked with `mask`, equals `value`."""

    address: Unsigned
    mask: Unsigned
    value: Unsigned


class Flasher(_Table, frozen=True):
    tool: Text
    chip: Text
    min_revision: Unsigned = 0  # 100 * major + minor
    identity: tuple[IdentityWord, ...] = ()
    adapter: tuple[str, ...] = ()  # OpenOCD arguments for a probe that byname cannot detect

    def __post_init__(self) -> None:
        _check_choice("flash.tool", self.tool, "esptool", "idf.py", "openocd", "pyocd")
        if self.tool in ("pyocd", "openocd") and not self.identity:
            raise ValueError(f"`identity` must list at least one word when `tool` is {self.tool}")


class TargetFile(_Table, frozen=True):
    """A `target.toml`, merged with the one that it extends. docs/boards.md describes each key."""

    sources: Annotated[tuple[str, ...], Meta(min_length=1)]
    description: str = ""
    tested: str = ""
    kernels: str = ""
    sdk: str = ""
    core_hz: Unsigned = 0
    stack: Annotated[int, Meta(gt=0, multiple_of=16)] | None = None  # bytes; static data is aligned right above it
    usb: tuple[str, ...] = ()
    defines: dict[str, int | str] = {}
    toolchain: Toolchain = Toolchain()
    memory: dict[Literal["flash", "ram", "catalog", "spare"], Region] = {}
    emulator: Emulator | None = None
    flash: Flasher | None = None

    def check_required_keys(self, is_board: bool) -> None:
        """Raise ValueError if a key is missing that `sdk`, or any target other than the host, requires."""
        _check_choice("sdk", self.sdk, "esp-idf")
        regions = ["catalog", "spare"] if self.sdk else ["ram"] if is_board else []
        required: dict[str, object] = (
            {"flash": self.flash} if self.sdk else {"toolchain.compiler": self.toolchain.compiler}
        )
        required |= {f"memory.{name}": name in self.memory for name in ["flash"] * is_board + regions}
        if missing := [key for key, value in required.items() if not value]:
            raise ValueError(f"{missing[0]} is missing")
        if is_board and not self.core_hz:
            raise ValueError("core_hz must be the core's clock frequency in Hz, got 0 or no value")
        if self.flash and self.flash.tool == "idf.py" and not self.sdk:
            raise ValueError('flash.tool idf.py needs sdk = "esp-idf"')
