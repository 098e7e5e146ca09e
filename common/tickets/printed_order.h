/* An order, put into its buyer's language: all that a mail or a PDF says of it. */
#pragma once

#include "common/tickets/printed_receipt.h"

#define MAX_PLACE_FACTS 4

struct printed_ticket {
    const char *id, *reference;
    const char *code;    /* NULL if it is void, or held back */
    const char *counter; /* such as "Ticket 1 / 4" */
    const char *price;   /* NULL on a friend's ticket */
    const char *name;    /* of whoever it is for; or NULL */
    size_t fact_count;
    struct fact facts[MAX_PLACE_FACTS]; /* which place it is for */
};

struct printed_order {
    const struct language *language;
    const char *id, *reference, *key;
    const char *event_id, *event_name;
    const char *start; /* in the event's time zone; NULL if it has none */
    const char *time_zone;
    const char *venue;                     /* with its address; or NULL */
    const char *doors;                     /* such as "Doors open 19:00"; or NULL */
    const struct printed_receipt *receipt; /* NULL if it was never paid */
    const char *resale_notice;             /* or NULL */
    const char *codes_at; /* while the codes are held back, when they come; else NULL */
    size_t ticket_count;
    struct printed_ticket *tickets;
};

/* Reads what printed_order.sql returns. */
const struct printed_order *printed_order_read(struct arena *arena, const char *json);
/* The same, once parsed. `fields` must last as long as the arena. */
const struct printed_order *printed_order_of(struct arena *arena, const json_t *fields);
