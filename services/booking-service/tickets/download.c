/* GET /orders/{id}/tickets.pdf and receipt.pdf: read the order, and draw it on a worker. */
#include "common/core/text.h"
#include "common/http/limits.h"
#include "common/tickets/pdf.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/tickets/tickets.h"

/* PDFs are drawn one at a time, so this bounds how many downloads wait. */
#define MAX_DOWNLOADS 16

struct pdf_kind {
    const char *disposition;
    bool (*render)(struct buffer *out, const struct printed_order *order);
};

static const struct pdf_kind tickets_pdf = {"attachment; filename=\"tickets.pdf\"",
                                            ticket_pdf_render};
static const struct pdf_kind receipt_pdf = {"attachment; filename=\"receipt.pdf\"",
                                            receipt_pdf_render};

struct download {
    struct request *request;
    const struct pdf_kind *kind;
    const struct printed_order *order;
    struct buffer *pdf;
    bool is_drawn;
};

static const struct problem problem_tickets_not_ready = {409, "tickets_not_ready"};
static const struct problem problem_no_tickets = {409, "no_tickets"};
static const struct problem problem_codes_held = {409, "codes_held"};
static const struct problem problem_no_receipt = {409, "no_receipt"};

static const struct statement show_printed_order = {
    "show_printed_order",
    .sql = "SELECT *, order_owner($1) AS owner FROM show_printed_order($1, $2, $3, $4)"};

/* One buyer may start half that many a minute, so that there is room for others. */
static struct limit per_buyer = {MAX_DOWNLOADS / 2, .refusal = "You are downloading too often."};

static size_t downloads;

static void draw(void *context)
{
    struct download *download = context;

    download->is_drawn = download->kind->render(download->pdf, download->order);
}

static void on_drawn(void *context)
{
    const struct download *download = context;
    struct request *request = download->request;

    downloads--;
    if (!download->is_drawn) {
        reply_problem(request, &problem_internal, "The PDF could not be drawn.");
        return;
    }
    reply_header(request, "Content-Disposition", download->kind->disposition);
    reply_body(request, 200, "application/pdf", download->pdf->data, download->pdf->size);
}

static void start_drawing(struct download *download, const char *owner)
{
    struct request *request = download->request;

    if (download->kind == &tickets_pdf && download->order->codes_at) {
        reply_problem(request, &problem_codes_held,
                      "The event holds the tickets' codes back. Ask again from %s.",
                      download->order->codes_at);
        return;
    }
    if (!limit_allows(&per_buyer, request, owner))
        return;
    if (downloads >= MAX_DOWNLOADS) {
        reply_unavailable(request, "Too many PDFs are being drawn just now.");
        return;
    }
    limit_charge(&per_buyer, owner);
    downloads++;
    worker_run(draw, on_drawn, download);
}

void tickets_reply_pdf(struct request *request, const struct printed_order *order,
                       const char *holder)
{
    struct download *download = request_new(request, struct download);

    *download = (struct download){request, &tickets_pdf, order, .pdf = buffer_in(request->arena)};
    start_drawing(download, holder);
}

static void on_order_read(void *context, enum query_status status, const struct rows *rows)
{
    struct download *download = context;
    struct request *request = download->request;
    bool is_tickets = download->kind == &tickets_pdf;
    const char *json = rows_text(rows, 0, "printed");
    const struct printed_order *order = json ? printed_order_read(request->arena, json) : NULL;

    if (!query_succeeded(request, status))
        return;
    download->order = order;
    if (!order)
        reply_no_such_order(request);
    else if (!is_tickets && !order->receipt)
        reply_problem(request, &problem_no_receipt,
                      "The order has not been paid, so it has no receipt.");
    else if (is_tickets && text_equal(rows_text(rows, 0, "status"), "REFUNDED"))
        reply_problem(request, &problem_no_tickets, "All of the order's tickets are void.");
    else if (is_tickets && text_equal(rows_text(rows, 0, "status"), "GIVEN"))
        reply_problem(request, &problem_no_tickets, "The order's tickets have been given away.");
    else if (is_tickets && text_equal(rows_text(rows, 0, "status"), "DIFFERENCE"))
        reply_problem(request, &problem_no_tickets,
                      "This order pays for a change. The tickets are those of its `exchangeOf`.");
    else if (is_tickets && order->ticket_count == 0)
        reply_problem(request, &problem_tickets_not_ready,
                      "The order has no signed tickets. They follow its payment within seconds.");
    else
        start_drawing(download, rows_text(rows, 0, "owner"));
}

static void read_order(struct request *request, const struct pdf_kind *kind)
{
    struct query *query = order_query_as_caller(request, &show_printed_order);

    if (!query)
        return;
    struct download *download = request_new(request, struct download);

    *download = (struct download){request, kind, .pdf = buffer_in(request->arena)};
    postgres_send(pools.orders, query, on_order_read, download);
}

void order_download(struct request *request)
{
    read_order(request, &tickets_pdf);
}

void order_download_receipt(struct request *request)
{
    read_order(request, &receipt_pdf);
}
