/* Transfers: a buyer offers tickets to a friend, who becomes their holder by accepting them. */
#pragma once

#include "services/booking-service/db/db.h"

/* A friend's token is made like an order's key, with this in place of an order's id. */
#define TOKEN_SUBJECT "transfer"

#define NOTHING_TO_RETURN_REFUSAL                                                                  \
    {                                                                                              \
        "nothing_to_return", 409, NULL, NULL, "All of these tickets are used or void."             \
    }

void transfer_offer(struct request *request);
void transfer_withdraw(struct request *request);
/* The route's argument is the step of manage_transfer.sql. */
void admin_manage_transfer(struct request *request);

void transfer_show(struct request *request);
void transfer_accept(struct request *request);
void transfer_decline(struct request *request);
void transfer_set_names(struct request *request);
void transfer_download(struct request *request);
void transfer_show_qr(struct request *request);
