/* Converts a key to its spoken form, which is the input of the encoder and the ranker. */
#include "bn_text.h"

enum { TAIL_SYMBOLS = BN_MAX_SYMBOLS - BN_HEAD_SYMBOLS };

typedef struct {
    bn_spoken_form_t *spoken_form;
    bool is_wrapped;       /* the tail is a ring buffer, and `spoken_form->length` indexes its oldest symbol */
    uint32_t pending_text; /* written only when the next is queued, because an ordinal changes the last word */
} writer_t;

#define NO_TEXT UINT32_MAX

static inline void write_symbol(writer_t *writer, uint32_t code_unit)
{
    bn_spoken_form_t *spoken_form = writer->spoken_form;
    if (spoken_form->length == BN_MAX_SYMBOLS) {
        spoken_form->length = BN_HEAD_SYMBOLS;
        writer->is_wrapped = true;
    }
    spoken_form->code_units[spoken_form->length++] = (uint16_t)code_unit;
}

static void linearize_tail(bn_spoken_form_t *spoken_form)
{
    uint16_t ring_buffer[TAIL_SYMBOLS], *tail = spoken_form->code_units + BN_HEAD_SYMBOLS;
    const uint32_t count = spoken_form->length - (uint32_t)BN_HEAD_SYMBOLS;
    memcpy(ring_buffer, tail, sizeof ring_buffer);
    for (uint32_t index = 0; index < TAIL_SYMBOLS; index++) {
        tail[index] = ring_buffer[count + index < TAIL_SYMBOLS ? count + index : count + index - TAIL_SYMBOLS];
    }
    spoken_form->length = BN_MAX_SYMBOLS;
}

static void write_text(writer_t *writer, uint32_t index)
{
    for (const char *text = bn_get_lexicon_text(index); *text; text++) {
        write_symbol(writer, (uint8_t)*text);
    }
    write_symbol(writer, ' ');
}

static void queue_text(writer_t *writer, uint32_t index)
{
    if (writer->pending_text != NO_TEXT) {
        write_text(writer, writer->pending_text);
    }
    writer->pending_text = index;
}

static void verbalize_below_thousand(writer_t *writer, uint32_t value)
{
    if (value >= 100) {
        if (BN_ONE_BEFORE_SCALE || value >= 200) {
            queue_text(writer, value / 100);
        }
        queue_text(writer, BN_HUNDRED);
        value %= 100;
    }
    if (value >= BN_FIRST_COMPOUND_TEN) {
        queue_text(writer, BN_TENS_INDEX_BASE + value / 10);
        value %= 10;
    }
    if (value) {
        queue_text(writer, value);
    }
}

static void verbalize_digits(writer_t *writer, const uint16_t *digits, uint32_t count)
{
    uint32_t value = 0;
    for (uint32_t index = 0; index < count; index++) {
        value = value * 10 + (digits[index] - (uint32_t)'0');
    }
    if (digits[0] == '0' || count > 6 || (count > 4 && value % 1000)) {
        for (uint32_t index = 0; index < count; index++) {
            queue_text(writer, digits[index] - (uint32_t)'0');
        }
    } else if (value < 1000) {
        verbalize_below_thousand(writer, value);
    } else if (!BN_YEAR_PAIRS || value % 1000 < 100) {
        if (BN_ONE_BEFORE_SCALE || value >= 2000) {
            verbalize_below_thousand(writer, value / 1000);
        }
        queue_text(writer, BN_THOUSAND);
        verbalize_below_thousand(writer, value % 1000);
    } else {
        verbalize_below_thousand(writer, value / 100);
        if (value % 100 < 10) {
            queue_text(writer, value % 100 ? BN_ZERO_LETTER_TEXT : BN_HUNDRED);
        }
        verbalize_below_thousand(writer, value % 100);
    }
}

static void verbalize_number(writer_t *writer, const bn_lexeme_t *word)
{
    const bool is_ordinal = word->code_units[word->length - 1] == BN_ORDINAL_MARKER;
    uint32_t index = 0;
    writer->pending_text = NO_TEXT;
    while (index < word->length && bn_is_digit(word->code_units[index])) {
        index++;
    }
    verbalize_digits(writer, word->code_units, index);
    for (; index + is_ordinal < word->length; index++) {
        queue_text(writer, word->code_units[index] == '.' ? BN_POINT_TEXT : word->code_units[index] - (uint32_t)'0');
    }
    write_text(writer, writer->pending_text + (is_ordinal ? BN_ORDINAL_TEXTS : BN_CARDINAL_TEXTS));
}

void bn_verbalize_key(const bn_key_t *key, bn_spoken_form_t *spoken_form)
{
    writer_t writer = {spoken_form, false, NO_TEXT};
    bn_lexeme_t word;
    uint32_t offset = 0;
    spoken_form->length = 0;
    write_symbol(&writer, ' ');
    do {
        bn_read_token(key, offset, &word);
        if (bn_is_number(&word)) {
            verbalize_number(&writer, &word);
        } else if (bn_is_letter(&word)) {
            write_text(&writer, BN_LETTER_TEXTS + word.code_units[0] - (uint32_t)'a');
        } else if (word.length && bn_is_upper(word.code_units[0])) { /* an initialism */
            for (uint32_t index = 0; index < word.length; index++) {
                write_text(&writer, BN_LETTER_TEXTS + (word.code_units[index] & 31u) - 1);
            }
        } else if (spoken_form->length + word.length < BN_MAX_SYMBOLS) {
            uint16_t *destination = spoken_form->code_units + spoken_form->length;
            for (uint32_t index = 0; index < word.length; index++) {
                destination[index] = word.code_units[index];
            }
            destination[word.length] = ' ';
            spoken_form->length = (uint16_t)(spoken_form->length + word.length + 1);
        } else {
            for (uint32_t index = 0; index < word.length; index++) {
                write_symbol(&writer, word.code_units[index]);
            }
            write_symbol(&writer, ' ');
        }
        offset = word.next_offset;
    } while (offset < key->length);
    if (writer.is_wrapped) {
        linearize_tail(spoken_form);
    }
}
