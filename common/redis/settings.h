/* Where Redis is, and how to get in. A program puts REDIS_SETTINGS in its list. */
#pragma once

#include "common/core/prefix.h"
#include "common/core/settings.h"

extern struct setting redis_url_setting, redis_timeout_setting, redis_sentinel_user_setting,
    redis_sentinel_password_setting, redis_ca_file_setting, redis_cert_file_setting,
    redis_key_file_setting, redis_tls_name_setting, key_prefix_setting;

/* In this order: a check may look at the settings before its own. */
#define REDIS_SETTINGS                                                                             \
    &redis_url_setting, &redis_timeout_setting, &redis_sentinel_user_setting,                      \
        &redis_sentinel_password_setting, &redis_ca_file_setting, &redis_cert_file_setting,        \
        &redis_key_file_setting, &redis_tls_name_setting, &key_prefix_setting

/* The parts of ONSALE_REDIS_URL, once the settings are loaded. */
extern struct redis_url redis_url;
/* ONSALE_KEY_PREFIX, likewise. */
extern struct prefix key_prefix;
