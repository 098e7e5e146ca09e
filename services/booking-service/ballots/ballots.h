/*
 * A ballot of an event or a tour: its window, its entries, its published list, and the beacon whose
 * value orders that. The argument of each route but a display's is the kind of line, "event" or
 * "tour".
 */
#pragma once

#include "services/booking-service/events/events.h"

#define NO_BALLOT "There is no such event or tour, or it has no ballot. A night's is its tour's."
#define NO_BALLOT_REFUSAL                                                                          \
    {                                                                                              \
        "no_ballot", 404, "not_found", NULL, NO_BALLOT                                             \
    }

extern struct display event_ballot, tour_ballot;
extern struct setting beacon_relays_setting;

void admin_show_ballot(struct request *request);
void admin_put_ballot(struct request *request);
void admin_remove_ballot(struct request *request);
void admin_type_ballot_value(struct request *request);

void ballot_put_entry(struct request *request);
void ballot_show_entry(struct request *request);
void ballot_withdraw_entry(struct request *request);
void ballot_send_list(struct request *request);

/* Closes ballots, fixes their lists and mails their entrants. It also adds the displays. */
void ballot_lists_start(void);
/* Asks the relays for each round that a fixed list waits for, and at no other time. */
void beacon_start(void);
/* Draws each ballot whose beacon's value is stored. */
void draws_start(void);
