"""Connects to a device for a build: the C library on the host, the firmware in an emulator, or a board on a port."""

from contextlib import ExitStack

from ..boards.firmware import WITH_UPDATES, generate_harness_files, load_build_target, materialize_files
from ..boards.target import HOST, find_target
from ..boards.toolchain import compile_program
from ..output.directory import CATALOG, BuildDirectory
from ..output.saved_changes import load_store
from .device import Device, TickConverter
from .emulators import start_emulator
from .link import Link, Timeouts, open_port
from .ports import find_port
from .process import StartedProgram, start_program

EMULATOR, BOARD = "emulator", "board"
_MIN_CHECKSUM_RATE = 100_000  # bytes per second


def _start_host(build_directory: BuildDirectory, stack: ExitStack) -> StartedProgram:
    target = find_target(HOST)
    files = build_directory.read_library_files() | generate_harness_files(target, build_directory.build_id)
    temp_directory = stack.enter_context(materialize_files(files))
    compile_program(target, temp_directory, files, "host", [WITH_UPDATES])
    return stack.enter_context(
        start_program(
            "the host program", lambda _: [str(temp_directory / "host")], on_stdio=True, directory=temp_directory
        )
    )


def _compute_timeouts(build_directory: BuildDirectory) -> Timeouts:
    """Extend the handshake timeout by the time that a slow board needs to checksum the catalog image."""
    return Timeouts(handshake=Timeouts.handshake + len(build_directory.read_file(CATALOG)) // _MIN_CHECKSUM_RATE)


def is_ephemeral_device(location: str) -> bool:
    """Return whether the device at `location` loses its store between connections."""
    return location in (HOST, EMULATOR)


def connect_device(build_directory: BuildDirectory, location: str, timeouts: Timeouts | None = None) -> Device:
    """Start or open the device at `location`, a value of --on, and complete the handshake.

    The host program and the emulator receive the changes saved in `build_directory`; a board keeps its own.
    """
    with ExitStack() as stack:
        tick_converter, check_alive = None, None
        if location == HOST:
            port, check_alive = _start_host(build_directory, stack)
        elif location == EMULATOR:
            (port, check_alive), tick_converter = start_emulator(build_directory, stack)
        else:
            location = find_port(load_build_target(build_directory), "--on") if location == BOARD else location
            port, tick_converter = stack.enter_context(open_port(location)), TickConverter("cycles", 1)
        device_resources = ExitStack()
        device = Device(
            build_directory,
            Link(port, location, timeouts or _compute_timeouts(build_directory), check_alive),
            tick_converter,
            device_resources.close,
        )
        if is_ephemeral_device(location) and build_directory.has_changes:
            device.updater.resend_store(load_store(build_directory))
        device_resources.push(stack.pop_all())
        return device


def get_default_device(build_directory: BuildDirectory) -> str:
    """Return "emulator" if the build's target has one, else "host"."""
    return EMULATOR if load_build_target(build_directory).emulator else HOST
