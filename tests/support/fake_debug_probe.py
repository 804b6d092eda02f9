"""A Cortex-M behind a debug port, for the real pyOCD and the real OpenOCD to flash.

It has Arm's debug registers and memory, and runs no code: what a tool's flash routine would do is done in Python."""

import socket
import threading
import zlib
from collections import defaultdict
from contextlib import contextmanager

from pyocd.core.exceptions import TransferFaultError
from pyocd.probe.debug_probe import DebugProbe

CPUID, AIRCR, DHCSR, DCRSR, DCRDR, DEMCR = 0xE000ED00, 0xE000ED0C, 0xE000EDF0, 0xE000EDF4, 0xE000EDF8, 0xE000EDFC
ROM_TABLE, SYSTEM_CONTROL, PC, XPSR = 0xE00FF000, 0xE000E000, 15, 16
M0, M4 = 0x410CC200, 0x410FC241
INITIAL_BYTE = 0x5A  # in every byte of flash at first


class Chip:
    flash_origin, power, locked, stuck_offset = 0, 0, False, None

    def __init__(self, core, flash_kb, words):
        self.flash, self.memory, self.registers = (
            bytearray([INITIAL_BYTE]) * (flash_kb << 10),
            defaultdict(int),
            defaultdict(int),
        )
        self.halted, self.resets, self.select, self.access = False, 0, 0, {0x00: 2, 0x04: 0}
        self.registers[XPSR] = 1 << 24
        for address, word in {CPUID: core, ROM_TABLE: 0xFFF0F003, **words}.items():
            self.write_memory(address, word.to_bytes(4, "little"))
        for base, kind, part in ((ROM_TABLE, 0x10, 0x471), (SYSTEM_CONTROL, 0xE0, 0x008 if core == M0 else 0x00C)):
            id_bytes = (4, 0, 0, 0, part & 0xFF, 0xB0 | part >> 8, 0x0B, 0, 0x0D, kind, 0x05, 0xB1)
            self.memory.update({base + 0xFD0 + 4 * index: id_byte for index, id_byte in enumerate(id_bytes)})

    @property
    def is_unmodified(self):
        return set(self.flash) == {INITIAL_BYTE}

    def read_memory(self, address, size):
        if 0 <= address - self.flash_origin < len(self.flash):
            return bytes(self.flash[address - self.flash_origin :][:size])
        return bytes(self.memory[index] for index in range(address, address + size))

    def read_word(self, address):
        return int.from_bytes(self.read_memory(address, 4), "little")

    def write_memory(self, address, data):
        self.memory.update(enumerate(data, address))

    def erase_flash(self, offset, size):
        self.flash[offset : offset + size] = b"\xff" * size

    def program_flash(self, address, data):
        for index, byte in enumerate(data, address - self.flash_origin):
            self.flash[index] &= 0xFF if index == self.stuck_offset else byte

    def read_bus(self, address):
        return 0x10001 | self.halted * 0x20002 if address == DHCSR else self.read_word(address)

    def write_bus(self, address, data):
        value = int.from_bytes(data, "little")
        if address == DHCSR:
            resumed, self.halted = self.halted and not value & 2, bool(value & 2)
            if resumed and self.registers[PC] >> 28 == 2:
                self.run_routine()
        elif address == DCRSR and value >> 16:
            self.registers[value & 0x7F] = self.read_word(DCRDR)
        elif address == DCRSR:
            self.write_memory(DCRDR, self.registers[value & 0x7F].to_bytes(4, "little"))
        elif address == AIRCR:
            self.resets, self.halted, self.registers[PC] = self.resets + 1, bool(self.read_word(DEMCR) & 1), 0
        else:
            self.write_memory(address, data)

    def access_memory_port(self, register, value=None):
        """The memory access port: a read, or with a value a write."""
        if register in (0x00, 0x04):
            if value is not None:
                self.access[register] = value & ~0x20 if register == 0 else value  # no packed transfers
            return self.access[register] | (0x40 if register == 0 else 0)
        if not 0x0C <= register < 0x20:
            return {0xF8: ROM_TABLE | 3, 0xFC: 0x24770011}.get(register, 0)
        address, size = self.access[0x04], 1 << (self.access[0x00] & 3)
        if register > 0x0C:
            address, size = address & ~0xF | register & 0xF, 4
        elif self.access[0x00] & 0x10:
            self.access[0x04] += size
        if value is None:
            return self.read_bus(address & ~3)
        return self.write_bus(address, value.to_bytes(4, "little")[address & 3 :][:size])

    def access_debug_port(self, register, value=None):
        if register == 8 and value is not None:
            self.select = value
        if register == 4 and value is not None:
            self.power = value & 0x50000000
        return {0: 0x2BA01477, 4: self.power * 3}.get(register, 0)  # each request for power is granted


class Nordic(Chip):
    """With the entry points of pyOCD's flash routines for it."""

    def __init__(self, target, core, page, words):
        self.page, self.routines = page, target.MEMORY_MAP.get_boot_memory().algo
        super().__init__(core, page // 4, {0x10000010: page, 0x10000014: 256, **words})

    def run_routine(self):
        first, second, third = (self.registers[number] for number in range(3))
        entry = {index | 1: name for name, index in self.routines.items() if isinstance(index, int)}[
            self.registers[PC] | 1
        ]
        if entry == "pc_erase_sector":
            self.erase_flash(first, self.page)
        elif entry == "pc_program_page":
            self.program_flash(first, self.read_memory(third, second))
        elif entry == "analyzer_address":
            for index in range(first, first + 4 * second, 4):
                size = 1 << (self.read_word(index) & 0xFFFF)
                self.write_memory(
                    index,
                    zlib.crc32(self.read_memory((self.read_word(index) >> 16) * size, size)).to_bytes(4, "little"),
                )
        self.registers[0], self.halted = 0, True


class Probe(DebugProbe):
    """As pyOCD sees one."""

    vendor_name = product_name = "Simulated"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    wire_protocol = DebugProbe.Protocol.SWD
    capabilities = frozenset({DebugProbe.Capability.MANAGED_AP_SELECTION, DebugProbe.Capability.MANAGED_DPBANKSEL})
    is_open, unique_id = False, ""

    def __init__(self, chip, unique_id):
        super().__init__()
        self.chip, self.unique_id = chip, unique_id

    def ignore_call(self, *_):
        """There are no wires."""

    open = close = connect = disconnect = set_clock = flush = assert_reset = reset = ignore_call

    def access_register(self, address, value=None):
        port, register = address >> 24, address & 0xFF
        if port == 1 and self.chip.page == 4096:  # the nRF52's control port
            if register == 4 and value:
                self.chip.erase_flash(0, len(self.chip.flash))
            return {0x0C: int(not self.chip.locked), 0xFC: 0x2880000}.get(register, 0)
        if port == 0 and self.chip.locked and register == 0x0C:
            raise TransferFaultError
        return self.chip.access_memory_port(register, value) if port == 0 else 0

    def read_dp(self, addr, now=True):
        value = self.chip.access_debug_port(addr)
        return value if now else lambda: value

    def write_dp(self, addr, data):
        self.chip.access_debug_port(addr, data)

    def read_ap(self, addr, now=True):
        value = self.access_register(addr)
        return value if now else lambda: value

    def write_ap(self, addr, data):
        self.access_register(addr, data)

    def read_ap_multiple(self, addr, count=1, now=True):
        values = [self.access_register(addr) for _ in range(count)]
        return values if now else lambda: values

    def write_ap_multiple(self, addr, values):
        for value in values:
            self.access_register(addr, value)


class Stm32(Chip):
    """With the flash controller's sector erase, and OpenOCD's routines for writing and for a checksum."""

    flash_origin, KEY, CONTROL = 0x08000000, 0x40023C04, 0x40023C10
    SECTORS = (0, 16, 32, 48, 64, *range(128, 1025, 128))

    def __init__(self, device):
        super().__init__(M4, 1024, {0xE0042000: 0x10000000 | device, 0x1FFF7A20: 1024 << 16, 0x40023C14: 0x0FFFAAED})
        self.writing = False

    def write_bus(self, address, data):
        super().write_bus(address, data)
        if address == self.KEY:
            self.write_memory(self.CONTROL, bytes(4))
        if address == self.CONTROL and self.read_word(address) & 0x10002 == 0x10002:
            start, end = self.SECTORS[data[0] >> 3 :][:2]
            self.erase_flash(start << 10, (end - start) << 10)
        if self.writing and address == self.registers[0]:
            self.drain_ring_buffer()

    def drain_ring_buffer(self):
        """Half-words go from a ring in RAM to the flash. The ring starts with its write and read pointers."""
        ring, end = self.registers[0], self.registers[1]
        written, read = self.read_word(ring), self.read_word(ring + 4)
        while read != written:
            self.program_flash(self.registers[2], self.read_memory(read, 2))
            self.registers[2], self.registers[3] = self.registers[2] + 2, self.registers[3] - 1
            read = read + 2 if read + 2 < end else ring + 8
        self.write_memory(ring + 4, read.to_bytes(4, "little"))
        if not self.registers[3]:
            self.registers[0], self.writing, self.halted = 0, False, True

    def run_routine(self):
        if self.registers[0] >> 28 == 2:
            self.writing = True
            return
        mirrored = bytes(int(f"{byte:08b}"[::-1], 2) for byte in self.read_memory(self.registers[0], self.registers[1]))
        self.registers[0] = int(f"{zlib.crc32(mirrored) ^ 0xFFFFFFFF:032b}"[::-1], 2)
        self.registers[PC], self.halted = self.find_exit(), True

    def find_exit(self):
        start = self.registers[PC] & ~1
        return next(index for index in range(start, start + 256, 2) if self.read_memory(index, 2) == b"\x00\xbe")


# A JTAG port's next state, when TMS is low and when it is high.
_STATES = {"reset": ("idle", "reset"), "idle": ("idle", "select-d")}
_STATES |= {"select-d": ("capture-d", "select-i"), "select-i": ("capture-i", "reset")}
for _r in "di":
    _STATES |= {f"{state}-{_r}": (f"shift-{_r}", f"exit-{_r}") for state in ("capture", "shift")}
    _STATES |= {f"exit-{_r}": (f"pause-{_r}", f"update-{_r}"), f"pause-{_r}": (f"pause-{_r}", f"leave-{_r}")}
    _STATES |= {f"leave-{_r}": (f"shift-{_r}", f"update-{_r}"), f"update-{_r}": ("idle", "select-d")}
_DEBUG_PORT, _ACCESS_PORT, _IDCODE = 0xA, 0xB, 0xE


class Jtag:
    """The STM32's two taps, the core's nearer to TDO, behind OpenOCD's remote_bitbang protocol."""

    def __init__(self, chip):
        self.chip, self.state, self.instruction, self.bits, self.length, self.result = chip, "reset", _IDCODE, 0, 1, 0
        self.is_boundary_tap_reset = True  # the other tap returns its id until it receives BYPASS

    def capture_data_register(self):
        if self.instruction == _IDCODE:
            return (0x06413041 << 32 | 0x4BA00477, 64) if self.is_boundary_tap_reset else (0x4BA00477, 33)
        return (self.result << 3 | 2, 36) if self.instruction in (8, _DEBUG_PORT, _ACCESS_PORT) else (0, 2)

    def update_data_register(self):
        register, value = self.bits << 1 & 0xC, None if self.bits & 1 else self.bits >> 3 & 0xFFFFFFFF
        if self.instruction == _DEBUG_PORT:
            self.result = self.chip.access_debug_port(register, value)
        elif self.instruction == _ACCESS_PORT:
            present = self.chip.select >> 24 == 0
            self.result = (present and self.chip.access_memory_port(self.chip.select & 0xF0 | register, value)) or 0

    def apply_clock_edge(self, tms, tdi):
        if self.state.startswith("shift"):
            self.bits = self.bits >> 1 | tdi << self.length - 1
        self.state = _STATES[self.state][tms]
        if self.state == "reset":
            self.instruction, self.is_boundary_tap_reset = _IDCODE, True
        elif self.state == "capture-i":
            self.bits, self.length = 0x11, 9
        elif self.state == "update-i":
            self.instruction, self.is_boundary_tap_reset = self.bits & 0xF, False
        elif self.state == "capture-d":
            self.bits, self.length = self.capture_data_register()
        elif self.state == "update-d":
            self.update_data_register()

    def serve_connection(self, connection):
        high = False
        while letters := connection.recv(1 << 16):
            read = bytearray()
            for letter in letters:
                if letter == ord("R"):
                    read.append(ord("0") + (self.bits & 1))
                elif letter >> 3 == ord("0") >> 3:
                    if letter & 4 and not high:
                        self.apply_clock_edge(letter >> 1 & 1, letter & 1)
                    high = letter & 4
            connection.sendall(read)


@contextmanager
def open_fake_jtag(chip):
    """Yield OpenOCD's arguments for the adapter."""

    def accept_connections():
        while True:
            try:
                connection, _ = server.accept()
            except OSError:
                return
            with connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                Jtag(chip).serve_connection(connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept_connections, daemon=True).start()
        endpoint = f"remote_bitbang host 127.0.0.1; remote_bitbang port {server.getsockname()[1]}"
        yield ["-c", f"adapter driver remote_bitbang; {endpoint}; transport select jtag"]
        server.shutdown(socket.SHUT_RDWR)
