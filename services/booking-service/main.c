#include "common/config/public_url.h"
#include "common/http/cors.h"
#include "common/http/limits.h"
#include "common/http/service.h"
#include "common/http/sign_in.h"
#include "common/postgres/jobs.h"
#include "common/redis/redis.h"
#include "common/tokens/access_code.h"
#include "common/tokens/keys.h"
#include "common/tokens/pass.h"
#include "common/tokens/webhook.h"
#include "services/booking-service/actions/actions.h"
#include "services/booking-service/ballots/ballots.h"
#include "services/booking-service/changes/changes.h"
#include "services/booking-service/db/db.h"
#include "services/booking-service/door/door.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/exchanges/exchanges.h"
#include "services/booking-service/inventory/inventory.h"
#include "services/booking-service/lines/lines.h"
#include "services/booking-service/offers/offers.h"
#include "services/booking-service/office/office.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/payments/payments.h"
#include "services/booking-service/pricing/pricing.h"
#include "services/booking-service/rehearsals/rehearsals.h"
#include "services/booking-service/reports/reports.h"
#include "services/booking-service/sites/sites.h"
#include "services/booking-service/staff/staff.h"
#include "services/booking-service/tickets/tickets.h"
#include "services/booking-service/tours/tours.h"
#include "services/booking-service/transfers/transfers.h"

/* The rest of a row, for a route that only reads: cached for anyone, or exact for the operator. */
#define DISPLAY(display) display_show, .argument = &(display), .quiet = true
#define ADMIN_DOCUMENT(document) document_show, .argument = &(document)

/* The rows that events, tours and sites each have. */
/* clang-format off */
#define ADMIN_LINE_ROUTES(path, kind, list)                                                        \
    {"GET", path, admin_list, &viewer_guard, .argument = &(list)},                                 \
    {"GET", path "/{id}", admin_show_line, &viewer_guard, .argument = &(kind)},                    \
    {"PUT", path "/{id}", admin_put_line, &manager_guard, .argument = &(kind)},                    \
    {"PATCH", path "/{id}", admin_patch_line, &manager_guard, .argument = &(kind)},                \
    {"DELETE", path "/{id}", admin_delete_line, &manager_guard, .argument = &(kind)},              \
    {"GET", path "/{id}/trend", admin_show_trend, &viewer_guard, .argument = &(kind)},             \
    {"GET", path "/{id}/stats", admin_show_stats, &viewer_guard, .argument = &(kind), .quiet = true}
#define ADMIN_CODE_ROUTES(path, kind, list)                                                        \
    {"GET", path "/{id}/codes", ADMIN_DOCUMENT(list), .guard = &manager_guard},                    \
    {"POST", path "/{id}/codes", admin_add_codes, &manager_guard, .argument = &(kind),             \
     .max_body_size = MAX_CODE_LIST_SIZE},                                                         \
    {"POST", path "/{id}/codes/end", admin_end_codes, &manager_guard, .argument = &(kind),         \
     .max_body_size = MAX_CODE_LIST_SIZE}
#define BALLOT_ROUTES(path, kind, display)                                                         \
    {"GET", path "/{id}/ballot", DISPLAY(display)},                                                \
    {"GET", path "/{id}/ballot/entries.txt", ballot_send_list, .argument = (kind)},                \
    {"PUT", path "/{id}/ballot/entry", ballot_put_entry, .argument = (kind)},                      \
    {"GET", path "/{id}/ballot/entry", ballot_show_entry, .argument = (kind), .quiet = true},      \
    {"DELETE", path "/{id}/ballot/entry", ballot_withdraw_entry, .argument = (kind)}
#define ADMIN_BALLOT_ROUTES(path, kind)                                                            \
    {"GET", path "/{id}/ballot", admin_show_ballot, &viewer_guard, (kind), .quiet = true},         \
    {"PUT", path "/{id}/ballot", admin_put_ballot, &manager_guard, .argument = (kind)},            \
    {"DELETE", path "/{id}/ballot", admin_remove_ballot, &manager_guard, .argument = (kind)},      \
    {"PUT", path "/{id}/ballot/value", admin_type_ballot_value, &manager_guard, .argument = (kind)}
/* clang-format on */

/* It is searched from the top, so the subjects that a sale calls most come first. */
static struct route routes[] = {
    /* orders/ */
    {"POST", "/events/{id}/holds", .handle = hold_create},
    {"GET", "/orders/{id}", order_show, .quiet = true},
    {"PATCH", "/orders/{id}", .handle = order_change_email},
    {"DELETE", "/orders/{id}", .handle = order_release},
    {"POST", "/events/{id}/prices", .handle = hold_show_prices},
    {"GET", "/orders", .handle = order_list_own},
    {"POST", "/order-reminders", .handle = order_ask_reminder},
    {"POST", "/events/{id}/waitlist", waitlist_join, .quiet = true},
    {"GET", "/events/{id}/waitlist", waitlist_show, .quiet = true},
    {"DELETE", "/events/{id}/waitlist", .handle = waitlist_leave},
    {"POST", "/confirmations", .handle = address_confirm},
    {"GET", "/admin/orders", ADMIN_DOCUMENT(found_orders), .guard = &support_guard},
    {"GET", "/admin/orders/{id}", admin_show_order, .guard = &support_guard},
    {"POST", "/admin/erasures", admin_erase, .guard = &owner_guard},
    {"GET", "/admin/bars", ADMIN_DOCUMENT(bar_list), .guard = &support_guard},
    {"POST", "/admin/bars", admin_bar, .guard = &manager_guard},
    {"DELETE", "/admin/bars/{id}", admin_lift_bar, .guard = &manager_guard},

    /* exchanges/ */
    {"POST", "/orders/{id}/exchange", .handle = order_exchange},
    {"POST", "/admin/orders/{id}/move", admin_move_order, .guard = &box_office_guard},

    /* payments/ */
    {"POST", "/orders/{id}/checkout", checkout_begin, .priority = PRIORITY_HIGH},
    {"POST", "/orders/{id}/confirm", notice_receive, .priority = PRIORITY_VITAL},
    {"POST", "/orders/{id}/refund", .handle = order_refund},
    {"POST", "/admin/orders/{id}/refund", admin_refund_order, .guard = &box_office_guard},
    {"GET", "/admin/refunds", ADMIN_DOCUMENT(due_refunds), .guard = &support_guard},
    {"POST", "/admin/refunds/{id}/settle", admin_settle_refund, .guard = &box_office_guard},
    {"GET", "/admin/reversals", ADMIN_DOCUMENT(flagged_reversals), .guard = &support_guard},
    {"POST", "/admin/reversals/{id}/dismiss", admin_dismiss_reversal, .guard = &manager_guard},

    /* inventory/ */
    {"GET", "/events/{id}/availability", DISPLAY(availability)},
    {"GET", "/events/{id}/availability/seats", DISPLAY(seat_bits)},
    {"GET", "/events/{id}/map", DISPLAY(public_map)},
    {"GET", "/events/{id}/seats", DISPLAY(public_seats)},
    {"GET", "/events/{id}/slots", DISPLAY(public_slots)},
    {"GET", "/events/{id}/calendar", DISPLAY(calendar)},
    {"GET", "/events/{id}/prices", DISPLAY(price_list)},
    {"GET", "/admin/events/{id}/availability", ADMIN_DOCUMENT(availability.document),
     .guard = &viewer_guard, .quiet = true},
    {"GET", "/admin/events/{id}/calendar", ADMIN_DOCUMENT(operator_calendar),
     .guard = &viewer_guard},
    {"GET", "/admin/events/{id}/seats", ADMIN_DOCUMENT(operator_seats), .guard = &viewer_guard},
    {"PUT", "/admin/events/{id}/seats", admin_put_seats, .guard = &manager_guard,
     .max_body_size = MAX_SEAT_FILE_SIZE},
    {"GET", "/admin/events/{id}/seats.csv", admin_export, .argument = &seats_csv,
     .guard = &manager_guard},
    {"GET", "/admin/events/{id}/seating", ADMIN_DOCUMENT(seating), .guard = &viewer_guard,
     .quiet = true},
    {"PATCH", "/admin/events/{id}/sections", admin_reprice_section, .guard = &manager_guard},
    {"POST", "/admin/events/{id}/areas", admin_add_area, .guard = &manager_guard},
    {"PATCH", "/admin/events/{id}/areas", admin_change_area, .guard = &manager_guard},
    {"POST", "/admin/events/{id}/blocks", admin_change_blocks, .guard = &manager_guard,
     .max_body_size = MAX_SEAT_LIST_SIZE},
    {"GET", "/admin/events/{id}/slots", ADMIN_DOCUMENT(operator_slots), .guard = &viewer_guard},
    {"POST", "/admin/events/{id}/slots", admin_add_slots, .guard = &manager_guard},
    {"POST", "/admin/events/{id}/delete-slots", admin_delete_slots, .guard = &manager_guard},
    {"PATCH", "/admin/events/{id}/slots", admin_change_range, .guard = &manager_guard},
    {"PATCH", "/admin/events/{id}/slots/{slot}", admin_change_slot, .guard = &manager_guard},
    {"PATCH", "/admin/events/{id}/days/{date}", admin_change_day, .guard = &manager_guard},

    /* events/ */
    {"GET", "/events", DISPLAY(event_list)},
    {"GET", "/events/{id}", DISPLAY(one_event)},
    {"GET", "/events/{id}/picture", DISPLAY(event_picture)},
    ADMIN_LINE_ROUTES("/admin/events", event_kind, all_events),
    {"GET", "/admin/events/{id}/picture", admin_get_picture, .guard = &viewer_guard},
    {"PUT", "/admin/events/{id}/picture", admin_put_picture, .guard = &manager_guard,
     .max_body_size = MAX_PICTURE_SIZE, .size_mend = PICTURE_MEND},
    {"DELETE", "/admin/events/{id}/picture", admin_delete_picture, .guard = &manager_guard},

    /* tours/ and sites/ */
    {"GET", "/tours/{id}", DISPLAY(one_tour)},
    {"GET", "/sites/{id}", DISPLAY(one_site)},
    ADMIN_LINE_ROUTES("/admin/tours", tour_kind, all_tours),
    ADMIN_LINE_ROUTES("/admin/sites", site_kind, all_sites),

    /* pricing/ */
    ADMIN_CODE_ROUTES("/admin/events", event_kind, event_codes),
    ADMIN_CODE_ROUTES("/admin/tours", tour_kind, tour_codes),
    ADMIN_CODE_ROUTES("/admin/sites", site_kind, site_codes),

    /* tickets/ */
    {"GET", "/orders/{id}/tickets.pdf", .handle = order_download},
    {"GET", "/orders/{id}/receipt.pdf", .handle = order_download_receipt},
    {"GET", "/orders/{id}/tickets/{ticketId}/qr.svg", ticket_show_qr, .quiet = true},
    {"PUT", "/orders/{id}/names", .handle = order_set_names},
    {"PUT", "/admin/orders/{id}/names", admin_set_names, .guard = &support_guard},
    {"GET", "/ticket-keys", DISPLAY(ticket_keys)},
    {"POST", "/admin/orders/{id}/resend", admin_resend_mail, .guard = &support_guard},
    {"GET", "/admin/parked", ADMIN_DOCUMENT(parked_work), .guard = &manager_guard},
    {"POST", "/admin/parked/{id}/replay", admin_replay_parked, .guard = &manager_guard},
    {"DELETE", "/admin/parked/{id}", admin_discard_parked, .guard = &manager_guard},

    /* offers/returns.c */
    {"POST", "/orders/{id}/returns", .handle = returns_hand_back},
    {"DELETE", "/orders/{id}/returns", .handle = returns_take_back},

    /* transfers/ */
    {"POST", "/orders/{id}/transfers", .handle = transfer_offer},
    {"DELETE", "/orders/{id}/transfers/{transferId}", .handle = transfer_withdraw},
    {"POST", "/transfers/accept", .handle = transfer_accept},
    {"POST", "/transfers/decline", .handle = transfer_decline},
    {"GET", "/transfers/me", transfer_show, .quiet = true},
    {"PUT", "/transfers/me/names", .handle = transfer_set_names},
    {"GET", "/transfers/me/tickets.pdf", .handle = transfer_download},
    {"GET", "/transfers/me/tickets/{ticketId}/qr.svg", transfer_show_qr, .quiet = true},
    {"POST", "/admin/orders/{id}/transfers/{transferId}/resend", admin_manage_transfer,
     &support_guard, .argument = "resend"},
    {"POST", "/admin/orders/{id}/transfers/{transferId}/withdraw", admin_manage_transfer,
     &box_office_guard, .argument = "withdraw"},

    /* ballots/ */
    BALLOT_ROUTES("/events", "event", event_ballot),
    BALLOT_ROUTES("/tours", "tour", tour_ballot),
    ADMIN_BALLOT_ROUTES("/admin/events", "event"),
    ADMIN_BALLOT_ROUTES("/admin/tours", "tour"),

    /* door/ */
    {"POST", "/events/{id}/checkins", check_in, .guard = &door_guard},
    {"POST", "/events/{id}/checkins/offline", door_take_offline_scans, .guard = &door_guard,
     .max_body_size = MAX_OFFLINE_BATCH_SIZE},
    {"GET", "/events/{id}/door-list", ADMIN_DOCUMENT(door_list), .guard = &door_guard,
     .quiet = true},
    {"GET", "/events/{id}/tickets", ADMIN_DOCUMENT(found_tickets), .guard = &door_guard},
    {"POST", "/events/{id}/tickets/{ticketId}/admit", door_admit, &box_office_guard,
     .argument = "reference"},
    {"POST", "/events/{id}/tickets/{ticketId}/override", door_admit, &box_office_guard,
     .argument = "override"},
    {"POST", "/events/{id}/tickets/{ticketId}/undo", door_undo, .guard = &box_office_guard},
    {"GET", "/admin/events/{id}/entry", ADMIN_DOCUMENT(entry_report), .guard = &viewer_guard,
     .quiet = true},

    /* office/ */
    {"POST", "/admin/events/{id}/orders", admin_issue_order, .guard = &box_office_guard},
    {"POST", "/admin/events/{id}/quote", admin_quote_order, .guard = &box_office_guard},
    {"GET", "/admin/events/{id}/orders", ADMIN_DOCUMENT(office_orders), .guard = &support_guard},
    {"POST", "/admin/events/{id}/guest-list", admin_issue_guest_list, .guard = &box_office_guard,
     .max_body_size = MAX_GUEST_LIST_SIZE},
    {"GET", "/admin/invoices", ADMIN_DOCUMENT(open_invoices), .guard = &box_office_guard},
    {"PATCH", "/admin/invoices/{id}", admin_move_invoice, .guard = &box_office_guard},
    {"DELETE", "/admin/invoices/{id}", admin_cancel_invoice, .guard = &box_office_guard},
    {"POST", "/admin/invoices/{id}/pay", admin_pay_invoice, .guard = &box_office_guard},

    /* changes/ */
    {"POST", "/admin/events/{id}/postpone", admin_start_change, &manager_guard,
     .argument = &postponement},
    {"POST", "/admin/events/{id}/announcements", admin_start_change, &manager_guard,
     .argument = &announcement},
    {"POST", "/admin/events/{id}/cancel", admin_start_change, &manager_guard,
     .argument = &cancellation},
    {"GET", "/admin/events/{id}/changes", ADMIN_DOCUMENT(event_changes), .guard = &viewer_guard,
     .quiet = true},

    /* offers/staff.c */
    {"GET", "/admin/events/{id}/waitlist", ADMIN_DOCUMENT(event_waitlist), .guard = &viewer_guard},
    {"GET", "/admin/tours/{id}/waitlist", ADMIN_DOCUMENT(tour_waitlist), .guard = &viewer_guard},
    {"GET", "/admin/events/{id}/waitlist/requests", ADMIN_DOCUMENT(event_requests),
     .guard = &support_guard},
    {"GET", "/admin/tours/{id}/waitlist/requests", ADMIN_DOCUMENT(tour_requests),
     .guard = &support_guard},
    {"DELETE", "/admin/events/{id}/waitlist/requests/{requestId}", admin_remove_request,
     .guard = &manager_guard},
    {"DELETE", "/admin/tours/{id}/waitlist/requests/{requestId}", admin_remove_request,
     .guard = &manager_guard},

    /* reports/ */
    {"GET", "/admin/events/{id}/audit", admin_show_audit, .guard = &viewer_guard},
    {"GET", "/admin/events/{id}/orders.csv", admin_export, .argument = &orders_csv,
     .guard = &manager_guard},
    {"GET", "/admin/events/{id}/payments.csv", admin_export, .argument = &payments_csv,
     .guard = &manager_guard},
    {"GET", "/admin/events/{id}/settlement", ADMIN_DOCUMENT(settlement), .guard = &viewer_guard},

    /* staff/ */
    {"GET", "/staff/me", staff_show_self, .guard = &any_staff_guard},
    {"GET", "/admin/staff", ADMIN_DOCUMENT(staff_list), .guard = &owner_guard},
    {"POST", "/admin/staff", admin_add_member, .guard = &owner_guard},
    {"PATCH", "/admin/staff/{id}", admin_change_member, .guard = &owner_guard},
    {"DELETE", "/admin/staff/{id}", admin_remove_member, .guard = &owner_guard},
    {"POST", "/admin/staff/{id}/key", admin_replace_key, .guard = &owner_guard},

    /* actions/ */
    {"GET", "/admin/actions", ADMIN_DOCUMENT(action_log), .guard = &viewer_guard, .quiet = true},

    /* rehearsals/ */
    {"PUT", "/admin/rehearsals/{id}", admin_put_rehearsal, .guard = &manager_guard},
    {"DELETE", "/admin/rehearsals/{id}", admin_delete_rehearsal, .guard = &manager_guard,
     .argument = &event_kind},
    {0},
};

static struct setting *const settings[] = {
    POSTGRES_SETTINGS,       &sale_connections_setting,
    &audit_period_setting,   REDIS_SETTINGS,
    &admin_key_setting,      &scanner_key_setting,
    &jwt_secret_setting,     &jwt_audience_setting,
    ADDRESS_SETTINGS,        &secret_key_setting,
    &webhook_secret_setting, &public_url_setting,
    &cors_origins_setting,   CHECKOUT_SETTINGS,
    &beacon_relays_setting,  NULL,
};

static void start(void)
{
    sign_in_init();
    limits_init();
    order_keys_init(secret_key_setting.values);
    passes_init(secret_key_setting.values);
    access_codes_init(secret_key_setting.values);
    webhook_init(webhook_secret_setting.values);
    database_start();
    redis_start();
    continuity_start();
    staff_start();
    catalog_start();
    display_start(checkout_takes_test_payments);
    display_add(&one_tour);
    display_add(&one_site);
    publisher_start(&(struct publisher_hooks){intake_is_overloaded, checkout_capacity,
                                              display_forget, display_warm});
    inventory_start();
    tickets_start();
    sweeper_start();
    reminders_start();
    confirmations_start();
    changes_start();
    ballot_lists_start();
    beacon_start();
    returns_start();
    offers_start();
    draws_start();
    reaper_start();
    gauges_start();
    auditor_start();
    checkout_start();
}

static const char *missing(void)
{
    /* Sales go on while Redis is down, so only a replica that has never seen it is held back. */
    static bool has_seen_redis;

    has_seen_redis |= redis_is_ready();
    if (!database_is_ready())
        return "PostgreSQL";
    return has_seen_redis ? NULL : "Redis";
}

int main(int argc, char **argv)
{
    static const struct service service = {
        .name = "booking-service",
        .summary = "The sale: events, seats, holds and payments, and the operator's API.",
        .settings = settings,
        .routes = routes,
        .start = start,
        .missing = missing,
        .wind_down = jobs_wind_down,
    };

    return service_main(&service, argc, argv);
}
