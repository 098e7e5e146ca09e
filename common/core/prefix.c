#include "common/core/prefix.h"

#include <stdio.h>
#include <string.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

const char *prefix_read(struct prefix *prefix, const char *text, char separator)
{
    size_t size = strspn(text, LETTERS_AND_DIGITS "-_");
    const char *rest = text + size + (text[size] == separator);

    *prefix = (struct prefix){0};
    if (!*text)
        return NULL;
    if (*rest || size > MAX_PREFIX_SIZE || !strspn(text, LETTERS_AND_DIGITS))
        return "must be 1 to 40 letters, digits, hyphens and underscores that start with a letter "
               "or digit, such as staging";
    snprintf(prefix->text, sizeof prefix->text, "%.*s%c", (int)size, text, separator);
    return NULL;
}
