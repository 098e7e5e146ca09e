/* The servers that ONSALE_POSTGRES_URL lists, numbered from 0. For this folder only. */
#pragma once

#include <libpq-fe.h>

#include "common/core/fields.h"

#define MAX_HOSTS 8
#define NO_HOST (-1)

int hosts_count(void);
/* Begins a connection for PQconnectPoll(). It blocks on name lookups, so it is for a worker. */
PGconn *hosts_begin_connecting(int host, bool must_be_writable);
/* Blocks until it has found a writable server, or tried them all. It is for a command. */
PGconn *hosts_connect_in_turn(void);
