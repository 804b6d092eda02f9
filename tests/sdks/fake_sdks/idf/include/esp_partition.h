/* As much of ESP-IDF as byname calls. The test makes the other headers, which only include this one. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define SOC_USB_SERIAL_JTAG_SUPPORTED 1
#define ESP_TASK_MAIN_STACK 8192
#define ESP_ERROR_CHECK(call) ((call) ? abort() : (void)0)
#define pdMS_TO_TICKS(ms) (ms)

enum { ESP_OK, ESP_ERR_NOT_FOUND };
enum { ESP_PARTITION_TYPE_ANY, ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, ESP_PARTITION_MMAP_DATA };
enum {
    UART_NUM_0,
    UART_DATA_8_BITS,
    UART_PARITY_DISABLE,
    UART_STOP_BITS_1,
    UART_HW_FLOWCTRL_DISABLE,
    UART_SCLK_DEFAULT
};

typedef int esp_err_t, esp_partition_mmap_handle_t;
typedef struct {
    uint32_t size, erase_size;
    bool encrypted, readonly;
    uint8_t *memory;
} esp_partition_t;
typedef struct {
    int baud_rate, data_bits, parity, stop_bits, flow_ctrl, source_clk;
} uart_config_t;
typedef struct {
    uint32_t tx_buffer_size, rx_buffer_size;
} usb_serial_jtag_driver_config_t;

const esp_partition_t *esp_partition_find_first(int type, int subtype, const char *label);
esp_err_t esp_partition_mmap(const esp_partition_t *, size_t offset, size_t size, int, const void **memory,
                             int *handle);
void esp_partition_munmap(int handle);
esp_err_t esp_partition_read_raw(const esp_partition_t *, size_t offset, void *data, size_t size);
esp_err_t esp_partition_write(const esp_partition_t *, size_t offset, const void *data, size_t size);
esp_err_t esp_partition_erase_range(const esp_partition_t *, size_t offset, size_t size);
esp_err_t uart_driver_install(int port, int rx_size, int tx_size, int queue_size, void *queue, int flags);
esp_err_t uart_param_config(int port, const uart_config_t *);
int uart_read_bytes(int port, void *data, uint32_t size, uint32_t ticks);
int uart_write_bytes(int port, const void *data, size_t size);
esp_err_t usb_serial_jtag_driver_install(usb_serial_jtag_driver_config_t *);
int usb_serial_jtag_read_bytes(void *data, uint32_t size, uint32_t ticks);
int usb_serial_jtag_write_bytes(const void *data, size_t size, uint32_t ticks);
void vTaskDelay(uint32_t ticks);
uint32_t uxTaskGetStackHighWaterMark(void *task);
uint32_t esp_cpu_get_cycle_count(void);
void esp_restart(void);
