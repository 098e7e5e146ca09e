/*
 * A message about an order only records the mails that it is owed, so no Kafka offset waits for
 * SMTP.
 *
 * Each due mail is then a job: it is leased, attempted on a worker thread with an SMTP connection
 * to itself, and recorded. A mail whose lease has run out does not start to go, since another
 * replica may have it by then.
 *
 * While the server is unavailable or refuses our sender, only one mail at a time tries it, with
 * growing pauses between. That mail is then due last, so the next try is another mail's.
 */
#include "services/email-service/sender.h"

#include "common/core/clock.h"
#include "common/core/email.h"
#include "common/core/log.h"
#include "common/core/loop.h"
#include "common/core/metrics.h"
#include "common/kafka/order_feed.h"
#include "common/postgres/jobs.h"
#include "services/email-service/smtp.h"

#define FIRST_PAUSE_MS 250
#define MAX_PAUSE_MS 4000

/* A deferred mail waits a second, then twice as long each time, and is parked after about a day. */
#define FIRST_WAIT_MS 1000
#define MAX_DOUBLINGS 10
#define MAX_ATTEMPTS 100

enum outcome {
    MAIL_SENT,
    MAIL_DROPPED,
    MAIL_PARKED,
    MAIL_DEFERRED,
    MAIL_RETURNED
};

/* One try at one mail. It lives in its job's arena. */
struct delivery {
    struct job *job;
    struct mailer *mailer;
    const char *request_id, *order_id;
    int64_t attempts;
    int64_t began_ms;
    struct mail mail;
    struct smtp_result result;
    enum outcome outcome;
    int64_t wait_ms; /* before the next try */
    struct timer *next_record;
    unsigned failed_records;
};

struct mailer {
    struct smtp *smtp;
    bool is_busy;
};

static const struct statement owe_mails = {"owe_mails", .sql = "SELECT owe_mails($1, $2) AS added"};
static const struct statement finish_mail = {
    "finish_mail", .sql = "SELECT finish_mail($1, $2, $3, $4, $5)", .urgent = true};

static const char *const outcome_names[] = {
    [MAIL_SENT] = "sent",         [MAIL_DROPPED] = "dropped",   [MAIL_PARKED] = "parked",
    [MAIL_DEFERRED] = "deferred", [MAIL_RETURNED] = "returned",
};

static struct metric mails = {"onsale_mails_total", "Tries at a mail, by outcome.",
                              .label = "outcome"};
static struct metric smtp_paused = {"onsale_smtp_paused",
                                    .help = "1 while there is mail and the SMTP server fails."};
METRIC_STARTS_AT_ZERO(mails, "sent", "dropped", "parked", "deferred", "returned")

static struct postgres *intake_pool;
static struct mailer mailers[MAX_SMTP_CONNECTIONS];
static size_t mailer_count;
static int64_t pause_ms, paused_until_ms; /* the pause is 0 while the server is well */

static void on_recorded(void *context, enum query_status status, UNUSED const struct rows *rows)
{
    struct delivery *delivery = context;
    struct job_queue *queue = delivery->job->queue;

    /* Never give up: a mail that was accepted and not recorded would be sent again. */
    if (status != QUERY_DONE) {
        timer_start(delivery->next_record, backoff_ms(delivery->failed_records++));
        return;
    }
    delivery->mailer->is_busy = false;
    job_end(delivery->job);
    jobs_wake(queue);
}

static void record(void *context)
{
    struct delivery *delivery = context;
    struct query *query = query_new(&finish_mail);

    query_add(query, delivery->job->queue->runner_id);
    query_add(query, delivery->job->id);
    query_add(query, outcome_names[delivery->outcome]);
    query_add_integer(query, delivery->wait_ms);
    query_add(query, delivery->result.reason);
    postgres_send(delivery->job->queue->pool, query, on_recorded, delivery);
}

static void decide_outcome(struct delivery *delivery)
{
    static const enum outcome outcomes[] = {
        [SMTP_ACCEPTED] = MAIL_SENT,      [SMTP_DEFERRED] = MAIL_DEFERRED,
        [SMTP_REJECTED] = MAIL_PARKED,    [SMTP_UNAVAILABLE] = MAIL_RETURNED,
        [SMTP_CANCELLED] = MAIL_RETURNED,
    };
    struct smtp_result *result = &delivery->result;

    if (result->verdict == SMTP_ACCEPTED)
        refusal_note_accepted(delivery->began_ms);
    enum blame blame = refusal_weigh(result->blame, delivery->mail.id, delivery->mail.to);

    if (blame != BLAME_MAIL)
        result->verdict = blame == BLAME_SENDER ? SMTP_UNAVAILABLE : SMTP_DEFERRED;
    delivery->outcome = outcomes[result->verdict];
    if (delivery->outcome != MAIL_DEFERRED)
        return;
    if (delivery->attempts + 1 >= MAX_ATTEMPTS)
        delivery->outcome = MAIL_PARKED;
    else
        delivery->wait_ms = FIRST_WAIT_MS << least(delivery->attempts, MAX_DOUBLINGS);
}

static void note_server_health(const struct delivery *delivery)
{
    int64_t now = clock_steady_ms();

    if (delivery->outcome == MAIL_DROPPED || delivery->result.verdict == SMTP_CANCELLED)
        return;
    if (delivery->result.verdict != SMTP_UNAVAILABLE) {
        pause_ms = paused_until_ms = 0;
    } else if (now >= paused_until_ms) {
        pause_ms = least(greatest(2 * pause_ms, FIRST_PAUSE_MS), MAX_PAUSE_MS);
        paused_until_ms = now + pause_ms;
        log_warning("mail is paused", LOG_TEXT("reason", delivery->result.reason),
                    LOG_NUMBER("pauseMs", pause_ms));
    }
    metric_set(&smtp_paused, NULL, pause_ms > 0);
}

static void on_attempted(void *context)
{
    struct delivery *delivery = context;
    const char *reason = *delivery->result.reason ? delivery->result.reason : NULL;

    if (delivery->outcome != MAIL_DROPPED)
        decide_outcome(delivery);
    metric_add(&mails, outcome_names[delivery->outcome], 1);
    if (delivery->outcome != MAIL_RETURNED)
        LOG_LINE(reason ? "warning" : "info", "mail",
                 LOG_TEXT("outcome", outcome_names[delivery->outcome]),
                 LOG_TEXT("requestId", delivery->request_id),
                 LOG_TEXT("orderId", delivery->order_id), LOG_TEXT("mailId", delivery->mail.id),
                 LOG_TEXT("reason", reason), {0});
    note_server_health(delivery);
    record(context);
}

static void attempt_on_worker(void *context)
{
    struct delivery *delivery = context;
    const struct mail *mail = &delivery->mail;
    struct buffer message = {0};

    if (!mail->to || (mail->text.attaches_tickets && mail->text.order->ticket_count == 0))
        delivery->outcome = MAIL_DROPPED; /* its reason or its tickets went while it waited */
    else if (mail_encode(&message, mail))
        delivery->result = smtp_send(delivery->mailer->smtp, mail->to, &message);
    else
        delivery->result =
            (struct smtp_result){SMTP_REJECTED, .reason = "The tickets could not be drawn."};
    buffer_free(&message);
}

static void set_deadline(struct job *job)
{
    smtp_set_deadline(((struct mailer *)job->context)->smtp, job->lease_ends_ms);
}

static void begin(struct job *job, const struct rows *rows, size_t row)
{
    struct delivery *delivery = arena_new(job->arena, struct delivery);
    struct mailer *mailer = mailers;
    const char *contents = rows_text(rows, row, "contents");
    /* An address that release 0.1.0 stored may fail to parse. It then goes as it is. */
    struct email to = {.wire = job_text(job, rows, row, "email")};

    if (to.wire)
        email_parse(job->arena, to.wire, &to);
    while (mailer->is_busy)
        mailer++;
    mailer->is_busy = true;
    job->context = mailer;
    *delivery = (struct delivery){
        .job = job,
        .mailer = mailer,
        .request_id = job_text(job, rows, row, "request_id"),
        .attempts = rows_integer(rows, row, "attempts"),
        .began_ms = clock_steady_ms(),
        .order_id = job_text(job, rows, row, "order_id"),
        .mail = {job->id, &mail_from, to.wire},
        .next_record = timer_in(job->arena, record, delivery),
    };
    if (contents)
        delivery->mail.text = mail_text_write(job->arena, contents);
    set_deadline(job);
    worker_run(attempt_on_worker, on_attempted, delivery);
}

static size_t max_running(void)
{
    if (clock_steady_ms() < paused_until_ms)
        return 0;
    return pause_ms ? 1 : mailer_count;
}

/* Another replica may have sent the mail, and then this one never sees the server recover. */
static void clear_paused_gauge(void)
{
    metric_set(&smtp_paused, NULL, 0);
}

static struct job_queue due_mails = {
    .lease = {"lease_mails", .sql = "SELECT * FROM lease_mails($1, $2, $3, $4)"},
    .begin = begin,
    .max_running = max_running,
    .on_idle = clear_paused_gauge,
    .renew = {"renew_leases", "SELECT * FROM renew_leases($1, $2, $3)", .urgent = true},
    .on_renewed = set_deadline,
};

static void on_mails_owed(void *job, enum query_status status, const struct rows *rows)
{
    if (!order_job_may_go_on(job, status))
        return;
    if (rows_integer(rows, 0, "added"))
        jobs_wake(&due_mails);
    order_job_finish(job, rows_text(rows, 0, "added") != NULL);
}

static void record_owed_mails(struct order_job *job)
{
    struct query *query = query_new(&owe_mails);

    query_add(query, job->order_id);
    query_add(query, job->request_id);
    postgres_send(intake_pool, query, on_mails_owed, job);
}

void sender_start(void)
{
    static const char *const topics[] = {TOPIC_TICKET_READY, TOPIC_TICKET_VOIDED,
                                         TOPIC_REFUND_REQUESTED, NULL};

    intake_pool = postgres_start(&(struct postgres_options){
        .name = "intake", .connections = 2, .max_waiting = 1024, .max_wait_ms = 5000});
    order_feed_start("email-service", topics, intake_pool, record_owed_mails);
    if (!*smtp_url_setting.text) {
        log_warning("ONSALE_SMTP_URL is not set, so mail waits in the database");
        return;
    }
    mailer_count = (size_t)smtp_connections_setting.number;
    const struct postgres_options options = {
        .name = "sender", .connections = 3, .max_waiting = mailer_count + 2, .max_wait_ms = 5000};

    for (size_t i = 0; i < mailer_count; i++)
        mailers[i].smtp = smtp_new();
    clear_paused_gauge();
    jobs_start(&due_mails, postgres_start(&options));
}

bool sender_stop(void)
{
    bool has_left_the_group = consumer_close();

    for (size_t i = 0; i < mailer_count; i++)
        smtp_set_deadline(mailers[i].smtp, 0);
    return jobs_wind_down() && has_left_the_group;
}
