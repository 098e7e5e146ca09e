/* The operator's routes for orders: finding them, the staff view of one, and erasing a buyer. */
#include "common/core/email.h"
#include "common/core/ids.h"
#include "common/core/random.h"
#include "common/core/text.h"
#include "common/tokens/customer.h"
#include "services/booking-service/orders/orders.h"

#define MAX_SEARCH_SIZE 500

static bool is_printable(const char *text)
{
    return text_is_printable(text, strlen(text));
}

static bool is_search_text(const char *text)
{
    return is_printable(text) && strlen(text) <= MAX_SEARCH_SIZE;
}

static const struct query_parameter by_text = {"q", "must be one line of at most 500 bytes",
                                               is_search_text, .convert = email_spellings};
static const struct query_parameter by_reference = {
    "reference", "must be an order's, such as 7K3M-9QX2, or a ticket's, such as 7K3M-9QX2-1",
    .is_valid = reference_is_valid};
static const struct query_parameter by_customer = {"customer", "must be a customer's id",
                                                   .is_valid = is_printable},
                                    by_payment = {"payment", "must be a payment's id",
                                                  .is_valid = is_printable},
                                    by_email = {"email", "must be an address, with any + as %2B",
                                                email_is_searchable, .convert = email_spellings};

const struct document found_orders = {
    {"find_orders", .sql = "SELECT find_orders($1, $2, $3, $4, $5, $6, $7, $8) AS document"},
    {&event_parameter, &by_customer, &by_email, &by_payment, &by_reference, &after_uuid_parameter,
     &limit_parameter, &by_text},
    UNKNOWN_EVENT_FILTER,
    &pools.search};

static const struct statement show_staff_view = {
    "show_staff_view", .sql = "SELECT body, CASE WHEN body IS NULL THEN 'no_order' END AS outcome "
                              "FROM (SELECT (SELECT order_staff_view(o) FROM orders o "
                              "WHERE id = $1 AND may_work_on_order($1)) AS body) found"};
static const struct statement erase = {"erase",
                                       .sql = "SELECT * FROM erase($1, $2, $3, $4, $5, $6)"};

static const struct refusal refusals[] = {
    NO_ORDER_REFUSAL,
    {"limit_in_force", 409, NULL, "events",
     "Nothing was erased: the customer has tickets that count for `events`, which are still on "
     "sale, and could "
     "buy past the limit. Ask again once those have closed, or allow that with `waiveLimit` "
     "(onsalectl's --waive-limit)."},
    {"barred", 409, NULL, NULL,
     "Nothing was erased: the customer or the address is barred from buying, and an erasure would "
     "lift that. Lift the bar first, or allow it with `waiveLimit` (onsalectl's --waive-limit)."},
    {"order_payable", 409, NULL, "until",
     "Nothing was erased: an order can still be paid, and its tickets would reach nobody. Ask "
     "again after `until`."},
    {"mail_under_way", 409, NULL, NULL,
     "Nothing was erased: a mail to the address is being sent. Ask again in a few seconds."},
    {0},
};

void admin_show_order(struct request *request)
{
    action_send(request, query_of(&show_staff_view, request_uuid(request)), refusals);
}

/* Whom to erase is in the body, since proxies log paths. */
void admin_erase(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));

    if (!fields)
        return;
    const char *customer_id = field_text(fields, "customerId", MAX_CUSTOMER_ID_SIZE);
    const char *email = field_text(fields, "email", MAX_EMAIL_SIZE);
    const char *order_id = field_text(fields, "orderId", UUID_TEXT_SIZE);
    bool dry_run = field_bool(fields, "dryRun", false);
    bool waive_limit = field_bool(fields, "waiveLimit", false);

    if (email && !email_is_searchable(email))
        field_fault(fields, "email", "must be an address, such as fan@example.com");
    if (order_id && !uuid_is_valid(order_id))
        field_fault(fields, "orderId", "must be the id of an order of the box office");
    if (!customer_id && !email && !order_id)
        field_fault(fields, "customerId", "or `email` or `orderId` must say whom to erase");
    /* Elsewhere null means absent, but here a caller's slip could not be undone. */
    if (json_is_null(json_object_get(fields->object, "dryRun")))
        field_fault(fields, "dryRun", "must be true or false");
    if (!request_fields_sound(request, fields))
        return;
    struct query *query =
        query_of(&erase, customer_id, email ? email_spellings(request->arena, email) : NULL,
                 sql_bool(dry_run), sql_bool(waive_limit), request->id, order_id);

    action_send(request, query, refusals);
}
