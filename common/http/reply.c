#include "common/http/reply.h"

#include <time.h>

#include "common/core/metrics.h"
#include "common/core/random.h"
#include "common/core/text.h"
#include "common/http/connection.h"
#include "common/http/cors.h"
#include "common/http/route.h"

#define LARGE_REPLY_SIZE (16 * 1024)
#define USUAL_HEAD_SIZE 320

const struct problem problem_bad_request = {400, "bad_request"};
const struct problem problem_invalid_json = {400, "invalid_json"};
const struct problem problem_unauthorized = {401, "unauthorized"};
const struct problem problem_not_found = {404, "not_found"};
const struct problem problem_method_not_allowed = {405, "method_not_allowed"};
const struct problem problem_request_timeout = {408, "request_timeout"};
const struct problem problem_body_too_large = {413, "body_too_large"};
const struct problem problem_unsupported_media_type = {415, "unsupported_media_type"};
const struct problem problem_invalid_request = {422, "invalid_request"};
const struct problem problem_rate_limited = {429, "rate_limited"};
const struct problem problem_headers_too_large = {431, "headers_too_large"};
const struct problem problem_internal = {500, "internal_error"};
const struct problem problem_unavailable = {503, "unavailable"};

static const char *const status_titles[] = {
    [200] = "OK",
    [201] = "Created",
    [202] = "Accepted",
    [204] = "No Content",
    [302] = "Found",
    [303] = "See Other",
    [304] = "Not Modified",
    [400] = "Bad Request",
    [401] = "Unauthorized",
    [403] = "Forbidden",
    [404] = "Not Found",
    [405] = "Method Not Allowed",
    [408] = "Request Timeout",
    [409] = "Conflict",
    [412] = "Precondition Failed",
    [413] = "Content Too Large",
    [415] = "Unsupported Media Type",
    [422] = "Unprocessable Content",
    [429] = "Too Many Requests",
    [431] = "Request Header Fields Too Large",
    [500] = "Internal Server Error",
    [502] = "Bad Gateway",
    [503] = "Service Unavailable",
};

static const char *status_title(int status)
{
    ASSERT((size_t)status < COUNT_OF(status_titles) && status_titles[status]);
    return status_titles[status];
}

static const char *date_header(void)
{
    static char header[64];
    static time_t formatted;
    time_t now = time(NULL);
    struct tm parts;

    if (now != formatted) {
        formatted = now;
        strftime(header, sizeof header, "Date: %a, %d %b %Y %T GMT\r\n", gmtime_r(&now, &parts));
    }
    return header;
}

/* Inline, so that the size of a literal name is known when compiling. */
static inline void add_header(struct buffer *out, const char *name, const char *value)
{
    buffer_add_text(out, name);
    buffer_add_text(out, ": ");
    buffer_add_text(out, value);
    buffer_add_text(out, "\r\n");
}

static inline void add_number_header(struct buffer *out, const char *name, int64_t value)
{
    buffer_add_text(out, name);
    buffer_add_text(out, ": ");
    buffer_add_integer(out, value);
    buffer_add_text(out, "\r\n");
}

void reply_header(struct request *request, const char *name, const char *value)
{
    ASSERT(!strpbrk(value, "\r\n"));
    add_header(&request->reply_headers, name, value);
}

void reply_retry_after(struct request *request, int64_t seconds)
{
    add_number_header(&request->reply_headers, "Retry-After", seconds);
}

void reply_shareable(struct request *request)
{
    request->shareable = true;
}

static void add_status_line(struct buffer *out, int status)
{
    if (status == 200)
        buffer_add_text(out, "HTTP/1.1 200 OK\r\n");
    else
        buffer_add_format(out, "HTTP/1.1 %d %s\r\n", status, status_title(status));
}

/* All but the body's length and the blank line. */
static struct buffer *begin_reply(struct request *request, int status, const char *media_type)
{
    struct buffer *out = connection_begin_reply(request);
    bool shared = request->shareable && status < 400;

    if (!request->id)
        request_choose_id(request);
    add_status_line(out, status);
    buffer_add_text(out, date_header());
    buffer_add_text(out, "X-Request-Id: ");
    buffer_add_text(out, request->id);
    if (shared && request->lasting)
        buffer_add_text(out, "\r\nCache-Control: public, max-age=31536000, immutable\r\n");
    else if (shared)
        buffer_add_text(out, "\r\nCache-Control: public, max-age=1\r\n");
    else
        buffer_add_text(out, "\r\nCache-Control: no-store\r\n");
    if (!request->keep_alive || request->old_protocol)
        add_header(out, "Connection", request->keep_alive ? "keep-alive" : "close");
    if (status == 401)
        add_header(out, "WWW-Authenticate", "Bearer");
    if (media_type)
        add_header(out, "Content-Type", media_type);
    cors_add_headers(out, request, shared);
    buffer_add(out, request->reply_headers.data, request->reply_headers.size);
    buffer_free(&request->reply_headers);
    request_record(request, status);
    return out;
}

static void send_body(struct request *request, int status, const char *media_type, const char *body,
                      size_t size)
{
    size_t sent_size = request->head_only ? 0 : size;

    buffer_reserve(connection_begin_reply(request), USUAL_HEAD_SIZE + sent_size);
    struct buffer *out = begin_reply(request, status, media_type);

    if (status != 204 && status != 304)
        add_number_header(out, "Content-Length", (int64_t)size);
    buffer_add_text(out, "\r\n");
    buffer_add(out, body, sent_size);
    connection_end_reply(request);
}

static struct metric shed = {"onsale_http_shed_total", "Requests refused for lack of room.",
                             .label = "bound"};
METRIC_STARTS_AT_ZERO(shed, "holds", "handlers", "replies")

void reply_shed(struct request *request, const char *bound)
{
    static const char body[] =
        "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\",\"status\":503,"
        "\"code\":\"unavailable\",\"detail\":\"The service is too busy. Nothing was changed. "
        "Try again after Retry-After.\"}";

    metric_add(&shed, bound, 1);
    request->is_shed = true;
    buffer_truncate(&request->reply_headers, 0);
    reply_retry_after(request, random_between(1, 3));
    send_body(request, 503, "application/problem+json", body, sizeof body - 1);
}

void reply_body(struct request *request, int status, const char *media_type, const char *body,
                size_t size)
{
    /* Only a GET can be refused this late, since it has changed nothing. */
    bool may_refuse = size > LARGE_REPLY_SIZE && text_equal(request->method, "GET") &&
                      request_priority(request) != PRIORITY_VITAL;

    if (may_refuse && !connection_make_room(request, size))
        reply_shed(request, "replies");
    else
        send_body(request, status, media_type, body, size);
}

void reply_json(struct request *request, int status, const char *json)
{
    reply_body(request, status, "application/json", json, strlen(json));
}

void reply_json_with_etag(struct request *request, const char *etag, const char *json, size_t size)
{
    const char *known = request->headers[HEADER_IF_NONE_MATCH];

    add_header(&request->reply_headers, "ETag", etag);
    if (known && (strstr(known, etag) || strcmp(known, "*") == 0))
        reply_body(request, 304, NULL, "", 0);
    else
        reply_body(request, 200, "application/json", json, size);
}

void reply_lasting_file(struct request *request, const char *media_type, const char *bytes,
                        size_t size)
{
    request->shareable = request->lasting = true;
    add_header(&request->reply_headers, "X-Content-Type-Options", "nosniff");
    reply_body(request, 200, media_type, bytes, size);
}

void reply_no_content(struct request *request)
{
    reply_body(request, 204, NULL, "", 0);
}

void stream_begin(struct request *request, const char *media_type)
{
    request->keep_alive = false;
    struct buffer *out = begin_reply(request, 200, media_type);

    if (!request->old_protocol)
        add_header(out, "Transfer-Encoding", "chunked");
    add_header(out, "X-Accel-Buffering", "no"); /* for an nginx that was not told of streams */
    buffer_add_text(out, "\r\n");
    if (strcmp(media_type, "text/event-stream") == 0)
        connection_keep_buffer_small(request);
    connection_send_soon(request);
}

void stream_send(struct request *request, const char *data, size_t size)
{
    struct buffer *out = connection_begin_reply(request);

    if (request->head_only)
        return;
    if (!request->old_protocol)
        buffer_add_format(out, "%zx\r\n", size);
    buffer_add(out, data, size);
    if (!request->old_protocol)
        buffer_add_text(out, "\r\n");
    connection_send_soon(request);
}

void stream_end(struct request *request)
{
    stream_send(request, "", 0);
    connection_end_reply(request);
}

void stream_abort(struct request *request)
{
    /* HTTP/1.0, which proxies speak by default, has no last chunk to leave out. */
    if (request->old_protocol && !request->head_only)
        connection_reset(request);
    connection_end_reply(request);
}

enum stream_health stream_health(const struct request *request)
{
    if (request->head_only || connection_is_abandoned(request))
        return STREAM_CLOSED;
    return connection_is_behind(request) ? STREAM_BEHIND : STREAM_KEEPING_UP;
}

__attribute__((format(printf, 5, 0))) static void send_problem(struct request *request,
                                                               const struct problem *problem,
                                                               const char *name, const char *json,
                                                               const char *format, va_list values)
{
    struct buffer *detail = buffer_in(request->arena);
    struct buffer *body = buffer_in(request->arena);

    buffer_add_formatv(detail, format, values);
    buffer_add_format(body, "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%d,",
                      status_title(problem->status), problem->status);
    buffer_add_format(body, "\"code\":\"%s\",\"detail\":", problem->code);
    buffer_add_json_text(body, detail->data);
    if (request->problem_reason)
        buffer_add_format(body, ",\"reason\":\"%s\"", request->problem_reason);
    if (name)
        buffer_add_format(body, ",\"%s\":%s", name, json);
    buffer_add_text(body, "}");
    request->problem_code = problem->code;
    reply_body(request, problem->status, "application/problem+json", body->data, body->size);
}

void reply_problem(struct request *request, const struct problem *problem, const char *detail, ...)
{
    va_list values;

    va_start(values, detail);
    send_problem(request, problem, NULL, NULL, detail, values);
    va_end(values);
}

void reply_problem_with(struct request *request, const struct problem *problem, const char *name,
                        const char *json, const char *detail, ...)
{
    va_list values;

    va_start(values, detail);
    send_problem(request, problem, name, json, detail, values);
    va_end(values);
}

void reply_rate_limited(struct request *request, int64_t wait_ms, const char *detail)
{
    reply_retry_after(request, greatest((wait_ms + 999) / 1000, 1));
    reply_problem(request, &problem_rate_limited, "%s Try again after Retry-After.", detail);
}

void reply_unavailable(struct request *request, const char *cause)
{
    reply_retry_after(request, random_between(1, 3));
    reply_problem(request, &problem_unavailable, "%s Try again after Retry-After.", cause);
}

json_t *request_json(struct request *request)
{
    struct fault fault = {0};
    json_t *json = json_parse_in(request->arena, request->body.data, request->body.size, &fault);

    if (!json)
        reply_problem(request, &problem_invalid_json, "The body must be valid JSON: %s.",
                      fault.text);
    return json;
}

static bool decode_query_part(char *part)
{
    for (char *plus = part; (plus = strchr(plus, '+'));)
        *plus = ' ';
    return percent_decode(part) && utf8_is_valid(part, strlen(part));
}

json_t *request_query(struct request *request)
{
    json_t *query = json_keep_in(request->arena, json_object());
    char *rest = request->query ? arena_copy_text(request->arena, request->query) : NULL;

    for (char *value; (value = strsep(&rest, "&"));) {
        if (!*value)
            continue;
        char *name = strsep(&value, "=");

        if (!decode_query_part(name) || (value && !decode_query_part(value))) {
            reply_problem(request, &problem_invalid_request,
                          "The query string must be percent-encoded UTF-8.");
            return NULL;
        }
        if (json_object_get(query, name)) {
            reply_problem(request, &problem_invalid_request,
                          "`%.60s` is in the query string twice. Give it once.", name);
            return NULL;
        }
        json_object_set_new(query, name, json_string(value ? value : ""));
    }
    return query;
}

void reply_fault(struct request *request, const struct fault *fault)
{
    struct buffer *field = buffer_in(request->arena);

    buffer_add_json_text(field, fault->field);
    reply_problem_with(request, &problem_invalid_request, *fault->field ? "field" : NULL,
                       field->data, "%s", fault->text);
}

bool request_fields_sound(struct request *request, struct fields *fields)
{
    fields_refuse_unknown(fields);
    if (fields->fault->found)
        reply_fault(request, fields->fault);
    return !fields->fault->found;
}
