"""Starts and stops child processes, most of them behind a pyserial port on a loopback socket."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from serial.urlhandler import protocol_socket

from .faults import DeviceError
from .link import POLL_SECONDS, Port

# Kills a process group when standard input closes, so that the group exits with Python even after SIGKILL.
_WATCHDOG_SCRIPT = 'read line; kill -9 "-$0"'


class _LoopbackPort(protocol_socket.Serial):
    """Overrides pyserial's socket port, which reads one byte at a time and sleeps on close."""

    _socket: socket.socket

    @property
    def in_waiting(self) -> int:
        with suppress(BlockingIOError):
            return len(self._socket.recv(4096, socket.MSG_PEEK))
        return 0

    def close(self) -> None:
        if self.is_open:
            self._socket.close()
            self.is_open = False


StartedProgram = tuple[Port, Callable[[], None]]  # the port, and a function that raises if the process has exited


@contextmanager
def _open_socket_pair() -> Iterator[tuple[protocol_socket.Serial, socket.socket]]:
    """Yield a port and the connected socket at its other end. The listening socket is closed."""
    if sys.platform == "win32":
        raise DeviceError("on Windows, run the host program and the emulator in WSL; a board's COM port works here")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = _LoopbackPort(f"socket://127.0.0.1:{server.getsockname()[1]}", timeout=POLL_SECONDS)
        child_socket, _ = server.accept()
    with port, child_socket:
        child_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield port, child_socket


@contextmanager
def run_child_process(
    name: str,
    command: Sequence[str],
    directory: Path,
    stdio: int | None = None,
    inherited_descriptors: Sequence[int] = (),
) -> Iterator[Callable[[], None]]:
    """Run `command` in `directory` until the context exits. Yield a function that raises if it has exited."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command,
            stdin=stdio or subprocess.PIPE,
            stdout=stdio or log,
            stderr=log,
            pass_fds=inherited_descriptors,
            cwd=directory,
            start_new_session=True,
        ) as process,
        subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG_SCRIPT, str(process.pid)], stdin=subprocess.PIPE, start_new_session=True
        ) as watchdog,
    ):

        def check_alive() -> None:
            if process.poll() is not None:
                log.seek(0)
                output = log.read()[-2000:].decode(errors="replace").strip()
                raise DeviceError(f"{name} exited with status {process.returncode}. {output}".strip())

        try:
            yield check_alive
        finally:
            watchdog.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def start_program(
    name: str, command: Callable[[int], Sequence[str]], *, on_stdio: bool, directory: Path
) -> Iterator[StartedProgram]:
    """Run the arguments that `command` returns for a socket descriptor, and yield the port at the other end.

    With `on_stdio`, the socket is also the standard input and output of the process.
    """
    with _open_socket_pair() as (port, child_socket):
        descriptor = child_socket.fileno()
        with run_child_process(
            name, command(descriptor), directory, descriptor if on_stdio else None, [descriptor]
        ) as check_alive:
            child_socket.close()
            yield port, check_alive
