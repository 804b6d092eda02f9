/* What the fuzz targets share. seeds.py writes the inputs that they read. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "byname.h"

#define CHECK(condition) ((condition) ? (void)0 : report_failure(#condition, __FILE__, __LINE__))
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const uint8_t *bytes;
    size_t size;
} bytes_t;

/* ---- main.c ---- */

void report_failure(const char *condition, const char *file, int line);

/* Returns `size` bytes that end at the end of an allocation, so the sanitizer detects a one-byte overrun. They are
 * freed after the current input. */
void *allocate(size_t size);
bytes_t allocate_copy(bytes_t bytes);

/* These consume `input` from the front, and return zeros once it is empty. A text has a one-byte length prefix. */
uint32_t read_uint(bytes_t *input, int size);
bytes_t read_bytes(bytes_t *input, size_t size);
bytes_t read_text(bytes_t *input);
/* Returns a NUL-terminated copy of a text with a two-byte length prefix, or NULL if it is empty. */
const char *read_string(bytes_t *input);

/* Wraps a library call, and aborts if the call exceeded the step limit. */
#define CHECK_STEPS(call) check_steps(call, #call)
byname_status_t check_steps(byname_status_t status, const char *call);
/* Multiplies the step limit by `factor`, until the next input. */
void scale_step_limit(uint64_t factor);

uint32_t compute_crc32(const uint8_t *bytes, size_t size);
void store_uint(uint8_t *bytes, int size, uint32_t value);
uint32_t load_uint(const uint8_t *bytes, int size);

/* The files images/0, images/1 and so on. catalogs.py creates them. */
enum { KEYWORDS, LSH, LAZY, UNCOMPRESSED, LARGE, NAMES_ONLY, TINY, OTHER_MODEL, IMAGES };
extern bytes_t images[IMAGES];

/* BYNAME_SCRATCH_SIZE bytes, whose address and contents depend on the input. */
extern uint8_t *scratch;
#define SCRATCH scratch, BYNAME_SCRATCH_SIZE

/* ---- device.c ---- */

/* The number of operations before the next failure; negative for no failure. */
extern long reads_left, writes_left;

byname_reader_t *create_reader(bytes_t file);
/* Returns a flash that checks bounds and alignment, and, like NOR flash, programs bits in one direction only. */
byname_flash_t create_flash(uint32_t size, uint32_t block, uint32_t unit, bool erases_to_zero);
byname_status_t open_image(byname_t *names, bytes_t image, bool through_reader);
byname_status_t install_image(byname_t *names, bytes_t image, uint32_t chunk_size, byname_changes_t changes);
/* Adds, replaces and removes a few entries and synonyms. Returns whether every change succeeded. */
bool make_changes(byname_t *names);

/* ---- queries.c ---- */

/* The check_ functions run a query, check the invariants of its result, and read its entries. `is_intact` means that
 * the image and the store are not corrupted, which enables further checks. */
extern bool is_intact;
byname_query_t read_query(bytes_t *input, const byname_t *names);
void check_resolve(const byname_t *names, bytes_t text, const byname_query_t *query);
void check_find(const byname_t *names, bytes_t text, const byname_query_t *query);
void check_complete(const byname_t *names, bytes_t text, const byname_query_t *query);
/* Runs one of 32 standard queries, which together read every section of an image and every field of a record. */
void run_standard_query(const byname_t *names, uint32_t query_index);

/* ---- The targets ---- */

typedef void target_t(bytes_t input);
target_t fuzz_mention, fuzz_sentence, fuzz_prefix, fuzz_context, fuzz_frame, fuzz_image, fuzz_store, check_limits;
void prepare_texts(void);

#endif
