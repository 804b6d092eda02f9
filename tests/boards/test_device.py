"""Tests for every device. They run on each emulator, or on a board with `pytest --port=PORT --target=NAME`."""

import byname
from byname import Put, Status, Uninstall
from byname.core.limits import MAX_TEXT


def test_device_passes_verify(board):
    result = byname.verify(board.directory, board.location, limit=120)
    assert result.differences == ()
    assert result.checked > 240


def test_device_reports_costs_and_stays_within_its_stack(board):
    with byname.load(board.directory, board.location) as device:
        exact, misheard = device.resolve("john smith"), device.resolve("jon smyth")
        assert misheard.candidates[0].name == "John Smith"
        assert device.resolve("x" * 100_000).status == Status.TOO_LONG
        device.resolve("the lounge lamp number twenty one")
        device.resolve(("liz " * MAX_TEXT)[:MAX_TEXT])
        if board.location != "host":
            unit = "instructions" if board.location == "emulator" else "cycles"
            assert 1_000 < getattr(exact, unit) < getattr(misheard, unit) / 3 < 10_000_000
            assert 300 < device.handshake() < board.target.stack_size


def test_device_keeps_changes_across_a_restart(board):
    with byname.load(board.directory, board.location) as device:
        try:
            for index in range(24):
                device.updater.apply_change(Put("new", f"Wilhelmina Quarterstaff {index}", "contacts"))
            device.updater.restart_device()
            assert device.resolve("wilhelmina quarter staff 23").candidates[0].name == "Wilhelmina Quarterstaff 23"
            assert board.location == "host" or device.handshake() < board.target.stack_size
        finally:
            device.updater.apply_change(Uninstall(drop_changes=True))
        assert all(candidate.id != "new" for candidate in device.resolve("wilhelmina quarter staff 23").candidates)
