/* Tickets after the sale: downloads, sending them again, and the keys that verify them. */
#pragma once

#include <qrencode.h>

#include "common/tickets/printed_order.h"
#include "services/booking-service/db/db.h"

extern struct display ticket_keys;
extern const struct document parked_work;

void tickets_start(void);
/* Adds the code as an SVG picture, and frees it. */
void qr_draw_svg(struct buffer *svg, QRcode *qr);
/* Answers with the PDF of these tickets, and charges that to the rate limit of `holder`. */
void tickets_reply_pdf(struct request *request, const struct printed_order *order,
                       const char *holder);

/* Reads `names` as a JSON list of tickets' names, or NULL. With `may_skip`, an item may be null. */
const char *field_ticket_names(struct arena *arena, struct fields *fields, bool may_skip);
/* The same, of a body that has nothing else. Returns NULL once it has answered. */
MUST_CHECK const char *request_ticket_names(struct request *request);
extern const struct refusal name_refusals[];

void order_set_names(struct request *request);
void admin_set_names(struct request *request);
void order_download(struct request *request);
void order_download_receipt(struct request *request);
void ticket_show_qr(struct request *request);
void admin_resend_mail(struct request *request);
void admin_replay_parked(struct request *request);
void admin_discard_parked(struct request *request);
