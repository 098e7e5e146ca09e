#include "tests/fuzz/fuzz.h"

#include <jansson.h>
#include <sodium.h>

#define MAX_REPLACEMENTS 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {arena_create(), (const char *)data, size};

    ASSERT(sodium_init() >= 0);
    json_object_seed(1);
    replied_status = 0;
    fuzz(&input);
    arena_destroy(input.arena);
    return 0;
}

static char *take(struct input *input, size_t size, size_t skipped)
{
    char *text = arena_copy(input->arena, input->data, strnlen(input->data, size));

    input->data += size + skipped;
    input->size -= size + skipped;
    return text;
}

char *take_line(struct input *input)
{
    const char *end = memchr(input->data, '\n', input->size);

    return end ? take(input, (size_t)(end - input->data), 1) : take_rest(input);
}

char *take_rest(struct input *input)
{
    return take(input, input->size, 0);
}

uint8_t take_byte(struct input *input)
{
    return input->size ? (uint8_t)*take(input, 1, 0) : 0;
}

const char *take_currency(struct input *input)
{
    /* In the order of the digits 0 to 7, which seeds begin with. */
    static const char *const codes[] = {"EUR", "USD", "JPY", "KRW", "KWD", "IDR", "INR", "IQD"};

    return codes[take_byte(input) % COUNT_OF(codes)];
}

char *with_one_change(struct arena *arena, const char *text)
{
    size_t size = strlen(text);
    char *copy = arena_copy(arena, text, size);
    uint32_t choice[4];

    ASSERT(size);
    crypto_generichash((unsigned char *)choice, sizeof choice, (const unsigned char *)text, size,
                       NULL, 0);
    /* The last byte has its turn often: an encoding's spare bits are there. */
    unsigned char *byte = (unsigned char *)copy + (choice[0] % 4 ? choice[1] % size : size - 1);
    unsigned step = choice[2] % 2 ? choice[3] % 254 : 0;

    *byte = (unsigned char)((*byte + step) % 255 + 1);
    return copy;
}

char *with_replaced(struct arena *arena, const char *text, const char *mark, const char *value)
{
    struct buffer *out = buffer_in(arena);
    const char *at;

    for (int i = 0; i < MAX_REPLACEMENTS && (at = strstr(text, mark)); i++) {
        buffer_add(out, text, (size_t)(at - text));
        buffer_add_text(out, value);
        text = at + strlen(mark);
    }
    buffer_add_text(out, text);
    return arena_copy(arena, out->data, out->size);
}
