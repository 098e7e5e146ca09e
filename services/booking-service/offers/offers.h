/* The waiting list: a fan's request, and the proof of an address, which a ballot needs too. */
#pragma once

#include "services/booking-service/db/db.h"

void waitlist_join(struct request *request);
void waitlist_show(struct request *request);
void waitlist_leave(struct request *request);
void address_confirm(struct request *request);
/* Starts deleting what nobody confirms. */
void confirmations_start(void);

/*
 * An applicant is a fan who asks for a place on a list or in a ballot. SQL gets them as a document,
 * which the request's arena owns. Each of these returns false or NULL once it has answered.
 */

/* Call this first. It bounds the applicants in flight, who may then use pools.orders. */
MUST_CHECK bool applicant_admit(struct request *request);
/* From the Bearer token: {customerId, isGuest, jwtEmail?} for a JWT, or {key} for a mail's link. */
MUST_CHECK json_t *applicant_read(struct request *request);
/*
 * Adds `email` (the body's, else the JWT's, else none), `emailIsGiven`, `confirmed`, `language`, a
 * `newKey` for the link, and a `token` for ask_confirmation.sql. The caller checks the fields.
 */
void applicant_read_address(struct request *request, json_t *applicant, struct fields *fields);

#define TOO_MANY_ADDRESSES_REFUSAL                                                                 \
    {                                                                                              \
        "too_many_addresses", 409, NULL, NULL,                                                     \
            "You have given five addresses in a day. Use one of those, or come back tomorrow."     \
    }

/* Starts the server of offers. */
void offers_start(void);

void returns_hand_back(struct request *request);
void returns_take_back(struct request *request);
void returns_start(void);

/* For staff, under an event or a tour. */
extern const struct document event_waitlist, tour_waitlist, event_requests, tour_requests;
void admin_remove_request(struct request *request);
