/* Draws an order's tickets, one to a page. */
#include "common/tickets/pdf.h"

#include <math.h>

#include "common/tickets/canvas.h"

/* A5, which fills a phone's screen and prints on any paper. */
#define PAGE_WIDTH 420.0
#define PAGE_HEIGHT 595.0
#define MARGIN 24.0
#define LEFT 48.0
#define WIDTH (PAGE_WIDTH - 2 * LEFT)
#define BAND_BOTTOM 196.0
#define TEAR_LINE 280.0
#define CORNER 14.0
#define NOTCH 10.0
#define QR_SIDE 220.5    /* 49 modules of 4.5 points */
#define NAME_HEIGHT 24.5 /* the code shrinks by these, in steps of half a point a module */
#define NOTICE_HEIGHT 49.0

static const struct type_style kicker = {10, AMBER, .bold = true};
static const struct type_style reference = {10, AMBER, true, PANGO_ALIGN_RIGHT};
static const struct type_style title = {26, WHITE, .bold = true};
static const struct type_style date = {14, WHITE, .bold = true};
static const struct type_style detail = {9, .colour = MIST};
static const struct type_style venue = {10, .colour = WHITE};
static const struct type_style label = {9, .colour = GREY};
static const struct type_style value = {19, NAVY, .bold = true};
static const struct type_style holder = {16, NAVY, true, PANGO_ALIGN_CENTER};
static const struct type_style notice = {8.4, NAVY, .alignment = PANGO_ALIGN_CENTER};
static const struct type_style instruction = {9, NAVY, .alignment = PANGO_ALIGN_CENTER};
static const struct type_style small_print = {7.5, GREY, .alignment = PANGO_ALIGN_CENTER};

QRcode *qr_encode(const char *code)
{
    QRinput *input = QRinput_new2(0, QR_ECLEVEL_M);

    ASSERT(input);
    ASSERT(QRinput_append(input, QR_MODE_AN, (int)strlen(code), (const unsigned char *)code) == 0);
    QRcode *qr = QRcode_encodeInput(input);

    ASSERT(qr);
    QRinput_free(input);
    return qr;
}

/* The square includes the quiet zone. */
static void draw_qr(const struct canvas *canvas, double x, double y, double side, const char *code)
{
    cairo_t *cairo = canvas->cairo;
    QRcode *qr = qr_encode(code);
    double module = side / (qr->width + 2 * QR_QUIET_ZONE);

    canvas_set_colour(canvas, 0xffffff);
    cairo_rectangle(cairo, x, y, side, side);
    cairo_fill(cairo);

    /* One path, so that no viewer shows seams; a rectangle for each run, so that it is short. */
    x += QR_QUIET_ZONE * module;
    y += QR_QUIET_ZONE * module;
    for (int row = 0; row < qr->width; row++) {
        const unsigned char *modules = &qr->data[row * qr->width];

        for (int end = 0; end < qr->width; end++) {
            int start = end;

            while (end < qr->width && modules[end] & 1)
                end++;
            if (end > start)
                cairo_rectangle(cairo, x + start * module, y + row * module, (end - start) * module,
                                module);
        }
    }
    canvas_set_colour(canvas, 0x000000);
    cairo_fill(cairo);
    QRcode_free(qr);
}

/* A card with round corners, and a notch at each end of the tear line. */
static void trace_card(cairo_t *cairo)
{
    const double right = PAGE_WIDTH - MARGIN;
    const double bottom = PAGE_HEIGHT - MARGIN;

    cairo_arc(cairo, MARGIN + CORNER, MARGIN + CORNER, CORNER, M_PI, -M_PI_2);
    cairo_arc(cairo, right - CORNER, MARGIN + CORNER, CORNER, -M_PI_2, 0);
    cairo_arc_negative(cairo, right, TEAR_LINE, NOTCH, -M_PI_2, M_PI_2);
    cairo_arc(cairo, right - CORNER, bottom - CORNER, CORNER, 0, M_PI_2);
    cairo_arc(cairo, MARGIN + CORNER, bottom - CORNER, CORNER, M_PI_2, M_PI);
    cairo_arc_negative(cairo, MARGIN, TEAR_LINE, NOTCH, M_PI_2, -M_PI_2);
    cairo_close_path(cairo);
}

static void draw_card(const struct canvas *canvas)
{
    cairo_t *cairo = canvas->cairo;

    canvas_set_colour(canvas, NAVY);
    cairo_set_line_width(cairo, 1);
    trace_card(cairo);
    cairo_stroke_preserve(cairo);

    cairo_save(cairo);
    cairo_clip(cairo);
    cairo_rectangle(cairo, 0, 0, PAGE_WIDTH, BAND_BOTTOM);
    cairo_fill(cairo);
    canvas_set_colour(canvas, GREY);
    cairo_set_dash(cairo, (double[]){4}, 1, 0);
    cairo_move_to(cairo, MARGIN, TEAR_LINE);
    cairo_line_to(cairo, PAGE_WIDTH - MARGIN, TEAR_LINE);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

/* The band is filled from its foot, and the event's name has the room that is left. */
static void draw_heading(const struct canvas *canvas, const struct printed_order *order)
{
    const struct {
        const char *text;
        const struct type_style *style;
        double height;
    } rows[] = {
        {order->venue, &venue, 24},
        {order->doors, &detail, 13},
        {order->start ? order->time_zone : NULL, &detail, 13},
        {order->start, &date, 22},
    };
    const double top = 60;
    double y = BAND_BOTTOM - 12;

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].text)
            continue;
        y -= rows[i].height;
        canvas_write(canvas, (struct box){LEFT, y, WIDTH, rows[i].height}, rows[i].style,
                     rows[i].text);
    }
    canvas_write(canvas, (struct box){LEFT, top, WIDTH, y - top - 2}, &title, order->event_name);
}

/* A column's share of the width: more for longer text, within bounds that starve no other. */
static double share_of(const struct fact *fact)
{
    return fmin(fmax((double)strlen(fact->value), 3), 16) + 2;
}

static void draw_facts(const struct canvas *canvas, const struct printed_ticket *ticket)
{
    const double gap = 10;
    struct fact facts[MAX_PLACE_FACTS + 1];
    size_t count = ticket->fact_count;
    double shares = 0;
    double x = LEFT;

    memcpy(facts, ticket->facts, sizeof ticket->facts);
    if (ticket->price)
        facts[count++] =
            (struct fact){language_text(canvas->language, "print.price"), ticket->price};
    for (size_t i = 0; i < count; i++)
        shares += share_of(&facts[i]);
    for (size_t i = 0; i < count; i++) {
        double width = (WIDTH + gap) * share_of(&facts[i]) / shares - gap;

        canvas_write(canvas, (struct box){x, 211, width, 14}, &label, facts[i].label);
        canvas_write(canvas, (struct box){x, 225, width, 38}, &value, facts[i].value);
        x += width + gap;
    }
}

static void draw_reference(const struct canvas *canvas, double y, const char *key, const char *id)
{
    g_autofree char *text = g_strconcat(language_text(canvas->language, key), "  ", id, NULL);

    canvas_write(canvas, (struct box){LEFT, y, WIDTH, 12}, &small_print, text);
}

/* Below the tear line: the name, the code, and the notice on resale. */
static void draw_stub(const struct canvas *canvas, const struct printed_order *order,
                      const struct printed_ticket *ticket)
{
    double top = TEAR_LINE + 8 + (ticket->name ? NAME_HEIGHT : 0);
    double bottom = TEAR_LINE + 8 + QR_SIDE - (order->resale_notice ? NOTICE_HEIGHT : 0);

    if (ticket->name)
        canvas_write(canvas, (struct box){LEFT, TEAR_LINE + 8, WIDTH, NAME_HEIGHT}, &holder,
                     ticket->name);
    draw_qr(canvas, (PAGE_WIDTH - (bottom - top)) / 2, top, bottom - top, ticket->code);
    canvas_write(canvas, (struct box){LEFT, bottom + 1.5, WIDTH, 16}, &instruction,
                 language_text(order->language, "print.atTheDoor"));
    if (order->resale_notice)
        canvas_write(canvas, (struct box){LEFT, bottom + 20, WIDTH, NOTICE_HEIGHT}, &notice,
                     order->resale_notice);
}

static void draw_page(const struct canvas *canvas, const struct printed_order *order,
                      const struct printed_ticket *ticket)
{
    draw_card(canvas);
    canvas_write(canvas, (struct box){LEFT, 42, WIDTH / 2, 16}, &kicker, ticket->counter);
    canvas_write(canvas, (struct box){PAGE_WIDTH / 2, 42, WIDTH / 2, 16}, &reference,
                 ticket->reference);
    draw_heading(canvas, order);
    draw_facts(canvas, ticket);
    draw_stub(canvas, order, ticket);
    draw_reference(canvas, 532, "print.ticket", ticket->id);
    draw_reference(canvas, 544, "print.order", order->reference);
    cairo_show_page(canvas->cairo);
}

bool ticket_pdf_render(struct buffer *out, const struct printed_order *order)
{
    const struct canvas canvas =
        canvas_open(out, PAGE_WIDTH, PAGE_HEIGHT, order->language, order->event_name);

    for (size_t i = 0; i < order->ticket_count; i++)
        draw_page(&canvas, order, &order->tickets[i]);
    return canvas_close(&canvas);
}
