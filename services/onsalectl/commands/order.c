/* Orders as staff see them, and the money that waits for the operator: refunds and reversals. */
#include <glib.h>

#include "common/core/ids.h"
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

#define REFERENCE_LENGTH 8

static struct flag find_flags[] = {
    {"search", "TEXT", "part of an address, a name, a reference, a ticket or a payment",
     .field = "q"},
    {"email", "ADDRESS", "the buyer's or a friend's, in any letter case or spelling",
     .field = "email"},
    {"customer", "SUB", "the buyer's id", .field = "customer"},
    {"payment", "ID", "the provider's id of one of its payments", .field = "payment"},
    {"event", "ID", "only this event's", .field = "event"},
    {0},
};

static struct flag refund_flags[] = {
    {"ticket", "LIST", "only the tickets with these ids", .field = "ticketIds", .is_list = true},
    {"reason", "TEXT", "kept with the order; the buyer does not see it", .field = "reason"},
    {"pay-out", NULL, "owe their price; --no-pay-out only voids them", .field = "payOut"},
    {"keep-fee", NULL, "owe their price less the fee", .field = "keepFee"},
    {"resell", NULL, "also free the places of tickets that have come in", .field = "resell"},
    {"only-if-valid", NULL, "refuses if one of the tickets is void already",
     .field = "onlyIfValid"},
    {0},
};

static struct flag move_flags[] = {
    {"slot", "SLOT", "the new one, such as 2027-03-28T10:00", .field = "slot", .required = true},
    {"pass-waitlist", NULL, "even if the waiting list has first claim", .field = "passWaitlist"},
    {0},
};

static struct flag resend_flags[] = {
    {"email", "ADDRESS", "a new address, which ends the old link and the unused codes",
     .field = "email"},
    {0},
};

static struct flag rename_flags[] = {
    {"ticket", "N", "which ticket: the number at the end of its reference", .min = 1, .max = 1000,
     .required = true},
    {"name", "NAME", "whom it is for", .required = true},
    {0},
};

static struct flag list_flags[] = {
    {"event", "ID", "only this event's", .field = "event"},
    {0},
};

static struct flag settle_flags[] = {
    {"reference", "TEXT", "the provider's id for the payout", .field = "reference"},
    {"amount-paid", "N",
     "what was paid, in minor units, if a reversal has changed the refund since",
     .max = MAX_JSON_INTEGER, .field = "amountPaid"},
    {"only-if-due", NULL, "refuses if it is settled already", .field = "onlyIfDue"},
    {0},
};

static const struct column order_columns[] = {
    {"REFERENCE", "reference", CELL_TEXT}, {"ORDER", "orderId", CELL_TEXT},
    {"EVENT", "eventId", CELL_TEXT},       {"STATUS", "status", CELL_TEXT},
    {"TOTAL", "total", CELL_MONEY},        {"CUSTOMER", "customerId", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},         {"ORDERED", "createdAt", CELL_TEXT},
    {"NAME", "name", CELL_TEXT},           {0},
};

static const struct column office_columns[] = {
    {"BOX OFFICE", "payment", CELL_TEXT},
    {"DUE", "dueAt", CELL_TEXT},
    {"ITS REFERENCE", "paymentReference", CELL_TEXT},
    {"NOTE", "note", CELL_TEXT},
    {0},
};

static const struct column refund_columns[] = {
    {"REFUND", "id", CELL_TEXT},
    {"ORDER", "orderId", CELL_TEXT},
    {"AMOUNT", "amount", CELL_MONEY},
    {"REASON", "reason", CELL_TEXT},
    {"PROVIDER", "provider", CELL_TEXT},
    {"PAYMENT", "paymentId", CELL_TEXT},
    {"SETTLED", "settledAt", CELL_TEXT},
    {"WITHHELD", "withheld", CELL_MONEY},
    {"FEE KEPT", "feeKept", CELL_MONEY},
    {"LAST ERROR", "lastError", CELL_TEXT},
    {0},
};

static const struct column due_columns[] = {
    {"REFUND", "id", CELL_TEXT},
    {"ORDER", "orderId", CELL_TEXT},
    {"AMOUNT", "amount", CELL_MONEY},
    {"REASON", "reason", CELL_TEXT},
    {"PROVIDER", "provider", CELL_TEXT},
    {"PAYMENT", "paymentId", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},
    {"NAME", "name", CELL_TEXT},
    {"SINCE", "createdAt", CELL_TEXT},
    {"LAST ERROR", "lastError", CELL_TEXT},
    {0},
};

static const struct column reversal_columns[] = {
    {"REVERSAL", "id", CELL_TEXT},
    {"ORDER", "orderId", CELL_TEXT},
    {"AMOUNT", "amount", CELL_MONEY},
    {"KIND", "kind", CELL_TEXT},
    {"REFERENCE", "reference", CELL_TEXT},
    {"PAYMENT", "paymentId", CELL_TEXT},
    {"RECEIVED", "receivedAt", CELL_TEXT},
    {"RESTORED", "restoredAt", CELL_TEXT},
    {0},
};

static const struct column void_columns[] = {
    {"VOIDED", "voidedAt", CELL_TEXT},
    {"CAUSE", "cause", CELL_TEXT},
    {"REASON", "reason", CELL_TEXT},
    {"TICKETS", "ticketIds", CELL_TEXT},
    {0},
};

static const struct column replaced_columns[] = {
    {"REPLACED TICKET", "ticketId", CELL_TEXT},
    {0},
};

static const struct column transfer_columns[] = {
    {"TRANSFER", "transferId", CELL_TEXT},
    {"STATUS", "status", CELL_TEXT},
    {"TO", "email", CELL_TEXT},
    {"TICKETS", "references", CELL_TEXT},
    {"SINCE", "changedAt", CELL_TEXT},
    {0},
};

static const struct column place_columns[] = {
    {"REFERENCE", "reference", CELL_TEXT},
    {"TICKET", "ticketId", CELL_TEXT},
    {"STATUS", "status", CELL_TEXT},
    {"SECTION", "section", CELL_TEXT},
    {"SEAT", "seat", CELL_TEXT},
    {"SLOT", "slot", CELL_TEXT},
    {"TIER", "tier", CELL_TEXT},
    {"PRICE", "price", CELL_MONEY},
    {"USED", "usedAt", CELL_TEXT},
    {"NAME", "name", CELL_TEXT},
    {0},
};

static const struct column part_columns[] = {
    {"RECEIPT", "number", CELL_TEXT},
    {"FACE VALUE", "faceValue", CELL_MONEY},
    {"DISCOUNT", "discount", CELL_MONEY},
    {"FEES", "fee", CELL_MONEY},
    {"TAX", "tax", CELL_MONEY},
    {"CODE", "code", CELL_TEXT},
    {0},
};

static const struct column payment_columns[] = {
    {"PAYMENT", "paymentId", CELL_TEXT},
    {"PROVIDER", "provider", CELL_TEXT},
    {"AMOUNT", "amount", CELL_MONEY},
    {"OUTCOME", "outcome", CELL_TEXT},
    {"REASON", "reason", CELL_TEXT},
    {"RECEIVED", "receivedAt", CELL_TEXT},
    {0},
};

static const struct column mail_columns[] = {
    {"MAIL", "kind", CELL_TEXT},
    {"STATUS", "status", CELL_TEXT},
    {"SENT", "sentAt", CELL_TEXT},
    {0},
};

static const struct column scan_columns[] = {
    {"LET IN", "at", CELL_TEXT},       {"TICKET", "ticketId", CELL_TEXT},
    {"GATE", "gate", CELL_TEXT},       {"BY", "staff", CELL_TEXT},
    {"WAY", "way", CELL_TEXT},         {"RESULT", "result", CELL_TEXT},
    {"UNDONE", "undoneAt", CELL_TEXT}, {0},
};

/* Each item, joined with its ticket once there is one. */
static const json_t *places_of(struct arena *arena, const json_t *order)
{
    json_t *places = json_keep_in(arena, json_deep_copy(json_object_get(order, "items")));
    size_t index;
    json_t *place;

    json_array_foreach (places, index, place) {
        json_object_update(place, json_array_get(json_object_get(order, "tickets"), index));
        json_object_set(place, "currency", json_object_get(order, "currency"));
        json_object_set(place, "name", json_array_get(json_object_get(order, "names"), index));
    }
    return places;
}

/* One row: the parts of the order's total, which an unpaid order has too. */
static const json_t *parts_of(struct arena *arena, const json_t *order)
{
    json_t *parts = json_keep_in(arena, json_copy((json_t *)order));
    const json_t *items = json_object_get(order, "items");

    json_object_set(parts, "number", json_object_get(json_object_get(order, "receipt"), "number"));
    for (const struct column *part = part_columns; part->heading; part++) {
        json_int_t sum = 0;

        if (part->kind != CELL_MONEY)
            continue;
        for (size_t i = 0; i < json_array_size(items); i++)
            sum += json_integer_value(json_object_get(json_array_get(items, i), part->member));
        json_object_set_new(parts, part->member, json_integer(sum));
    }
    return json_keep_in(arena, json_pack("[O]", parts));
}

static void say_part(struct arena *arena, const struct column *columns, const json_t *rows)
{
    if (json_array_size(rows))
        say("%s", "");
    say_rows(arena, columns, NULL, rows);
}

void order_say(struct arena *arena, const struct admin_call *call)
{
    const json_t *order = call->reply;

    say_rows(arena, order_columns, NULL, order);
    if (json_object_get(order, "payment"))
        say_part(arena, office_columns, json_keep_in(arena, json_pack("[O]", order)));
    say_part(arena, place_columns, places_of(arena, order));
    say_part(arena, part_columns, parts_of(arena, order));
    say_part(arena, payment_columns, json_object_get(order, "payments"));
    say_part(arena, refund_columns, json_object_get(order, "refunds"));
    say_part(arena, reversal_columns, json_object_get(order, "reversals"));
    say_part(arena, void_columns, json_object_get(order, "voids"));
    say_part(arena, replaced_columns, json_object_get(order, "replacedTickets"));
    say_part(arena, transfer_columns, json_object_get(order, "transfers"));
    say_part(arena, mail_columns, json_object_get(order, "mails"));
    say_part(arena, scan_columns, json_object_get(order, "scans"));
}

static void say_refund(struct arena *arena, const struct admin_call *call)
{
    say_rows(arena, refund_columns, NULL, call->reply);
}

static void say_reversal(struct arena *arena, const struct admin_call *call)
{
    say_rows(arena, reversal_columns, NULL, call->reply);
}

static const char *check_order_or_ticket(const char *text)
{
    return uuid_is_valid(text) || reference_is_valid(text)
               ? NULL
               : "must be an order's id, or a reference such as 7K3M-9QX2";
}

/* Whoever names one ticket would not expect all the order's to be refunded. */
const char *check_order(const char *text)
{
    size_t length = 0;

    for (const char *at = text; *at; at++)
        length += g_ascii_isalnum(*at);
    return reference_is_valid(text) && length > REFERENCE_LENGTH
               ? "is one ticket's reference. Give its order's, which lacks the last number"
               : check_order_or_ticket(text);
}

enum exit_code order_locate(struct arena *arena, const char **order)
{
    if (uuid_is_valid(*order))
        return EXIT_DONE;
    struct admin_call get = {"GET", .below = "/orders",
                             .query = json_keep_in(arena, json_pack("{ss}", "reference", *order))};
    enum exit_code code = admin_send(arena, &get);
    const json_t *found = json_array_get(json_object_get(get.reply, "orders"), 0);

    if (code != EXIT_DONE)
        return code;
    if (!found)
        return fail(EXIT_REFUSED, "no order has the reference %s; check it with the buyer", *order);
    *order = text_in(found, "orderId");
    return EXIT_DONE;
}

static enum exit_code send_to_order(struct arena *arena, const char *method, const char *order,
                                    const char *action, const json_t *body)
{
    enum exit_code code = order_locate(arena, &order);
    struct admin_call call = {method, .below = arena_format(arena, "/orders/%s%s", order, action),
                              .json = body, .say = order_say};

    return code == EXIT_DONE ? admin_show(arena, &call) : code;
}

static enum exit_code find(struct arena *arena, const char *const *operands)
{
    static const struct listing orders = {"orders", find_flags, order_columns, "No order matches."};
    bool has_filter = json_object_size(flags_json(arena, find_flags)) > 0;

    if (has_filter == (operands[0] != NULL))
        return fail(
            EXIT_USAGE,
            "give either ORDER, or any of --search, --email, --customer, --payment and --event");
    if (has_filter)
        return listing_show(arena, &orders, NULL);
    return send_to_order(arena, "GET", operands[0], "", NULL);
}

static enum exit_code post(struct arena *arena, const char *path, const struct flag *flags,
                           void (*say_reply)(struct arena *arena, const struct admin_call *call))
{
    return admin_show(arena,
                      &(struct admin_call){"POST", .below = path, .json = flags_json(arena, flags),
                                           .say = say_reply});
}

static enum exit_code refund(struct arena *arena, const char *const *operands)
{
    return send_to_order(arena, "POST", operands[0], "/refund", flags_json(arena, refund_flags));
}

static enum exit_code move(struct arena *arena, const char *const *operands)
{
    return send_to_order(arena, "POST", operands[0], "/move", flags_json(arena, move_flags));
}

static enum exit_code resend(struct arena *arena, const char *const *operands)
{
    return send_to_order(arena, "POST", operands[0], "/resend", flags_json(arena, resend_flags));
}

static enum exit_code resend_transfer(struct arena *arena, const char *const *operands)
{
    return send_to_order(arena, "POST", operands[0],
                         arena_format(arena, "/transfers/%s/resend", operands[1]), NULL);
}

static enum exit_code withdraw_transfer(struct arena *arena, const char *const *operands)
{
    return send_to_order(arena, "POST", operands[0],
                         arena_format(arena, "/transfers/%s/withdraw", operands[1]), NULL);
}

static enum exit_code rename_ticket(struct arena *arena, const char *const *operands)
{
    json_t *names = json_array();
    const json_t *body = json_keep_in(arena, json_pack("{so}", "names", names));

    for (int64_t earlier = 1; earlier < rename_flags[0].number; earlier++)
        json_array_append_new(names, json_null());
    if (json_array_append_new(names, json_string(rename_flags[1].text)) != 0)
        return fail(EXIT_USAGE, "--name must be text in UTF-8");
    return send_to_order(arena, "PUT", operands[0], "/names", body);
}

static enum exit_code settle(struct arena *arena, const char *const *operands)
{
    return post(arena, arena_format(arena, "/refunds/%s/settle", operands[0]), settle_flags,
                say_refund);
}

static enum exit_code dismiss(struct arena *arena, const char *const *operands)
{
    return post(arena, arena_format(arena, "/reversals/%s/dismiss", operands[0]),
                (const struct flag[]){{0}}, say_reversal);
}

static enum exit_code list_refunds(struct arena *arena, UNUSED const char *const *operands)
{
    static const struct listing due = {"refunds", list_flags, due_columns, "No refund is due."};

    return listing_show(arena, &due, NULL);
}

static enum exit_code list_reversals(struct arena *arena, UNUSED const char *const *operands)
{
    static const struct listing flagged = {"reversals", list_flags, reversal_columns,
                                           "No reversal is flagged."};

    return listing_show(arena, &flagged, NULL);
}

const struct command order_find_command = {
    .name = "order find",
    .summary = "Shows an order, or searches for orders.",
    .details =
        "ORDER is its id, its reference, or a ticket's reference. An order is shown with its "
        "tickets and their ids, the parts of its total, its payments, refunds and mails.",
    .operands = {{"ORDER", check_order_or_ticket, .optional = true}},
    .flags = {find_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = find,
};

const struct command order_refund_command = {
    .name = "order refund",
    .summary = "Voids an order's tickets, frees their places, and owes their price.",
    .details = "It cannot be undone. A repeat owes nothing more, and what a chargeback has taken "
               "is not owed. "
               "The place of a ticket that has come in stays off sale, unless you give --resell.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {refund_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = refund,
};

const struct command order_move_command = {
    .name = "order move",
    .summary = "Moves a timed-entry order to another slot.",
    .details = "The event's deadline does not apply, and no money changes hands. The old codes "
               "stop working, and the new tickets are mailed.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {move_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = move,
};

const struct command order_resend_command = {
    .name = "order resend",
    .summary = "Mails an order's tickets again.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {resend_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = resend,
};

const struct command transfer_resend_command = {
    .name = "transfer resend",
    .summary = "Mails a friend their offer or their tickets again.",
    .details = "`order find` shows an order's transfers.",
    .operands = {{"ORDER", .check = check_order}, {"TRANSFER", .check = check_uuid}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = resend_transfer,
};

const struct command transfer_withdraw_command = {
    .name = "transfer withdraw",
    .summary = "Ends an offer, or takes a friend's tickets back to the buyer.",
    .details = "The friend's unused codes die, and the buyer is mailed new ones.",
    .operands = {{"ORDER", .check = check_order}, {"TRANSFER", .check = check_uuid}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = withdraw_transfer,
};

const struct command order_rename_command = {
    .name = "order rename",
    .summary = "Changes the name on a ticket.",
    .details = "Its code stays the same, and no mail is sent.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {rename_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = rename_ticket,
};

const struct command refunds_list_command = {
    .name = "refunds list",
    .summary = "Lists the refunds that are due.",
    .flags = {list_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list_refunds,
};

const struct command refunds_settle_command = {
    .name = "refunds settle",
    .summary = "Records a refund as paid out.",
    .details = "It moves no money. Where several people pay refunds by hand, settle with "
               "--only-if-due first, and pay only if that succeeds.",
    .operands = {{"REFUND", .check = check_uuid}},
    .flags = {settle_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = settle,
};

const struct command reversals_list_command = {
    .name = "reversals list",
    .summary = "Lists the chargebacks and outside refunds that need a look.",
    .details = "Each took back only part of a payment, or money that was refunded too.",
    .flags = {list_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list_reversals,
};

const struct command reversals_dismiss_command = {
    .name = "reversals dismiss",
    .summary = "Takes a reversal off `reversals list`.",
    .details = "Its tickets stay as they are, and its money still counts against later refunds.",
    .operands = {{"REVERSAL", .check = check_uuid}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = dismiss,
};
