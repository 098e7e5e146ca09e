#include "services/onsalectl/doctor/probe.h"

#include <curl/curl.h>

#include "common/core/buffer.h"
#include "common/core/clock.h"

#define TIMEOUT_SECONDS 5L
#define MAX_KEPT_SIZE ((size_t)1 << 20)

static size_t collect(char *data, UNUSED size_t one, size_t size, void *context)
{
    struct buffer *body = context;

    buffer_add(body, data, least_size(size, MAX_KEPT_SIZE - body->size));
    return size;
}

static size_t read_date(char *line, UNUSED size_t one, size_t size, void *context)
{
    static const char label[] = "Date:";
    struct probe_answer *answer = context;
    char value[64];

    if (size < sizeof label || size > sizeof value || strncasecmp(line, label, strlen(label)) != 0)
        return size;
    snprintf(value, sizeof value, "%.*s", (int)(size - strlen(label)), line + strlen(label));
    time_t second = curl_getdate(value, NULL);

    answer->is_dated = second > 0;
    answer->date.earliest_ms = (int64_t)second * 1000;
    answer->date.latest_ms = answer->date.earliest_ms + 999;
    return size;
}

static struct curl_slist *headers_of(const struct probe *probe)
{
    struct curl_slist *headers =
        probe->body ? curl_slist_append(NULL, "Content-Type: application/json") : NULL;

    for (const char *const *line = probe->headers; *line; line++) {
        headers = curl_slist_append(headers, *line);
        ASSERT(headers);
    }
    return headers;
}

static void read_body(struct arena *arena, const struct buffer *body, struct probe_answer *answer)
{
    answer->text = body->size ? body->data : "";
    answer->json = json_parse_in(arena, answer->text, body->size, &(struct fault){0});
    const char *detail = json_line(json_object_get(answer->json, "detail"), 400);

    answer->account = arena_format(arena, "answers %ld%s%s", answer->status, detail ? ": " : ".",
                                   detail ? detail : "");
}

struct probe_answer probe_send(struct arena *arena, const struct target *target,
                               const struct probe *probe)
{
    struct probe_answer answer = {.text = ""};
    struct buffer *body = buffer_in(arena);
    struct curl_slist *headers = headers_of(probe);
    CURL *curl = curl_easy_init();

    ASSERT(curl);
    curl_easy_setopt(curl, CURLOPT_URL, arena_format(arena, "%s%s", target->url, probe->path));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, probe->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "onsalectl");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, read_date);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &answer);
    if (target->is_loopback)
        curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* a proxy's loopback is another machine's */
    if (probe->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, probe->body);
    answer.date.asked_ms = clock_wall_ms();
    CURLcode result = curl_easy_perform(curl);

    answer.date.answered_ms = clock_wall_ms();
    if (result == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
        read_body(arena, body, &answer);
    } else {
        answer.account = arena_format(arena, "does not answer: %s.", curl_easy_strerror(result));
    }
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return answer;
}

struct probe_answer probe_get(struct arena *arena, const struct target *target, const char *path)
{
    return probe_send(arena, target, &(struct probe){"GET", .path = path});
}

bool probe_was_refused(const struct probe_answer *answer, long status)
{
    return answer->status == status && json_is_string(json_object_get(answer->json, "code"));
}
