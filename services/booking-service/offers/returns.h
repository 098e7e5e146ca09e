/* Returns: a buyer hands tickets back for the waiting list, and is refunded if they sell. */
#pragma once

#include "common/http/request.h"

void returns_hand_back(struct request *request);
void returns_take_back(struct request *request);
void returns_start(void);
