/*
 * A ballot's public document and its list. PostgreSQL writes the list as pages: see
 * advance_ballots.sql. This file reads them one at a time, to take their digest and to send them,
 * so that a list of any length costs the memory of one page.
 */
#include <sodium.h>

#include "common/core/random.h"
#include "common/http/route.h"
#include "services/booking-service/ballots/ballots.h"

#define MAX_DOWNLOADS 32
#define READER_WAIT_MS 10
#define SEALER_IDLE_MS 500

#define PUBLIC_BALLOT(name)                                                                        \
    {                                                                                              \
        {name "_ballot", .sql =                                                                    \
                             "SELECT ballot_json(b) AS document FROM ballot_of('" name "', $1) b " \
                             "JOIN lines l ON l.key = line_key WHERE hidden_since IS NULL"},       \
            .not_found = NO_BALLOT                                                                 \
    }

struct display event_ballot = {.document = PUBLIC_BALLOT("event")};
struct display tour_ballot = {.document = PUBLIC_BALLOT("tour"), .kind = "tour"};

/* Sealing. Replicas may both hash one list, and then the second seal does nothing. */

static struct batches advancing = {
    .statement = {"advance_ballots", .sql = "SELECT * FROM advance_ballots($1)"}};
static const struct statement find_unsealed = {
    "find_unsealed_ballot", .sql = "SELECT id FROM ballots WHERE state = 'fixing' AND entries >= 0 "
                                   "ORDER BY round_at LIMIT 1"};
static const struct statement read_unsealed = {
    "read_unsealed_page", .sql = "SELECT text FROM ballots JOIN ballot_pages ON ballot_key = key "
                                 "WHERE id = $1 AND number = $2"};
static const struct statement seal = {"seal_ballot", .sql = "SELECT seal_ballot($1, $2, $3)"};

static struct {
    struct timer *next;
    char ballot_id[UUID_TEXT_SIZE];
    int64_t pages_read;
    crypto_hash_sha256_state hash;
} sealer;

static void rest_sealer(UNUSED void *context, UNUSED enum query_status status,
                        UNUSED const struct rows *rows)
{
    timer_start(sealer.next, SEALER_IDLE_MS);
}

static void send_seal(void)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    char request_id[UUID_TEXT_SIZE];
    struct query *query = query_of(&seal, sealer.ballot_id);

    crypto_hash_sha256_final(&sealer.hash, digest);
    random_uuid(request_id);
    query_add_bytes(query, digest, sizeof digest);
    query_add(query, request_id);
    postgres_send(pools.background, query, rest_sealer, NULL);
}

static void hash_next_page(void);

static void on_page_to_hash(void *context, enum query_status status, const struct rows *rows)
{
    const char *text = rows_text(rows, 0, "text");

    if (text) {
        crypto_hash_sha256_update(&sealer.hash, (const unsigned char *)text, strlen(text));
        sealer.pages_read++;
        hash_next_page();
    } else if (status == QUERY_DONE) {
        send_seal();
    } else {
        rest_sealer(context, status, rows);
    }
}

static void hash_next_page(void)
{
    postgres_send(pools.background,
                  query_of(&read_unsealed, sealer.ballot_id, sql_integer(sealer.pages_read)),
                  on_page_to_hash, NULL);
}

static void on_unsealed(void *context, enum query_status status, const struct rows *rows)
{
    const char *id = rows_text(rows, 0, "id");

    if (!id) {
        rest_sealer(context, status, rows);
        return;
    }
    snprintf(sealer.ballot_id, sizeof sealer.ballot_id, "%s", id);
    sealer.pages_read = 0;
    crypto_hash_sha256_init(&sealer.hash);
    hash_next_page();
}

static void look_for_unsealed(UNUSED void *context)
{
    postgres_send(pools.background, query_new(&find_unsealed), on_unsealed, NULL);
}

void ballot_lists_start(void)
{
    display_add(&event_ballot);
    display_add(&tour_ballot);
    batches_start(&advancing);
    sealer.next = timer_new(look_for_unsealed, NULL);
    timer_start(sealer.next, SEALER_IDLE_MS);
}

/* GET …/ballot/entries.txt. The next page is read only once the client has taken the last. */

static const struct statement read_page = {
    "read_ballot_page",
    .sql = "SELECT text, encode(sha256, 'hex') AS sha256, p.entries = b.entries AS is_last "
           "FROM ballot_of($1, $2) b JOIN ballot_pages p ON ballot_key = b.key "
           "JOIN lines l ON l.key = line_key "
           "WHERE number = $3 AND encode(sha256, 'hex') = coalesce($4, encode(sha256, 'hex')) "
           "  AND hidden_since IS NULL"};

struct download {
    struct request *request;
    struct timer *next_page;
    const char *sha256; /* as asked for, or else as the first page had it */
    int64_t pages_sent;
};

static int downloads;

static void on_page_to_send(void *context, enum query_status status, const struct rows *rows)
{
    struct download *download = context;
    struct request *request = download->request;
    const char *text = rows_text(rows, 0, "text");

    if (!text) {
        downloads--;
        if (download->pages_sent)
            stream_abort(request);
        else if (query_succeeded(request, status))
            reply_problem(
                request, &problem_not_found,
                "There is no such list. A ballot's `list.path` names it once it is fixed.");
        return;
    }
    if (download->pages_sent++ == 0) {
        /* A deleted event's id can be used again, so only an address with the digest lasts. */
        request->lasting = download->sha256;
        download->sha256 = rows_copy(request->arena, rows, "sha256");
        reply_shareable(request);
        reply_header(request, "X-Content-Type-Options", "nosniff");
        stream_begin(request, "text/plain; charset=utf-8");
    }
    stream_send(request, text, strlen(text));
    if (rows_bool(rows, 0, "is_last") || request->head_only) {
        downloads--;
        stream_end(request);
    } else {
        timer_start(download->next_page, 0);
    }
}

static void ask_for_page(void *context)
{
    struct download *download = context;
    struct request *request = download->request;
    enum stream_health health = download->pages_sent ? stream_health(request) : STREAM_KEEPING_UP;

    if (health == STREAM_CLOSED) {
        downloads--;
        stream_abort(request);
    } else if (health == STREAM_BEHIND) {
        timer_start(download->next_page, READER_WAIT_MS);
    } else {
        postgres_send(pools.large,
                      query_of(&read_page, route_argument(request), request->parameters[0],
                               sql_integer(download->pages_sent), download->sha256),
                      on_page_to_send, download);
    }
}

void ballot_send_list(struct request *request)
{
    const json_t *given = request_event_id(request) ? request_query(request) : NULL;

    if (!given)
        return;
    if (downloads == MAX_DOWNLOADS) {
        reply_shed(request, "replies");
        return;
    }
    struct download *download = request_new(request, struct download);

    downloads++;
    *download = (struct download){request, timer_in(request->arena, ask_for_page, download),
                                  json_line(json_object_get(given, "sha256"), SIZE_MAX), 0};
    ask_for_page(download);
}
