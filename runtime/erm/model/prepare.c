/* Reads what the front end left in a module, trusting none of it. */
#include "runtime/erm/model/model.h"

#include "ir/base/text/text.h"

#include <utf8proc.h>

static bool find_stores(const Code *code, ErmData *data)
{
    for (ErmStore store = 0; store < ERM_STORE_COUNT; store++) {
        const ErmStoreInfo *info = &erm_stores[store];
        const StoreVariable *variable = code_find_variable(code, slice_of(info->name));
        data->first[store] = variable ? variable->first : ERM_NOWHERE;
        if (!variable && store == ERM_STORE_W)
            continue;
        if (!variable || variable->kind != info->kind ||
            (info->kind != IR_VARIABLE_TABLE && variable->count < info->count))
            return false;
        if (store == ERM_STORE_TIMERS)
            data->timer_count = variable->count / ERM_TIMER_FIELDS;
    }
    return true;
}

static const Routine *read_routine(Reader *reader, const Code *code)
{
    uint32_t index = read_below(reader, code->routine_count);
    return reader->failed ? NULL : code->routines[index];
}

static void read_events(Heap *heap, Reader *reader, const Code *code, ErmData *data)
{
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        ErmRoutine event = {.id = read_integer(reader)};
        event.routine = read_routine(reader, code);
        event.signature.inputs = read_below(reader, 1U << (ERM_X_COUNT + ERM_QUICK_COUNT));
        event.signature.extras = read_below(reader, 1U << ERM_EXTRAS);
        event.signature.outputs = read_below(reader, 1U << ERM_X_COUNT);
        bool added = false;
        map_add(heap, &data->events, MAP_KEY(event.id), &added);
        reader_require(reader, added);
        VECTOR_PUSH(heap, &data->routines, event);
    }
}

static void read_numbers(Heap *heap, Reader *reader, Map *map)
{
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        MapEntry *entry = map_add(heap, map, read_slice(reader), NULL);
        entry->number = read_integer(reader);
    }
}

static void read_macros(Heap *heap, Reader *reader, Map *macros)
{
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        ErmOperand *meaning = HEAP_NEW(heap, ErmOperand);
        map_add(heap, macros, read_slice(reader), NULL)->pointer = meaning;
        meaning->kind = (uint8_t)read_below(reader, ERM_FLAG);
        meaning->number = read_integer(reader);
        reader_require(reader, meaning->kind <= ERM_QUICK || erm_has_index(meaning->kind));
    }
}

static void read_texts(Heap *heap, Reader *reader, Map *map, bool numbered)
{
    for (uint32_t count = read_count(reader); count && !reader->failed; count--) {
        int32_t index = numbered ? read_integer(reader) : 0;
        MapEntry *entry = map_add(heap, map, numbered ? MAP_KEY(index) : read_slice(reader), NULL);
        Slice text = read_slice(reader);
        entry->pointer = heap_copy(heap, &text, sizeof text);
    }
}

static ErmNamed *add_named(Heap *heap, ErmData *data, Buffer *key, Slice name)
{
    key->count = 0;
    for (size_t i = 0; i < name.length; i++)
        VECTOR_PUSH(heap, key, ascii_lower(name.bytes[i]));
    MapEntry *entry = map_add(heap, &data->named, buffer_slice(key), NULL);
    if (!entry->pointer)
        entry->pointer =
            heap_copy(heap, &(ErmNamed){.cell = ERM_NOWHERE, .slot = ERM_NOWHERE}, sizeof(ErmNamed));
    return entry->pointer;
}

static void find_named(Heap *heap, const Code *code, ErmData *data)
{
    Buffer key = {0};
    for (uint32_t i = 0; i < code->variable_count; i++) {
        Slice name = code->module->variables.items[i].name;
        const StoreVariable *variable = &code->variables[i];
        if (name.length < 3 || name.bytes[1] != '^' || !variable->count)
            continue;
        ErmNamed *named = add_named(heap, data, &key, (Slice){name.bytes + 2, name.length - 3});
        if (variable->kind == IR_VARIABLE_CELLS)
            named->cell = variable->first;
        else if (variable->kind == IR_VARIABLE_SLOTS)
            named->slot = variable->first;
    }
    VECTOR_EACH (const MapEntry, entry, &data->names.entries) {
        ErmNamed *named = add_named(heap, data, &key, entry->key);
        named->integer = (int32_t)entry->number;
        if (named->cell != ERM_NOWHERE)
            VECTOR_PUSH(heap, &data->preset, named);
    }
    VECTOR_FREE(heap, &key);
}

/* The game changes case by the code page of Windows. Where that is unknown, or has letters of several bytes,
 * only ASCII letters change. */
static void find_cases(Heap *heap, const char *encoding, ErmData *data)
{
    int32_t points[256] = {0};
    Buffer utf8 = {0};
    for (int byte = 0; byte < 256; byte++) {
        data->small[byte] = data->capital[byte] = (uint8_t)byte;
        char letter = (char)byte;
        utf8.count = 0;
        points[byte] = byte < 128 ? byte : 0;
        if (byte >= 128 && encoding && text_convert(heap, &utf8, (Slice){&letter, 1}, encoding, NULL) &&
            utf8.count)
            utf8proc_iterate((const uint8_t *)utf8.items, utf8.count, &points[byte]);
    }
    VECTOR_FREE(heap, &utf8);
    for (int byte = 0; byte < 256; byte++) {
        int32_t lower = points[byte] > 0 ? utf8proc_tolower(points[byte]) : points[byte];
        for (int other = byte & 128; lower != points[byte] && other <= (byte | 127); other++) {
            if (points[other] == lower) {
                data->small[byte] = (uint8_t)other;
                data->capital[other] = (uint8_t)byte;
            }
        }
    }
}

const char *erm_prepare(Heap *heap, Prepared *prepared)
{
    if (prepared->codes.count != 1)
        return "ERM scripts that run together must be compiled together, since their handlers are joined";
    const Code *code = prepared->codes.items[0];
    ErmData *data = HEAP_NEW(heap, ErmData);
    Reader reader = {.data = ir_section(code->module, ERM_SECTION)};
    if (read_unsigned(&reader) != ERM_SECTION_VERSION)
        return "its ERM data is missing, or is of another version; build it again";
    data->loader = read_routine(&reader, code);
    read_events(heap, &reader, code, data);
    read_numbers(heap, &reader, &data->names);
    read_numbers(heap, &reader, &data->constants);
    read_macros(heap, &reader, &data->macros);
    read_texts(heap, &reader, &data->rows, true);
    read_texts(heap, &reader, &data->translations, false);
    if (reader.failed || reader_remaining(&reader) || !find_stores(code, data))
        return "its ERM data is damaged";
    find_named(heap, code, data);
    find_cases(heap, prepared->encoding, data);
    prepared->data = data;
    return NULL;
}
