/* The staff's routes for a waiting list, under an event or a tour. */
#pragma once

#include "services/booking-service/db/db.h"

extern const struct document event_waitlist, tour_waitlist, event_requests, tour_requests;

void admin_remove_request(struct request *request);
