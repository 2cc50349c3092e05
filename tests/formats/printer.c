#include "tests/formats/printer.h"

#include "ir/base/text/text.h"
#include "vm/snapshot/snapshot.h"

#include <inttypes.h>

/* An archive does not say what its numbers and bytes mean, so these lists do. */
#define LEFT_OUT " vm fingerprint digest layouts modules objects " /* at the top level */
#define VALUES \
    " text value input name image source new-title new-image location destination-name " \
    "destination-arguments job-tuple answer main-window status-window "
#define TEXTS " key names path callee name opened included unhandled links "

typedef struct Printer {
    Heap *heap;
    Buffer *text;
    Snapshot snapshot;
    Slice model; /* the top-level field that is being printed */
} Printer;

static bool is_among(const Printer *printer, Slice name, const char *names)
{
    return strstr(names, slice_format(printer->heap, " %s ", name.bytes).bytes) != NULL;
}

static void print_text(Printer *printer, Slice bytes)
{
    VECTOR_PUSH(printer->heap, printer->text, '"');
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.bytes[i];
        buffer_format(printer->heap, printer->text, byte < ' ' || byte > '~' ? "\\%u " : "%c", byte);
    }
    VECTOR_PUSH(printer->heap, printer->text, '"');
}

static void print_value(Printer *printer, Value value)
{
    const Tuple *tuple = value_tuple(value);
    if (tuple) {
        for (uint32_t i = 0; i < tuple->count; i++) {
            VECTOR_PUSH(printer->heap, printer->text, i ? ',' : '(');
            print_value(printer, tuple->items[i]);
        }
        buffer_format(printer->heap, printer->text, tuple->count ? ")" : "()");
    } else if (value_kind(value) == VALUE_STRING) {
        Buffer utf8 = {0};
        text_append_units(printer->heap, &utf8, value_units(value));
        VECTOR_PUSH(printer->heap, printer->text, '"');
        text_show(printer->heap, printer->text, buffer_slice(&utf8), NULL);
        VECTOR_PUSH(printer->heap, printer->text, '"');
    } else {
        buffer_format(printer->heap, printer->text, value == NO_VALUE ? "-" : "%d", value_integer(value));
    }
}

static void print_stored_value(Printer *printer, int64_t number)
{
    print_value(printer, number % 2 ? integer_value((int32_t)((number - 1) / 2))
                         : number   ? printer->snapshot.objects.items[number / 2 - 1]
                                    : NO_VALUE);
}

/* A table's items; or integers, each after its index. */
static void print_run(Printer *printer, Slice bytes, bool of_values)
{
    Reader run = {.data = bytes};
    for (uint64_t index = 0; reader_remaining(&run) && !run.failed; index++) {
        VECTOR_PUSH(printer->heap, printer->text, index ? ' ' : '[');
        if (of_values) {
            print_stored_value(printer, read_signed(&run));
        } else {
            index += read_unsigned(&run);
            buffer_format(printer->heap, printer->text, "%" PRIu64 ":%" PRId64, index, read_signed(&run));
        }
    }
    VECTOR_PUSH(printer->heap, printer->text, ']');
}

/* Each field is "name=value". A record is in braces, and starts a line; a list is in brackets. */
static void print_fields(Printer *printer, Reader reader, Slice list, int depth)
{
    Heap *heap = printer->heap;
    Buffer *text = printer->text;
    while (reader_remaining(&reader) && !reader.failed) {
        uint64_t tag = read_unsigned(&reader);
        ArchiveType type = (ArchiveType)(tag % 4);
        Slice name = tag / 4 ? printer->snapshot.archive.names.entries.items[tag / 4 - 1].key : list;
        int64_t number = type == ARCHIVE_NUMBER ? read_signed(&reader) : 0;
        Reader inner = {.data = type == ARCHIVE_NUMBER  ? SLICE("")
                                : type == ARCHIVE_BYTES ? read_slice(&reader)
                                                        : read_bytes(&reader, read_word32(&reader))};
        if (type == ARCHIVE_LIST)
            read_unsigned(&inner);
        printer->model = depth ? printer->model : name;
        bool is_opaque = depth ? type == ARCHIVE_BYTES && is_among(printer, name, " keys section ")
                               : is_among(printer, name, LEFT_OUT);
        if (is_opaque || (tag / 4 && !number && !reader_remaining(&inner)))
            continue;
        uint32_t start = text->count;
        buffer_format(heap, text, type == ARCHIVE_RECORD ? "\n%*s" : " ", 2 * depth + 2, "");
        if (tag / 4)
            buffer_format(heap, text, "%s=", name.bytes);
        if (type == ARCHIVE_NUMBER && is_among(printer, name, VALUES) &&
            !is_among(printer, printer->model, " cob ") &&
            !(is_among(printer, printer->model, " wolf ") && is_among(printer, name, " source "))) {
            print_stored_value(printer, number);
        } else if (type == ARCHIVE_NUMBER) {
            buffer_format(heap, text, "%" PRId64, number);
        } else if (type == ARCHIVE_BYTES && is_among(printer, name, TEXTS)) {
            print_text(printer, inner.data);
        } else if (type == ARCHIVE_BYTES) {
            print_run(printer, inner.data, is_among(printer, name, " items "));
        } else {
            VECTOR_PUSH(heap, text, type == ARCHIVE_LIST ? '[' : '{');
            uint32_t opened = text->count;
            print_fields(printer, inner, name, depth + 1);
            if (text->count == opened && tag / 4)
                text->count = start;
            else
                buffer_format(heap, text, type == ARCHIVE_LIST ? " ]" : " }");
        }
    }
}

void print_archive(Heap *heap, Buffer *text, Slice archive)
{
    Printer printer = {.heap = heap, .text = text};
    snapshot_begin_reading(&printer.snapshot, &(Vm){.heap = heap}, heap, archive);
    archive.length = printer.snapshot.archive.reader.data.length;
    print_fields(&printer, (Reader){.data = archive}, SLICE(""), 0);
}

static void print_numbers(Heap *heap, Buffer *text, const char *names, const int32_t *numbers, size_t count)
{
    Slice rest = slice_of(names);
    for (size_t i = 0; i < count; i++) {
        rest = slice_after(rest, strcspn(rest.bytes, ">") + 1);
        if (numbers[i])
            buffer_format(heap, text, " %.*s=%d", (int)strcspn(rest.bytes, ","), rest.bytes, numbers[i]);
    }
}

/* Starts a line. Each number is spelt POINTER->FIELD, and is printed under that field's name. */
#define LINE(depth, title, name, ...) \
    (buffer_format(heap, text, "\n%*s%s \"%.*s\"", 2 * (depth), "", title, SLICE_FORMAT(name)), \
     print_numbers(heap, text, #__VA_ARGS__, (const int32_t[]){__VA_ARGS__}, \
                   COUNT_OF(((const int32_t[]){__VA_ARGS__}))))

static void print_wolf_map(Heap *heap, Buffer *text, const WolfMap *map)
{
    LINE(1, "map", map->name, map->id, map->tileset, map->width, map->height, map->layers, map->first_event);
    VECTOR_EACH (const WolfMapEvent, event, &map->events) {
        LINE(2, "event", event->name, event->id, event->x, event->y);
        VECTOR_EACH (const WolfPage, page, &event->pages) {
            LINE(3, "page", page->graphic, page->trigger, page->tile, page->direction, page->pattern,
                 page->opacity, page->shadow, page->speed, page->frequency, page->movement, page->options,
                 page->reach_x, page->reach_y, page->route, page->function);
            VECTOR_EACH (const WolfCondition, condition, &page->conditions)
                LINE(4, "condition", SLICE(""), condition->address, condition->test, condition->value);
        }
    }
}

void print_wolf_game(Heap *heap, Buffer *text, const WolfGame *game)
{
    const WolfSettings *all = &game->settings;
    LINE(1, "settings", SLICE(""), all->version, all->tile_size, all->screen_width, all->screen_height,
         all->screen_scale, all->frame_rate, all->directions, all->whole_steps, all->square_hero,
         all->language, all->hero_speeds[0], all->event_speeds[0]);
    VECTOR_EACH (const WolfEvent, event, &game->events)
        LINE(1, "common", event->name, event->id, event->trigger, event->condition.address,
             event->condition.test, event->condition.value, event->number_count, event->text_count,
             event->result, event->pasted);
    VECTOR_EACH (const WolfMap, map, &game->maps)
        print_wolf_map(heap, text, map);
    for (int kind = 0; kind < WOLF_DATABASE_COUNT; kind++) {
        VECTOR_EACH (const WolfType, type, &game->databases[kind].types) {
            LINE(1, wolf_database_noun(kind), type->name, type->declared, type->written, type->naming,
                 type->name_database, type->name_type, type->row_count);
            VECTOR_EACH (const WolfField, field, &type->fields)
                LINE(2, "field", field->name, field->is_text, field->initial);
        }
    }
}
