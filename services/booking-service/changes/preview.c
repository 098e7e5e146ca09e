/* Adds to a change's dry run whom it would tell, and the mail: see preview_mail.sql. */
#include "common/http/route.h"
#include "common/tickets/mail_text.h"
#include "services/booking-service/changes/changes.h"

struct preview {
    struct request *request;
    const char *checked;
};

static const struct statement preview_mail = {
    "preview_mail", .sql = "SELECT $4::jsonb || counts AS answer, contents "
                           "FROM preview_mail($1, $2, $3, $4)"};

static void on_mail(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;
    struct arena *arena = request->arena;

    if (!query_succeeded(request, status))
        return;
    const char *text = rows_text(rows, 0, "answer");
    const char *contents = rows_text(rows, 0, "contents");
    json_t *answer = json_parse_in(arena, text, strlen(text), &(struct fault){0});
    json_t *written = json_null();

    if (contents) {
        struct mail_text mail = mail_text_write(arena, contents);

        written =
            json_pack("{ss ss ss}", "subject", mail.subject, "text", mail.plain, "html", mail.html);
    }
    json_object_set_new(answer, "mail", written);
    reply_json(request, 200, json_text_in(arena, answer));
}

static void on_dry_run(void *context, enum query_status status, const struct rows *rows)
{
    const struct preview *preview = context;
    struct request *request = preview->request;
    const struct change_kind *kind = route_argument(request);
    const char *body = rows_text(rows, 0, "body");
    char *name = arena_copy_text(request->arena, kind->statement.name);

    if (!query_succeeded(request, status) ||
        reply_refusal(request, kind->refusals, rows_text(rows, 0, "outcome"), body))
        return;
    name[strcspn(name, "_")] = '\0';
    admin_send(request,
               query_of(&preview_mail, request->parameters[0], name, preview->checked, body),
               on_mail, request);
}

void change_preview(struct request *request, struct query *dry_run, const json_t *checked)
{
    struct preview *preview = request_new(request, struct preview);

    *preview = (struct preview){request, json_text_in(request->arena, checked)};
    admin_send(request, dry_run, on_dry_run, preview);
}
