#include "tests/fuzz/seat_maps.h"

#include <math.h>

#include "common/core/money.h"
#include "common/core/text.h"

static bool is_fit(const char *text)
{
    return *text && strlen(text) <= MAX_SEAT_TEXT_SIZE && text_is_printable(text, strlen(text));
}

static bool is_coordinate(float value)
{
    return isnan(value) || fabsf(value) <= MAX_COORDINATE;
}

static bool are_alike(const char *a, const char *b)
{
    return a == b || text_equal(a, b);
}

static void check_seat(const struct seat *seat)
{
    ASSERT(is_fit(seat->id) && is_fit(seat->section));
    ASSERT(!seat->row || is_fit(seat->row));
    ASSERT(!seat->number || is_fit(seat->number));
    ASSERT(!seat->tags || is_fit(seat->tags));
    ASSERT(seat->price >= 0 && seat->price <= MAX_PRICE);
    ASSERT(is_coordinate(seat->x) && is_coordinate(seat->y));
    ASSERT(seat->standing ? seat->standing > 0 && !seat->number : seat->run > 0);
}

static void check_pair(const struct seat *better, const struct seat *worse)
{
    ASSERT(better->rank <= worse->rank);
    ASSERT(!better->standing != !worse->standing || !text_equal(better->id, worse->id));
    if (better->standing || worse->standing)
        return;
    ASSERT(better->spot != worse->spot);
    if (better->spot - worse->spot == 1 || worse->spot - better->spot == 1)
        ASSERT(better->run == worse->run && are_alike(better->section, worse->section) &&
               are_alike(better->row, worse->row));
}

const struct seat_map *read_checked(struct arena *arena, struct seat_file file)
{
    struct seat_map *map = seat_map_in(arena, findings_in(arena));
    const json_t *errors = map->findings->errors;
    size_t places = 0;

    seat_file_read(map, file);
    ASSERT(json_array_size(errors) == least_size(map->findings->error_count, MAX_LISTED_FINDINGS));
    for (size_t i = 0; i < json_array_size(errors); i++) {
        ASSERT(json_integer_value(json_object_get(json_array_get(errors, i), "line")) >= 1);
        ASSERT(json_string_length(json_object_get(json_array_get(errors, i), "message")));
    }
    if (!findings_allow_import(map->findings))
        return map;
    for (size_t i = 0; i < map->count; i++) {
        check_seat(&map->seats[i]);
        for (size_t j = 0; j < i; j++)
            check_pair(&map->seats[j], &map->seats[i]);
        places += greatest(map->seats[i].standing, 1);
    }
    ASSERT(places >= 1 && places <= MAX_PLACES && places == map->places);
    return map;
}

void check_same_places(const struct seat_map *a, const struct seat_map *b)
{
    ASSERT(findings_allow_import(a->findings) == findings_allow_import(b->findings));
    if (!findings_allow_import(a->findings))
        return;
    ASSERT(a->count == b->count);
    for (size_t i = 0; i < a->count; i++) {
        const struct seat *one = &a->seats[i];
        const struct seat *other = &b->seats[i];

        ASSERT(are_alike(one->id, other->id) && are_alike(one->section, other->section));
        ASSERT(are_alike(one->row, other->row) && are_alike(one->number, other->number));
        ASSERT(are_alike(one->tags, other->tags) && one->price == other->price);
        ASSERT(one->standing == other->standing && one->spot == other->spot);
        ASSERT(one->blocked == other->blocked && one->accessible == other->accessible);
    }
}
