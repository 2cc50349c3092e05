/* --compare: today's times beside those that an earlier --json holds. */
#include "ir/base/text/path.h"
#include "ir/base/text/text.h"
#include "runtime/cli/bench/bench.h"
#include "runtime/cli/report/json.h"

enum {
    FEWEST_RUNS = 3 /* that show a spread */
};

/* By its path; or, so that a folder may move, by its name where only one has that. */
static json_t *find_entry(const json_t *entries, const Workload *workload)
{
    json_t *named = NULL;
    uint32_t namesakes = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *path = json_string_value(json_object_get(entry, "file"));
        if (path && text_equal(path, workload->path))
            return entry;
        if (path && slice_equal(path_name(slice_of(path)), slice_of(workload->name))) {
            named = entry;
            namesakes++;
        }
    }
    return namesakes == 1 ? named : NULL;
}

static Figure figure_in(json_t *entry)
{
    Figure figure = {0};
    bool good = entry && json_unpack(entry, "{s{s{sF sF sF}}}", "modvm", "total_ms", "median", &figure.median,
                                     "least", &figure.least, "most", &figure.most) == 0;
    return good && figure.least > 0 && figure.least <= figure.median && figure.median <= figure.most
               ? figure
               : (Figure){0};
}

static bool take_figures(Bench *bench, json_t *root)
{
    const char *format;
    int version;
    json_t *entries;
    if (json_unpack(root, "{ss si si so}", "format", &format, "version", &version, "runs",
                    &bench->earlier_runs, "workloads", &entries) != 0 ||
        !text_equal(format, BENCH_FORMAT) || version != BENCH_VERSION || !json_is_array(entries))
        return false;
    VECTOR_EACH (Workload, workload, &bench->workloads)
        workload->earlier = figure_in(find_entry(entries, workload));
    const char *processor = json_string_value(json_object_get(json_object_get(root, "machine"), "processor"));
    bench->earlier_processor = processor ? slice_copy(bench->heap, slice_of(processor)).bytes : NULL;
    return true;
}

bool compare_read(Bench *bench, const char *path, uint64_t size_limit)
{
    Slice bytes;
    if (!read_named_file(bench->heap, path, size_limit, &bytes))
        return false;
    Slice text = text_of_file(bench->heap, bytes, NULL);
    json_error_t error;
    json_t *root = json_loadb(text.bytes, text.length, 0, &error);
    bool good = root && take_figures(bench, root);
    bool shares_any = false;
    VECTOR_EACH (const Workload, workload, &bench->workloads)
        shares_any |= workload->earlier.median > 0;
    if (!root)
        display_error("%s:%d: this is not JSON: %s", path, error.line, error.text);
    else if (!good)
        display_error("'%s' is not what 'modvm bench --json' writes, at version %d", path, BENCH_VERSION);
    else if (!shares_any)
        display_error("'%s' has no time for any of these workloads", path);
    json_decref(root);
    return bench->compares = shares_any;
}

Change change_of(const Bench *bench, const Workload *workload)
{
    if (workload->earlier.median <= 0 || workload->own->verdict != VERDICT_TIMED)
        return CHANGE_UNKNOWN;
    if (bench->runs < FEWEST_RUNS || bench->earlier_runs < FEWEST_RUNS)
        return CHANGE_UNSURE;
    Figure then = workload->earlier;
    Figure now = figure_of(&workload->own->whole);
    /* The gap must pass both spreads together, so no run of one set is among the other's. */
    double noise = (then.most - then.least) + (now.most - now.least);
    return now.median - then.median > noise   ? CHANGE_SLOWER
           : then.median - now.median > noise ? CHANGE_FASTER
                                              : CHANGE_NONE;
}
