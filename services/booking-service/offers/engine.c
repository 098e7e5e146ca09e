/* The server of offers, whose work is all in serve_lists.sql. */
#include "services/booking-service/db/db.h"
#include "services/booking-service/offers/offers.h"

void offers_start(void)
{
    static struct batches batches = {
        .statement = {"serve_lists", .sql = "SELECT * FROM serve_lists($1)"}};

    batches_start(&batches);
}
