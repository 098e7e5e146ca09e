/* What a mail says, as text and as HTML. email-service sends it, and booking-service previews it.
 */
#pragma once

#include "common/core/check.h"
#include "common/tickets/printed_order.h"

struct mail_text {
    const struct language *language;
    const struct printed_order *order; /* NULL if it is about no event; its id may be NULL too */
    const char *subject, *plain, *html;
    bool attaches_tickets;
};

/* Puts into words what mail_contents.sql returns. */
struct mail_text mail_text_write(struct arena *arena, const char *json);
