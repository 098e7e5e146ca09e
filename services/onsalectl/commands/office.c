/* The box office: issuing orders and guest lists, saving their tickets, and invoices. */
#include <glib.h>
#include <stdlib.h>

#include "common/core/random.h"
#include "common/core/text.h"
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

#define MAX_LIST_SIZE ((size_t)1 << 20)
#define MAX_PARTY 1000
#define TICKET_TRIES 40
#define TICKET_PAUSE_US 250000

static struct flag issue_flags[] = {
    {"tiers", "LIST", .help = "how many of each, such as adult=2,child=1"},
    {"key", "TEXT", .help = "any text; a repeat with the same one issues nothing more"},
    {"dry-run", NULL, .help = "only say which places it would get, and their total"},
    {"payment", "WAY", "comp, cash, card or invoice", .field = "payment", .required = true},
    {"seats", "LIST", "seat ids, which may be blocked", .field = "seats", .is_list = true},
    {"quantity", "N", "the best places for so many", .min = 1, .max = MAX_PARTY,
     .field = "quantity"},
    {"section", "NAME", "only there", .field = "section"},
    {"split", NULL, "apart, if they cannot sit together", .field = "split"},
    {"accessible", NULL, "with a wheelchair place", .field = "accessible"},
    {"slot", "SLOT", "such as 2027-03-28T10:00, with --tiers", .field = "slot"},
    {"blocked", NULL, "from the blocked places", .field = "blocked"},
    {"pass-waitlist", NULL, "even if the waiting list has first claim", .field = "passWaitlist"},
    {"waive-fee", NULL, "without the fee", .field = "waiveFee"},
    {"code", "CODE", "a promo code", .field = "code"},
    {"name", "NAME", "whom it is for", .field = "name"},
    {"email", "ADDRESS", "where the tickets are mailed", .field = "email"},
    {"language", "TAG", "of the tickets and the mail, such as ja", .field = "language"},
    {"note", "TEXT", "kept for staff", .field = "note"},
    {"reference", "TEXT", "the card terminal's or the till's", .field = "reference"},
    {"due", "TIME", "an invoice's, such as 2027-03-01T17:00:00+01:00", .field = "dueAt"},
    {0},
};

static struct flag guest_flags[] = {
    {"dry-run", NULL, "only say who would get what", .field = "dryRun"},
    {"blocked", NULL, "from the blocked places, unless a line says no", .field = "blocked"},
    {"pass-waitlist", NULL, "even if the waiting list has first claim", .field = "passWaitlist"},
    {"list", "NAME", "a second list, whose guests may be on another too", .field = "list"},
    {"ignore", "LIST", "the headings of columns to pass over", .field = "ignore"},
    {"encoding", "NAME", "if it is not UTF-8, such as Windows-1252", .field = "encoding"},
    {0},
};

static struct flag order_filters[] = {
    {"name", "TEXT", "only those with this in their name", .field = "name"},
    {"payment", "WAY", "only comp, cash, card or invoice", .field = "payment"},
    {0},
};

static struct flag invoice_filters[] = {
    {"event", "ID", "only this event's", .field = "event"},
    {0},
};

static struct flag pay_flags[] = {
    {"reference", "TEXT", "the bank's", .field = "reference"},
    {"amount", "AMOUNT", .help = "what came in, such as 49.50, to check it against the total"},
    {0},
};

static const struct flag *const tiers_flag = &issue_flags[0];
static const struct flag *const key_flag = &issue_flags[1];
static const struct flag *const quote_flag = &issue_flags[2];
static const struct flag *const amount_flag = &pay_flags[1];

static const struct column order_columns[] = {
    {"REFERENCE", "reference", CELL_TEXT},
    {"ORDER", "orderId", CELL_TEXT},
    {"PAYMENT", "payment", CELL_TEXT},
    {"STATUS", "status", CELL_TEXT},
    {"TOTAL", "total", CELL_MONEY},
    {"NAME", "name", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},
    {"NOTE", "note", CELL_TEXT},
    {0},
};

static const struct column invoice_columns[] = {
    {"REFERENCE", "reference", CELL_TEXT}, {"ORDER", "orderId", CELL_TEXT},
    {"EVENT", "eventId", CELL_TEXT},       {"DUE", "dueAt", CELL_TEXT},
    {"TOTAL", "total", CELL_MONEY},        {"NAME", "name", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},         {0},
};

static const struct column guest_columns[] = {
    {"LINE", "line", CELL_COUNT},       {"NAME", "name", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},      {"RESULT", "result", CELL_TEXT},
    {"PLACES", "quantity", CELL_COUNT}, {"SECTION", "section", CELL_TEXT},
    {"SEATS", "seats", CELL_TEXT},      {"SLOT", "slot", CELL_TEXT},
    {"ORDER", "orderId", CELL_TEXT},    {0},
};

static struct currency quoted_in;

static void say_issued(struct arena *arena, const struct admin_call *call)
{
    const json_t *order = call->reply;

    order_say(arena, call);
    if (text_equal(text_in(order, "status"), "PAID") &&
        json_is_null(json_object_get(order, "email")))
        say("\nIt has no address. Save its tickets with: onsalectl office tickets %s tickets.pdf",
            text_in(order, "reference"));
}

static void say_quote(struct arena *arena, const struct admin_call *call)
{
    static const struct column places[] = {
        {"SECTION", "section", CELL_TEXT}, {"SEAT", "seat", CELL_TEXT},
        {"SLOT", "slot", CELL_TEXT},       {"TIER", "tier", CELL_TEXT},
        {"PRICE", "price", CELL_MONEY},    {0},
    };
    static const struct column total[] = {{"TOTAL", "total", CELL_MONEY}, {0}};

    say_rows(arena, places, &quoted_in, json_object_get(call->reply, "items"));
    say_rows(arena, total, &quoted_in, call->reply);
    say("Nothing was issued.");
}

static void add_tiers(struct arena *arena, json_t *body, struct fault *fault)
{
    json_t *tiers = json_object();
    int64_t party = 0;
    const json_t *items = flag_items(arena, tiers_flag, fault);

    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *item = json_string_value(json_array_get(items, i));
        const char *equals = strrchr(item, '=');
        int64_t count = 0;

        if (!equals || !text_to_integer(equals + 1, strlen(equals + 1), &count))
            fault_set(fault, "--tiers has `%s`, which is not like adult=2", item);
        else if (json_object_getn(tiers, item, equals - item))
            fault_set(fault, "--tiers names `%.*s` twice", (int)(equals - item), item);
        else
            json_object_setn_new(tiers, item, equals - item, json_integer(count));
        party += count > 0 ? least(count, MAX_PARTY + 1) : 0;
    }
    json_object_set_new(body, "tiers", tiers);
    if (!json_object_get(body, "seats") && !json_object_get(body, "slot") &&
        !json_object_get(body, "quantity"))
        json_object_set_new(body, "quantity", json_integer(party));
}

static enum exit_code issue(struct arena *arena, const char *const *operands)
{
    struct fault fault = {0};
    json_t *body = json_keep_in(arena, json_object());
    char new_key[UUID_TEXT_SIZE];

    flags_set_members(arena, issue_flags, body, &fault);
    if (tiers_flag->text)
        add_tiers(arena, body, &fault);
    if (key_flag->text && (!*key_flag->text || check_one_line(key_flag->text)))
        fault_set(&fault, "--key must be one line of text");
    if (fault.found)
        return fail(EXIT_USAGE, "%s", fault.text);
    if (quote_flag->number) {
        struct admin_call quote = {"POST", operands[0], "/quote", .json = body, .say = say_quote};
        enum exit_code found = currency_fetch(arena, operands[0], &quoted_in);

        return found == EXIT_DONE ? admin_show(arena, &quote) : found;
    }
    random_uuid(new_key);
    struct admin_call post = {"POST",
                              operands[0],
                              "/orders",
                              .json = body,
                              .idempotency_key = key_flag->text ? key_flag->text : new_key,
                              .say = say_issued};
    enum exit_code code = admin_show(arena, &post);

    if (code == EXIT_UNKNOWN)
        fprintf(stderr, "To be sure of only one order, repeat it with --key '%s'\n",
                post.idempotency_key);
    return code;
}

static void say_guests(struct arena *arena, const struct admin_call *post)
{
    const json_t *guests = json_object_get(post->reply, "guests");
    json_int_t places = 0;
    size_t added = 0;

    for (size_t i = 0; i < json_array_size(guests); i++) {
        bool is_new = text_equal(text_in(json_array_get(guests, i), "result"), "added");

        added += is_new;
        places += is_new * count_in(json_array_get(guests, i), "quantity");
    }
    say_rows(arena, guest_columns, NULL, guests);
    say("New guests: %zu, with %lld places. On the list already: %zu.", added, places,
        json_array_size(guests) - added);
    if (json_is_true(json_object_get(post->reply, "dryRun")))
        say("This was a dry run: nothing was issued.");
}

static enum exit_code send_guests(struct arena *arena, const char *const *operands)
{
    struct fault fault = {0};
    const struct buffer *file = input_read(arena, operands[1], MAX_LIST_SIZE, &fault);

    if (!file)
        return fail(EXIT_USAGE, "%s", fault.text);
    return admin_show(arena, &(struct admin_call){
                                 "POST", operands[0], "/guest-list", flags_json(arena, guest_flags),
                                 .media_type = "text/csv", .body = file->size ? file->data : "",
                                 .body_size = file->size, .say = say_guests});
}

/* Tickets are signed a moment after their order is paid, so it waits for that. */
static enum exit_code download(struct arena *arena, const json_t *order, FILE *sink)
{
    bool is_paid = text_equal(text_in(order, "status"), "PAID");

    for (int tries = 1;; tries++) {
        struct admin_call get = {
            "GET",
            .below = arena_format(arena, "/orders/%s/tickets.pdf", text_in(order, "orderId")),
            .may_conflict = is_paid && tries < TICKET_TRIES,
            .is_public = true,
            .order_key = text_in(order, "orderKey"),
            .csv_sink = sink};
        enum exit_code code = admin_send(arena, &get);

        if (code != EXIT_DONE || get.was_streamed)
            return code;
        g_usleep(TICKET_PAUSE_US);
    }
}

static enum exit_code fetch_order(struct arena *arena, const char *order, struct admin_call *get)
{
    enum exit_code code = order_locate(arena, &order);

    *get = (struct admin_call){"GET", .below = arena_format(arena, "/orders/%s", order)};
    return code == EXIT_DONE ? admin_send(arena, get) : code;
}

static enum exit_code save_tickets(struct arena *arena, const char *const *operands)
{
    struct admin_call get;
    enum exit_code code = fetch_order(arena, operands[0], &get);
    g_autoptr(GError) error = NULL;
    char *pdf = NULL;
    size_t size = 0;

    if (code != EXIT_DONE)
        return code;
    FILE *sink = open_memstream(&pdf, &size);

    ASSERT(sink);
    code = download(arena, get.reply, sink);
    fclose(sink);
    /* Only its owner may read it, since the codes admit whoever has them. */
    if (code == EXIT_DONE &&
        !g_file_set_contents_full(operands[1], pdf, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                  0600, &error))
        code = fail(EXIT_USAGE, "cannot write %s: %s", operands[1], error->message);
    free(pdf);
    if (code == EXIT_DONE) {
        say("The tickets are in %s.", operands[1]);
        output_document(get.reply);
    }
    return code;
}

static enum exit_code list_orders(struct arena *arena, const char *const *operands)
{
    static const struct listing orders = {"orders", order_filters, order_columns,
                                          "The box office has issued no such order."};

    return listing_show(arena, &orders, operands[0]);
}

static enum exit_code list_invoices(struct arena *arena, UNUSED const char *const *operands)
{
    static const struct listing open = {"invoices", invoice_filters, invoice_columns,
                                        "No invoice is open."};

    return listing_show(arena, &open, NULL);
}

static enum exit_code change_invoice(struct arena *arena, const char *method, const char *id,
                                     const char *action, const json_t *body)
{
    enum exit_code code = order_locate(arena, &id);
    struct admin_call call = {method, .below = arena_format(arena, "/invoices/%s%s", id, action),
                              .json = body, .say = say_issued};

    return code == EXIT_DONE ? admin_show(arena, &call) : code;
}

static enum exit_code pay(struct arena *arena, const char *const *operands)
{
    json_t *body = flags_json(arena, pay_flags);
    struct fault fault = {0};
    struct admin_call get;
    enum exit_code code = fetch_order(arena, operands[0], &get);

    if (code != EXIT_DONE)
        return code;
    json_object_set_new(body, "amount",
                        amount_argument(amount_flag->name, amount_flag->text,
                                        text_in(get.reply, "currency"), &fault));
    if (fault.found)
        return fail(EXIT_USAGE, "%s", fault.text);
    return change_invoice(arena, "POST", text_in(get.reply, "orderId"), "/pay", body);
}

static enum exit_code move(struct arena *arena, const char *const *operands)
{
    return change_invoice(arena, "PATCH", operands[0], "",
                          json_keep_in(arena, json_pack("{ss}", "dueAt", operands[1])));
}

static enum exit_code cancel(struct arena *arena, const char *const *operands)
{
    return change_invoice(arena, "DELETE", operands[0], "", NULL);
}

const struct command office_issue_command = {
    .name = "office issue",
    .summary = "Issues a complimentary, cash, card or invoice order.",
    .details =
        "Give --seats, --quantity, --slot, or only --tiers. The line, the limit and the sale's "
        "opening times do not apply.\n\n"
        "  onsalectl office issue summer --payment cash --seats A-1-1,A-1-2\n"
        "  onsalectl office issue summer --payment comp --quantity 2 --blocked",
    .operands = {{"ID", .check = check_event_id}},
    .flags = {issue_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = issue,
};

const struct command office_guests_command = {
    .name = "office guests",
    .summary = "Issues tickets to each guest of a CSV file.",
    .details = "FILE has columns such as name, email, quantity, seats, section, tier, slot and "
               "note. It is all or nothing, and faulty lines are listed. Sending it again issues "
               "only its new guests.",
    .operands = {{"ID", .check = check_event_id}, {.name = "FILE"}},
    .flags = {guest_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = send_guests,
};

const struct command office_list_command = {
    .name = "office list",
    .summary = "Lists the orders that the box office has issued for an event.",
    .operands = {{"ID", .check = check_event_id}},
    .flags = {order_filters, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list_orders,
};

const struct command office_tickets_command = {
    .name = "office tickets",
    .summary = "Saves any paid order's tickets as a PDF.",
    .operands = {{"ORDER", .check = check_order}, {.name = "FILE"}},
    .flags = {url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = save_tickets,
};

const struct command invoices_list_command = {
    .name = "invoices list",
    .summary = "Lists the open invoices.",
    .flags = {invoice_filters, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list_invoices,
};

const struct command invoices_pay_command = {
    .name = "invoices pay",
    .summary = "Records an invoice's payment, and issues its tickets.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {pay_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = pay,
};

const struct command invoices_move_command = {
    .name = "invoices move",
    .summary = "Moves an open invoice's due date.",
    .details = "TIME is like 2027-03-01T17:00:00+01:00.",
    .operands = {{"ORDER", .check = check_order}, {"TIME", .check = check_one_line}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = move,
};

const struct command invoices_cancel_command = {
    .name = "invoices cancel",
    .summary = "Cancels an unpaid invoice, and gives its places back.",
    .operands = {{"ORDER", .check = check_order}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = cancel,
};
