"""Errors in communicating with a device."""

from ..core.errors import BynameError


class DeviceError(BynameError):
    """The port could not be opened, the connection was lost, or the device rejected a request."""


class PortBusyError(DeviceError):
    """Another program has the port open."""


class SilenceError(DeviceError):
    """The device did not reply before the timeout."""


class ResetError(DeviceError):
    """The device reset repeatedly."""


class WrongFirmwareError(DeviceError):
    """The device runs firmware other than this build's."""
