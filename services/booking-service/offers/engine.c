#include "services/booking-service/offers/engine.h"

#include "services/booking-service/db/db.h"

void offers_start(void)
{
    static struct batches batches = {
        .statement = {"serve_lists", .sql = "SELECT * FROM serve_lists($1)"}};

    batches_start(&batches);
}
