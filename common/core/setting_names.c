#include "common/core/setting_names.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "common/core/suggestion.h"
#include "common/core/text.h"

#define STEM "ONSALE_"
#define STEM_SIZE (sizeof STEM - 1)
#define NAME_SIZE 80

static const char *const known_names[] = {
#include "known_settings.h"
};

static bool is_known(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_names); i++) {
        if (text_equal(name, known_names[i]))
            return true;
    }
    return false;
}

/* The name of a NAME=value, fit for a log. */
static void read_name(char name[NAME_SIZE], const char *variable)
{
    size_t size = least_size(strcspn(variable, "="), NAME_SIZE - 1);

    for (size_t i = 0; i < size; i++)
        name[i] = (char)(variable[i] >= ' ' && variable[i] <= '~' ? variable[i] : '?');
    name[size] = '\0';
}

/* Without the stem, which would make any two short names look alike. */
static struct suggestion find_nearest(const char *name)
{
    struct suggestion suggestion = {0};
    char capitals[NAME_SIZE] = "";

    for (size_t i = 0; name[i]; i++)
        capitals[i] = (char)toupper((unsigned char)name[i]);
    for (size_t i = 0; i < COUNT_OF(known_names); i++)
        suggestion_consider(&suggestion, capitals + STEM_SIZE, known_names[i] + STEM_SIZE);
    return suggestion;
}

bool setting_names_check(void (*refuse)(const char *fault), void (*warn)(const char *doubt))
{
    bool sound = true;

    for (char **variable = environ; *variable; variable++) {
        char name[NAME_SIZE];
        char sentence[3 * NAME_SIZE];

        read_name(name, *variable);
        if (strncasecmp(name, STEM, STEM_SIZE) != 0 || is_known(name))
            continue;
        struct suggestion suggestion = find_nearest(name);

        if (suggestion.best) {
            snprintf(sentence, sizeof sentence,
                     "%s is not a setting. Did you mean " STEM "%s? Rename it, or unset it", name,
                     suggestion.best);
            refuse(sentence);
            sound = false;
        } else {
            snprintf(sentence, sizeof sentence,
                     "%s is not a setting, and is ignored. The nearest is " STEM "%s", name,
                     suggestion.nearest);
            warn(sentence);
        }
    }
    return sound;
}
