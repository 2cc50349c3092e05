/* What all the scripts of a program share: names, constants, macros and events. */
#include "frontend/erm/read/tokens.h"
#include "frontend/erm/syntax.h"

enum {
    MOST_SUGGESTIONS = 200,
    FLOAT_INFINITY = 0x7F800000
};

const ErmStoreInfo erm_stores[ERM_STORE_COUNT] = {
#define ENTRY(name, spelling, kind, count) {spelling, IR_VARIABLE_##kind, count},
    ERM_STORES(ENTRY)
#undef ENTRY
};

const char *const erm_fault_codes[ERM_FAULT_COUNT] = {
#define ENTRY(name, code) code,
    ERM_FAULTS(ENTRY)
#undef ENTRY
};

Slice erm_report_list(ErmProgram *program, Severity severity, ErmFault fault, Position position,
                      const char *format, va_list arguments)
{
    bool stands_alone =
        fault == ERM_FAULT_UNKNOWN_COMMAND || fault == ERM_FAULT_BLOCK || fault == ERM_FAULT_MISSING_END;
    if (!program->quiet && (!program->tainted || stands_alone)) {
        Compilation *compilation = program->compilation;
        Span span = fault == ERM_FAULT_HEADER || fault == ERM_FAULT_DATA_FILE
                        ? (Span){position, NO_POSITION}
                        : erm_span_at(&compilation->module->sources, position);
        return diagnose_span_list(&compilation->diagnostics, severity, erm_fault_codes[fault], span, format,
                                  arguments);
    }
    Buffer message = {0};
    if (severity != SEVERITY_WARNING || fault == ERM_FAULT_WOG_ONLY)
        buffer_format_list(program->heap, &message, format, arguments);
    return buffer_slice(&message);
}

Slice erm_report(ErmProgram *program, Severity severity, ErmFault fault, Position position,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Slice message = erm_report_list(program, severity, fault, position, format, arguments);
    va_end(arguments);
    return message;
}

const char *erm_suggest(ErmProgram *program, Slice typed, const Map *names)
{
    if (program->quiet || program->suggestions == MOST_SUGGESTIONS)
        return "";
    program->suggestions++;
    Suggestion suggestion = {.typed = typed};
    VECTOR_EACH (const MapEntry, entry, &names->entries)
        if (names != &program->names || erm_find_event(program, (int32_t)entry->number))
            suggestion_offer(&suggestion, entry->key);
    return suggestion_text(program->heap, &suggestion);
}

static void define_constant(ErmProgram *program, Slice name, int32_t value)
{
    map_add(program->heap, &program->constants, name, NULL)->number = value;
}

void erm_program_start(ErmProgram *program, Compilation *compilation)
{
    *program = (ErmProgram){
        .compilation = compilation, .heap = compilation->heap, .own_names.heap = compilation->heap};
    program->legacy = settings_find(compilation->settings, "erm-legacy") != NULL;
    erm_receivers_start(&program->receivers);
    erm_add_event_names(program->heap, &program->names);
    program->standard_names = program->names.entries.count;
    define_constant(program, SLICE("TRUE"), 1);
    define_constant(program, SLICE("FALSE"), 0);
    define_constant(program, SLICE("FLOAT_INF"), FLOAT_INFINITY);
    define_constant(program, SLICE("FLOAT_NEG_INF"), INT32_MIN + FLOAT_INFINITY);
}

int32_t erm_name_function(ErmProgram *program, Slice name)
{
    bool added = false;
    MapEntry *entry = map_add(program->heap, &program->names, name, &added);
    if (added)
        entry->number = ERM_EVENT_FIRST_NAMED + map_index(&program->names, entry) - program->standard_names;
    return (int32_t)entry->number;
}

Slice erm_name_of_event(const ErmProgram *program, int32_t id)
{
    const MapEntry *names = program->names.entries.items;
    int64_t entry = (int64_t)id - ERM_EVENT_FIRST_NAMED + program->standard_names;
    if (id >= ERM_EVENT_FIRST_NAMED)
        return entry < program->names.entries.count ? names[entry].key : (Slice){0};
    for (uint32_t i = program->standard_names; i-- > 0;)
        if (names[i].number == id)
            return names[i].key;
    return (Slice){0};
}

ErmEvent *erm_find_event(const ErmProgram *program, int32_t id)
{
    const MapEntry *entry = map_find(&program->events, MAP_KEY(id));
    return entry ? entry->pointer : NULL;
}

ErmEvent *erm_add_event(ErmProgram *program, int32_t id)
{
    ErmEvent *event = MAP_OBJECT(program->heap, &program->events, MAP_KEY(id), ErmEvent);
    event->id = id;
    return event;
}

bool erm_resolve_macro(const ErmProgram *program, ErmOperand *operand)
{
    if (operand->kind != ERM_MACRO && operand->index_kind != ERM_MACRO)
        return true;
    const MapEntry *entry = map_find(&program->macros, erm_operand_text(operand));
    if (!entry)
        return false;
    const ErmMacro *macro = entry->pointer;
    erm_apply_macro(operand, macro->kind, macro->number);
    return true;
}

/* Whether the name starts as one of the families of constants that the Era Erm Framework defines. */
static bool looks_like_framework(Slice name)
{
    static const char *const families[] = {
        "ADDR_",    "ADV_",      "ANY_",      "ARG_",    "ARMY_",   "ART_",     "BATTLE_",    "BIT_",
        "BITS_",    "BMG_",      "CALLCONV_", "CHAT_",   "COMBAT_", "CURRENT_", "DAYS_",      "DLG_",
        "GAME_",    "HERO_",     "INT_",      "INT32_",  "ITEM_",   "KEY_",     "M_",         "MON_",
        "MOUSE_",   "MSG_",      "NO_ART",    "NO_HERO", "NO_MON",  "NO_OWNER", "NO_PIC",     "NO_PLAYER",
        "NO_SKILL", "NO_SPELL",  "NO_STACK",  "NO_TOWN", "NULL",    "OBJ_",     "PIC_",       "PLAYER_",
        "RES_",     "SEC_SKILL", "SIZEOF_",   "SKILL_",  "SPELL_",  "STRUCT_",  "TEXT_ALIGN", "TOWN_",
        "UNC_",     "WOG_OPT_"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (slice_starts_with(name, slice_of(families[i])))
            return true;
    return false;
}

static const ErmUnknownConstant *first_framework_constant(const ErmProgram *program)
{
    if (map_find(&program->constants, SLICE("HERO_FIRST")))
        return NULL;
    VECTOR_EACH (const MapEntry, entry, &program->unknown_constants.entries) {
        const ErmUnknownConstant *unknown = entry->pointer;
        if (!unknown->quiet && looks_like_framework(unknown->name) &&
            !map_find(&program->constants, unknown->name))
            return unknown;
    }
    return NULL;
}

static void report_unknown_constants(ErmProgram *program)
{
    const ErmUnknownConstant *first = first_framework_constant(program);
    program->lacks_framework = first != NULL;
    VECTOR_EACH (const MapEntry, entry, &program->unknown_constants.entries) {
        const ErmUnknownConstant *unknown = entry->pointer;
        ErmTrap *trap = unknown->trap;
        program->quiet = unknown->quiet || (first && unknown != first);
        if (first) {
            trap->fault = ERM_FAULT_MISSING_FRAMEWORK;
            trap->message =
                erm_report(program, SEVERITY_TRAP, trap->fault, trap->position,
                           "unknown constant '%.*s' (%u unknown in all): the Era Erm Framework is "
                           "not loaded; give its folder with --lib",
                           SLICE_FORMAT(unknown->name), program->unknown_constants.entries.count);
        } else {
            const char *hint = map_find(&program->constants, unknown->name)
                                   ? "; its !#DC comes later in the load order"
                                   : erm_suggest(program, unknown->name, &program->constants);
            trap->message = erm_report(program, SEVERITY_TRAP, trap->fault, trap->position,
                                       "unknown constant '%.*s'%s", SLICE_FORMAT(unknown->name), hint);
        }
    }
    program->quiet = false;
}

static void add_foreign_events(ErmProgram *program)
{
    VECTOR_EACH (const Slice, spelling, &program->compilation->foreign) {
        int32_t id = 0;
        if (!erm_event_from_text(program->heap, &program->names, *spelling, &id)) {
            Slice name = erm_function_name(*spelling);
            id = erm_name_function(program, name.bytes ? name : *spelling);
        }
        erm_add_event(program, id)->foreign = *spelling;
    }
}

void erm_program_finish(ErmProgram *program)
{
    VECTOR_EACH (ErmOperand *const, use, &program->macro_uses)
        erm_resolve_macro(program, *use);
    report_unknown_constants(program);
    add_foreign_events(program);
    VECTOR_EACH (const MapEntry, entry, &program->names.entries) {
        ErmEvent *event = erm_find_event(program, (int32_t)entry->number);
        if (event)
            event->name = entry->key;
    }
}
