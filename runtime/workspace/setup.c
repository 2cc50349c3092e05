#include "runtime/workspace/setup.h"

/* A rule that matches some of a program's files. */
typedef struct RuleUse {
    const ModRule *rule;
    Texts matched; /* none if it matches them all */
} RuleUse;

typedef VECTOR(RuleUse) RuleUses;

bool is_silenced(const Map *silenced, const ModvmDiagnostic *warning)
{
    if (silenced->entries.count == 0)
        return false;
    Heap *heap = memory_new_heap();
    bool found = map_find(silenced, slice_of(warning->code)) ||
                 map_find(silenced, slice_format(heap, "%s %s", warning->code, warning->file));
    heap_destroy(heap);
    return found;
}

static void add_silence(Heap *heap, Setup *setup, const char *code, const Texts *files)
{
    if (files->count == 0)
        map_add(heap, &setup->silenced, slice_of(code), NULL);
    VECTOR_EACH (const char *const, file, files)
        map_add(heap, &setup->silenced, slice_format(heap, "%s %s", code, *file), NULL);
}

static void add_options(Setups *setups, Setup *setup, const Arguments *options, const Texts *files)
{
    Heap *heap = setups->invocation->heap;
    VECTOR_EACH (const ModvmSetting, option, options) {
        if (text_equal(option->name, "silence"))
            add_silence(heap, setup, option->value, files);
        else if (text_equal(option->name, "encoding") && files->count)
            VECTOR_EACH (const char *const, file, files)
                arguments_add(heap, &setup->settings, "file-encoding",
                              slice_format(heap, "%s=%s", option->value, *file).bytes);
        else
            VECTOR_PUSH(heap, &setup->settings, *option);
    }
}

static Setup *make_setup(Setups *setups, const RuleUses *uses)
{
    const Invocation *invocation = setups->invocation;
    const Texts all = {0};
    Setup *setup = HEAP_NEW(invocation->heap, Setup);
    if (setups->mod)
        add_options(setups, setup, &setups->mod->options, &all);
    VECTOR_EACH (const RuleUse, use, uses)
        add_options(setups, setup, &use->rule->options, &use->matched);
    arguments_append(invocation->heap, &setup->settings, &invocation->settings);
    VECTOR_EACH (const ModvmSetting, option, &invocation->options)
        if (text_equal(option->name, "silence"))
            add_silence(invocation->heap, setup, option->value, &all);
    return setup;
}

/* `key` tells these rules from others. */
static const Setup *shared_setup(Setups *setups, const RuleUses *uses, Slice key)
{
    MapEntry *entry = map_add(setups->invocation->heap, &setups->by_rules, key, NULL);
    if (!entry->pointer)
        entry->pointer = make_setup(setups, uses);
    return entry->pointer;
}

const Setup *setups_plain(Setups *setups)
{
    return shared_setup(setups, &(RuleUses){0}, SLICE(""));
}

static RuleUses match_rules(const Setups *setups, Heap *heap, const ProgramFiles *program)
{
    Texts paths = {0};
    Texts from_root = {0};
    VECTOR_EACH (const InputFile, file, &program->files) {
        const char *absolute = file->library ? NULL : files_absolute(setups->files, heap, file->path);
        if (absolute) {
            VECTOR_PUSH(heap, &paths, file->path);
            VECTOR_PUSH(heap, &from_root, path_from(heap, setups->mod->root, absolute));
        }
    }
    RuleUses uses = {0};
    VECTOR_EACH (const ModRule, rule, &setups->mod->rules) {
        Texts matched = {0};
        for (uint32_t i = 0; i < paths.count; i++)
            if (glob_matches(rule->pattern, from_root.items[i]))
                VECTOR_PUSH(heap, &matched, paths.items[i]);
        if (matched.count)
            VECTOR_PUSH(heap, &uses, (RuleUse){rule, matched.count < paths.count ? matched : (Texts){0}});
    }
    return uses;
}

static void warn_of_partial_use(const Setups *setups, const RuleUse *use, const ProgramFiles *program)
{
    VECTOR_EACH (const ModvmSetting, option, &use->rule->options) {
        if (text_equal(option->name, "silence") || text_equal(option->name, "encoding"))
            continue;
        report_about(setups->report, MODVM_WARNING, "setting-partial", setups->mod->path,
                     "'%s' matches only some scripts of the program '%s', but '%s' applies to them all",
                     use->rule->pattern, program->name, option->name);
        return;
    }
}

const Setup *setups_find(Setups *setups, const ProgramFiles *program)
{
    if (!setups->mod || setups->mod->rules.count == 0)
        return setups_plain(setups);
    Heap *heap = memory_new_heap();
    RuleUses uses = match_rules(setups, heap, program);
    Buffer key = {0};
    bool any_partial = false;
    VECTOR_EACH (const RuleUse, use, &uses) {
        buffer_append(heap, &key, MAP_KEY(use->rule));
        any_partial |= use->matched.count != 0;
        if (use->matched.count)
            warn_of_partial_use(setups, use, program);
    }
    const Setup *setup =
        any_partial ? make_setup(setups, &uses) : shared_setup(setups, &uses, buffer_finish(heap, &key));
    heap_destroy(heap);
    return setup;
}
