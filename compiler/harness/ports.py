"""Finds the serial port of a board."""

from serial.tools import list_ports

from ..boards.target import Target
from .faults import DeviceError


def find_port(target: Target, option: str) -> str:
    """Return the only USB serial port that matches `target`. Error messages tell the user to pass `option`."""
    ports = {f"{port.vid:04x}:{port.pid:04x} {port.device}": port for port in sorted(list_ports.comports()) if port.vid}
    usb_ids = tuple(map(str.lower, target.usb)) or ""
    matching = [port for key, port in ports.items() if key.startswith(usb_ids)]
    if len(matching) == 1:
        return matching[0].device
    listing = "".join(f"\n  {port.device}  {port.description}" for port in matching or ports.values())
    if matching:
        raise DeviceError(f"several ports could be the {target.name} board's. Choose one with {option} PORT:{listing}")
    raise DeviceError(
        f"no {target.name} board was found. Plug it in with a cable that carries data, or pass {option} PORT."
        + (listing and f" The other ports are:{listing}")
    )
