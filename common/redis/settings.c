#include "common/redis/settings.h"

#include "common/core/text.h"
#include "common/redis/tls.h"
#include "common/redis/url.h"

struct redis_url redis_url;
struct prefix key_prefix;
static bool url_is_sound;

static const char *check_url(const char *text)
{
    const char *fault = redis_url_parse(&redis_url, text);

    url_is_sound = !fault;
    return fault;
}

static bool is_set(const struct setting *setting)
{
    return setting->text && *setting->text;
}

static const char *check_sentinel_password(const char *text)
{
    if (!*text && is_set(&redis_sentinel_user_setting))
        return "is not set, but ONSALE_REDIS_SENTINEL_USER is: set both";
    if (*text && url_is_sound && redis_url.layout != REDIS_SENTINEL)
        return "is set, but ONSALE_REDIS_URL names no Sentinels: start it with redis+sentinel://";
    return NULL;
}

/* Whoever sets one of these believes that the connection is private. */
static const char *check_needs_tls(const char *text)
{
    if (*text && url_is_sound && !redis_url.uses_tls)
        return "is set, but ONSALE_REDIS_URL asks for no TLS: start it with rediss";
    return NULL;
}

static const char *check_ca_file(const char *path)
{
    return redis_url.uses_tls ? tls_trust(path) : check_needs_tls(path);
}

static const char *check_cert_file(const char *path)
{
    return redis_url.uses_tls && *path ? tls_use_certificate(path) : check_needs_tls(path);
}

static const char *check_key_file(const char *path)
{
    if ((*path != '\0') != is_set(&redis_cert_file_setting))
        return "and ONSALE_REDIS_CERT_FILE go together: set both or neither";
    return redis_url.uses_tls && *path ? tls_use_key(path) : NULL;
}

static const char *check_key_prefix(const char *text)
{
    const char *fault = prefix_read(&key_prefix, text, ':');

    if (text_equal(key_prefix.text, "onsale:"))
        return "cannot be onsale, which starts the keys of an installation with no prefix: choose "
               "another name, or unset it";
    return fault;
}

struct setting redis_url_setting = {
    .name = "ONSALE_REDIS_URL",
    .help = "where Redis is: redis://[user:password@]host[:port][/number], "
            "redis+sentinel://host:port,…/NAME or redis+cluster://host:port,…; rediss for TLS",
    .secret = true,
    .check = check_url,
};

struct setting redis_timeout_setting = {
    .name = "ONSALE_REDIS_TIMEOUT_MS",
    .help = "how long Redis may stay silent before it counts as down",
    .fallback = "1500",
    .min = 100,
    .max = 60000,
};

struct setting redis_sentinel_user_setting = {
    .name = "ONSALE_REDIS_SENTINEL_USER",
    .help = "the Sentinels' own ACL user, if they have one",
    .fallback = "",
};

struct setting redis_sentinel_password_setting = {
    .name = "ONSALE_REDIS_SENTINEL_PASSWORD",
    .help = "the Sentinels' own password, if they have one",
    .fallback = "",
    .secret = true,
    .check = check_sentinel_password,
};

struct setting redis_ca_file_setting = {
    .name = "ONSALE_REDIS_CA_FILE",
    .help = "a PEM file of the authorities that sign Redis's certificates, if not the system's",
    .fallback = "",
    .check = check_ca_file,
};

struct setting redis_cert_file_setting = {
    .name = "ONSALE_REDIS_CERT_FILE",
    .help = "a PEM file of the client certificate, if Redis asks for one",
    .fallback = "",
    .check = check_cert_file,
};

struct setting redis_key_file_setting = {
    .name = "ONSALE_REDIS_KEY_FILE",
    .help = "a PEM file of the client certificate's key",
    .fallback = "",
    .check = check_key_file,
};

struct setting redis_tls_name_setting = {
    .name = "ONSALE_REDIS_TLS_NAME",
    .help = "the name in Redis's certificates, if it is not each server's own host or address",
    .fallback = "",
    .check = check_needs_tls,
};

struct setting key_prefix_setting = {
    .name = "ONSALE_KEY_PREFIX",
    .help = "a name that keeps this installation's keys apart in a shared Redis",
    .fallback = "",
    .check = check_key_prefix,
};
