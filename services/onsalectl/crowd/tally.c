#include "services/onsalectl/crowd/tally.h"

#include "common/core/check.h"

json_t *tally_describe(const struct tally *tally)
{
    const struct {
        const char *name;
        int64_t value;
    } counts[] = {
        {"joined", tally->joined},
        {"admitted", tally->admitted},
        {"paid", tally->paid},
        {"left", tally->left},
        {"dozed", tally->dozed},
        {"keptPlaces", tally->kept_places},
        {"conflicts", tally->conflicts},
        {"released", tally->released},
        {"abandoned", tally->abandoned},
        {"latePayments", tally->late_payments},
        {"secondPayments", tally->second_payments},
        {"repeatedNotices", tally->repeated_notices},
        {"refunds", tally->refunds},
        {"requests", tally->requests},
        {"retries", tally->retries},
    };
    json_t *object = json_object();

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_object_set_new(object, counts[i].name, json_integer(counts[i].value));
    return object;
}
