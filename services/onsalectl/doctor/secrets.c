/*
 * Whether the services accept the secrets that are set here. Each is shown on a request that is
 * refused just after its credentials are checked, so nothing is stored. The same request is first
 * sent bare: only a 401 to that proves that the credentials are looked at.
 */
#include "common/core/clock.h"
#include "common/tokens/jwt.h"
#include "common/tokens/keys.h"
#include "common/tokens/webhook.h"
#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/doctor/checks.h"
#include "services/onsalectl/doctor/probe.h"

#define JWT_SECONDS 300

struct trial {
    const char *service;
    struct probe probe;
    long status_if_accepted;
};

static const struct trial joining = {
    "queue-service", {"POST", "/events/doctor/queue", .body = "{"}, 400};
static const struct trial reading = {"booking-service", {"GET", .path = NO_ORDER_PATH}, 404};
static const struct trial paying = {
    "booking-service", {"POST", NO_ORDER_PATH "/confirm", .body = "{"}, 400};
static const struct trial scanning = {
    "booking-service", {"POST", "/events/doctor/checkins", .body = "{"}, 400};
static const struct trial operating = {
    "booking-service", {"GET", .path = "/admin/parked?limit=1"}, 200};

static struct setting scanner_key_setting = {
    .name = "ONSALE_SCANNER_KEY",
    .help = "the key that the scanners at the door send",
    .secret = true,
    .check = check_one_line,
};

/* A secret, and the headers that are made with it. */
struct proof {
    const char *check;
    struct setting *secret;
    const char *headers[MAX_PROBE_HEADERS + 1];
};

static bool load(struct checkup *checkup, const struct proof *proof)
{
    struct setting *const settings[] = {proof->secret, NULL};

    return checkup_load(checkup, proof->check, settings);
}

static bool present(struct checkup *checkup, const struct proof *proof, const struct target *target,
                    const struct trial *trial)
{
    const char *name = proof->secret->name;
    struct probe probe = trial->probe;

    if (!target) {
        found(checkup, proof->check, UNCHECKED,
              "Set ONSALE_URL, or the service's own URL, to an address that has the route.",
              "No address here leads to %s's %s.", trial->service, probe.path);
        return false;
    }
    struct probe_answer answer = probe_send(checkup->arena, target, &probe);
    bool is_guarded = probe_was_refused(&answer, 401);

    memcpy(probe.headers, proof->headers, sizeof probe.headers);
    if (is_guarded)
        answer = probe_send(checkup->arena, target, &probe);
    if (is_guarded && answer.status == trial->status_if_accepted) {
        passed(checkup, proof->check, "%s accepts %s.", trial->service, name);
        return true;
    }
    if (is_guarded && answer.status == 401)
        found(checkup, proof->check, FAILED, "Give it the same value here and in every replica.",
              "%s refuses %s. It %s", trial->service, name, answer.account);
    else
        found(checkup, proof->check, UNCHECKED, "Run this again once the service answers there.",
              "%s was not tried on %s: %s%s %s", name, trial->service, target->url, probe.path,
              answer.account);
    return false;
}

static const char *bearer(struct arena *arena, const char *token)
{
    return arena_format(arena, "Authorization: Bearer %s", token);
}

static bool try_key(struct checkup *checkup, const char *check, struct setting *secret,
                    const struct target *target, const struct trial *trial)
{
    struct proof proof = {check, .secret = secret};

    if (!load(checkup, &proof))
        return false;
    proof.headers[0] = bearer(checkup->arena, secret->text);
    return present(checkup, &proof, target, trial);
}

static void try_jwt(struct checkup *checkup, struct proof *proof, const struct entrances *entrances,
                    const void *secret, size_t size)
{
    struct buffer *token = buffer_in(checkup->arena);
    struct jwt_key key;

    jwt_key_init(&key, secret, size);
    jwt_sign(token, &key,
             arena_format(checkup->arena, "{\"sub\":\"onsalectl-doctor\",\"exp\":%lld}",
                          (long long)clock_wall_ms() / 1000 + JWT_SECONDS));
    proof->headers[0] = bearer(checkup->arena, token->data);
    present(checkup, proof, entrances->line, &joining);
    present(checkup, proof, entrances->sale, &reading);
}

static void try_jwt_secret(struct checkup *checkup, const struct entrances *entrances)
{
    struct proof proof = {"secrets.jwt", .secret = &jwt_secret_setting};

    if (load(checkup, &proof))
        try_jwt(checkup, &proof, entrances, proof.secret->text, strlen(proof.secret->text));
}

/* A guest's JWT is the one thing made from it that needs no event. */
static void try_secret_key(struct checkup *checkup, const struct entrances *entrances)
{
    struct proof proof = {"secrets.key", .secret = &secret_key_setting};
    struct key key;

    if (!load(checkup, &proof))
        return;
    key_derive(&key, proof.secret->text, "guest");
    try_jwt(checkup, &proof, entrances, key.bytes, sizeof key.bytes);
}

static void try_webhook_secret(struct checkup *checkup, const struct entrances *entrances)
{
    struct arena *arena = checkup->arena;
    struct proof proof = {"secrets.webhook", .secret = &webhook_secret_setting};
    struct buffer *signature = buffer_in(arena);
    const struct webhook webhook = {
        .id = "doctor",
        .timestamp = arena_format(arena, "%lld", (long long)clock_wall_ms() / 1000),
        .body = paying.probe.body,
        .body_size = strlen(paying.probe.body),
    };

    if (!load(checkup, &proof))
        return;
    webhook_init(webhook_secret_setting.values);
    webhook_sign(signature, &webhook);
    proof.headers[0] = arena_format(arena, "webhook-id: %s", webhook.id);
    proof.headers[1] = arena_format(arena, "webhook-timestamp: %s", webhook.timestamp);
    proof.headers[2] = arena_format(arena, "webhook-signature: %s", signature->data);
    present(checkup, &proof, entrances->sale, &paying);
}

bool examine_secrets(struct checkup *checkup, const struct entrances *entrances)
{
    try_jwt_secret(checkup, entrances);
    try_secret_key(checkup, entrances);
    try_webhook_secret(checkup, entrances);
    try_key(checkup, "secrets.scanner", &scanner_key_setting, entrances->sale, &scanning);
    return try_key(checkup, "secrets.admin", &admin_key_setting, entrances->admin, &operating);
}
