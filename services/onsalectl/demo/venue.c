#include "services/onsalectl/demo/venue.h"

#include <inttypes.h>
#include <stdio.h>

#define SEATS_PER_ROW 40
#define ROWS_PER_SECTION 25
#define TOP_PRICE 14950
#define PRICE_STEP 200 /* from one section to the next */
#define LOWEST_PRICE 3950

void venue_build(uint32_t seats, struct hall *hall, struct buffer *csv)
{
    buffer_add_text(csv, "section,row,number,price\n");
    for (uint32_t seat = 0; seat < seats; seat++) {
        uint32_t sections_ahead = seat / (SEATS_PER_ROW * ROWS_PER_SECTION);
        uint32_t section = 101 + sections_ahead;
        uint32_t row = 1 + seat / SEATS_PER_ROW % ROWS_PER_SECTION;
        uint32_t number = 1 + seat % SEATS_PER_ROW;
        int64_t price = greatest(TOP_PRICE - PRICE_STEP * (int64_t)sections_ahead, LOWEST_PRICE);
        char id[40];

        snprintf(id, sizeof id, "%u-%u-%u", section, row, number);
        hall_add(hall, (struct lot){LOT_SEAT, .size = 1, .name = id, .price = price});
        buffer_add_format(csv, "%u,%u,%u,%" PRId64 ".%02" PRId64 "\n", section, row, number,
                          price / 100, price % 100);
    }
}
