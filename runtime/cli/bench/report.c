/* The figures as a table and as JSON. */
#include "runtime/cli/bench/bench.h"
#include "runtime/cli/report/json.h"

#include <math.h>

enum {
    OWN_COLUMNS = 8,
    MEBIBYTE = 1 << 20
};

static const char *const verdict_names[] = {"timed", "missing", "wrong", "failed"};
static const char *const change_names[] = {"-", "unsure", "same", "faster", "slower"};

double speed_over(const Workload *workload, uint32_t peer)
{
    double ours = median_time(workload->own);
    return ours > 0 ? median_time(workload->peers[peer]) / ours : 0;
}

static double speed_over_earlier(const Workload *workload)
{
    double now = median_time(workload->own);
    return now > 0 ? workload->earlier.median / now : 0;
}

/* Geometric, over a dialect's workloads that the peer ran too; 0 if there are none. */
static double mean_speed(const Bench *bench, const Dialect *dialect, uint32_t peer)
{
    double sum = 0;
    uint32_t count = 0;
    VECTOR_EACH (const Workload, workload, &bench->workloads) {
        double speed = workload->dialect == dialect ? speed_over(workload, peer) : 0;
        sum += speed > 0 ? log(speed) : 0;
        count += speed > 0;
    }
    return count ? exp(sum / count) : 0;
}

static double spread_of(Figure figure)
{
    return figure.median > 0 ? (figure.most - figure.least) / figure.median : 0;
}

/* ---- The table ---- */

typedef struct Grid {
    Heap *heap;
    uint32_t columns;
    Slices cells;
} Grid;

#define ADD_CELL(grid, ...) add_cell(grid, slice_format((grid)->heap, __VA_ARGS__))

static void add_cell(Grid *grid, Slice text)
{
    Buffer shown = {0};
    display_line(grid->heap, &shown, text);
    VECTOR_PUSH(grid->heap, &grid->cells, buffer_finish(grid->heap, &shown));
}

static void fill_row_to(Grid *grid, uint32_t column)
{
    while (grid->cells.count % grid->columns != column % grid->columns)
        add_cell(grid, SLICE(""));
}

static void add_own_cells(Grid *grid, const Workload *workload)
{
    Timing *own = workload->own;
    if (own->verdict != VERDICT_TIMED) {
        ADD_CELL(grid, "%s", verdict_names[own->verdict]);
        return;
    }
    Figure whole = figure_of(&own->whole);
    ADD_CELL(grid, "%.1f", whole.median);
    ADD_CELL(grid, "%.0f%%", 100 * spread_of(whole));
    ADD_CELL(grid, "%.2f", figure_of(&own->compile).median);
    ADD_CELL(grid, "%.1f", figure_of(&own->run).median);
    if (workload->instructions >= 1000000)
        ADD_CELL(grid, "%.1fM", (double)workload->instructions / 1e6);
    else if (workload->instructions)
        ADD_CELL(grid, "%u", (uint32_t)workload->instructions);
    else
        add_cell(grid, SLICE("-"));
    ADD_CELL(grid, "%.1f", (double)own->peak_bytes / MEBIBYTE);
    ADD_CELL(grid, "%.2f", figure_of(&own->start_up).median);
}

static void add_workload_row(Grid *grid, const Bench *bench, const Workload *workload)
{
    ADD_CELL(grid, "%s", workload->name);
    add_own_cells(grid, workload);
    fill_row_to(grid, OWN_COLUMNS);
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        const Timing *timing = workload->peers[i];
        if (speed_over(workload, i) > 0)
            ADD_CELL(grid, "%.2fx", speed_over(workload, i));
        else
            ADD_CELL(grid, "%s",
                     timing && timing->verdict != VERDICT_TIMED ? verdict_names[timing->verdict] : "-");
    }
    if (bench->compares) {
        double speed = speed_over_earlier(workload);
        add_cell(grid, speed > 0 ? slice_format(grid->heap, "%.2fx", speed) : SLICE("-"));
        ADD_CELL(grid, "%s", change_names[change_of(bench, workload)]);
    }
}

static void add_mean_row(Grid *grid, const Bench *bench, const Dialect *dialect)
{
    uint32_t start = grid->cells.count;
    bool has_any = false;
    ADD_CELL(grid, "%s mean", tools_describe(dialect).name);
    fill_row_to(grid, OWN_COLUMNS);
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        double mean = mean_speed(bench, dialect, i);
        has_any |= mean > 0;
        add_cell(grid, mean > 0 ? slice_format(grid->heap, "%.2fx", mean) : SLICE("-"));
    }
    fill_row_to(grid, 0);
    if (!has_any)
        grid->cells.count = start;
}

/* The first column is set to the left, and the others to the right. */
static void lay_out(const Grid *grid, Buffer *text)
{
    uint32_t *widths = HEAP_ARRAY(grid->heap, uint32_t, grid->columns);
    for (uint32_t i = 0; i < grid->cells.count; i++)
        if (display_width(grid->cells.items[i]) > widths[i % grid->columns])
            widths[i % grid->columns] = display_width(grid->cells.items[i]);
    for (uint32_t i = 0; i < grid->cells.count; i++) {
        uint32_t column = i % grid->columns;
        int padding = (int)(widths[column] - display_width(grid->cells.items[i]));
        buffer_format(grid->heap, text, "%*s%s%*s", column ? padding + 2 : 0, "", grid->cells.items[i].bytes,
                      column ? 0 : padding, "");
        if (column + 1 < grid->columns)
            continue;
        while (VECTOR_LAST(text) == ' ')
            text->count--;
        VECTOR_PUSH(grid->heap, text, '\n');
    }
}

/* Each is given once. */
static void add_remark(Heap *heap, Map *remarks, const char *peer, const Workload *workload,
                       const Timing *timing)
{
    if (timing && timing->verdict == VERDICT_MISSING)
        map_add(heap, remarks, slice_format(heap, "%s is missing: %s", peer, timing->problem), NULL);
    else if (timing && timing->verdict != VERDICT_TIMED)
        map_add(heap, remarks, slice_format(heap, "%s on %s: %s", peer, workload->name, timing->problem),
                NULL);
}

static void append_remarks(const Bench *bench, Buffer *text)
{
    Heap *heap = bench->heap;
    Map remarks = {0};
    if (bench->earlier_processor && !text_equal(bench->earlier_processor, bench->machine.processor))
        map_add(
            heap, &remarks,
            slice_format(heap, "The earlier times are from another processor: %s", bench->earlier_processor),
            NULL);
    VECTOR_EACH (const Workload, workload, &bench->workloads) {
        if (change_of(bench, workload) == CHANGE_UNSURE)
            map_add(heap, &remarks, SLICE("A change is judged only from three runs or more on each side."),
                    NULL);
        add_remark(heap, &remarks, "modvm", workload, workload->own);
        if (!workload->has_answer)
            map_add(heap, &remarks,
                    slice_format(heap, "%s has no .out file: its runs were only checked against each other",
                                 workload->name),
                    NULL);
    }
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        const char *name = bench->peers.items[i].name;
        bool has_twin = false;
        VECTOR_EACH (const Workload, workload, &bench->workloads) {
            add_remark(heap, &remarks, name, workload, workload->peers[i]);
            has_twin |= workload->peers[i] != NULL;
        }
        if (!has_twin)
            map_add(heap, &remarks, slice_format(heap, "%s was not run: no workload has a twin for it", name),
                    NULL);
    }
    VECTOR_EACH (const MapEntry, remark, &remarks.entries) {
        display_line(heap, text, remark->key);
        VECTOR_PUSH(heap, text, '\n');
    }
}

Slice bench_table(const Bench *bench)
{
    static const char *const headings[OWN_COLUMNS] = {"workload", "total ms",     "spread",   "compile ms",
                                                      "run ms",   "instructions", "peak MiB", "start-up ms"};
    Grid grid = {.heap = bench->heap,
                 .columns = OWN_COLUMNS + bench->peers.count + (bench->compares ? 2 : 0)};
    for (uint32_t i = 0; i < OWN_COLUMNS + bench->peers.count; i++)
        ADD_CELL(&grid, "%s", i < OWN_COLUMNS ? headings[i] : bench->peers.items[i - OWN_COLUMNS].name);
    if (bench->compares) {
        add_cell(&grid, SLICE("earlier"));
        add_cell(&grid, SLICE("change"));
    }
    VECTOR_EACH (const Workload, workload, &bench->workloads)
        add_workload_row(&grid, bench, workload);
    for (const Dialect *const *dialect = dialects; bench->peers.count && *dialect; dialect++)
        add_mean_row(&grid, bench, *dialect);
    Buffer text = {0};
    lay_out(&grid, &text);
    buffer_format(bench->heap, &text, "\nMedian CPU time of %u run%s.%s\n", bench->runs, plural(bench->runs),
                  bench->peers.count ? " Under a peer: its total over modvm's, so more is faster." : "");
    append_remarks(bench, &text);
    return buffer_slice(&text);
}

/* ---- JSON ---- */

static json_t *json_figure(Samples *samples)
{
    Figure figure = figure_of(samples);
    return json_pack("{sf sf sf sf}", "median", figure.median, "least", figure.least, "most", figure.most,
                     "spread", spread_of(figure));
}

static json_t *json_timing(Timing *timing)
{
    json_t *command = json_array();
    for (const char *const *word = timing->words.items; *word; word++)
        json_array_append_new(command, json_text_of(*word));
    json_t *json = json_pack("{ss so}", "verdict", verdict_names[timing->verdict], "command", command);
    if (timing->verdict != VERDICT_TIMED) {
        json_object_set_new(json, "problem", json_text_of(timing->problem));
        return json;
    }
    json_object_set_new(json, "total_ms", json_figure(&timing->whole));
    json_object_set_new(json, "peak_bytes", json_integer((json_int_t)timing->peak_bytes));
    return json;
}

static json_t *json_workload(const Bench *bench, const Workload *workload)
{
    json_t *own = json_timing(workload->own);
    if (workload->own->verdict == VERDICT_TIMED) {
        json_object_set_new(own, "compile_ms", json_figure(&workload->own->compile));
        json_object_set_new(own, "run_ms", json_figure(&workload->own->run));
        json_object_set_new(own, "start_up_ms", json_figure(&workload->own->start_up));
        json_object_set_new(own, "instructions",
                            workload->instructions ? json_integer((json_int_t)workload->instructions)
                                                   : json_null());
    }
    if (change_of(bench, workload) != CHANGE_UNKNOWN)
        json_object_set_new(own, "earlier",
                            json_pack("{sf sf ss}", "total_ms", workload->earlier.median, "speed",
                                      speed_over_earlier(workload), "change",
                                      change_names[change_of(bench, workload)]));
    json_t *peers = json_array();
    for (uint32_t i = 0; i < bench->peers.count; i++) {
        if (!workload->peers[i])
            continue;
        json_t *peer = json_timing(workload->peers[i]);
        json_object_set_new(peer, "peer", json_text_of(bench->peers.items[i].name));
        if (speed_over(workload, i) > 0)
            json_object_set_new(peer, "speed", json_real(speed_over(workload, i)));
        json_array_append_new(peers, peer);
    }
    return json_pack("{so ss sb so so}", "file", json_text_of(workload->path), "dialect",
                     tools_describe(workload->dialect).name, "has_answer", workload->has_answer, "modvm", own,
                     "peers", peers);
}

Slice bench_json(const Bench *bench)
{
    json_t *workloads = json_array();
    json_t *means = json_array();
    VECTOR_EACH (const Workload, workload, &bench->workloads)
        json_array_append_new(workloads, json_workload(bench, workload));
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        for (uint32_t i = 0; i < bench->peers.count; i++)
            if (mean_speed(bench, *dialect, i) > 0)
                json_array_append_new(means, json_pack("{ss so sf}", "dialect", tools_describe(*dialect).name,
                                                       "peer", json_text_of(bench->peers.items[i].name),
                                                       "speed", mean_speed(bench, *dialect, i)));
    json_t *peers = json_array();
    VECTOR_EACH (const Peer, peer, &bench->peers)
        json_array_append_new(peers, json_pack("{so so}", "peer", json_text_of(peer->name), "version",
                                               peer->version ? json_text_of(peer->version) : json_null()));
    json_t *machine = json_pack("{so so si}", "system", json_text_of(bench->machine.system), "processor",
                                json_text_of(bench->machine.processor), "cores", (int)system_core_count());
    Buffer text = {0};
    json_append(bench->heap, &text,
                json_pack("{ss si ss so so si si so so}", "format", BENCH_FORMAT, "version", BENCH_VERSION,
                          "modvm", modvm_version(), "machine", machine, "peers", peers, "runs",
                          (int)bench->runs, "warm_up", (int)bench->warm_ups, "workloads", workloads, "means",
                          means));
    VECTOR_PUSH(bench->heap, &text, '\n');
    return buffer_slice(&text);
}
