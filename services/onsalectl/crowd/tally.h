/* What the crowd has done so far. */
#pragma once

#include <jansson.h>
#include <stdint.h>

struct tally {
    int64_t elapsed_ms;
    int64_t sold_out_ms; /* 0 until then */
    int64_t requests;
    int64_t retries; /* after a 429, a 503 or no answer */
    int64_t joined;  /* or, with no queue, arrived */
    int64_t admitted;
    int64_t dozed;
    int64_t kept_places; /* dozers who got a turn without joining again */
    int64_t conflicts;   /* holds that lost a place to another fan */
    int64_t released;
    int64_t abandoned;
    int64_t repeated_notices;
    int64_t paid;
    int64_t late_payments;
    int64_t second_payments;
    int64_t refunds;
    int64_t left; /* with nothing */
};

/* A new object, of the counts. */
json_t *tally_describe(const struct tally *tally);
