/* Lets the operator's pages on other origins call the API, apart from /admin and the probes. */
#pragma once

#include "common/core/settings.h"
#include "common/http/router.h"

/* CORS is off while this is empty, and in a service that does not list it. */
extern struct setting cors_origins_setting;

/* The route that answers the request if it is a preflight, or NULL. */
struct route *cors_preflight_route(const struct request *request);
/* Appends a reply's header lines, if any. `is_shared`: caches may give the reply to others. */
void cors_add_headers(struct buffer *out, const struct request *request, bool is_shared);
