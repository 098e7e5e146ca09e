/*
 * What the targets share. An input is text where it can be: a few lines of choices, then the
 * payload. A property is an ASSERT, and libFuzzer keeps the input that breaks one.
 */
#pragma once

#include "common/core/buffer.h"
#include "common/core/text.h"

#define FUZZ_NOW_MS 1800000000000LL /* where the clock stands */
#define FUZZ_SECRET "a key for fuzzing, 0123456789abcdef"

struct input {
    struct arena *arena; /* destroyed after each input */
    const char *data;    /* what has not been taken; no NUL follows it */
    size_t size;
};

/* Each target defines this. */
void fuzz(struct input *input);

/* Each gives a copy that ends at its first NUL, so that a read past that is seen. */
char *take_line(struct input *input);
char *take_rest(struct input *input);
/* 0 once the input has run out. */
uint8_t take_byte(struct input *input);
/* A currency of each kind that prices are read differently in. */
const char *take_currency(struct input *input);

/* A copy with one byte changed, though not to NUL. The text decides which, and must not be empty.
 */
char *with_one_change(struct arena *arena, const char *text);
/* A copy with `value` in place of the first few `mark`s. */
char *with_replaced(struct arena *arena, const char *text, const char *mark, const char *value);

/* The status of the last reply, which goes nowhere. 0 as each input begins. */
extern int replied_status;
