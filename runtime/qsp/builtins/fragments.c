/* Code from text: DYNAMIC, DYNEVAL, links, and actions that have only their source. Each text is compiled
 * once, until the cache is full; then all that is not running goes. */
#include "runtime/qsp/model/model.h"

enum {
    MOST_FRAGMENTS = 4096,
    MOST_UNITS = 1 << 21,
    WORK_OF_CALLING = 12,
    WORK_OF_COMPILING = 3000,
    WORK_OF_A_UNIT = 60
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
    *cache = (QspFragments){.codes = kept};
}

/* Gives 0 after failing, or for a template that is of no use. */
static uint32_t compile(Model *model, Units text, const char *name, uint32_t literal_count)
{
    vm_charge(model->vm, WORK_OF_COMPILING + WORK_OF_A_UNIT * (uint64_t)text.length);
    Compilation *compilation = model_begin_compilation(model);
    QspFragment fragment = {
        {.text = text}, qsp_state(model)->legacy, qsp_current_game(model)->wide_blanks, literal_count};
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

static int32_t find_function(Model *model, const QspFragments *cache, Value key)
{
    qsp_charge_text(model, value_string(key)->length);
    const Code *code = vm_code(
        model->vm, (uint32_t)value_integer(table_get(&cache->codes, table_find_key(&cache->codes, key))));
    return code && code->routine_count ? (int32_t)code->routines[0]->number : 0;
}

/* A template's key has a mark before its text. */
static int32_t add_function(Model *model, QspFragments *cache, Value key, const char *name,
                            uint32_t literal_count)
{
    if (cache->codes.count >= MOST_FRAGMENTS || cache->units >= MOST_UNITS)
        empty_cache(model, cache);
    qsp_sweep_names(model);
    uint32_t code = compile(model, qsp_after(value_units(key), literal_count != 0), name, literal_count);
    if (!code)
        return 0;
    table_set(model->heap, &cache->codes, table_add_key(model->heap, &cache->codes, key),
              integer_value((int32_t)code));
    cache->units += value_string(key)->length;
    return find_function(model, cache, key);
}

int32_t qsp_compile_text(Model *model, Value text, const char *name)
{
    QspFragments *cache = &qsp_state(model)->fragments[name != NULL];
    text = qsp_value_as(text, QSP_TEXT);
    int32_t function = find_function(model, cache, text);
    if (function)
        return function;
    uint32_t literal_count = 0;
    Value template = name ? NO_VALUE : qsp_template_of(model, value_units(text), &literal_count);
    if (template != NO_VALUE && !(function = find_function(model, cache, template)))
        function = add_function(model, cache, template, NULL, literal_count);
    return function || qsp_failed(model) ? function : add_function(model, cache, text, name, 0);
}

BUILTIN(qsp_do_compile)
{
    vm_charge(model->vm, WORK_OF_CALLING);
    return integer_value(qsp_compile_text(model, arguments[0], NULL));
}
