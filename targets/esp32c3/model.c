/* An ESP32-C3 for QEMU, which has none: the ROM's direct boot, the memory map, the watchdogs, both serial ports and
 * the cycle counter. This is never flashed.
 *
 * The flashable image runs unchanged in user mode on a bare RISC-V core. Whatever it does beyond its flash and its
 * RAM traps to here. One serial port, named by the semihosting argument, is QEMU's standard input and output. */
#include <stdbool.h>
#include <stdint.h>

#define READ_CSR(name)                                                                                                 \
    __extension__({                                                                                                    \
        uint32_t csr;                                                                                                  \
        __asm__ volatile("csrr %0, " #name : "=r"(csr));                                                               \
        csr;                                                                                                           \
    })
#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value))
#define BIT(number) (UINT32_C(1) << (number))

enum { CODE = 0x42000000, CONSTANTS = 0x3C000000, FLASH_SIZE = 4 << 20, RAM = 0x3FC80000, RAM_END = 0x3FCE0000 };
enum { UART_FIFO = 0x60000000, UART_STATUS = 0x6000001C, USB_FIFO = 0x60043000, USB_STATUS = 0x60043004 };
enum { RTC_OPTIONS = 0x60008000, USB_PACKET = 64 };
enum { ILLEGAL_INSTRUCTION = 2, LOAD_FAULT = 5, STORE_FAULT = 7 };
enum { SYS_OPEN = 0x01, SYS_WRITE0 = 0x04, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_ARGUMENT = 0x15, SYS_EXIT = 0x18 };
enum { SHIFT = 7 /* QEMU's counter advances by 2^SHIFT per instruction */ };
enum { TRAP_COST = 100 /* approximate instructions of a trap that its own measurement misses */ };

uint32_t semihost(uint32_t call_host, const void *arguments);
void boot(void);
void trap(void);

uint32_t registers[32];

static struct {
    const uint32_t address, lock, key, reset_value;
    uint32_t value;
    bool open;
} watchdogs[] = {
    {0x60008090, 0x600080A8, 0x50D83AA1, BIT(31) | BIT(12), 0, false},
    {0x600080AC, 0x600080B0, 0x8F1D312A, 0, 0, false},
    {0x6001F048, 0x6001F064, 0x50D83AA1, BIT(31) | BIT(14), 0, false},
};
static uint32_t trap_table, counter_event, counter_mode, emulation_time;

static bool on_usb;
static uint32_t input, output, idle_polls;
static uint8_t received[512], sent[4096];
static uint32_t received_count, received_offset, sent_count;
static uint32_t packet_size, usb_busy_polls;

static uint32_t call_host(uint32_t number, uintptr_t first, uintptr_t second, uintptr_t third)
{
    const uintptr_t arguments[] = {first, second, third};
    return semihost(number, arguments);
}

static void exit_emulator(const char *message)
{
    semihost(SYS_WRITE0, message);
    semihost(SYS_EXIT, 0);
}

static void flush_output(void)
{
    call_host(SYS_WRITE, output, (uintptr_t)sent, sent_count);
    sent_count = 0;
}

static void send_byte(uint8_t byte)
{
    sent[sent_count++] = byte;
    if (sent_count == sizeof sent) {
        flush_output();
    }
}

/* A firmware that polls and does nothing else is waiting, so the model waits too. */
static bool has_received(void)
{
    if (received_offset == received_count && ++idle_polls > 4) {
        if ((watchdogs[0].value & watchdogs[0].reset_value) || !(watchdogs[1].value & (BIT(31) | BIT(30))) ||
            watchdogs[2].value != BIT(22)) {
            exit_emulator("A watchdog is still running, and would reset the chip.\n");
        }
        if (!on_usb) {
            flush_output();
        }
        received_offset = idle_polls = 0;
        received_count = sizeof received - call_host(SYS_READ, input, (uintptr_t)received, sizeof received);
        if (!received_count) {
            exit_emulator("");
        }
    }
    return received_offset < received_count;
}

/* The host reads a packet after a while, or never if there is no cable. A short packet ends a transfer. */
static void send_packet(void)
{
    if (!usb_busy_polls) {
        if (on_usb && packet_size < USB_PACKET) {
            flush_output();
        }
        packet_size = 0;
        usb_busy_polls = 3;
    }
}

static bool load_register(uint32_t address, uint32_t *value)
{
    switch (address) {
    case UART_STATUS:
        *value = !on_usb && has_received();
        return true;
    case USB_STATUS:
        if (usb_busy_polls) {
            usb_busy_polls -= on_usb;
            *value = 0;
        } else {
            *value = BIT(1) | (on_usb && has_received() ? BIT(2) : 0);
        }
        return true;
    case UART_FIFO:
    case USB_FIFO:
        *value = on_usb == (address == USB_FIFO) && received_offset < received_count ? received[received_offset++] : 0;
        return true;
    }
    for (int index = 0; index < 3; index++) {
        if (address == watchdogs[index].address) {
            *value = watchdogs[index].value;
            return true;
        }
    }
    return false;
}

static bool store_register(uint32_t address, uint32_t value)
{
    idle_polls = 0;
    switch (address) {
    case UART_FIFO:
        if (!on_usb) {
            send_byte((uint8_t)value);
        }
        return true;
    case USB_FIFO:
        if (on_usb && !usb_busy_polls) {
            send_byte((uint8_t)value);
        }
        if (!usb_busy_polls && ++packet_size == USB_PACKET) {
            send_packet();
        }
        return true;
    case USB_STATUS:
        if (value & BIT(0)) {
            send_packet();
        }
        return true;
    case RTC_OPTIONS:
        if (value & BIT(31)) {
            flush_output();
            boot();
        }
        return true;
    }
    for (int index = 0; index < 3; index++) {
        if (address == watchdogs[index].lock) {
            watchdogs[index].open = value == watchdogs[index].key;
            return true;
        }
        if (address == watchdogs[index].address) {
            watchdogs[index].value = watchdogs[index].open ? value : watchdogs[index].value;
            return true;
        }
    }
    return false;
}

/* `now` is in instructions of the firmware. */
static bool emulate_csr(uint32_t instruction, uint32_t now)
{
    const uint32_t source = instruction >> 15 & 31;
    const uint32_t value = instruction & BIT(14) ? source : registers[source];
    switch ((instruction & 0x7F) == 0x73 ? instruction >> 20 : 0) {
    case 0x300: /* mstatus: there are no interrupts */
        return true;
    case 0x305:
        trap_table = value & ~UINT32_C(0xFF);
        return true;
    case 0x7E0:
        counter_event = value;
        return true;
    case 0x7E1:
        counter_mode = value;
        return true;
    case 0x7E2:
        registers[instruction >> 7 & 31] = counter_event == 1 && counter_mode == 1 ? now : 0;
        return true;
    }
    return false;
}

/* Emulates the trapped instruction at `pc`. Registers are accessed only with lw and sw, long or compressed. */
static bool emulate_instruction(uint32_t cause, uint32_t pc, uint32_t now)
{
    const uint16_t *halves = (const uint16_t *)pc;
    const bool compressed = (halves[0] & 3) != 3;
    const uint32_t instruction = compressed ? halves[0] : halves[0] | (uint32_t)halves[1] << 16;
    const uint32_t field = cause == LOAD_FAULT ? 7 : 20;
    uint32_t *operand = &registers[compressed ? 8 + (instruction >> 2 & 7) : instruction >> field & 31];
    WRITE_CSR(mepc, pc + (compressed ? 2 : 4));
    if (cause == ILLEGAL_INSTRUCTION) {
        return emulate_csr(instruction, now);
    }
    if (compressed ? (instruction & 0x6003) != 0x4000 : (instruction >> 12 & 7) != 2) {
        return false;
    }
    return cause == LOAD_FAULT ? load_register(READ_CSR(mtval), operand) : store_register(READ_CSR(mtval), *operand);
}

static uint32_t read_instruction_count(void)
{
    uint32_t high, low;
    do {
        high = READ_CSR(minstreth);
        low = READ_CSR(minstret);
    } while (high != READ_CSR(minstreth));
    return high << (32 - SHIFT) | low >> SHIFT;
}

void trap(void)
{
    const uint32_t start_time = read_instruction_count(), cause = READ_CSR(mcause);
    registers[0] = 0;
    if (!((cause == ILLEGAL_INSTRUCTION || cause == LOAD_FAULT || cause == STORE_FAULT) &&
          emulate_instruction(cause, READ_CSR(mepc), start_time - emulation_time))) {
        if (!trap_table) {
            exit_emulator("The firmware crashed before it had a trap handler.\n");
        }
        WRITE_CSR(mepc, trap_table);
    }
    emulation_time += read_instruction_count() - start_time + TRAP_COST;
}

void boot(void)
{
    const uint32_t *flash = (const uint32_t *)CONSTANTS;
    static char port[16];
    call_host(SYS_ARGUMENT, (uintptr_t)port, sizeof port, 0);
    on_usb = port[1] == 's';
    if (!input) {
        input = call_host(SYS_OPEN, (uintptr_t) ":tt", 0, 3);
        output = call_host(SYS_OPEN, (uintptr_t) ":tt", 4, 3);
        for (volatile uint32_t *word = (uint32_t *)RAM; word < (uint32_t *)RAM_END; word++) {
            *word = 0xA5A5A5A5; /* real RAM does not start as zeros */
        }
    }
    for (const char *boot_message = "ESP-ROM:esp32c3 (a model)\r\n"; *boot_message; boot_message++) {
        send_byte((uint8_t)*boot_message);
    }
    if (flash[0] != 0xAEDB041D || flash[1] != 0xAEDB041D) {
        exit_emulator("The flash does not start with the direct boot magic number.\n");
    }
    for (int index = 0; index < 3; index++) {
        watchdogs[index].value = watchdogs[index].reset_value;
        watchdogs[index].open = false;
    }
    trap_table = counter_event = counter_mode = packet_size = usb_busy_polls = 0;

    /* Constants may be read, the RAM read and written, and code read and run. */
    WRITE_CSR(pmpaddr0, (CONSTANTS + FLASH_SIZE / 2 - 1) >> 2);
    WRITE_CSR(pmpaddr1, RAM >> 2);
    WRITE_CSR(pmpaddr2, RAM_END >> 2);
    WRITE_CSR(pmpaddr3, (CODE + FLASH_SIZE / 2 - 1) >> 2);
    WRITE_CSR(pmpcfg0, 0x1D0B0019);
    WRITE_CSR(mepc, CODE + 8);
}
