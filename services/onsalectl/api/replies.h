/*
 * Reads the API's replies, and shows them. Any result but EXIT_DONE has been reported, and is the
 * command's.
 */
#pragma once

#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/cli/output.h"
#include "services/onsalectl/cli/table.h"

/* Sends the call, and prints its reply: as it is with --json, and else through `call->say`. */
MUST_CHECK enum exit_code admin_show(struct arena *arena, struct admin_call *call);

/*
 * Rewrites each time in a reply, at any depth, as 2027-03-01 19:14:00 +0900. The zone is the
 * reply's own `timeZone`, or else that of its `eventId` or of the optional `event_id`, which is
 * fetched once. With no event or no such zone here, it is UTC. With --json, it changes nothing.
 */
void times_make_local(json_t *reply, const char *event_id);
/* An event's currency, without which its prices can be neither read nor shown. */
MUST_CHECK enum exit_code currency_fetch(struct arena *arena, const char *event_id,
                                         struct currency *currency);

struct listing {
    const char *name;           /* of the route, whose last word names the reply's list */
    const struct flag *filters; /* optional: those with a `field` become the query */
    const struct column *columns;
    const char *when_empty; /* optional: what to say then */
};

/* Prints every page of a list. `event_id` is NULL if the route is not under an event. */
MUST_CHECK enum exit_code listing_show(struct arena *arena, const struct listing *listing,
                                       const char *event_id);

/* The id of an event's tour, or NULL. Only the list of events has it for a draft too. */
const char *tour_of(struct arena *arena, const struct target *target, const char *event_id);

/* Passes on each item, page by page. `query` is optional. */
MUST_CHECK enum exit_code listing_read(struct arena *arena, const char *event_id, const char *name,
                                       json_t *query,
                                       void (*take)(void *context, const json_t *item),
                                       void *context);

/* These take the reply of /admin/events/{id}/audit. */
bool audit_is_clean(const json_t *audit);
/* `outcome` is applied, refundDue or refunded. */
json_int_t audit_payments(const json_t *audit, const char *outcome);
json_int_t audit_all_payments(const json_t *audit);
void audit_say(const json_t *audit);
