/* Every subcommand, by the file that defines it. */
#pragma once

#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/cli/command.h"

extern const struct command migrate_command, database_confirm_command; /* database.c */
extern const struct command event_cancel_command, changes_command;     /* cancel.c */
extern const struct command event_create_command, event_list_command, event_show_command,
    event_update_command, event_picture_command, event_publish_command, event_postpone_command,
    event_delete_command;
extern const struct command tour_create_command, tour_list_command, tour_show_command,
    tour_update_command, tour_delete_command;
extern const struct command site_create_command, site_list_command, site_show_command,
    site_update_command, site_delete_command;
extern const struct command seats_import_command, seats_list_command, seats_sections_command,
    seats_price_command, area_add_command, area_set_command;
extern const struct command slots_add_command, slots_list_command, slots_update_command,
    slots_delete_command, calendar_command;
extern const struct command block_command, unblock_command;
extern const struct command codes_add_command, codes_list_command, codes_end_command;
extern const struct command stats_command, trend_command, settlement_command, audit_command,
    export_command;
extern const struct command waitlist_show_command, waitlist_list_command, waitlist_remove_command;
extern const struct command ballot_set_command, ballot_show_command, ballot_value_command,
    ballot_remove_command;
extern const struct command transfer_resend_command, transfer_withdraw_command;
extern const struct command order_find_command, order_refund_command, order_resend_command,
    order_move_command, order_rename_command, refunds_list_command, refunds_settle_command,
    reversals_list_command, reversals_dismiss_command;
extern const struct command office_issue_command, office_guests_command, office_list_command,
    office_tickets_command, invoices_list_command, invoices_pay_command, invoices_move_command,
    invoices_cancel_command;
extern const struct command staff_add_command, staff_list_command, staff_update_command,
    staff_rekey_command, staff_remove_command, staff_whoami_command;
extern const struct command parked_list_command, parked_replay_command, parked_discard_command;
extern const struct command checkin_command, door_find_command, door_admit_command,
    door_override_command, door_undo_command, door_list_command, door_send_command,
    door_report_command;

/* These have a file each. */
extern const struct command bars_add_command, bars_list_command, bars_lift_command;
extern const struct command announce_command, actions_command, doctor_command, erase_command,
    jwt_command, draw_verify_command, demo_command, rehearse_command;

/* Prints a reply that is an order as staff see it. */
void order_say(struct arena *arena, const struct admin_call *call);
/* For an operand that is an order's id or its reference. */
const char *check_order(const char *text);
/* Replaces a reference with its order's id. Any result but EXIT_DONE has been reported. */
MUST_CHECK enum exit_code order_locate(struct arena *arena, const char **order);
