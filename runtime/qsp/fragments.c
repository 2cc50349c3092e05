/* Code from text: DYNAMIC, DYNEVAL, links, and actions that have only their source. Each text is compiled
 * once, until the cache is full; then all that is not running goes. */
#include "runtime/qsp/model.h"

enum {
    MOST_FRAGMENTS = 4096,
    MOST_UNITS = 1 << 21,
    WORK_OF_COMPILING = 3000,
    WORK_OF_A_UNIT = 60
};

static void empty_cache(Model *model, QspFragments *cache)
{
    Table kept = {0};
    const TableKeys *keys = cache->codes.keys;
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

static uint32_t compile(Model *model, Units text, const char *name)
{
    vm_charge(model->vm, WORK_OF_COMPILING + WORK_OF_A_UNIT * (uint64_t)text.length);
    Compilation *compilation = model_begin_compilation(model);
    QspCode code = {.text = text};
    if (name) {
        IrModule *module = compilation->module;
        code.source =
            sources_add(module->heap, &module->sources, name, NULL, qsp_to_utf8(compilation->heap, text));
        code.position = code.source->base;
    }
    qsp_compile_fragment(compilation, code, qsp_state(model)->legacy, qsp_current_game(model)->wide_blanks);
    return model_load_compilation(model, compilation, name != NULL);
}

static int32_t function_of(const Model *model, Value number)
{
    const Code *code = vm_code(model->vm, (uint32_t)value_integer(number));
    return code && code->routine_count ? (int32_t)code->routines[0]->number : 0;
}

int32_t qsp_compile_text(Model *model, Value text, const char *name)
{
    QspFragments *cache = &qsp_state(model)->fragments[name != NULL];
    text = qsp_value_as(text, QSP_TEXT);
    Units units = value_units(text);
    qsp_charge_text(model, units.length);
    int32_t function = function_of(model, table_get(&cache->codes, table_find_key(&cache->codes, text)));
    if (function)
        return function;
    if (cache->codes.count >= MOST_FRAGMENTS || cache->units >= MOST_UNITS)
        empty_cache(model, cache);
    Value code = integer_value((int32_t)compile(model, units, name));
    if (value_integer(code)) {
        table_set(model->heap, &cache->codes, table_add_key(model->heap, &cache->codes, text), code);
        cache->units += units.length;
    }
    return function_of(model, code);
}

QSP_BUILTIN(compile)
{
    return integer_value(qsp_compile_text(model, arguments[0], NULL));
}
