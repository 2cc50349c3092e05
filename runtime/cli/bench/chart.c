/* The figures as an SVG chart: for each workload, a bar for modvm's time and one for each peer's. */
#include "runtime/cli/bench/bench.h"

#include <math.h>

/* In pixels. */
enum {
    WIDTH = 800,
    MARGIN = 16,
    HEADING = 60,
    BARS_START = 160,
    LONGEST_BAR = 360,
    BAR_HEIGHT = 12,
    BAR_PITCH = 15,
    GROUP_GAP = 10
};

/* modvm's, then the peers' in turn. Okabe and Ito's, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"};

typedef struct Chart {
    Heap *heap;
    Buffer body;
    int top; /* of the next bar */
} Chart;

static void add_text(Chart *chart, int x, int y, const char *attributes, Slice text)
{
    Buffer shown = {0};
    display_line(chart->heap, &shown, text);
    buffer_format(chart->heap, &chart->body, "<text x=\"%d\" y=\"%d\"%s>", x, y, attributes);
    VECTOR_EACH (const char, letter, &shown) {
        if (strchr("<>&", *letter))
            buffer_format(chart->heap, &chart->body, "&#%d;", *letter);
        else
            VECTOR_PUSH(chart->heap, &chart->body, *letter);
    }
    buffer_append(chart->heap, &chart->body, SLICE("</text>\n"));
}

static void add_bar(Chart *chart, const char *colour, double share, Slice label)
{
    int length = share > 0 ? 1 + (int)(share * (LONGEST_BAR - 1)) : 0;
    buffer_format(chart->heap, &chart->body,
                  "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", BARS_START,
                  chart->top, length, BAR_HEIGHT, colour);
    add_text(chart, BARS_START + length + 6, chart->top + BAR_HEIGHT - 2, "", label);
    chart->top += BAR_PITCH;
}

static Slice label_for(Heap *heap, const char *name, Timing *timing, double speed)
{
    if (timing->verdict != VERDICT_TIMED)
        return slice_format(heap, "%s: %s", name,
                            timing->verdict == VERDICT_MISSING ? "missing" : "no right answer");
    Slice label = slice_format(heap, "%s %.1f ms", name, median_time(timing));
    return speed > 0 ? slice_format(heap, "%s (%.2fx)", label.bytes, speed) : label;
}

/* With peers, each workload has its own scale, so that the ratios show. */
static void add_group(Chart *chart, const Bench *bench, const Workload *workload, double longest_own)
{
    double longest = median_time(workload->own);
    bool has_peer = false;
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        longest = fmax(longest, median_time(workload->peers[i]));
        has_peer |= median_time(workload->peers[i]) > 0;
    }
    longest = has_peer ? longest : longest_own;
    double scale = longest > 0 ? 1 / longest : 0;
    add_text(chart, BARS_START - 8, chart->top + BAR_HEIGHT - 2, " text-anchor=\"end\" font-weight=\"bold\"",
             slice_of(workload->name));
    add_bar(chart, colours[0], median_time(workload->own) * scale,
            label_for(chart->heap, "modvm", workload->own, 0));
    for (uint32_t i = 0; i < bench->peers.count; i++)
        if (workload->peers[i])
            add_bar(chart, colours[1 + i % (COUNT_OF(colours) - 1)], median_time(workload->peers[i]) * scale,
                    label_for(chart->heap, bench->peers.items[i].name, workload->peers[i],
                              speed_over(workload, i)));
    chart->top += GROUP_GAP;
}

Slice bench_chart(const Bench *bench)
{
    Chart chart = {.heap = bench->heap, .top = HEADING};
    add_text(&chart, MARGIN, 24, " font-size=\"16\" font-weight=\"bold\"",
             SLICE("CPU time of the whole process: shorter is faster"));
    add_text(&chart, MARGIN, 42, " fill=\"#555\"",
             slice_format(bench->heap, "Median of %u run%s.%s", bench->runs, plural(bench->runs),
                          bench->peers.count ? " A workload with peers is scaled to its slowest. In "
                                               "brackets: the peer's time over modvm's."
                                             : ""));
    double longest_own = 0;
    VECTOR_EACH (const Workload, workload, &bench->workloads)
        longest_own = fmax(longest_own, median_time(workload->own));
    VECTOR_EACH (const Workload, workload, &bench->workloads)
        add_group(&chart, bench, workload, longest_own);
    int height = chart.top + MARGIN - GROUP_GAP;
    return slice_format(
        bench->heap,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"sans-serif\" font-size=\"11\" fill=\"#111\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#FFF\"/>\n%s</svg>\n",
        WIDTH, height, WIDTH, height, buffer_finish(bench->heap, &chart.body).bytes);
}
