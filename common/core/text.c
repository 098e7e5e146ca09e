#include "common/core/text.h"

#include <ctype.h>
#include <stdlib.h>

const char *text_after(const char *text, const char *prefix)
{
    size_t size = strlen(prefix);

    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

char *text_trim(char *text)
{
    size_t size = strlen(text);

    while (size && isspace((unsigned char)text[size - 1]))
        text[--size] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool text_is_printable(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
            return false;
    }
    return utf8_is_valid(text, size);
}

size_t text_from_integer(char out[INTEGER_TEXT_SIZE], int64_t number)
{
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    size_t size = number < 0 ? 2 : 1;

    for (uint64_t power = 10; power <= rest; power *= 10)
        size++;
    out[0] = '-';
    for (char *at = out + size; at > out + (number < 0); rest /= 10)
        *--at = (char)('0' + rest % 10);
    out[size] = '\0';
    return size;
}

bool text_to_integer(const char *text, size_t size, int64_t *number)
{
    size_t start = size && text[0] == '-';
    int64_t value = 0;

    if (size == start || size - start > 18)
        return false;
    for (size_t i = start; i < size; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        value = value * 10 + (text[i] - '0');
    }
    *number = start ? -value : value;
    return true;
}

size_t utf8_character_size(const char *text, size_t size)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t point = bytes[0] & (0x7fU >> length);

    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;

    return point >= smallest[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

bool utf8_is_valid(const char *text, size_t size)
{
    while (size) {
        size_t length = utf8_character_size(text, size);

        if (!length)
            return false;
        text += length;
        size -= length;
    }
    return true;
}

uint32_t utf8_next(const char **text)
{
    size_t size = utf8_character_size(*text, strnlen(*text, 4));
    uint32_t point = (unsigned char)**text & (size == 1 ? 0x7fU : 0x7fU >> size);

    ASSERT(size);
    for (size_t i = 1; i < size; i++)
        point = point << 6 | ((*text)[i] & 0x3f);
    *text += size;
    return point;
}

bool percent_decode(char *text)
{
    char *out = strchr(text, '%');

    if (!out)
        return true;
    for (const char *in = out; *in; in++, out++) {
        *out = *in;
        if (*in != '%')
            continue;
        if (!isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2]))
            return false;
        *out = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
        if (!*out)
            return false;
        in += 2;
    }
    *out = '\0';
    return true;
}
