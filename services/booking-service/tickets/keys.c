/* The public keys with which anyone can verify a ticket's code. */
#include "services/booking-service/events/events.h"
#include "services/booking-service/tickets/tickets.h"

struct display ticket_keys = {
    .document.statement = {"ticket_keys", .sql = "SELECT ticket_keys_json() AS document"}};
