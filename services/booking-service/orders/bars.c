/* The operator's routes against touts: ending their orders and barring them, and lifting a bar. */
#include "common/core/email.h"
#include "common/core/ids.h"
#include "common/tokens/customer.h"
#include "services/booking-service/orders/orders.h"

#define MAX_KEPT_ORDERS 1000

static const struct statement bar = {"bar",
                                     .sql = "SELECT * FROM bar($1, $2, $3, $4, $5, $6, $7, $8)"};
static const struct statement lift = {"lift_bar", .sql = "SELECT * FROM lift_bar($1)"};

static bool is_one_line(const char *text)
{
    return text_is_printable(text, strlen(text));
}

static const struct query_parameter by_text = {"q",
                                               "must be part of an address or of a customer's id",
                                               .is_valid = is_one_line},
                                    after = {"after", AFTER_MEND, .min = 1,
                                             .max = MAX_JSON_INTEGER};

const struct document bar_list = {{"list_bars", .sql = "SELECT list_bars($1, $2, $3) AS document"},
                                  .parameters = {&by_text, &after, &limit_parameter}};

static const struct refusal refusals[] = {
    {"no_line", 404, "not_found", NULL,
     "`from` names no event or tour that your key may work on, so nothing was changed."},
    {"needs_line", 403, "not_your_event", NULL,
     "Your key is for some events only, so it cannot bar from all. Name one of them in `from`."},
    {"unknown_order", 422, "invalid_request", NULL,
     "`keepOrders` names orders that are not this customer's or this address's, so nothing was "
     "changed. Take the ids from a dry run."},
    {"no_bar", 404, "not_found", NULL, "There is no such bar. GET /admin/bars lists them."},
    {0},
};

static void on_barred(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;

    if (!query_succeeded(request, status))
        return;
    size_t order_count = rows_count(rows) - 1;
    const char *body = rows_text(rows, order_count, "body");

    if (!reply_refusal(request, refusals, rows_text(rows, order_count, "outcome"), body))
        gate_refund_each(request->arena, rows, order_count, reply_send_prepared,
                         reply_prepare(request, 200, body));
}

/* As a SQL array. */
static const char *read_kept_orders(struct fields *fields, struct arena *arena)
{
    const json_t *given = field_array(fields, "keepOrders", 0, MAX_KEPT_ORDERS);
    struct buffer *ids = buffer_in(arena);

    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *text = json_string_value(json_array_get(given, i));
        const char *id = text ? uuid_normalize(arena, text) : NULL;

        if (!id)
            field_fault(fields, "keepOrders", "must hold `orderId`s; item %zu is not one", i);
        sql_array_add(ids, id);
    }
    return json_array_size(given) ? sql_array_text(ids) : NULL;
}

/* Whom to bar is in the body, since proxies log paths. */
void admin_bar(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));

    if (!fields)
        return;
    const char *customer_id = field_text(fields, "customerId", MAX_CUSTOMER_ID_SIZE);
    const char *email = field_email(request->arena, fields, "email");
    const char *line_id = field_text(fields, "from", EVENT_ID_SIZE);
    const char *kept_orders = read_kept_orders(fields, request->arena);
    bool pays_out = field_bool(fields, "payOut", true);
    bool keeps_given = field_bool(fields, "keepGiven", false);
    bool dry_run = field_bool(fields, "dryRun", false);

    if (!customer_id && !email)
        field_fault(fields, "customerId", "or `email` must say whom to bar");
    /* Elsewhere null means absent, but here a caller's slip could not be undone. */
    if (json_is_null(json_object_get(fields->object, "dryRun")))
        field_fault(fields, "dryRun", "must be true or false");
    if (json_is_null(json_object_get(fields->object, "from")))
        field_fault(fields, "from", "must be an event's or a tour's id; leave it out for all");
    if (!request_fields_sound(request, fields))
        return;
    struct query *query = query_of(
        &bar, customer_id, email ? email_spellings(request->arena, email) : NULL, line_id,
        sql_bool(pays_out), sql_bool(keeps_given), kept_orders, sql_bool(dry_run), request->id);

    admin_send(request, query, on_barred, request);
}

void admin_lift_bar(struct request *request)
{
    const char *id = request->parameters[0];

    action_send(request, query_of(&lift, is_one_line(id) ? id : NULL), refusals);
}
