/* Changing a visit: moving a timed-entry order to another slot. */
#pragma once

#include "common/http/request.h"

void order_exchange(struct request *request);
void admin_move_order(struct request *request);
