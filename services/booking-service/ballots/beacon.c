/*
 * Fetches the round of drand's beacon that a fixed list waits for.
 *
 * A round's proof is a BLS signature, which none of our libraries can check. So every relay is
 * asked, and a value counts only if at least two give it and none gives another. A wrong value
 * could never be taken back, while a draw that waits can be mended. Each replica asks by itself.
 */
#include <glib.h>
#include <sodium.h>

#include "common/core/log.h"
#include "common/core/random.h"
#include "common/http/transfer.h"
#include "services/booking-service/ballots/ballots.h"

#define MAX_RELAYS 8
#define RELAY_TIMEOUT_MS 5000
#define IDLE_MS 500
#define LONGEST_RETRY_MS 3000
#define SIGNATURE_SIZE 48
#define VALUE_SIZE crypto_hash_sha256_BYTES

struct relay {
    const char *url;
    struct buffer reply;
    const char *fault; /* or NULL if it gave `value` */
    unsigned char value[VALUE_SIZE];
};

static struct relay relays[MAX_RELAYS];
static size_t relay_count;
static struct timer *next_look;
static int64_t retry_ms = IDLE_MS;
static struct {
    int64_t ballot_key;
    int64_t round;
    size_t unanswered;
} asking;

/*
 * The two seconds let the round reach the relays. A replica that has no relays says so once, and
 * then leaves the ballot to any that has.
 */
static const struct statement find_due = {
    "find_due_round",
    .sql = "SELECT key, round, beacon_chain() AS chain FROM ballots "
           "WHERE state = 'fixed' AND round_at + interval '2 s' <= clock_timestamp() "
           "  AND ($1 OR beacon_fault IS NULL) ORDER BY random() LIMIT 1"};
static const struct statement set_value = {"set_ballot_value",
                                           .sql = "SELECT set_ballot_value($1, $3, false, $2)"};
static const struct statement set_fault = {
    "set_beacon_fault", .sql = "UPDATE ballots SET beacon_fault = $2 WHERE key = $1 "
                               "AND state = 'fixed' AND beacon_fault IS DISTINCT FROM $2"};

/* Without the slashes at their ends, so that one relay cannot pass for two. */
static char **split_relays(const char *text)
{
    char **urls = g_strsplit(text_equal(text, "none") ? "" : text, ",", -1);

    for (char **url = urls; *url; url++) {
        for (size_t size = strlen(g_strstrip(*url)); size && (*url)[size - 1] == '/';)
            (*url)[--size] = '\0';
    }
    return urls;
}

static const char *check_relays(const char *text)
{
    g_auto(GStrv) urls = split_relays(text);
    size_t count = g_strv_length(urls);

    for (char **url = urls; *url; url++) {
        if (!text_after(*url, "https://") && !text_after(*url, "http://"))
            return "must be `none`, or addresses between commas that each begin with https://";
        if (g_strv_contains((const char *const *)url + 1, *url))
            return "names a relay twice: list each once";
    }
    return count == 1 || count > MAX_RELAYS ? "must name from 2 to 8 relays, since two must agree"
                                            : NULL;
}

struct setting beacon_relays_setting = {"ONSALE_BEACON_RELAYS", .check = check_relays};

static bool read_hex(const json_t *object, const char *name, unsigned char *out, size_t size)
{
    const json_t *hex = json_object_get(object, name);

    return json_string_length(hex) == 2 * size &&
           sodium_hex2bin(out, size, json_string_value(hex), 2 * size, NULL, NULL, NULL) == 0;
}

/* Returns what is wrong with the relay's reply, or NULL. */
static const char *read_round(struct relay *relay)
{
    json_auto_t *reply = json_loadb(relay->reply.data, relay->reply.size, 0, NULL);
    unsigned char signature[SIGNATURE_SIZE];
    unsigned char digest[VALUE_SIZE];

    if (!read_hex(reply, "signature", signature, sizeof signature) ||
        !read_hex(reply, "randomness", relay->value, VALUE_SIZE))
        return "its reply is not a round";
    if (json_integer_value(json_object_get(reply, "round")) != asking.round)
        return "it gave another round";
    crypto_hash_sha256(digest, signature, sizeof signature);
    return memcmp(digest, relay->value, VALUE_SIZE) == 0
               ? NULL
               : "its randomness is not its signature's digest";
}

static void look_again(UNUSED void *context, UNUSED enum query_status status,
                       UNUSED const struct rows *rows)
{
    retry_ms = IDLE_MS;
    timer_start(next_look, IDLE_MS);
}

/* At first soon, since a relay may only be a moment behind. */
static void retry_later(UNUSED void *context, UNUSED enum query_status status,
                        UNUSED const struct rows *rows)
{
    timer_start(next_look, retry_ms);
    retry_ms = MIN(2 * retry_ms, LONGEST_RETRY_MS);
}

static void report_fault(const char *summary)
{
    struct buffer fault = {0};

    buffer_add_text(&fault, summary);
    for (size_t i = 0; i < relay_count; i++) {
        if (relays[i].fault)
            buffer_add_format(&fault, " Relay %zu: %s.", i + 1, relays[i].fault);
    }
    log_warning("a ballot waits for the beacon", LOG_TEXT("error", fault.data));
    postgres_send(pools.background,
                  query_of(&set_fault, sql_integer(asking.ballot_key), fault.data), retry_later,
                  NULL);
    buffer_free(&fault);
}

static void decide(void)
{
    const unsigned char *value = NULL;
    size_t agreeing = 0;
    char request_id[UUID_TEXT_SIZE];

    for (size_t i = 0; i < relay_count; i++) {
        if (relays[i].fault)
            continue;
        if (value && memcmp(value, relays[i].value, VALUE_SIZE) != 0) {
            report_fault("The relays give different values.");
            return;
        }
        value = relays[i].value;
        agreeing++;
    }
    if (agreeing < 2) {
        report_fault(relay_count ? "Fewer than two relays gave the round."
                                 : "ONSALE_BEACON_RELAYS names no relay.");
        return;
    }
    random_uuid(request_id);
    struct query *query = query_of(&set_value, sql_integer(asking.ballot_key), request_id);

    query_add_bytes(query, value, VALUE_SIZE);
    postgres_send(pools.background, query, look_again, NULL);
}

static void on_reply(void *context, CURL *handle, CURLcode result)
{
    struct relay *relay = context;
    long status = 0;

    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    if (result != CURLE_OK)
        relay->fault = curl_easy_strerror(result);
    else
        relay->fault = status == 200 ? read_round(relay) : "it did not answer with 200";
    buffer_free(&relay->reply);
    if (--asking.unanswered == 0)
        decide();
}

static void on_due(void *context, enum query_status status, const struct rows *rows)
{
    if (rows_count(rows) == 0) {
        look_again(context, status, rows);
        return;
    }
    asking.ballot_key = rows_integer(rows, 0, "key");
    asking.round = rows_integer(rows, 0, "round");
    asking.unanswered = relay_count;
    for (size_t i = 0; i < relay_count; i++) {
        g_autofree char *url =
            g_strdup_printf("%s/%s/public/%s", relays[i].url, rows_text(rows, 0, "chain"),
                            rows_text(rows, 0, "round"));
        CURL *handle = transfer_new(url, RELAY_TIMEOUT_MS);

        curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, transfer_collect);
        curl_easy_setopt(handle, CURLOPT_WRITEDATA, &relays[i].reply);
        transfer_start(handle, on_reply, &relays[i]);
    }
    if (relay_count == 0)
        decide();
}

static void look(UNUSED void *context)
{
    postgres_send(pools.background, query_of(&find_due, sql_bool(relay_count)), on_due, NULL);
}

void beacon_start(void)
{
    g_autofree char **urls = split_relays(beacon_relays_setting.text);

    for (; urls[relay_count]; relay_count++)
        relays[relay_count].url = urls[relay_count];
    next_look = timer_new(look, NULL);
    timer_start(next_look, IDLE_MS);
}
