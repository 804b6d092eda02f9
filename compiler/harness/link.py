"""Requests and replies over a pyserial port, with retries."""

import errno
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import serial
from serial.urlhandler import protocol_socket

from ..codegen.protocol import REPLY, STARTED, Command
from .faults import DeviceError, PortBusyError, ResetError, SilenceError, WrongFirmwareError
from .frames import FrameDecoder, encode_frame

BAUD_RATE = 115_200
POLL_SECONDS = 0.05
RESOLVE = Command.RESOLVE  # the first query command

Port = serial.Serial | protocol_socket.Serial


@dataclass(frozen=True)
class Timeouts:
    """Serial timeouts in seconds, and the number of attempts for each request."""

    handshake: float = 8.0
    hello_interval: float = 0.25  # between handshake requests
    reply: float = 3.0
    attempt_count: int = 4


def open_port(name: str) -> serial.Serial:
    """Open the serial port or pyserial URL `name` for exclusive use."""
    try:
        return serial.serial_for_url(name, BAUD_RATE, timeout=POLL_SECONDS, write_timeout=5, exclusive=True)
    except (OSError, ValueError) as error:
        error_number = getattr(error, "errno", None)
        # Windows reports "access is denied" for a port that is in use.
        if error_number in (errno.EBUSY, errno.EAGAIN) or (error_number is None and "PermissionError" in str(error)):
            raise PortBusyError(f"{name} is busy. Close the terminal or other program that has it open.") from error
        if error_number == errno.EACCES:
            raise DeviceError(f"{name}: permission denied. On Linux, join the group 'dialout'.") from error
        raise DeviceError(
            f"cannot open the port {name!r}: {error}. Pass a serial port, a pyserial URL, "
            "reference, host, emulator or board."
        ) from error


class Link:
    def __init__(self, port: Port, name: str, timeouts: Timeouts, check_alive: Callable[[], None] | None) -> None:
        """`check_alive` raises if the process behind `port` has exited; it is None for a board."""
        self.name = name
        self.reset_count = 0  # since the first handshake
        self.transferred_size = 0  # bytes sent and received
        self._port, self._timeouts, self._check_alive = port, timeouts, check_alive
        self._decoder = FrameDecoder()
        self._sequence_number = secrets.randbits(16)  # so that a reply from an earlier run is ignored
        self._recent_bytes = b""  # for error messages
        self._start_count = 0

    def _send_once(self, command: int, body: bytes, timeout: float, is_new_request: bool) -> bytes | None:
        """Send one request. Return the reply, or None after `timeout` seconds or if the device announces a restart."""
        self._sequence_number = (self._sequence_number + is_new_request) & 0xFFFF
        sequence_number = self._sequence_number.to_bytes(2, "little")
        deadline = time.monotonic() + timeout
        try:
            self._port.write(request_frame := encode_frame(bytes([command]) + sequence_number + body))
            self.transferred_size += len(request_frame)
            while time.monotonic() < deadline:
                data = self._port.read(max(self._port.in_waiting, 1))
                if not data and self._check_alive:
                    self._check_alive()
                self.transferred_size += len(data)
                self._recent_bytes = (self._recent_bytes + data)[-60:]
                payloads = self._decoder.decode_frames(data)
                start_count = payloads.count(bytes([STARTED]))
                self._start_count += start_count
                for payload in payloads:
                    if payload.startswith(bytes([command | REPLY]) + sequence_number):
                        return payload[3:]
                if start_count:
                    break
        except OSError as error:
            if self._check_alive:
                time.sleep(POLL_SECONDS)  # the socket closes just before the process exits
                self._check_alive()
            if self._check_alive or not self._reopen_port():
                raise DeviceError(f"{self.name}: the connection was lost: {error}") from error
            self._start_count += 1
        return None

    def _reopen_port(self) -> bool:
        """Reopen the port and return whether that succeeded. A native USB port disappears while its chip resets."""
        deadline = time.monotonic() + self._timeouts.handshake
        while time.monotonic() < deadline:
            with suppress(OSError):
                self._port.close()
                time.sleep(self._timeouts.hello_interval)
                self._port.open()
                return True
        return False

    def handshake(self) -> bytes:
        """Repeat the handshake request until the device replies, and return the reply."""
        self._recent_bytes, self._start_count = b"", 0
        deadline, is_new_request = time.monotonic() + self._timeouts.handshake, True
        while time.monotonic() < deadline:
            if (
                reply := self._send_once(Command.HELLO, b"", self._timeouts.hello_interval, is_new_request)
            ) is not None:
                return reply
            is_new_request = False
        duration = f"{self._timeouts.handshake:g} s"
        if self._start_count > 1:
            raise ResetError(
                f"{self.name}: the device keeps resetting: it started {self._start_count} times in {duration} "
                "and never answered. Check its power and its watchdog."
            )
        if self._start_count:
            raise SilenceError(
                f"{self.name}: the firmware started but did not answer the handshake within {duration}. "
                "Check the connection to its RX pin."
            )
        if self._recent_bytes:
            raise WrongFirmwareError(
                f"{self.name}: the device sent data but no byname frame; its last bytes were "
                f"{self._recent_bytes!r}. Flash this build's firmware, and check for {BAUD_RATE} baud."
            )
        raise SilenceError(
            f"{self.name}: no data received within {duration}. Check the port, the wires and the power, and that "
            "the firmware is flashed."
        )

    def send_request(
        self, command: int, body: bytes, after_reset: Callable[[], object], extra_timeout: float = 0
    ) -> bytes:
        """Send a request, with retries, and return the body of the reply.

        `after_reset` is called when the device has restarted. `extra_timeout` is added to the reply timeout, in
        seconds.
        """
        previous_reset_count = self.reset_count
        for attempt in range(self._timeouts.attempt_count):
            self._recent_bytes, self._start_count = b"", 0
            if (
                reply := self._send_once(command, body, self._timeouts.reply + extra_timeout, attempt == 0)
            ) is not None:
                return reply
            if self._start_count:
                self.reset_count += 1
                after_reset()
        if self.reset_count > previous_reset_count:
            raise ResetError(
                f"{self.name}: the device reset {self.reset_count - previous_reset_count} times on one query"
            )
        received = f"the last bytes were {self._recent_bytes!r}" if self._recent_bytes else "no data was received"
        raise SilenceError(f"{self.name}: no reply to a query in {self._timeouts.attempt_count} attempts; {received}")
