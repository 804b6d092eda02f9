"""Starts a build's firmware in QEMU or Renode."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from ..boards.firmware import link_firmware, load_build_target, materialize_files
from ..boards.target import Target, read_target
from ..boards.target_keys import Emulator
from ..boards.toolchain import find_tool
from ..core.errors import BynameError
from ..core.resources import get_resource_directory
from ..output.directory import BuildDirectory
from .device import TickConverter
from .faults import DeviceError
from .link import POLL_SECONDS, open_port
from .process import StartedProgram, run_child_process, start_program

_ICOUNT_SHIFT = 7  # each emulated instruction takes 2**7 ns, so the clock counts instructions
_RENODE_TIMEOUT = 60  # seconds


def _start_qemu(emulator: Emulator, hz: int, directory: Path, stack: ExitStack) -> tuple[StartedProgram, TickConverter]:
    tool, *arguments = emulator.command
    headless_options = ["-display", "none", "-monitor", "none", "-nic", "none"]
    command = [find_tool(tool), *arguments, *headless_options, "-icount", f"shift={_ICOUNT_SHIFT}"]
    on_stdio = any(argument.startswith("-semihosting") for argument in arguments)

    def make_command(socket_descriptor: int) -> list[str]:
        if on_stdio:
            return [*command, "-serial", "none"]
        return [*command, "-chardev", f"socket,id=uart,fd={socket_descriptor}", "-serial", "chardev:uart"]

    started = stack.enter_context(start_program(tool, make_command, on_stdio=on_stdio, directory=directory))
    return started, TickConverter("instructions", 1e9 / (emulator.hz or hz) / (1 << _ICOUNT_SHIFT))


def _start_renode(emulator: Emulator, directory: Path, stack: ExitStack) -> tuple[StartedProgram, TickConverter]:
    """Start Renode with its UART on a pty, since its sockets listen on every interface."""
    uart_path = stack.enter_context(materialize_files({})) / "uart"
    steps = ["mach create", *emulator.command, f'emulation CreateUartPtyTerminal "line" "{uart_path}"']
    steps += ["connector Connect sysbus.uart line", "start"]
    command = [find_tool("renode"), "--disable-gui", "--console", "--plain", "-e", "; ".join(steps)]
    check_alive = stack.enter_context(run_child_process("renode", command, directory))
    deadline = time.monotonic() + _RENODE_TIMEOUT
    while not uart_path.exists():
        check_alive()
        if time.monotonic() > deadline:
            raise DeviceError(f"renode did not create its serial port within {_RENODE_TIMEOUT} s")
        time.sleep(POLL_SECONDS)
    return (stack.enter_context(open_port(str(uart_path))), check_alive), TickConverter("instructions", 1)


def _link_substitute_firmware(build_directory: BuildDirectory, name: str, stack: ExitStack) -> tuple[Target, Path]:
    """Link the build's C for the target `name` in targets/common. Return that target and the firmware's directory."""
    target = read_target(get_resource_directory("targets") / "common" / name)
    print(
        f"This runs the build's C on {target.description}, not the {build_directory.target} firmware.", file=sys.stderr
    )
    firmware = link_firmware(target, build_directory.read_library_files(), build_directory.build_id, {}, updates=True)
    return target, stack.enter_context(materialize_files(firmware.files))


def start_emulator(build_directory: BuildDirectory, stack: ExitStack) -> tuple[StartedProgram, TickConverter]:
    """Start the emulator of the build's target, which runs until `stack` closes."""
    target, directory = load_build_target(build_directory), build_directory.path
    if target.emulator and target.emulator.stand_in:
        target, directory = _link_substitute_firmware(build_directory, target.emulator.stand_in, stack)
    if not target.emulator:
        raise BynameError(
            f"{build_directory.path} was built for {target.name}, which has no emulator. Build with --target."
        )
    for name in build_directory.files:
        if name.startswith(("firmware.", "emulator.")):
            build_directory.read_file(name)
    if target.emulator.kind == "renode":
        return _start_renode(target.emulator, directory, stack)
    return _start_qemu(target.emulator, target.core_hz, directory, stack)
