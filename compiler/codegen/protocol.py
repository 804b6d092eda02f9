"""The numbers of the serial protocol, for the Python harness and the test application. See docs/formats.md."""

from enum import IntEnum

PROTOCOL_VERSION = 1
REPLY = 0x80  # flag in the command byte of a reply
STARTED = 0xFF  # the payload with which a device announces that it has started
NO_STORE = -128  # status of a change if the firmware has no store


class Command(IntEnum):
    """Each is COMMAND_<name> in C. The queries precede PUT, and the commands from PUT to DROP change the store."""

    HELLO = 0x01
    RESOLVE, CONTEXT, FILTER, FIND, COMPLETE = range(0x02, 0x07)
    PUT, REMOVE, CLEAR, ADD_SYNONYM, REMOVE_SYNONYM = range(0x10, 0x15)
    WRITE_CHUNK, FINISH, UNINSTALL, DROP = range(0x15, 0x19)
    STATE, NEXT, RESTART = range(0x19, 0x1C)
