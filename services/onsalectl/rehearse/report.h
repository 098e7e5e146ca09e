/* A rehearsal's findings as one HTML page, which has no script and loads nothing. */
#pragma once

#include <jansson.h>

#include "common/core/fields.h"

/* Sets the fault if the file could not be written. It leaves the file as it is. */
void report_try_path(const char *path, struct fault *fault);
void report_write(const char *path, const json_t *findings, struct fault *fault);
