#include "runtime/cli/report/format.h"

#include "ir/base/text/path.h"
#include "runtime/cli/report/display.h"
#include "runtime/cli/report/json.h"

/* ---- JSON lines ---- */

static json_t *json_message(const Message *message)
{
    json_t *object = json_pack("{ss so so sI sI so}", "severity", severity_name(message->severity), "code",
                               json_text_of(message->code), "file", json_text_of(message->file), "line",
                               (json_int_t)message->line, "column", (json_int_t)message->column, "message",
                               json_text_of(message->text));
    if (message->part[0])
        json_object_set_new(object, "part", json_text_of(message->part));
    return object;
}

static json_t *find_script(Heap *heap, Map *scripts, const char *path, const char *dialect)
{
    MapEntry *entry = map_add(heap, scripts, slice_of(path), NULL);
    if (!entry->pointer)
        entry->pointer = json_pack("{so ss si si s[]}", "file", json_text_of(path), "dialect", dialect,
                                   "errors", 0, "warnings", 0, "diagnostics");
    return entry->pointer;
}

static void add_to_script(json_t *script, const Report *report, uint32_t index)
{
    const Message *message = &report->messages.items[index];
    json_t *object = json_message(message);
    uint32_t end = report_after_notes(report, index);
    if (end > index + 1)
        json_object_set_new(object, "notes", json_array());
    for (uint32_t note = index + 1; note < end; note++)
        json_array_append_new(json_object_get(object, "notes"), json_message(&report->messages.items[note]));
    json_array_append_new(json_object_get(script, "diagnostics"), object);
    json_t *counter = json_object_get(script, message->severity == MODVM_ERROR ? "errors" : "warnings");
    json_integer_set(counter, json_integer_value(counter) + (message->severity != MODVM_NOTE));
}

void print_json_lines(const Report *report, const Unit *units, uint32_t count)
{
    Heap *heap = report->heap;
    Map scripts = {0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_EACH (const InputFile, file, &units[i].program.files)
            if (!file->library)
                find_script(heap, &scripts, file->path, unit_dialect_name(&units[i]));
    bool has_scripts = scripts.entries.count != 0;
    for (uint32_t i = 0; i < report->messages.count; i = report_after_notes(report, i)) {
        /* A fault in a header or a profile counts against the program's first script. */
        const char *path = report->messages.items[i].file;
        bool is_foreign = has_scripts && !map_find(&scripts, slice_of(path));
        add_to_script(is_foreign ? scripts.entries.items[0].pointer : find_script(heap, &scripts, path, ""),
                      report, i);
    }
    VECTOR_EACH (MapEntry, script, &scripts.entries)
        json_print(stdout, script->pointer, "\n");
}

/* ---- SARIF 2.1.0, written as it comes so that no results pile up ---- */

static json_t *sarif_uri(Heap *heap, const char *path)
{
    Buffer uri = {0};
    Slice root = path_root(slice_of(path));
    if (root.length)
        buffer_format(heap, &uri, "file://%s%.*s", root.length == 3 ? "/" : "",
                      root.length == 2 ? 0 : (int)root.length, path);
    for (const char *at = path + root.length; *at; at++) {
        char lower = ascii_lower(*at);
        if ((lower >= 'a' && lower <= 'z') || ascii_is_digit(lower) || strchr("/-._~", lower))
            VECTOR_PUSH(heap, &uri, *at);
        else
            buffer_format(heap, &uri, "%%%02X", (unsigned char)*at);
    }
    return json_text(buffer_slice(&uri));
}

/* A viewer takes [text](target) for a link and {0} for an argument, unless they are escaped. */
static json_t *sarif_text(Heap *heap, const char *text)
{
    Buffer escaped = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '[' || *at == ']' || (*at == '\\' && (at[1] == '[' || at[1] == ']' || at[1] == '\\')))
            VECTOR_PUSH(heap, &escaped, '\\');
        else if (*at == '{' || *at == '}')
            VECTOR_PUSH(heap, &escaped, *at);
        VECTOR_PUSH(heap, &escaped, *at);
    }
    return json_pack("{so}", "text", json_text(buffer_slice(&escaped)));
}

static json_t *sarif_location(Heap *heap, const Message *message)
{
    json_t *location = json_object();
    if (!message->file[0])
        return location;
    json_t *physical = json_pack("{s{so}}", "artifactLocation", "uri", sarif_uri(heap, message->file));
    json_object_set_new(location, "physicalLocation", physical);
    if (message->part[0]) {
        /* Its lines are not the file's. */
        Slice name = message->line ? slice_format(heap, "%s:%u", message->part, message->line)
                                   : slice_of(message->part);
        json_object_set_new(location, "logicalLocations", json_pack("[{so}]", "name", json_text(name)));
    } else if (message->line) {
        json_t *region = json_pack("{sI}", "startLine", (json_int_t)message->line);
        if (message->column)
            json_object_set_new(region, "startColumn", json_integer(message->column));
        json_object_set_new(physical, "region", region);
    }
    return location;
}

static json_t *sarif_result(const Report *report, uint32_t index)
{
    Heap *heap = report->heap;
    const Message *message = &report->messages.items[index];
    json_t *related = json_array();
    for (uint32_t i = index + 1, end = report_after_notes(report, index); i < end; i++) {
        const Message *note = &report->messages.items[i];
        json_t *location = sarif_location(heap, note);
        json_object_set_new(location, "id", json_integer(i - index));
        json_object_set_new(location, "message", sarif_text(heap, note->text));
        json_array_append_new(related, location);
    }
    return json_pack("{so ss so s[o] so}", "ruleId", json_text_of(message->code), "level",
                     severity_name(message->severity), "message", sarif_text(heap, message->text),
                     "locations", sarif_location(heap, message), "relatedLocations", related);
}

void sarif_begin(void)
{
    fputs("{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", \"version\": \"2.1.0\", "
          "\"runs\": [{\n"
          "\"columnKind\": \"unicodeCodePoints\",\n\"results\": [",
          stdout);
}

void sarif_add(Heap *heap, Map *codes, const Report *report)
{
    for (uint32_t i = 0; i < report->messages.count; i = report_after_notes(report, i)) {
        fputs(codes->entries.count ? ",\n" : "\n", stdout);
        map_add(heap, codes, slice_of(report->messages.items[i].code), NULL);
        json_print(stdout, sarif_result(report, i), "");
    }
}

void sarif_end(const Map *codes, bool complete)
{
    json_t *rules = json_array();
    VECTOR_EACH (const MapEntry, code, &codes->entries)
        json_array_append_new(rules, json_pack("{so}", "id", json_text(code->key)));
    printf("\n],\n\"invocations\": [{\"executionSuccessful\": %s}],\n\"tool\": ",
           complete ? "true" : "false");
    json_print(
        stdout,
        json_pack("{s{ss ss so}}", "driver", "name", "modvm", "version", modvm_version(), "rules", rules),
        "\n}]}\n");
}
