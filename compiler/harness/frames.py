"""Serial framing: a flag byte at each end, byte stuffing and a CRC-32. See docs/formats.md."""

import re
import zlib

FLAG, ESCAPE = b"\x7e", b"\x7d"


def _compute_checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4, "little")


def encode_frame(payload: bytes) -> bytes:
    """Return `payload` and its checksum as one frame."""
    return FLAG + (payload + _compute_checksum(payload)).replace(ESCAPE, b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG


class FrameDecoder:
    """Reassembles frames from a byte stream."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def decode_frames(self, data: bytes) -> list[bytes]:
        """Consume `data` and return the payloads of the frames that it completes, except those with a wrong
        checksum."""
        self._partial += data
        if FLAG not in data:  # There is no size limit: the frame of an entry contains all its synonyms.
            return []
        *complete_frames, partial = bytes(self._partial).split(FLAG)
        self._partial = bytearray(partial)
        bodies = (re.sub(b"(?s)\x7d(.)", lambda escape: bytes([escape[1][0] ^ 0x20]), body) for body in complete_frames)
        return [body[:-4] for body in bodies if len(body) > 4 and body[-4:] == _compute_checksum(body[:-4])]
