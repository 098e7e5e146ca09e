#include "common/http/service.h"
#include "common/kafka/order_feed.h"
#include "common/tokens/keys.h"
#include "services/ticket-service/signing.h"

static struct setting *const settings[] = {POSTGRES_SETTINGS, KAFKA_SETTINGS, &secret_key_setting,
                                           NULL};

int main(int argc, char **argv)
{
    static const struct service service = {
        .name = "ticket-service",
        .summary = "Signs the tickets of each paid order, and announces that they are ready.",
        .settings = settings,
        .start = signing_start,
        .missing = order_feed_missing,
        .wind_down = consumer_close,
    };

    return service_main(&service, argc, argv);
}
