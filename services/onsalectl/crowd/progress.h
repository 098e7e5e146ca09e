/* The sale's progress, on standard error: one updating line on a terminal, else a line at times. */
#pragma once

#include "services/onsalectl/crowd/crowd.h"

void progress_show(const struct crowd_plan *plan, const struct tally *tally);
/* Shows the last state, and ends the line. */
void progress_finish(const struct crowd_plan *plan, const struct tally *tally);
