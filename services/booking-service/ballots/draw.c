#include "services/booking-service/ballots/draw.h"

#include "services/booking-service/db/db.h"

void draws_start(void)
{
    static struct batches batches = {
        .statement = {"run_draws", .sql = "SELECT * FROM run_draws($1)"}};

    batches_start(&batches);
}
