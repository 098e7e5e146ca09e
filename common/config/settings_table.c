/*
 * Every setting of every program: its name, its help, its default (none makes it required), and
 * the rest of what settings.h describes. All programs know all the names, so that they can share
 * one environment and still warn of a mistyped name.
 */
#include "common/config/settings.h"
#include "common/core/network.h"

const struct setting settings_table[] = {
    /* PostgreSQL */
    {"ONSALE_POSTGRES_URL",
     "where PostgreSQL is: postgresql://user:password@host[:port][,host[:port]…]/database",
     .secret = true},
    {"ONSALE_POSTGRES_TIMEOUT_MS",
     "how long a PostgreSQL server may be silent before it is taken for lost", .fallback = "3000",
     .min = 100, .max = 600000},
    {"ONSALE_POSTGRES_STATEMENT_TIMEOUT_MS",
     "how long a statement may run; the operator's imports and reports have five minutes",
     .fallback = "5000", .min = 100, .max = 600000},
    {"ONSALE_POSTGRES_LOCK_TIMEOUT_MS", "how long a statement may wait for one lock",
     .fallback = "4000", .min = 10, .max = 600000},
    {"ONSALE_POSTGRES_CONNECTIONS",
     "connections for holds and payments; payments have 1 more, and other work 18",
     .fallback = "12", .min = 1, .max = 500},

    /* Redis */
    {"ONSALE_REDIS_URL",
     "where Redis is: redis://[user:password@]host[:port][/number], "
     "redis+sentinel://host:port,…/NAME or redis+cluster://host:port,…; rediss for TLS",
     .secret = true},
    {"ONSALE_REDIS_TIMEOUT_MS", "how long Redis may stay silent before it counts as down",
     .fallback = "1500", .min = 100, .max = 60000},
    {"ONSALE_REDIS_SENTINEL_USER", "the Sentinels' own ACL user, if they have one", .fallback = ""},
    {"ONSALE_REDIS_SENTINEL_PASSWORD", "the Sentinels' own password, if they have one",
     .fallback = "", .secret = true},
    {"ONSALE_REDIS_CA_FILE",
     "a PEM file of the authorities that sign Redis's certificates, if not the system's",
     .fallback = ""},
    {"ONSALE_REDIS_CERT_FILE", "a PEM file of the client certificate, if Redis asks for one",
     .fallback = ""},
    {"ONSALE_REDIS_KEY_FILE", "a PEM file of the client certificate's key", .fallback = ""},
    {"ONSALE_REDIS_TLS_NAME",
     "the name in Redis's certificates, if it is not each server's own host or address",
     .fallback = ""},
    {"ONSALE_KEY_PREFIX", "a name that keeps this installation's keys apart in a shared Redis",
     .fallback = ""},

    /* Kafka */
    {"ONSALE_KAFKA_BROKERS", "where Kafka is: host:port[,host:port…]", .fallback = NULL},
    {"ONSALE_TOPIC_PREFIX",
     "a name that keeps this installation's topics and groups apart in a shared Kafka",
     .fallback = ""},
    {"ONSALE_KAFKA_REPLICAS",
     "how many replicas a missing topic is created with; 1 for a Kafka of one broker",
     .fallback = "3", .min = 1, .max = 9},
    {"ONSALE_KAFKA_PROPERTIES", "librdkafka's properties for TLS and SASL, one name=value a line",
     .fallback = "", .secret = true},

    /* Payments */
    {"ONSALE_WEBHOOK_SECRET",
     "the key that payment notices are signed with: whsec_ and 24 or more bytes in base64",
     .secret = true, .rotates = true},
    {"ONSALE_STRIPE_WEBHOOK_SECRET",
     "the signing secret, whsec_…, of the Stripe webhook endpoint for /webhooks/stripe",
     .fallback = "", .secret = true, .rotates = true},
    {"ONSALE_STRIPE_SECRET_KEY", "Stripe's API key, sk_… or rk_…", .fallback = "", .secret = true},
    {"ONSALE_STRIPE_API_URL", "where Stripe's API is", .fallback = "https://api.stripe.com"},
    {"ONSALE_STRIPE_CALLS_PER_SECOND",
     "the most calls to Stripe in a second, from all replicas together", .fallback = "20", .min = 1,
     .max = 1000},
    {"ONSALE_STRIPE_ENDPOINT_CALLS_PER_SECOND",
     "the most of those calls that go to any one endpoint; raise it only if Stripe has "
     "raised that limit for your account",
     .fallback = "24", .min = 1, .max = 1000},
    {"ONSALE_PAYMENT_URL",
     "your own payment page, as a URL with {orderId}, {amount}, {currency}, {closesAt}, "
     "{returnUrl} and {signature} in it",
     .fallback = ""},
    {"ONSALE_TEST_PAYMENTS",
     "true allows the demo provider or a Stripe test key, which give valid tickets for no "
     "real money; the pages then say so",
     .fallback = "false"},
    {"ONSALE_PAYMENT_PROVIDER",
     "where checkout sends buyers: none, stripe, url (your own), or demo (takes no money)",
     .fallback = "none"},

    /* Mail */
    {"ONSALE_SMTP_URL",
     "smtp://user:password@host:587 or smtps://…; without it, mail waits in the database",
     .fallback = "", .secret = true},
    {"ONSALE_SMTP_STARTTLS",
     "for smtp://: required, never, or auto, which requires it unless the host is loopback",
     .fallback = "auto"},
    {"ONSALE_SMTP_CA_FILE",
     "certificates in PEM to check the server's against, in place of the system's", .fallback = ""},
    {"ONSALE_SMTP_CONNECTIONS", "how many mails are sent at a time", .fallback = "8",
     .min = 1}, /* its module sets .max */
    {"ONSALE_MAIL_FROM",
     "the sender, such as Box Office <tickets@example.com>; required with ONSALE_SMTP_URL",
     .fallback = ""},

    /* Ballots */
    {"ONSALE_BEACON_RELAYS",
     "from 2 to 8 of drand's relays, between commas, for a ballot's round; with none, the operator "
     "types its value in",
     .fallback = "https://api.drand.sh,https://api2.drand.sh,https://api3.drand.sh,"
                 "https://drand.cloudflare.com"},

    /* Keys */
    {"ONSALE_SECRET_KEY",
     "the key, of 32 random bytes or more, that seals queue ids and access tokens", .secret = true,
     .rotates = true},
    {"ONSALE_JWT_SECRET",
     "the key, of 32 bytes or more, with which your sign-in signs customers' JWTs (HS256)",
     .secret = true, .rotates = true},
    {"ONSALE_JWT_AUDIENCE", "what a JWT's `aud` must name, if it has one", .fallback = "onsale"},
    {"ONSALE_ADMIN_KEY",
     "the key, of 32 random bytes or more, that has an owner's rights; onsalectl also takes a "
     "staff key here",
     .secret = true, .rotates = true},
    {"ONSALE_SCANNER_KEY", "the key, of 32 random bytes or more, for the door and nothing else",
     .fallback = "", .secret = true, .rotates = true},

    /* The waiting room, and limits by address */
    {"ONSALE_TRUSTED_PROXIES",
     "the networks of your edge and CDN, whose X-Forwarded-For is believed",
     .fallback = PRIVATE_OR_LOOPBACK_NETWORKS},
    {"ONSALE_UNLIMITED_ADDRESSES",
     "the networks that no limit by address applies to; if unset, only callers on loopback "
     "that came through no proxy",
     .fallback = ""},
    {"ONSALE_MAX_STREAMS",
     "the most event streams at once; an eighth of the connections is kept for the rest",
     .fallback = "20000", .min = 1, .max = 10000000},
    {"ONSALE_JOINS_PER_ADDRESS",
     "joins, as many streams, and a twentieth as many wrong codes, that a replica takes from one "
     "address in a minute",
     .fallback = "1200", .min = 1, .max = 1000000},
    {"ONSALE_GUEST_DIFFICULTY",
     "the zero bits that a guest's proof of work needs; each one doubles the work, and a busy "
     "address pays up to 6 more",
     .fallback = "18", .min = 1}, /* its module sets .max */
    {"ONSALE_GUEST_SECONDS", "how long a guest's JWT lasts", .fallback = "86400", .min = 1,
     .max = 31622400},

    /* Addresses */
    {"ONSALE_PUBLIC_URL",
     "where buyers reach the storefront, for links to an order and to a site's waiting page; by "
     "default ONSALE_URL",
     .fallback = ""},
    {"ONSALE_LISTEN", "the host:port to serve HTTP on", .fallback = "127.0.0.1:8080"},
    {"ONSALE_CORS_ORIGINS",
     "the origins, between commas, of your own pages that call the API from a browser",
     .fallback = ""},
    {"ONSALE_QUEUE_URL", "queue-service's own address, past the edge", .fallback = NULL},
    {"ONSALE_BOOKING_URL", "booking-service's own address, past the edge", .fallback = NULL},
    {"ONSALE_URL", "where the API is, such as https://tickets.example.com", .fallback = NULL},

    /* Limits and times */
    {"ONSALE_MAX_CONNECTIONS",
     "the most clients at once, if descriptors allow; the longest idle or slow makes room",
     .fallback = "65536", .min = 1, .max = 10000000},
    {"ONSALE_CLIENT_TIMEOUT_MS",
     "how long a client may take to send a request, or to read any of a reply", .fallback = "10000",
     .min = 100, .max = 600000},
    {"ONSALE_WARM_UP_MS",
     "how long after the start connections are refused, unless the stores answer sooner",
     .fallback = "3000", .max = 600000},
    {"ONSALE_DRAIN_MS", "how long to keep taking requests after SIGTERM, while proxies learn of it",
     .fallback = "250", .max = 600000},
    {"ONSALE_AUDIT_SECONDS",
     "the pause between background audits of the events that have sold lately; 0 for none",
     .fallback = "300", .max = 86400},
    {"ONSALE_MAX_MEMORY_MB",
     "the MiB that clients and caches can make the process grow to; seat imports take more",
     .fallback = "1024", .min = 64, .max = 1 << 20},

    /* Only scripts read these, and describe them themselves. */
    {.name = "ONSALE_ADMIN_URL"},
    {.name = "ONSALE_EDGE_ACME_DIR"},
    {.name = "ONSALE_EDGE_ADMIN"},
    {.name = "ONSALE_EDGE_BRAND_DIR"},
    {.name = "ONSALE_EDGE_PROBE_LISTEN"},
    {.name = "ONSALE_EDGE_REDIRECT_LISTEN"},
    {.name = "ONSALE_EDGE_TLS_CERTIFICATE"},
    {.name = "ONSALE_EDGE_TLS_KEY"},
    {.name = "ONSALE_SCREENSHOTS"},
    {0},
};
