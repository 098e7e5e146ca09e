/* Draws ballots in the background. run_draws.sql does the work. */
#include "services/booking-service/ballots/ballots.h"
#include "services/booking-service/db/db.h"

void draws_start(void)
{
    static struct batches batches = {
        .statement = {"run_draws", .sql = "SELECT * FROM run_draws($1)"}};

    batches_start(&batches);
}
