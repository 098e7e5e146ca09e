/* Keeps a link pointed at the primary that the URL's Sentinels name. */
#pragma once

#include "common/redis/link.h"

/* `login` says how to get into the primary. */
void sentinel_start(struct link *link, const struct link_kind *login);
