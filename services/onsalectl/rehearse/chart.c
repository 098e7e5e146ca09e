#include "services/onsalectl/rehearse/chart.h"

#include <math.h>
#include <stdio.h>

#define WIDTH 480
#define HEIGHT 200
#define LEFT 66.0
#define RIGHT (WIDTH - 18.0)
#define TOP 10.0
#define BOTTOM (HEIGHT - 24.0)
#define MOST_STEPS 5

/* From 0 to a whole number of round steps. */
struct axis {
    double step;
    int steps;
};

void add_figure(struct buffer *page, double value)
{
    char digits[320];

    if (value < 100) {
        buffer_add_format(page, "%.3g", round(value * 1000) / 1000);
        return;
    }
    int size = snprintf(digits, sizeof digits, "%.0f", value);

    for (int i = 0; i < size; i++)
        buffer_add_format(page, "%s%c", i && (size - i) % 3 == 0 ? "," : "", digits[i]);
}

static struct axis axis_for(double most)
{
    double rough = (most > 0 ? fmax(most, 0.005) : MOST_STEPS) / MOST_STEPS;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);

    return (struct axis){step, (int)fmax(ceil(most / step), 1)};
}

static double x_of(struct axis axis, double value)
{
    return LEFT + (RIGHT - LEFT) * value / (axis.step * axis.steps);
}

static double y_of(struct axis axis, double value)
{
    return BOTTOM - (BOTTOM - TOP) * value / (axis.step * axis.steps);
}

static double number_at(const json_t *samples, size_t index, const char *member)
{
    return json_number_value(json_object_get(json_array_get(samples, index), member));
}

static void add_label(struct buffer *page, double x, double y, const char *anchor, double value,
                      const char *unit)
{
    buffer_add_format(page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    add_figure(page, value);
    buffer_add_format(page, "%s</text>", unit);
}

static void open_plot(struct buffer *page, const char *title, struct axis up)
{
    buffer_add_format(page,
                      "</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">",
                      WIDTH, HEIGHT, title);
    for (int i = 0; i <= up.steps; i++) {
        double y = y_of(up, i * up.step);

        buffer_add_format(page, "<path class=\"rule\" d=\"M%.0f %.1fH%.0f\"/>", LEFT, y, RIGHT);
        add_label(page, LEFT - 6, y + 4, "end", i * up.step, "");
    }
}

static void add_line(struct buffer *page, const json_t *samples, const char *member,
                     struct axis across, struct axis up)
{
    bool is_drawing = false;

    for (size_t i = 0; i < json_array_size(samples); i++) {
        bool is_known = json_is_number(json_object_get(json_array_get(samples, i), member));

        if (is_known) /* "h0" makes a dot of a sample that stands alone */
            buffer_add_format(page, is_drawing ? "L%.1f %.1f" : "M%.1f %.1fh0",
                              x_of(across, number_at(samples, i, "seconds")),
                              y_of(up, number_at(samples, i, member)));
        is_drawing = is_known;
    }
}

void chart_add_lines(struct buffer *page, const struct chart *chart, const json_t *samples)
{
    struct axis across = axis_for(number_at(samples, json_array_size(samples) - 1, "seconds"));
    double most = 0;

    buffer_add_format(page, "<figure><figcaption><b>%s</b>", chart->title);
    for (size_t line = 0; chart->lines[line].member; line++) {
        if (chart->lines[line].label)
            buffer_add_format(page, " <span class=\"key c%zu\">%s</span>", line,
                              chart->lines[line].label);
        for (size_t i = 0; i < json_array_size(samples); i++)
            most = fmax(most, number_at(samples, i, chart->lines[line].member));
    }
    struct axis up = axis_for(most);

    open_plot(page, chart->title, up);
    for (int i = 0; i <= across.steps; i++)
        add_label(page, x_of(across, i * across.step), HEIGHT - 6, "middle", i * across.step, " s");
    for (size_t line = 0; chart->lines[line].member; line++) {
        buffer_add_format(page, "<path class=\"line c%zu\" d=\"", line);
        add_line(page, samples, chart->lines[line].member, across, up);
        buffer_add_text(page, "\"/>");
    }
    buffer_add_text(page, "</svg></figure>\n");
}

void chart_add_bars(struct buffer *page, const char *title, const json_t *numbers)
{
    size_t count = json_array_size(numbers);
    double pitch = (RIGHT - LEFT) / (double)count;
    double most = 0;

    for (size_t i = 0; i < count; i++)
        most = fmax(most, json_number_value(json_array_get(numbers, i)));
    struct axis up = axis_for(most);

    buffer_add_format(page, "<figure><figcaption><b>%s</b>", title);
    open_plot(page, title, up);
    for (size_t i = 0; i < count; i++) {
        double middle = LEFT + pitch * ((double)i + 0.5);
        double y = y_of(up, json_number_value(json_array_get(numbers, i)));

        buffer_add_format(
            page, "<rect class=\"c0\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
            middle - pitch * 0.35, y, pitch * 0.7, BOTTOM - y);
        add_label(page, middle, HEIGHT - 6, "middle", (double)i + 1, "");
    }
    buffer_add_text(page, "</svg></figure>\n");
}
