/*
 * POST /admin/events/{id}/guest-list. Each line of the file is rewritten as the body of one order,
 * and is read and issued as that would be.
 *
 * A line's idempotency key is made of its guest, and not of the file. So a list can be sent again
 * after it has grown or been sorted, and only the new guests get tickets.
 */
#include <glib.h>
#include <stdlib.h>

#include "services/booking-service/inventory/inventory.h"
#include "services/booking-service/office/issue.h"
#include "services/booking-service/orders/orders.h"

#define MAX_GUESTS 1000
#define MAX_LIST_NAME_SIZE 100
#define MAX_IGNORE_SIZE 4096

/* The first heading of each is its field in an order's body, except for `tier`. */
static const struct table_column columns[] = {
    {.headings = {"name", "guest", "guest name", "full name"}},
    {.headings = {"email", "email address", "mail"}},
    {.headings = {"quantity", "qty", "tickets", "places"}, .is_count = true},
    {.headings = {"seats", "seat"}},
    {.headings = {"section", "area"}},
    {.headings = {"tier", "ticket type"}},
    {.headings = {"slot"}},
    {.headings = {"note", "notes", "comment", "comments"}},
    {.headings = {"language"}},
    {.headings = {"payment"}},
    {.headings = {"blocked"}},
    {.headings = {"accessible"}},
    {.headings = {"split"}},
    {.headings = {NULL}},
};

/* A hold's refusals, in the words of a file. Any particulars follow. */
static const struct {
    const char *outcome, *message;
} line_faults[] = {
    {"seat_unavailable", "Choose others for these seats, which are taken or on an earlier line:"},
    {"unknown_seat", "Take the ids from the event's seat list, which lacks these:"},
    {"unknown_tier", "The `tier` is not sold for these places. Give one of these, if any:"},
    {"tier_rule", "The `tier` is not sold for these places. Choose places that meet its rule:"},
    {"not_enough_places", "There is no room left for this party. Ask for fewer or elsewhere, or "
                          "put yes under `split` or `blocked`."},
    {"not_enough_blocked", "Too few blocked places are left for this party. Block more, or put "
                           "yes under `split`."},
    {"idempotency_key_reused",
     "This guest is on the list already, with other details. Put the line back as it was, or "
     "send it under another `list` to give them more tickets."},
};

struct options {
    const char *list;
    bool blocked;
    bool passes_list; /* no part of a line, so that a guest is known with it and without */
    json_t *seen;     /* how many lines each guest has had */
};

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));

    return text ? text : "";
}

static void add_fault(json_t *errors, const json_t *row, const char *message, const char *reason,
                      const char *column)
{
    char *valid = g_utf8_make_valid(message, -1); /* a fault's text may have been cut short */

    json_array_append_new(errors, json_pack("{sO ss ss ss*}", "line", json_object_get(row, "line"),
                                            "message", valid, "reason", reason, "column", column));
    g_free(valid);
}

static int compare_lines(const void *a, const void *b)
{
    return (int)(json_integer_value(json_object_get(*(json_t *const *)a, "line")) -
                 json_integer_value(json_object_get(*(json_t *const *)b, "line")));
}

/* Each stage finds its own faults, so they are put back in the file's order. */
static void reply_faults(struct request *request, const json_t *errors)
{
    size_t count = json_array_size(errors);
    json_t **items = arena_alloc(request->arena, count * sizeof(json_t *));
    json_t *sorted = json_keep_in(request->arena, json_array());

    for (size_t i = 0; i < count; i++)
        items[i] = json_array_get(errors, i);
    qsort((void *)items, count, sizeof(json_t *), compare_lines);
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, items[i]);
    reply_problem_with(request, &problem_invalid_request, "errors",
                       json_text_in(request->arena, sorted),
                       "The guest list has %zu %s, so nothing was issued. Mend the lines in "
                       "`errors`, and send it again. The first: %s",
                       count, count == 1 ? "fault" : "faults", text_of(items[0], "message"));
}

static const char *word_refusal(struct arena *arena, const json_t *refusal)
{
    const char *outcome = text_of(refusal, "outcome");

    for (size_t i = 0; i < COUNT_OF(line_faults); i++) {
        if (text_equal(outcome, line_faults[i].outcome))
            return text_trim((char *)arena_format(arena, "%s %s", line_faults[i].message,
                                                  text_of(refusal, "particulars")));
    }
    return issue_refusal_text(outcome);
}

static void refuse_lines(struct request *request, const json_t *refusals)
{
    json_t *errors = json_keep_in(request->arena, json_array());
    size_t index;
    json_t *refusal;

    json_array_foreach (refusals, index, refusal) {
        const char *outcome = text_of(refusal, "outcome");

        add_fault(errors, refusal, word_refusal(request->arena, refusal),
                  text_equal(outcome, "idempotency_key_reused") ? "guest_changed" : outcome, NULL);
    }
    reply_faults(request, errors);
}

/* Turns a yes or a no into JSON's. Other words stay, for the order's reader to refuse. */
static void convert_flag(json_t *body, const char *name)
{
    const char *text = text_of(body, name);

    if (g_regex_match_simple("^(y|yes|true|1|x)$", text, G_REGEX_CASELESS, 0))
        json_object_set_new(body, name, json_true());
    else if (g_regex_match_simple("^(n|no|false|0)$", text, G_REGEX_CASELESS, 0))
        json_object_del(body, name);
}

static json_t *split_seats(const char *cell)
{
    char **ids = g_strsplit_set(cell, ",;", -1);
    json_t *seats = json_array();

    for (char **id = ids; *id; id++) {
        if (*g_strstrip(*id))
            json_array_append_new(seats, json_string(*id));
    }
    g_strfreev(ids);
    return seats;
}

/* A row has one `tier`, and its `quantity` may stand beside its `seats` or its `slot`. */
static void convert_places(struct fields *row, json_t *body)
{
    bool has_seats = json_object_get(body, "seats");
    const char *tier = text_of(row->object, "tier");
    char slot[sizeof "2027-03-28T10:00:00x"];

    if (has_seats)
        json_object_set_new(body, "seats", split_seats(text_of(body, "seats")));
    int64_t named = (int64_t)json_array_size(json_object_get(body, "seats"));
    int64_t quantity = field_integer(row, "quantity", 1, MAX_PLACES_IN_A_HOLD, named ? named : 1);

    json_object_set_new(body, "quantity", json_integer(quantity));
    json_object_del(body, "tier");
    if (*tier)
        json_object_set_new(body, "tiers", json_pack("{sI}", tier, (json_int_t)quantity));
    if (has_seats) {
        if (quantity != named)
            field_fault(row, "quantity", "must be the number of `seats`, or be left empty");
        json_object_del(body, "quantity");
        json_object_del(body, "section"); /* a seat's id says that, and these two */
        json_object_del(body, "accessible");
        json_object_del(body, "split");
    } else if (json_object_get(body, "slot")) {
        if (!*tier)
            field_fault(row, "tier", "must be given with a `slot`, such as adult");
        json_object_del(body, "quantity");
        /* A spreadsheet writes 2027-03-28 10:00:00. */
        g_strlcpy(slot, text_of(body, "slot"), sizeof slot);
        if (strlen(slot) == sizeof slot - 2 && g_str_has_suffix(slot, ":00"))
            *strrchr(slot, ':') = '\0';
        json_object_set_new(body, "slot", json_string(g_strdelimit(slot, " ", 'T')));
    }
}

/* It has a line break, which no Idempotency-Key header can have. */
static const char *key_of(struct arena *arena, const struct options *options, const json_t *row)
{
    char *guest = g_utf8_casefold(arena_format(arena, "%s\n%s\n%s", options->list,
                                               text_of(row, "name"), text_of(row, "email")),
                                  -1);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, guest, -1);
    json_int_t nth = json_integer_value(json_object_get(options->seen, digest)) + 1;
    const char *key = arena_format(arena, "%s\n%lld", digest, nth);

    json_object_set_new(options->seen, digest, json_integer(nth));
    g_free(digest);
    g_free(guest);
    return key;
}

static bool is_named(const json_t *row)
{
    return json_object_get(row, "name") || json_object_get(row, "email");
}

static json_t *read_guest(struct request *request, const struct options *options, json_t *row,
                          struct fault *fault)
{
    json_t *body = json_keep_in(request->arena, json_copy(row));
    struct fields cells = fields_of(row, "", fault);
    struct fields fields = fields_of(body, "", fault);

    if (!is_named(row))
        fault_set(fault, "The line has no `name` and no `email`. Give one, or delete the line.");
    json_object_del(body, "line");
    json_object_update_missing_new(
        body, json_pack("{ss ss}", "payment", "comp", "blocked", options->blocked ? "yes" : "no"));
    convert_flag(body, "blocked");
    convert_flag(body, "accessible");
    convert_flag(body, "split");
    convert_places(&cells, body);
    json_t *order = office_order_read(request, &fields, key_of(request->arena, options, row),
                                      options->passes_list);

    if (!fault->found)
        fields_refuse_unknown(&fields);
    json_object_set(order, "line", json_object_get(row, "line"));
    return order;
}

static const char *reply_of(const struct issue *issue, const char *guests)
{
    return arena_format(issue->request->arena, "{\"dryRun\":%s,\"guests\":%s}",
                        issue->dry_run ? "true" : "false", guests);
}

void admin_issue_guest_list(struct request *request)
{
    struct arena *arena = request->arena;
    struct fields *query =
        body_fields(request, request_event_id(request) ? request_query(request) : NULL);

    if (!query)
        return;
    if (!request_is_csv(request)) {
        reply_problem(request, &problem_unsupported_media_type,
                      "Send the file itself as the body, with `Content-Type: text/csv`.");
        return;
    }
    const struct table_format format = {columns, MAX_GUESTS, query_encoding(query),
                                        field_text(query, "ignore", MAX_IGNORE_SIZE)};
    const char *list = field_text(query, "list", MAX_LIST_NAME_SIZE);
    const struct options options = {list ? list : "", query_flag(query, "blocked"),
                                    query_flag(query, "passWaitlist"),
                                    json_keep_in(arena, json_object())};
    struct issue *issue = request_new(request, struct issue);

    *issue = (struct issue){request,
                            json_keep_in(arena, json_array()),
                            query_flag(query, "dryRun"),
                            200,
                            refuse_lines,
                            .reply_of = reply_of};
    if (!request_fields_sound(request, query))
        return;
    json_t *errors;
    const json_t *rows = table_read(arena, &request->body, &format, &errors);
    size_t index;
    json_t *row;

    json_array_foreach (rows, index, row) {
        struct fault fault = {0};

        json_array_append(issue->orders, read_guest(request, &options, row, &fault));
        if (fault.found && *fault.field)
            add_fault(errors, row, fault.text, "bad_cell",
                      g_str_has_prefix(fault.field, "tiers") ? "tier" : fault.field);
        else if (fault.found)
            add_fault(errors, row, fault.text, is_named(row) ? "seats_and_slot" : "no_guest", NULL);
    }
    if (json_array_size(errors))
        reply_faults(request, errors);
    else if (!json_array_size(rows))
        reply_problem(request, &problem_invalid_request,
                      "The guest list has a header and no guests. Add a line for each.");
    else
        issue_send(issue);
}
