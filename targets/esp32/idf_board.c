/* Any chip under ESP-IDF. It listens on UART0, and on USB-Serial-JTAG where the chip has that; a reply goes where the
 * request came from. The catalog and the changes to it have a partition each. */
#include "board.h"
#include "buffered.h"

#include "driver/uart.h"
#include "esp_cpu.h"
#include "esp_partition.h"
#include "esp_system.h"
#include "esp_task.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "soc/soc_caps.h"
#if SOC_USB_SERIAL_JTAG_SUPPORTED
#include "driver/usb_serial_jtag.h"
#endif

enum { UART = 1, USB = 2, DRIVER_BUFFER = 4096, TX_TIMEOUT_MS = 100 };

int main(void);
void app_main(void);

typedef struct {
    const esp_partition_t *partition;
    const void *memory;
} mapped_partition_t;

static mapped_partition_t catalog, changes;
static uint32_t active_ports = UART | USB; /* both, until one receives data */

static mapped_partition_t map_partition(const char *name)
{
    mapped_partition_t mapped = {esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, name),
                                 NULL};
    esp_partition_mmap_handle_t handle;
    ESP_ERROR_CHECK(mapped.partition ? ESP_OK : ESP_ERR_NOT_FOUND);
    ESP_ERROR_CHECK(esp_partition_mmap(mapped.partition, 0, mapped.partition->size, ESP_PARTITION_MMAP_DATA,
                                       &mapped.memory, &handle));
    return mapped;
}

void app_main(void)
{
    catalog = map_partition("catalog");
    changes = map_partition("changes");
    main();
}

const uint8_t *board_catalog(void) { return catalog.memory; }

size_t board_catalog_size(void) { return catalog.partition->size; }

static int program_partition(void *user, uint32_t offset, const void *data, uint32_t size)
{
    (void)user;
    return esp_partition_write(changes.partition, offset, data, size);
}

static int erase_partition(void *user, uint32_t offset, uint32_t size)
{
    (void)user;
    return esp_partition_erase_range(changes.partition, offset, size);
}

board_flash_t board_flash(void)
{
    const esp_partition_t *partition = changes.partition;
    const board_flash_t flash = {
        (uint8_t *)(uintptr_t)changes.memory,
        partition->size,
        partition->erase_size,
        sizeof(uint32_t),
        program_partition,
        erase_partition,
    };
    return flash;
}

void board_open_uart(void)
{
    const uart_config_t uart = {
        .baud_rate = 115200,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
        .source_clk = UART_SCLK_DEFAULT,
    };
    ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, DRIVER_BUFFER, 0, 0, NULL, 0));
    ESP_ERROR_CHECK(uart_param_config(UART_NUM_0, &uart));
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    usb_serial_jtag_driver_config_t usb = {.tx_buffer_size = DRIVER_BUFFER, .rx_buffer_size = DRIVER_BUFFER};
    ESP_ERROR_CHECK(usb_serial_jtag_driver_install(&usb));
#endif
}

size_t board_receive(uint8_t *data, size_t capacity)
{
    int count;
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    count = usb_serial_jtag_read_bytes(data, (uint32_t)capacity, 0);
    if (count > 0) {
        active_ports = USB;
        return (size_t)count;
    }
#endif
    count = uart_read_bytes(UART_NUM_0, data, (uint32_t)capacity, 0);
    if (count > 0) {
        active_ports = UART;
        return (size_t)count;
    }
    vTaskDelay(1);
    return 0;
}

void board_send(const uint8_t *data, size_t size)
{
    if (active_ports & UART) {
        uart_write_bytes(UART_NUM_0, data, size);
    }
#if SOC_USB_SERIAL_JTAG_SUPPORTED
    if (active_ports & USB) {
        usb_serial_jtag_write_bytes(data, size, pdMS_TO_TICKS(TX_TIMEOUT_MS));
    }
#endif
}

void board_restart(void)
{
    vTaskDelay(pdMS_TO_TICKS(TX_TIMEOUT_MS)); /* lets the last reply be transmitted */
    esp_restart();
}

/* The main task stays on one core, so this is always the same counter. */
uint32_t board_ticks(void) { return esp_cpu_get_cycle_count(); }

uint32_t board_stack_used(void) { return (uint32_t)(ESP_TASK_MAIN_STACK - uxTaskGetStackHighWaterMark(NULL)); }
