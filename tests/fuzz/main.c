/* Runs one target under libFuzzer, and limits each call to a number of steps.
 *
 *     fuzz --target=NAME [--seconds=N] [--steps=N] LIBFUZZER'S ARGUMENTS
 *
 * A step is one count of clang's coverage counters: a function entered, a branch taken or a loop iteration. Unlike
 * time, it is the same on a busy machine. */
#define _XOPEN_SOURCE 700
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum { HANG_SECONDS = 10 };

static const struct target {
    const char *name;
    target_t *run;
    void (*prepare)(void);
} targets[] = {
    {"mention", fuzz_mention, prepare_texts},
    {"sentence", fuzz_sentence, prepare_texts},
    {"prefix", fuzz_prefix, prepare_texts},
    {"context", fuzz_context, prepare_texts},
    {"frame", fuzz_frame, NULL},
    {"image", fuzz_image, NULL},
    {"store", fuzz_store, NULL},
    {"limits", check_limits, NULL},
};
static const struct target *target;

bytes_t images[IMAGES];
uint8_t *scratch;

static void *allocations[4096];
static size_t allocation_count;
static uint64_t total_steps, step_limit, peak_steps;
static unsigned long long max_steps = 50000000;
static double seconds;

/* To libFuzzer, a call that is slower than any before it is new coverage, so it searches for the worst case. */
__attribute__((section("__libfuzzer_extra_counters"))) static volatile uint8_t step_histogram[64 * 4];
extern uint64_t __start___llvm_prf_cnts[], __stop___llvm_prf_cnts[];

void report_failure(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: FAILED: %s\n", file, line, condition);
    abort();
}

__attribute__((no_sanitize("address", "undefined"))) static uint64_t count_new_steps(void)
{
    const uint64_t before = total_steps;
    uint64_t total = 0;
    for (const uint64_t *counter = __start___llvm_prf_cnts; counter != __stop___llvm_prf_cnts; counter++) {
        total += *counter;
    }
    total_steps = total;
    return total - before;
}

byname_status_t check_steps(byname_status_t status, const char *call)
{
    const uint64_t steps = count_new_steps();
    const int top_bit = 63 - __builtin_clzll(steps | 4);
    step_histogram[4 * top_bit + (steps >> (top_bit - 2) & 3)] = 1;
    peak_steps = steps > peak_steps ? steps : peak_steps;
    if (steps > step_limit) {
        fprintf(stderr, "%s took %llu steps\n", call, (unsigned long long)steps);
    }
    CHECK(steps <= step_limit);
    return status;
}

void scale_step_limit(uint64_t factor) { step_limit = factor * max_steps; }

void *allocate(size_t size)
{
    CHECK(allocation_count < COUNT(allocations));
    /* AddressSanitizer lets the first byte of an empty allocation be read. */
    allocations[allocation_count] = malloc(size + !size);
    return (uint8_t *)allocations[allocation_count++] + !size;
}

bytes_t allocate_copy(bytes_t bytes)
{
    return (bytes_t){memcpy(allocate(bytes.size), bytes.bytes, bytes.size), bytes.size};
}

bytes_t read_bytes(bytes_t *input, size_t size)
{
    const bytes_t chunk = {input->bytes, size < input->size ? size : input->size};
    input->bytes += chunk.size;
    input->size -= chunk.size;
    return chunk;
}

uint32_t read_uint(bytes_t *input, int size)
{
    const bytes_t chunk = read_bytes(input, (size_t)size);
    return load_uint(chunk.bytes, (int)chunk.size);
}

bytes_t read_text(bytes_t *input) { return allocate_copy(read_bytes(input, read_uint(input, 1))); }

const char *read_string(bytes_t *input)
{
    const bytes_t text = read_bytes(input, read_uint(input, 2) % 2048);
    char *string = NULL;
    if (text.size) {
        string = memcpy(allocate(text.size + 1), text.bytes, text.size);
        string[text.size] = 0;
    }
    return string;
}

uint32_t load_uint(const uint8_t *bytes, int size)
{
    uint32_t value = 0;
    while (size--) {
        value = value << 8 | bytes[size];
    }
    return value;
}

void store_uint(uint8_t *bytes, int size, uint32_t value)
{
    for (; size--; value >>= 8) {
        *bytes++ = (uint8_t)value;
    }
}

/* Separate from the library's CRC, whose steps would be counted. */
__attribute__((no_sanitize("address", "undefined"))) uint32_t compute_crc32(const uint8_t *bytes, size_t size)
{
    static uint32_t table[256];
    uint32_t crc = UINT32_MAX;
    for (uint32_t byte = table[255] ? 256 : 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xEDB88320;
        }
    }
    while (size--) {
        crc = crc >> 8 ^ table[(crc ^ *bytes++) & 0xFF];
    }
    return ~crc;
}

static bytes_t read_image(int index)
{
    char path[32];
    FILE *file;
    size_t size;
    uint8_t *bytes;
    snprintf(path, sizeof path, "images/%d", index);
    CHECK((file = fopen(path, "rb")) && fseek(file, 0, SEEK_END) == 0);
    bytes = malloc(size = (size_t)ftell(file));
    rewind(file);
    CHECK(fread(bytes, 1, size, file) == size && fclose(file) == 0);
    return (bytes_t){bytes, size};
}

static void handle_timeout(int signal_number)
{
    (void)signal_number;
    CHECK(!"a call returns");
}

static double get_cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void print_statistics(void)
{
    fprintf(stderr, "stat::seconds: %.0f\nstat::slowest: %llu\n", get_cpu_seconds(), (unsigned long long)peak_steps);
}

static void begin_input(uint32_t seed)
{
    const struct itimerval timeout = {{0, 0}, {HANG_SECONDS, 0}};
    setitimer(ITIMER_VIRTUAL, &timeout, NULL);
    scratch = (uint8_t *)allocate(BYNAME_SCRATCH_SIZE + seed % 8) + seed % 8;
    memset(scratch, (int)(seed >> 8), BYNAME_SCRATCH_SIZE);
    reads_left = writes_left = -1;
    is_intact = true;
    scale_step_limit(1);
    count_new_steps();
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    for (int index = 1; index < *count; index++) {
        char name[16];
        sscanf((*arguments)[index], "--seconds=%lf", &seconds);
        sscanf((*arguments)[index], "--steps=%llu", &max_steps);
        for (size_t target_index = 0; target_index < COUNT(targets); target_index++) {
            if (sscanf((*arguments)[index], "--target=%15s", name) == 1 &&
                strcmp(name, targets[target_index].name) == 0) {
                target = targets + target_index;
            }
        }
    }
    CHECK(target);
    for (int index = 0; index < IMAGES; index++) {
        images[index] = read_image(index);
    }
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = handle_timeout}, NULL);
    atexit(print_statistics);
    if (target->prepare) {
        begin_input(0);
        target->prepare();
        allocation_count = 0; /* these allocations outlive each input */
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input(compute_crc32(data, size));
    target->run((bytes_t){data, size});
    while (allocation_count) {
        free(allocations[--allocation_count]);
    }
    /* libFuzzer's own limit is in wall-clock time. This signal asks it to stop. */
    if (seconds && get_cpu_seconds() >= seconds) {
        print_statistics();
        raise(SIGUSR1);
    }
    return 0;
}
