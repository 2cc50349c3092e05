/* Reading the command line. Options are data: the command's own tables, then the library's. */
#include "ir/base/text/path.h"
#include "runtime/cli/command.h"

#include <errno.h>

typedef struct Offer {
    const Option *option;
    bool for_library;
} Offer;

typedef struct Parser {
    Invocation *invocation;
    VECTOR(Offer) offers;
    char **words, **end;
} Parser;

uint32_t arguments_count(const Arguments *arguments, const char *name, uint32_t otherwise)
{
    const char *value = arguments_find(arguments, name);
    int64_t count;
    return value && slice_to_integer(slice_of(value), 0, INT32_MAX, &count) ? (uint32_t)count : otherwise;
}

bool command_takes(const Command *command, const Option *option)
{
    /* The commands that need these set them, or have their own option of that name. */
    static const char *const internal[] = {"strict", "observe", "count",      "output",        "output-file",
                                           "emit",   "bind",    "keep-going", "file-encoding", NULL};
    /* They mean something to the compiler too, or do no harm there. */
    static const char *const shared[] = {"start", "link", "optimise", "max-memory", "max-call-depth", NULL};
    if (text_is_among(option->name, internal))
        return false;
    if (option->use == OPTION_REQUEST)
        return command->takes_requests;
    return option->use == OPTION_COMPILE || command->runs_scripts || text_is_among(option->name, shared);
}

static void offer_table(Parser *parser, const Option *table, bool for_library)
{
    for (const Option *option = table; option && option->name; option++)
        if (!for_library || command_takes(parser->invocation->command, option))
            VECTOR_PUSH(parser->invocation->heap, &parser->offers,
                        (Offer){option, for_library && option->use != OPTION_REQUEST});
}

static bool is_spelt(const Option *option, Slice word)
{
    if (slice_starts_with(word, SLICE("--")))
        return slice_equal(slice_after(word, 2), slice_of(option->name));
    return option->letter == word.bytes[1];
}

static bool command_has_option(const Command *command, Slice word)
{
    for (const Option *const *table = command->options; *table; table++)
        for (const Option *option = *table; option->name; option++)
            if (is_spelt(option, word))
                return true;
    const Option *option = option_named(word.bytes + 2);
    return option && command_takes(command, option);
}

static void refuse_option(const Parser *parser, Slice word, Slice whole)
{
    Heap *heap = parser->invocation->heap;
    const char *name = parser->invocation->command->name;
    word = slice_copy(heap, word);
    for (const Command *const *other = commands; *other; other++) {
        if (command_has_option(*other, word)) {
            display_error("%s is an option of 'modvm %s', not of 'modvm %s'", word.bytes, (*other)->name,
                          name);
            return;
        }
    }
    Suggestion suggestion = {.typed = word.length > 2 ? word : whole};
    VECTOR_EACH (const Offer, offer, &parser->offers)
        suggestion_offer(&suggestion, slice_format(heap, "--%s", offer->option->name));
    suggestion_offer(&suggestion, SLICE("--help"));
    const char *advice = suggestion.nearest.bytes ? suggestion_text(heap, &suggestion)
                                                  : slice_format(heap, "; see 'modvm %s --help'", name).bytes;
    display_error("unknown option '%s'%s", suggestion.typed.bytes, advice);
}

static bool allow_path(Parser *parser, const Option *option, const char *path)
{
    bool wants_folder = option->value != OPTION_FILE;
    if (!access_allow(parser->invocation->workspace.access, path))
        display_error("--%s: cannot read '%s': %s", option->name, path, strerror(errno));
    else if (system_entry_kind(path) != (wants_folder ? ENTRY_FOLDER : ENTRY_FILE))
        display_error("--%s: '%s' is not a %s", option->name, path, wants_folder ? "folder" : "file");
    else
        return true;
    return false;
}

static bool take_option(Parser *parser, const Offer *offer, const char *value)
{
    Invocation *invocation = parser->invocation;
    const Option *option = offer->option;
    const char *wanted = option->check ? option->check(value) : NULL;
    if (wanted) {
        Choices choices = option_choices(option->name);
        display_error("--%s takes %s, not '%s'%s", option->name, wanted, value, choices.text);
        return false;
    }
    if (option_names_path(option) && !allow_path(parser, option, value))
        return false;
    arguments_add(invocation->heap, &invocation->options, option->name, value);
    if (offer->for_library)
        arguments_add(invocation->heap, &invocation->workspace.settings, option->name, value);
    return true;
}

/* option = "--name" ["=" value] | "-l" [value], where a value that is due may be the next word */
static bool parse_option(Parser *parser, const char *word)
{
    bool is_long = word[1] == '-';
    Slice name = {word, is_long ? strcspn(word, "=") : 2};
    const char *value = word[name.length] ? word + name.length + is_long : NULL;
    VECTOR_EACH (const Offer, offer, &parser->offers) {
        const Option *option = offer->option;
        if (!is_spelt(option, name))
            continue;
        if (option->value == OPTION_SWITCH && value)
            display_error("--%s takes no value", option->name);
        else if (option->value == OPTION_SWITCH)
            return take_option(parser, offer, "");
        else if (value || parser->words != parser->end)
            return take_option(parser, offer, value ? value : *parser->words++);
        else
            display_error("%s needs a value: %s %s", word, word, option->placeholder);
        return false;
    }
    refuse_option(parser, name, slice_of(word));
    return false;
}

static void take_paths(Parser *parser, const char *word)
{
    Slices paths = system_expand_path(parser->invocation->heap, word);
    VECTOR_EACH (Slice, path, &paths)
        workspace_add_path(&parser->invocation->workspace, *path);
}

static bool parse_words(Parser *parser)
{
    bool only_paths = false;
    while (parser->words != parser->end) {
        const char *word = *parser->words++;
        if (only_paths || word[0] != '-' || word[1] == '\0')
            take_paths(parser, word);
        else if (text_equal(word, "--"))
            only_paths = true;
        else if (!parse_option(parser, word))
            return false;
    }
    return true;
}

bool invocation_parse(Invocation *invocation, int count, char **words)
{
    const Command *command = invocation->command;
    Parser parser = {.invocation = invocation, .words = words, .end = words + count};
    for (const Option *const *table = command->options; *table; table++)
        offer_table(&parser, *table, false);
    offer_table(&parser, common_options, true);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        offer_table(&parser, tools_describe(*dialect).options, true);

    if (!parse_words(&parser))
        return false;
    if (invocation->workspace.paths.count == 0) {
        display_error("name a file or a folder, as in: %s", command->example);
        return false;
    }
    Workspace *workspace = &invocation->workspace;
    ModvmHost host = {NULL, workspace->settings.items, workspace->settings.count, .report = report_show};
    bool good = tools_check_settings(&host, &invocation->limits) == MODVM_OK;
    workspace->access->size_limit = invocation->limits.file_size;
    workspace->threads = arguments_count(&invocation->options, "jobs", THREAD_FOR_EACH_CORE);
    return good;
}
