"""The harness against the real test application, through a pty that drops and corrupts bytes."""

import random
import threading
from contextlib import ExitStack

import pytest
import serial

import byname
from byname.codegen.protocol import STARTED
from byname.harness.connect import connect_device
from byname.harness.faults import DeviceError, PortBusyError, ResetError, SilenceError, WrongFirmwareError
from byname.harness.frames import FrameDecoder, encode_frame
from byname.harness.link import Timeouts
from byname.output.directory import open_build_directory
from support.fake_serial import Board, open_fake_port
from support.helpers import write_names

SHORT_TIMEOUTS = Timeouts(handshake=1.0, hello_interval=0.05, reply=0.2, attempt_count=3)
MANY_ATTEMPTS = Timeouts(handshake=20, hello_interval=0.05, reply=0.1, attempt_count=100)


def test_frames_decode_from_any_payload_and_chunking():
    rng = random.Random(0)
    payloads = [bytes(rng.choices(b"\x7e\x7d\x5d\x5e\n\0a", k=rng.randint(1, 30))) for _ in range(200)]
    stream, decoder = b"boot chatter" + b"".join(map(encode_frame, payloads)), FrameDecoder()
    assert [
        payload for offset in range(0, len(stream), 7) for payload in decoder.decode_frames(stream[offset : offset + 7])
    ] == payloads
    assert FrameDecoder().decode_frames(encode_frame(b"hello").replace(b"e", b"a")) == []


def test_verify_passes_through_a_serial_port(host_build, program):
    with open_fake_port(Board(program)) as port:
        assert byname.verify(host_build, port, limit=30).passed


def test_dropped_duplicated_and_corrupt_bytes_change_no_answer(host_build, program):
    rng, injected_errors = random.Random(1), []

    def corrupt_data(data):
        if rng.random() < 0.7:
            return data
        offset = rng.randrange(len(data))
        injected_errors.append(offset)
        return data[:offset] + rng.choice((b"", data[offset : offset + 1] * 2, b"\xa5")) + data[offset + 1 :]

    reference = byname.load(host_build)
    board = Board(program, lambda _, data: corrupt_data(data), corrupt_data)
    with open_fake_port(board) as port, connect_device(open_build_directory(host_build), port, MANY_ATTEMPTS) as device:
        for mention in ["jon smyth", "maria", "blue danube", "porch lite"] * 5:
            assert device.resolve(mention) == reference.resolve(mention)
    assert len(injected_errors) > 5


def test_handshake_is_retried_until_the_board_replies(host_build, program):
    dropped_requests = []
    board = Board(program, lambda _, data: data if len(dropped_requests) == 4 else dropped_requests.append(data) or b"")
    with open_fake_port(board) as port, connect_device(open_build_directory(host_build), port, MANY_ATTEMPTS) as device:
        assert device.resolve("john smith").candidates[0].id == "001"
    assert len(dropped_requests) == 4


def test_single_reset_is_retried_and_counted(host_build, program):
    def reset_once(board, data):
        if b"maria" in data and not resets:
            resets.append(board.restart_firmware())
        return data

    resets = []
    with (
        open_fake_port(Board(program, reset_once)) as port,
        connect_device(open_build_directory(host_build), port, MANY_ATTEMPTS) as device,
    ):
        assert device.resolve("maria") == byname.load(host_build).resolve("maria")
        assert device.link.reset_count == 1


def test_usb_port_is_reopened_after_a_reset(host_build, program, tmp_path):
    link = tmp_path / "ttyACM0"
    with ExitStack() as first, open_fake_port(Board(program)) as second:
        link.symlink_to(first.enter_context(open_fake_port(Board(program))))
        with connect_device(open_build_directory(host_build), str(link), MANY_ATTEMPTS) as device:
            link.unlink()
            first.close()
            threading.Timer(0.3, link.symlink_to, [second]).start()
            assert device.resolve("john smith").candidates[0].id == "001"
            assert device.link.reset_count == 1


def test_query_that_always_resets_the_board_is_reported(host_build, program):
    board = Board(program, lambda board, data: board.restart_firmware() or b"" if b"maria" in data else data)
    timeouts = Timeouts(handshake=20, hello_interval=0.05, reply=5, attempt_count=3)
    with open_fake_port(board) as port, connect_device(open_build_directory(host_build), port, timeouts) as device:
        with pytest.raises(ResetError, match="reset 3 times on one query"):
            device.resolve("maria")
        assert device.resolve("john smith").candidates


@pytest.mark.parametrize(
    ("injected_errors", "error", "message"),
    [
        ({"to_host": lambda _: b""}, SilenceError, "no data received within 1 s"),
        ({"to_host": lambda _: b"login: "}, WrongFirmwareError, "no byname frame.*login"),
        ({"to_host": lambda _: encode_frame(bytes([STARTED]))}, ResetError, "keeps resetting"),
        ({"to_board": lambda board, _: board.restart_firmware() or b""}, ResetError, "keeps resetting"),
    ],
    ids=["silence", "other firmware", "announcements", "boot loop"],
)
def test_handshake_distinguishes_failure_causes(host_build, program, injected_errors, error, message):
    with open_fake_port(Board(program, **injected_errors)) as port, pytest.raises(error, match=message):
        connect_device(open_build_directory(host_build), port, SHORT_TIMEOUTS)


def test_firmware_of_another_build_is_rejected(program, tmp_path):
    other_build = byname.build(write_names(tmp_path / "names.csv", ["Other"]), tmp_path / "out").folder
    with (
        open_fake_port(Board(program)) as port,
        pytest.raises(WrongFirmwareError, match="wrong firmware: it runs build"),
    ):
        byname.load(other_build, port)


def test_busy_port_and_missing_port_raise_different_errors(host_build, program, tmp_path):
    with open_fake_port(Board(program)) as port, serial.Serial(port, exclusive=True), pytest.raises(PortBusyError):
        byname.load(host_build, port)
    with pytest.raises(DeviceError, match="cannot open the port") as raised:
        byname.load(host_build, str(tmp_path / "ttyNONE"))
    assert not isinstance(raised.value, PortBusyError)


def test_reply_timeout_is_reported(host_build, program):
    board = Board(program, lambda _, data: b"" if b"maria" in data else data)
    timeouts = Timeouts(handshake=20, hello_interval=0.05, reply=0.1, attempt_count=3)
    with open_fake_port(board) as port, connect_device(open_build_directory(host_build), port, timeouts) as device:
        with pytest.raises(SilenceError, match="no reply to a query in 3 attempts"):
            device.resolve("maria")
        assert device.link.reset_count == 0
