"""Fake boards behind a pty: a program on an unreliable connection, and an ESP32 that can be flashed."""

import os
import pty
import select
import socket
import subprocess
import threading
import tty
from contextlib import contextmanager

from esp32_mock_bootloader import server as loader
from esptool.targets import ESP32C3ROM

from byname.boards.target import find_target
from byname.harness.frames import FrameDecoder


class Board:
    """The test application. `to_board` and `to_host` may change what passes."""

    def __init__(self, command, to_board=lambda board, data: data, to_host=lambda data: data, directory=None):
        self.command, self.to_board, self.to_host, self.directory, self.process = (
            command,
            to_board,
            to_host,
            directory,
            None,
        )
        self.restart_firmware()

    def power_off(self):
        if self.process:
            self.process.kill()
            self.process.communicate()

    def restart_firmware(self):
        self.power_off()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(self.command, **pipes, bufsize=0, cwd=self.directory)

    def transfer_data(self, master_descriptor):
        ready, _, _ = select.select([master_descriptor, self.process.stdout], [], [], 0.01)
        if self.process.stdout in ready:
            os.write(master_descriptor, self.to_host(self.process.stdout.read(4096)))
        elif ready:
            data = self.to_board(self, os.read(master_descriptor, 4096))
            self.process.stdin.write(data)


class DevKit:
    """An ESP32 board that starts in a mock of its boot loader, for the real esptool. At byname's first frame it boots
    what is in its flash, on the model of an ESP32-C3 that `directory` contains."""

    def __init__(self, monkeypatch, directory, chip="esp32c3", revision=4, **error_injectors):
        read = loader.handle_read_reg

        def read_with_revision(data, session):
            session.registers[ESP32C3ROM.EFUSE_BLOCK1_ADDR + 12] = revision << 18
            return read(data, session)

        monkeypatch.setattr(loader, "handle_read_reg", read_with_revision)
        self.directory, self.error_injectors, self.flash, self.running = (
            directory,
            error_injectors,
            loader.FlashImage(),
            None,
        )
        self.decoder, self.stopped = FrameDecoder(), threading.Event()
        self.host_socket, loader_socket = socket.socketpair()
        connection = loader.BootloaderConnection(sock=loader_socket)
        options = {"flash": self.flash, "exit_on_disconnect": True}
        threading.Thread(target=loader.handle_client, args=(connection, self.stopped, chip), kwargs=options).start()

    def boot_firmware(self):
        (self.directory / "firmware.bin").write_bytes(self.flash.data[: 4 << 20])
        quiet = ["-display", "none", "-monitor", "none", "-serial", "none", "-icount", "shift=7"]
        self.running = Board(
            [*find_target("esp32c3").emulator.command, *quiet], directory=self.directory, **self.error_injectors
        )

    def transfer_data(self, master_descriptor):
        if self.running:
            return self.running.transfer_data(master_descriptor)
        ready, _, _ = select.select([master_descriptor, self.host_socket], [], [], 0.01)
        if self.host_socket in ready:
            os.write(master_descriptor, self.host_socket.recv(4096))
        elif ready:
            data = os.read(master_descriptor, 1 << 16)
            self.boot_firmware() if self.decoder.decode_frames(data) else self.host_socket.sendall(data)

    def power_off(self):
        self.stopped.set()
        self.host_socket.close()
        if self.running:
            self.running.power_off()


@contextmanager
def open_fake_port(board):
    master_descriptor, port = pty.openpty()
    tty.setraw(port)
    is_finished = threading.Event()

    def forward_data():
        while not is_finished.is_set():
            board.transfer_data(master_descriptor)

    thread = threading.Thread(target=forward_data)
    thread.start()
    try:
        yield os.ttyname(port)
    finally:
        is_finished.set()
        thread.join()
        board.power_off()
        os.close(master_descriptor)
        os.close(port)
