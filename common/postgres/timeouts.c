#include "common/postgres/postgres.h"

struct setting postgres_timeout_setting = {
    .name = "ONSALE_POSTGRES_TIMEOUT_MS",
    .help = "how long a PostgreSQL server may be silent before it is taken for lost",
    .fallback = "3000",
    .min = 100,
    .max = 600000,
};

struct setting statement_timeout_setting = {
    .name = "ONSALE_POSTGRES_STATEMENT_TIMEOUT_MS",
    .help = "how long a statement may run; the operator's imports and reports have five minutes",
    .fallback = "5000",
    .min = 100,
    .max = 600000,
};

struct setting lock_timeout_setting = {
    .name = "ONSALE_POSTGRES_LOCK_TIMEOUT_MS",
    .help = "how long a statement may wait for one lock",
    .fallback = "4000",
    .min = 10,
    .max = 600000,
};
