#include "runtime/workspace/setup.h"

#include "ir/base/text/path.h"

/* A rule that matches some of a program's files. */
typedef struct RuleUse {
    const ModRule *rule;
    Texts matched; /* none if it matches them all */
} RuleUse;

typedef VECTOR(RuleUse) RuleUses;

/* These two can apply to some files of a program alone. */
static bool is_for_files(const ModvmSetting *option)
{
    return text_equal(option->name, "silence") || text_equal(option->name, "encoding");
}

static void add_options(Heap *heap, Arguments *settings, const RuleUse *use)
{
    VECTOR_EACH (const ModvmSetting, option, &use->rule->options) {
        bool silences = text_equal(option->name, "silence");
        if (!use->matched.count || !is_for_files(option))
            VECTOR_PUSH(heap, settings, *option);
        else
            VECTOR_EACH (const char *const, file, &use->matched)
                arguments_add(heap, settings, silences ? "silence" : "file-encoding",
                              slice_format(heap, "%s%c%s", option->value, silences ? ' ' : '=', *file).bytes);
    }
}

static Arguments *make_setup(Setups *setups, const RuleUses *uses)
{
    Heap *heap = setups->workspace->heap;
    Arguments *settings = HEAP_NEW(heap, Arguments);
    if (setups->mod)
        arguments_append(heap, settings, &setups->mod->options);
    VECTOR_EACH (const RuleUse, use, uses)
        add_options(heap, settings, use);
    arguments_append(heap, settings, &setups->workspace->settings);
    return settings;
}

/* `key` tells these rules from others. */
static const Arguments *shared_setup(Setups *setups, const RuleUses *uses, Slice key)
{
    MapEntry *entry = map_add(setups->workspace->heap, &setups->by_rules, key, NULL);
    if (!entry->pointer)
        entry->pointer = make_setup(setups, uses);
    return entry->pointer;
}

const Arguments *setups_plain(Setups *setups)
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
            VECTOR_PUSH(heap, &from_root,
                        path_relative(heap, slice_of(setups->mod->root), slice_of(absolute)).bytes);
        }
    }
    RuleUses uses = {0};
    VECTOR_EACH (const ModRule, rule, &setups->mod->rules) {
        Texts matched = {0};
        for (uint32_t i = 0; i < paths.count; i++)
            if (path_matches(rule->pattern, from_root.items[i]))
                VECTOR_PUSH(heap, &matched, paths.items[i]);
        if (matched.count)
            VECTOR_PUSH(heap, &uses, (RuleUse){rule, matched.count < paths.count ? matched : (Texts){0}});
    }
    return uses;
}

static void warn_of_partial_use(const Setups *setups, const RuleUse *use, const ProgramFiles *program)
{
    VECTOR_EACH (const ModvmSetting, option, &use->rule->options) {
        if (is_for_files(option))
            continue;
        report_about(setups->report, MODVM_WARNING, "setting-partial", setups->mod->path,
                     "'%s' matches only some scripts of the program '%s', but '%s' applies to them all",
                     use->rule->pattern, program->name, option->name);
        return;
    }
}

const Arguments *setups_find(Setups *setups, const ProgramFiles *program)
{
    if (!setups->mod || setups->mod->rules.count == 0)
        return setups_plain(setups);
    Heap *heap = heap_create_child(setups->workspace->heap);
    RuleUses uses = match_rules(setups, heap, program);
    Buffer key = {0};
    bool any_partial = false;
    VECTOR_EACH (const RuleUse, use, &uses) {
        buffer_append(heap, &key, MAP_KEY(use->rule));
        any_partial |= use->matched.count != 0;
        if (use->matched.count)
            warn_of_partial_use(setups, use, program);
    }
    const Arguments *setup =
        any_partial ? make_setup(setups, &uses) : shared_setup(setups, &uses, buffer_finish(heap, &key));
    heap_destroy(heap);
    return setup;
}
