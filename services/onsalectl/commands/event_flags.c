/* The server judges the values, so that its rules are written once. */
#include "services/onsalectl/commands/event_flags.h"

#include "common/core/text.h"
#include "services/onsalectl/commands/owner.h"

#define MAX_TEXT_FILE_SIZE ((size_t)64 << 10)

struct flag event_flags[] = {
    {"draft", .help = "keep it from the public until `event publish`"},
    {"currency", "CODE", "an ISO 4217 code, such as EUR", .field = "currency"},
    {"time-zone", "ZONE", "such as Europe/Berlin", .field = "timeZone"},
    {"starts-at", "TIME", "when it starts, such as 2027-06-01T20:00:00+02:00", .field = "startsAt"},
    {"doors-at", "TIME", "when the doors open", .field = "doorsAt"},
    {"ends-at", "TIME", "when it ends, if not six hours after it starts", .field = "endsAt"},
    {"venue", "NAME", "where it takes place", .field = "venue.name"},
    {"venue-address", "TEXT", "on one line", .field = "venue.address"},
    {"description", "TEXT", .help = "what the event's page says of it"},
    {"description-file", "FILE", .help = "the same, with a blank line between paragraphs"},
    {"terms", "TEXT", .help = "the terms of sale"},
    {"terms-file", "FILE", .help = "the same, from a file of plain text"},
    {"resale-notice", "TEXT", .help = "a ban on resale, shown at the sale and on each ticket"},
    {"language", "TAG", .help = "the description, terms and notice are in this one, such as ja"},
    {"seller", "NAME", "who sells the tickets", .field = "seller.name"},
    {"seller-address", "TEXT", "on one line", .field = "seller.address"},
    {"tax-number", "TEXT", "the seller's", .field = "seller.taxNumber"},
    {"tiers", "LIST", .help = "ticket types, such as adult,child=-50%,senior=-5,infant=0"},
    {"fee", "AMOUNT", .help = "a fee on each ticket, such as 2.50"},
    {"fee-percent", "PERCENT", .help = "a fee as a share of each ticket's price"},
    {"tax-name", "TEXT", "such as VAT", .field = "tax.name"},
    {"tax-percent", "PERCENT", .help = "the tax's rate, such as 23"},
    {"tax-included", NULL, "prices include the tax; --no-tax-included adds it",
     .field = "tax.included"},
    {"hold-seconds", "N", "how long places are held for payment", .max = INT32_MAX,
     .field = "holdSeconds"},
    {"entry-grace", "MINUTES", "how early or late a slot's visitors may enter", .max = 1440,
     .field = "entryGraceMinutes"},
    {"transfers", NULL, "fans may give tickets away, or --no-transfers",
     .field = "transfers.enabled"},
    {"transfers-until", "TIME", "when transfers end", .field = "transfers.until"},
    {"exchanges", NULL, "visitors may change their slot, or --no-exchanges",
     .field = "exchanges.enabled"},
    {"exchanges-until", "HOURS", "how long before a visit changes and own refunds end", .max = 8760,
     .field = "exchanges.untilHoursBefore"},
    {"own-refunds", NULL, "fans may cancel for themselves, or --no-own-refunds",
     .field = "exchanges.refunds"},
    {"waitlist", NULL, "keep a waiting list once it sells out, or --no-waitlist",
     .field = "waitlist.enabled"},
    {"offer-seconds", "N", "how long a fan on the list has to take an offer", .max = INT32_MAX,
     .field = "waitlist.offerSeconds"},
    {"returns", NULL, "fans may hand tickets back for the list, or --no-returns",
     .field = "waitlist.returns"},
    {"names", NULL, "each ticket needs a name, or --no-names", .field = "names.required"},
    {"names-until", "TIME", "until when fans may change a name", .field = "names.until"},
    {"codes-at", "TIME", "hold the tickets' codes back until then", .field = "codesAt"},
    {"codes-before", "HOURS", "or until this long before the show or the slot", .max = 8760,
     .field = "codesHoursBefore"},
    {"queue", NULL, "sell through the waiting room, or --no-queue", .field = "queue.enabled"},
    {0},
};

static const struct flag *flag_named(const char *name)
{
    const struct flag *flag = event_flags;

    while (!text_equal(flag->name, name))
        ASSERT((++flag)->name);
    return flag;
}

/* Each of the next two returns a new reference, or NULL. */

/* A tier that the event has keeps its name and its rules, which only a --file can give. */
static json_t *read_tier(char *item, const json_t *known, const char *currency, struct fault *fault)
{
    const char *id = text_trim(strsep(&item, "="));
    char *price = item ? text_trim(item) : NULL;
    json_t *tier = json_pack("{ss}", "id", id);

    for (size_t i = 0; i < json_array_size(known); i++) {
        if (json_equal(json_object_get(json_array_get(known, i), "id"),
                       json_object_get(tier, "id")))
            json_object_update(tier, json_array_get(known, i));
    }
    json_object_del(tier, "price");
    json_object_del(tier, "percentOff");
    json_object_del(tier, "amountOff");
    if (!price || !strpbrk(price, "-%")) {
        json_object_set_new(tier, "price", amount_argument("tiers", price, currency, fault));
    } else if (*price != '-') {
        fault_set(fault, "--tiers gives %s `%s`. Write a reduction as -50%% or -5", id, price);
    } else if (price[strlen(price) - 1] == '%') {
        price[strlen(price) - 1] = '\0';
        json_object_set_new(tier, "percentOff", percent_read("tiers", price + 1, fault));
    } else {
        json_object_set_new(tier, "amountOff",
                            amount_argument("tiers", price + 1, currency, fault));
    }
    return tier;
}

/* `name` is that of the flag, and `before` the setting as it is stored. */
static json_t *read_text(struct arena *arena, const char *name, const char *path, json_t *before,
                         struct fault *fault)
{
    const char *text = flag_named(name)->text;
    const char *language = flag_named("language")->text;
    const char *file = path ? input_read_text(arena, path, MAX_TEXT_FILE_SIZE, fault) : NULL;

    if (text && path)
        fault_set(fault, "give --%s or --%s-file, and not both", name, name);
    if (file)
        text = text_trim(arena_copy_text(arena, file));
    if (!text)
        return NULL;
    /* What every language was shown so far stays for the others, which fall back on English. */
    json_t *words = !language ? json_string(text)
                              : json_pack("{sO* ss}", "en", json_is_string(before) ? before : NULL,
                                          language, text);

    if (!words)
        fault_set(fault, "the %s must be plain text in UTF-8", name);
    return words;
}

bool event_flags_need_stored(void)
{
    return flag_named("fee")->text || flag_named("tiers")->text || flag_named("language")->text;
}

static const json_t *latest(const json_t *settings, const json_t *stored, const char *name)
{
    return json_object_get(json_object_get(settings, name) ? settings : stored, name);
}

void event_flags_complete(struct arena *arena, json_t *settings, const json_t *stored,
                          struct fault *fault)
{
    const char *currency = json_string_value(latest(settings, stored, "currency"));
    const json_t *items = flag_items(arena, flag_named("tiers"), fault);
    json_t *tiers = json_array_size(items) ? json_array() : NULL;
    const struct flag *draft = flag_named("draft");

    setting_set(settings, "published", draft->text ? json_boolean(!draft->number) : NULL, fault);
    setting_set(settings, "fees.percent",
                percent_read("fee-percent", flag_named("fee-percent")->text, fault), fault);
    setting_set(settings, "tax.percent",
                percent_read("tax-percent", flag_named("tax-percent")->text, fault), fault);
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_append_new(
            tiers, read_tier(arena_copy_text(arena, json_string_value(json_array_get(items, i))),
                             latest(settings, stored, "tiers"), currency, fault));
    setting_set(settings, "tiers", tiers, fault);
    setting_set(settings, "fees.perTicket",
                amount_argument("fee", flag_named("fee")->text, currency, fault), fault);
    setting_set(settings, "description",
                read_text(arena, "description", flag_named("description-file")->text,
                          json_object_get(stored, "description"), fault),
                fault);
    setting_set(settings, "terms",
                read_text(arena, "terms", flag_named("terms-file")->text,
                          json_object_get(stored, "terms"), fault),
                fault);
    setting_set(
        settings, "resaleNotice",
        read_text(arena, "resale-notice", NULL, json_object_get(stored, "resaleNotice"), fault),
        fault);
    if (flag_named("language")->text && !json_object_get(settings, "description") &&
        !json_object_get(settings, "terms") && !json_object_get(settings, "resaleNotice"))
        fault_set(fault,
                  "--language is that of a --description, --terms or a --resale-notice: give one");
}
