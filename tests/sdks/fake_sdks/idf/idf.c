/* The first argument is an image of the flash. The second, "uart" or "usb", is the port on the standard streams. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "esp_partition.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void app_main(void);

static uint8_t flash[4 << 20];
static const char *line = "uart";

int main(int count, char **arguments)
{
    memset(flash, 0xFF, sizeof flash);
    if (count > 2 && fread(flash, 1, sizeof flash, fopen(arguments[1], "rb"))) {
        line = arguments[2];
    }
    app_main();
    return 0;
}

const esp_partition_t *esp_partition_find_first(int type, int subtype, const char *label)
{
    static const esp_partition_t catalog = {0x200000, 4096, false, false, flash + 0x110000};
    static const esp_partition_t changes = {0xF0000, 4096, false, false, flash + 0x310000};
    return !strcmp(label, "catalog") ? &catalog : !strcmp(label, "changes") ? &changes : NULL;
}

esp_err_t esp_partition_mmap(const esp_partition_t *part, size_t at, size_t size, int kind, const void **to,
                             int *handle)
{
    *to = part->memory + at;
    return at + size > part->size;
}

void esp_partition_munmap(int handle) {}

esp_err_t esp_partition_read_raw(const esp_partition_t *part, size_t at, void *data, size_t size)
{
    return at + size > part->size || !memcpy(data, part->memory + at, size);
}

esp_err_t esp_partition_write(const esp_partition_t *part, size_t at, const void *data, size_t size)
{
    for (size_t byte = 0; byte < size && at + size <= part->size; byte++) {
        part->memory[at + byte] &= ((const uint8_t *)data)[byte];
    }
    return at + size > part->size;
}

esp_err_t esp_partition_erase_range(const esp_partition_t *part, size_t at, size_t size)
{
    return (at | size) % part->erase_size || at + size > part->size || !memset(part->memory + at, 0xFF, size);
}

static int receive(const char *port, void *data, size_t size)
{
    struct pollfd input = {0, POLLIN, 0};
    return !strcmp(port, line) && poll(&input, 1, 0) ? (int)read(0, data, size) : 0;
}

static int transmit(const char *port, const void *data, size_t size)
{
    return !strcmp(port, line) ? (int)write(1, data, size) : 0;
}

esp_err_t uart_driver_install(int port, int rx, int tx, int queue_size, void *queue, int flags) { return rx <= 128; }
esp_err_t uart_param_config(int port, const uart_config_t *config) { return config->baud_rate != 115200; }
int uart_read_bytes(int port, void *data, uint32_t size, uint32_t ticks) { return receive("uart", data, size); }
int uart_write_bytes(int port, const void *data, size_t size) { return transmit("uart", data, size); }
esp_err_t usb_serial_jtag_driver_install(usb_serial_jtag_driver_config_t *config)
{
    return config->rx_buffer_size <= 64;
}
int usb_serial_jtag_read_bytes(void *data, uint32_t size, uint32_t ticks) { return receive("usb", data, size); }
int usb_serial_jtag_write_bytes(const void *data, size_t size, uint32_t ticks) { return transmit("usb", data, size); }
void vTaskDelay(uint32_t ticks) { usleep(1000 * ticks); }
uint32_t uxTaskGetStackHighWaterMark(void *task) { return ESP_TASK_MAIN_STACK; }
uint32_t esp_cpu_get_cycle_count(void) { return 0; }
void esp_restart(void) { exit(0); }
