/* Code from text: DYNAMIC, DYNEVAL, links, and actions that have only their source. Each text is compiled
 * once, until the cache is full; then all that is not running goes. */
#include "runtime/qsp/model/model.h"

enum {
    MOST_FRAGMENTS = 4096,
    MOST_UNITS = 1 << 21,
    WORK_OF_CALLING = 12,
    WORK_OF_COMPILING = 1000,
    WORK_OF_A_UNIT = 20,
    WORK_OF_A_QUOTED_UNIT = 3
};

static void empty_cache(Model *model, QspFragments *cache)
{
    Table kept = {0};
    const TableKeys *keys = table_keys(&cache->codes);
    for (uint32_t i = 0; keys && i < keys->capacity; i++) {
        const TableKey *place = &keys->places[i];
        Value code = place->key == NO_VALUE ? NO_VALUE : cache->codes.items[place->item];
        if (vm_code(model->vm, (uint32_t)value_integer(code)) &&
            !vm_unload_code(model->vm, (uint32_t)value_integer(code)))
            table_set(model->heap, &kept, table_add_key(model->heap, &kept, place->key), code);
    }
    table_clear(model->heap, &cache->codes);
    *cache = (QspFragments){.codes = kept, .convention = cache->convention};
}

static void make_room(Model *model)
{
    QspState *state = qsp_state(model);
    size_t count = 0;
    size_t units = 0;
    for (size_t i = 0; i < qsp_fragment_cache_count(state); i++) {
        count += qsp_fragment_cache(state, i)->codes.count;
        units += qsp_fragment_cache(state, i)->units;
    }
    for (size_t i = 0;
         (count >= MOST_FRAGMENTS || units >= MOST_UNITS) && i < qsp_fragment_cache_count(state); i++)
        empty_cache(model, qsp_fragment_cache(state, i));
}

/* What comes of the text is charged for when it is loaded. A string with no expression in it is only copied.
 */
static uint64_t work_of_reading(Units text)
{
    uint64_t work = WORK_OF_COMPILING;
    uint16_t quote = 0;
    bool is_plain = false;
    for (size_t i = 0; i < text.length; i++) {
        uint16_t unit = text.units[i];
        if (quote ? unit == quote : qsp_is_quote(unit)) {
            quote = quote ? 0 : unit;
            is_plain = quote;
        }
        is_plain = (is_plain && unit != '<') || (quote && unit == '>' && text.units[i - 1] == '>');
        work += is_plain ? WORK_OF_A_QUOTED_UNIT : WORK_OF_A_UNIT;
    }
    return work;
}

/* Gives 0 after failing, or for a template that is of no use. */
static uint32_t compile(Model *model, QspFragment fragment, const char *name)
{
    Units text = fragment.code.text;
    vm_charge(model->vm, work_of_reading(text));
    Compilation *compilation = model_begin_compilation(model);
    fragment.legacy = qsp_state(model)->legacy;
    fragment.wide_blanks = qsp_current_game(model)->wide_blanks;
    if (name) {
        IrModule *module = compilation->module;
        fragment.code.source =
            sources_add(module->heap, &module->sources, name, NULL, qsp_to_utf8(compilation->heap, text));
        fragment.code.position = fragment.code.source->base;
    }
    if (qsp_compile_fragment(compilation, fragment))
        return model_load_compilation(model, compilation, name != NULL);
    model_drop_compilation(compilation);
    qsp_refuse_template(model);
    return 0;
}

static inline int32_t find_function(Model *model, const QspFragments *cache, Value key)
{
    qsp_charge_text(model, value_string(key)->length);
    int32_t item = table_glance_at_key(&cache->codes, key, key_hash(key));
    if (item == ITEM_UNKNOWN)
        item = table_find_key(&cache->codes, key);
    const Code *code =
        item < 0 ? NULL : vm_code(model->vm, (uint32_t)value_integer(table_get(&cache->codes, item)));
    return code && code->routine_count ? (int32_t)code->routines[0]->number : 0;
}

/* A text that is no template has no literals, and no mark. */
static int32_t add_function(Model *model, QspFragments *cache, QspTemplate key, const char *name)
{
    make_room(model);
    qsp_sweep_names(model);
    QspFragment fragment = {.code.text = qsp_after(value_units(key.text), key.literal_count != 0),
                            .literal_count = key.literal_count,
                            .action_count = key.action_count,
                            .convention = cache->convention};
    uint32_t code = compile(model, fragment, name);
    if (!code)
        return 0;
    Value kept =
        key.literal_count ? string_from_units(model->heap, value_units(key.text)) : value_retain(key.text);
    table_set(model->heap, &cache->codes, table_add_key(model->heap, &cache->codes, kept),
              integer_value((int32_t)code));
    value_release(model->heap, kept);
    cache->units += value_string(key.text)->length;
    return find_function(model, cache, key.text);
}

static __attribute__((noinline)) int32_t function_of_new_text(Model *model, QspFragments *cache, Value text,
                                                              const char *name)
{
    int32_t function = 0;
    QspTemplate template = name ? (QspTemplate){0} : qsp_template_of(model, text);
    if (template.text != NO_VALUE && !(function = find_function(model, cache, template.text)))
        function = add_function(model, cache, template, NULL);
    return function || qsp_failed(model) ? function
                                         : add_function(model, cache, (QspTemplate){.text = text}, name);
}

static inline int32_t function_of(Model *model, QspFragments *cache, Value text, const char *name)
{
    text = value_kind(text) == VALUE_STRING ? text : empty_string_value();
    int32_t function = find_function(model, cache, text);
    return function ? function : function_of_new_text(model, cache, text, name);
}

int32_t qsp_compile_text(Model *model, Value text, const char *name)
{
    return function_of(model, &qsp_state(model)->fragments[name != NULL], text, name);
}

BUILTIN(qsp_do_compile)
{
    vm_charge(model->vm, WORK_OF_CALLING);
    return integer_value(qsp_compile_text(model, arguments[0], NULL));
}

/* (text, convention) */
BUILTIN(qsp_do_compile_for)
{
    QspState *state = qsp_state(model);
    QspConvention convention =
        (QspConvention)value_integer(arguments[1]) % (4U << 2 * QSP_MOST_CONVENTIONAL_ARGUMENTS);
    uint32_t index = 0;
    while (index < state->conventional.count && state->conventional.items[index].convention != convention)
        index++;
    if (index == state->conventional.count)
        VECTOR_PUSH(model->heap, &state->conventional, (QspFragments){.convention = convention});
    vm_charge(model->vm, WORK_OF_CALLING + index / 4);
    return integer_value(function_of(model, &state->conventional.items[index], arguments[0], NULL));
}
