#include "common/core/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/core/memory.h"
#include "common/core/text.h"

static void free_hook(void *buffer)
{
    buffer_free(buffer);
}

struct buffer *buffer_in(struct arena *arena)
{
    struct buffer *buffer = arena_new(arena, struct buffer);

    arena_on_destroy(arena, free_hook, buffer);
    return buffer;
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->data)
        return;
    free(buffer->data);
    *buffer = (struct buffer){0};
}

char *buffer_reserve(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->size + more + 1;

    if (needed > buffer->capacity) {
        size_t doubled = buffer->capacity ? buffer->capacity * 2 : 512;

        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->data = memory_resize(buffer->data, buffer->capacity);
        buffer->data[buffer->size] = '\0';
    }
    return buffer->data + buffer->size;
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    ASSERT(size <= buffer->size);
    buffer->size = size;
    if (buffer->data)
        buffer->data[size] = '\0';
}

void buffer_drop_front(struct buffer *buffer, size_t size)
{
    ASSERT(size <= buffer->size);
    if (size == 0)
        return;
    memmove(buffer->data, buffer->data + size, buffer->size - size);
    buffer_truncate(buffer, buffer->size - size);
}

void buffer_add_integer(struct buffer *buffer, int64_t number)
{
    char digits[INTEGER_TEXT_SIZE];

    buffer_add(buffer, digits, text_from_integer(digits, number));
}

void buffer_add_formatv(struct buffer *buffer, const char *format, va_list values)
{
    va_list again;

    va_copy(again, values);
    char *end = buffer_reserve(buffer, 64);
    size_t room = buffer->capacity - buffer->size;
    int size = vsnprintf(end, room, format, values);

    ASSERT(size >= 0);
    if ((size_t)size >= room)
        vsnprintf(buffer_reserve(buffer, size), (size_t)size + 1, format, again);
    buffer->size += size;
    va_end(again);
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    buffer_add_formatv(buffer, format, values);
    va_end(values);
}

void buffer_add_json_text(struct buffer *buffer, const char *text)
{
    if (!text) {
        buffer_add_text(buffer, "null");
        return;
    }
    const char *end = text + strlen(text);
    const char *plain = text;

    buffer_add_text(buffer, "\"");
    while (text < end) {
        unsigned char byte = *text;
        size_t size = byte < 0x80 ? 1 : utf8_character_size(text, end - text);

        if (size && byte >= ' ' && byte != '"' && byte != '\\') {
            text += size;
            continue;
        }
        buffer_add(buffer, plain, text - plain);
        if (byte == '"' || byte == '\\')
            buffer_add(buffer, (char[]){'\\', (char)byte}, 2);
        else
            buffer_add_format(buffer, "\\u%04x", size ? byte : 0xfffdU);
        plain = ++text;
    }
    buffer_add(buffer, plain, text - plain);
    buffer_add_text(buffer, "\"");
}
