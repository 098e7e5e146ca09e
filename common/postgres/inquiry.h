/* A read-only connection to the primary. It blocks: it is for a command, not a service. */
#pragma once

#include "common/core/fields.h"
#include "common/postgres/postgres.h"

struct inquiry;

/* Closed with the arena. NULL sets the fault. */
MUST_CHECK struct inquiry *inquiry_open(struct arena *arena, struct fault *fault);
/* The arena owns the rows. NULL sets the fault. */
MUST_CHECK const struct rows *inquiry_ask(struct inquiry *inquiry, const char *sql,
                                          struct fault *fault);
