/* Reads an unsold event's places into the crowd's hall: seats, then standing areas, then slots. */
#pragma once

#include "services/onsalectl/crowd/crowd.h"

/*
 * Leaves out slots whose sale may end before the deadline, and standing places in a section that
 * also has seats, which no hold can ask for alone. Any failure has been reported.
 */
MUST_CHECK enum exit_code stock_read(struct arena *arena, const struct crowd_plan *plan);
