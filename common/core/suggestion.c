#include "common/core/suggestion.h"

#include <string.h>

#define MAX_NAME_SIZE 64
#define MAX_DISTANCE 2

/* Levenshtein's, keeping one row of the table. */
static int64_t edit_distance(const char *typed, const char *candidate)
{
    size_t size = strnlen(candidate, MAX_NAME_SIZE);
    int64_t row[MAX_NAME_SIZE + 1];

    for (size_t i = 0; i <= size; i++)
        row[i] = (int64_t)i;
    for (; *typed; typed++) {
        int64_t diagonal = row[0]++;

        for (size_t i = 1; i <= size; i++) {
            int64_t replacing = diagonal + (*typed != candidate[i - 1]);

            diagonal = row[i];
            row[i] = least(replacing, least(row[i], row[i - 1]) + 1);
        }
    }
    return row[size];
}

void suggestion_consider(struct suggestion *suggestion, const char *typed, const char *candidate)
{
    int64_t distance = edit_distance(typed, candidate);
    bool close = distance <= MAX_DISTANCE && distance < (int64_t)strlen(candidate) - 1;
    /* As a share of the longer name, or the shortest candidate would be nearest to most things. */
    int64_t longer = greatest((int64_t)strlen(typed), (int64_t)strlen(candidate));
    int64_t unlikeness = 1000 * distance / greatest(longer, 1);

    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
    if (!suggestion->nearest || unlikeness < suggestion->unlikeness) {
        suggestion->nearest = candidate;
        suggestion->unlikeness = unlikeness;
    }
}
