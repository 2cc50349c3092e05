/* Runs the script cases, as tests/cases/README.md describes. */
#include "ir/base/text/path.h"
#include "runtime/dialect.h"
#include "tests/support/case_file.h"
#include "tests/support/command.h"

#include <criterion/parameterized.h>
#include <regex.h>
#include <stdlib.h>

enum {
    /* The cases are dealt out to this many tests, so that they can use several cores. */
    SHARES = 8
};

#define UNBROKEN "RELAY=off"

typedef struct Trial {
    const Case *test;
    const char *title;
    Scratch scratch;
    Relay relay;
} Trial;

static const char *tidy(Heap *heap, const char *text)
{
    Buffer tidied = {0};
    for (const char *at = text;; at++) {
        while ((*at == '\n' || !*at) && tidied.count &&
               strchr(*at ? " \t\r" : " \t\r\n", VECTOR_LAST(&tidied)))
            tidied.count--;
        if (!*at)
            return buffer_finish(heap, &tidied).bytes;
        VECTOR_PUSH(heap, &tidied, *at);
    }
}

static Outcome launch(const Trial *trial)
{
    Words all = {0};
    VECTOR_EACH (const char *const, word, &trial->test->arguments)
        VECTOR_PUSH(trial->scratch.heap, &all, *word);
    VECTOR_PUSH(trial->scratch.heap, &all, NULL);
    return scratch_launch(&trial->scratch, (Launch){.arguments = all.items, .input = trial->test->input});
}

/* tests/relay/relay.c says what the variables mean. */
static Outcome repeat(const Trial *trial, const char *variable, const Words *words, const char *const *more)
{
    Words all = {0};
    VECTOR_EACH (const char *const, word, words)
        VECTOR_PUSH(trial->scratch.heap, &all, *word);
    do
        VECTOR_PUSH(trial->scratch.heap, &all, *more);
    while (*more++);
    return relay_launch(trial->relay, &trial->scratch, variable,
                        (Launch){.arguments = all.items, .input = trial->test->input});
}

static void expect_parts(const Trial *trial, const Words *parts, const char *text, bool wanted)
{
    VECTOR_EACH (const char *const, part, parts)
        cr_expect((strstr(text, *part) != NULL) == wanted, "%s: '%s' should %sbe in:\n%.9000s", trial->title,
                  *part, wanted ? "" : "not ", text);
}

/* `severities` is a pattern, and `file` the end of a path. */
static bool reports(const Trial *trial, Outcome outcome, const char *file, int line, const char *severities)
{
    Heap *heap = trial->scratch.heap;
    regex_t pattern;
    /* Not after a digit, or a column would pass for the line. */
    cr_assert_eq(regcomp(&pattern, slice_format(heap, "[^0-9]:%d(:[0-9]+)?: (%s)", line, severities).bytes,
                         REG_EXTENDED),
                 0);
    bool found = false;
    regmatch_t match;
    for (const char *at = outcome.err; !found && regexec(&pattern, at, 1, &match, 0) == 0; at += match.rm_eo)
        found = slice_ends_with((Slice){at, (size_t)match.rm_so + 1}, slice_of(file));
    regfree(&pattern);
    return found;
}

static bool expect_result(const Trial *trial, Outcome outcome, int exit, const char *out, const char *how)
{
    Heap *heap = trial->scratch.heap;
    bool same_exit = outcome.exit == exit;
    bool same_out = !out || strcmp(tidy(heap, outcome.out), tidy(heap, out)) == 0;
    cr_expect(same_exit && same_out,
              "%s%s: exit status %d (expected %d); printed:\n%.9000s\nexpected:\n%.9000s\nstderr:\n%.9000s",
              trial->title, how, outcome.exit, exit, outcome.out, out ? out : "(anything)", outcome.err);
    int line = trial->test->error_line;
    cr_expect(!line || reports(trial, outcome, "", line, "error"), "%s%s: no error at line %d:\n%.9000s",
              trial->title, how, line, outcome.err);
    return same_exit && same_out;
}

static const Option *find_option(Heap *heap, const char *word)
{
    if (word[1] == '-')
        return option_named(slice_copy(heap, (Slice){word + 2, strcspn(word + 2, "=")}).bytes);
    for (const Option *option = common_options; option->name; option++)
        if (option->letter == word[1])
            return option;
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        for (const Option *option = (*dialect)->frontend->options; option && option->name; option++)
            if (option->letter == word[1])
                return option;
    return NULL;
}

static bool is_among(const char *word, const char *const *list)
{
    while (*list && strcmp(*list, word) != 0)
        list++;
    return *list != NULL;
}

/* Deals a run's arguments out to a build and to a run of what that builds. */
static void split_arguments(const Trial *trial, Words *build, Words *run)
{
    Heap *heap = trial->scratch.heap;
    const Words *words = &trial->test->arguments;
    for (uint32_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (word[0] != '-') {
            VECTOR_PUSH(heap, build, word);
            continue;
        }
        const Option *option = find_option(heap, word);
        bool is_switch =
            option ? option->value == OPTION_SWITCH : is_among(word, ARGUMENTS("--trace", "--hot"));
        bool has_value = word[1] == '-' ? strchr(word, '=') != NULL : word[2] != '\0';
        const char *value = is_switch || has_value || i + 1 == words->count ? NULL : words->items[++i];
        bool compiles = option && !is_among(option->name, ARGUMENTS("keep-going", "bind")) &&
                        (option->use == OPTION_COMPILE || is_among(option->name, ARGUMENTS("link", "start")));
        /* What a dialect compiles with must be recorded in the module, so the second run goes without it. */
        bool runs = !compiles || is_among(option->name, ARGUMENTS("link", "start", "include")) ||
                    strncmp(option->name, "max-", 4) == 0;
        Words *takers[] = {compiles ? build : NULL, runs ? run : NULL};
        for (size_t taker = 0; taker < COUNT_OF(takers); taker++) {
            if (takers[taker])
                VECTOR_PUSH(heap, takers[taker], word);
            if (takers[taker] && value)
                VECTOR_PUSH(heap, takers[taker], value);
        }
    }
}

static void repeat_from_module(const Trial *trial, Outcome first)
{
    Words build = {0};
    Words run = {0};
    VECTOR_PUSH(trial->scratch.heap, &build, "build");
    VECTOR_PUSH(trial->scratch.heap, &run, "run");
    split_arguments(trial, &build, &run);
    Outcome built =
        repeat(trial, UNBROKEN, &build, ARGUMENTS("--keep-going", "--no-cache", "-o", "built-by-test.mvb"));
    if (scratch_read(&trial->scratch, "built-by-test.mvb").bytes) {
        cr_expect_leq(built.exit, 1, "%s: the build failed:\n%s", trial->title, built.err);
        expect_result(trial, repeat(trial, UNBROKEN, &run, ARGUMENTS("built-by-test.mvb")), first.exit,
                      first.out, " (from a module)");
    } else {
        cr_expect(first.exit != 0 && built.exit == first.exit, "%s: no module was built; exit status %d:\n%s",
                  trial->title, built.exit, built.err);
    }
}

static void repeat_in_relay(const Trial *trial, Outcome first)
{
    const Words *words = &trial->test->arguments;
    for (const char *const *fuel = ARGUMENTS("RELAY_FUEL=1", "RELAY_FUEL=5", "RELAY_FUEL=40"); *fuel; fuel++)
        expect_result(trial, repeat(trial, *fuel, words, (const char *const[]){NULL}), first.exit, first.out,
                      slice_format(trial->scratch.heap, " (saved and restored, with %s)", *fuel).bytes);
    Outcome unbroken = repeat(trial, UNBROKEN, words, ARGUMENTS("--events=-"));
    expect_result(trial, repeat(trial, "RELAY_PENDING=1", words, ARGUMENTS("--events=-")), unbroken.exit,
                  unbroken.out, " (saved and restored, with RELAY_PENDING=1)");
}

static Slice with_line_replaced(Heap *heap, Slice text, int number, const char *replacement)
{
    const char *start = text.bytes;
    for (int line = 1; line < number && strchr(start, '\n'); line++)
        start = strchr(start, '\n') + 1;
    return slice_format(heap, "%.*s%s%s", (int)(start - text.bytes), text.bytes, replacement,
                        start + strcspn(start, "\n"));
}

static void expect_finding(const Trial *trial, Outcome first)
{
    const Case *test = trial->test;
    const CaseFile *script = test->files.items;
    const char *name = path_name(slice_of(script->name)).bytes;
    cr_expect(first.exit <= 1 && reports(trial, first, name, test->finding_line, "error|warning"),
              "%s: exit status %d, and no finding at line %d:\n%.9000s", trial->title, first.exit,
              test->finding_line, first.err);
    scratch_write_bytes(
        &trial->scratch, script->name,
        with_line_replaced(trial->scratch.heap, script->bytes, test->finding_line, test->mended));
    Outcome mended = launch(trial);
    cr_expect(mended.exit == 0 && !reports(trial, mended, name, test->finding_line, "error|warning"),
              "%s: the mended script is faulted too:\n%.9000s", trial->title, mended.err);
}

static void run_case(const Trial *trial)
{
    const Case *test = trial->test;
    VECTOR_EACH (const CaseFile, file, &test->files)
        scratch_write_bytes(&trial->scratch, file->name, file->bytes);
    Outcome first = launch(trial);
    expect_parts(trial, &test->out_has, first.out, true);
    expect_parts(trial, &test->out_lacks, first.out, false);
    expect_parts(trial, &test->err_has, first.err, true);
    expect_parts(trial, &test->err_lacks, first.err, false);
    if (test->mended) {
        expect_finding(trial, first);
        return;
    }
    if (!expect_result(trial, first, test->exit, test->out, "") || test->exit > 1 || !test->files.count ||
        !test->arguments.count || strcmp(test->arguments.items[0], "run") != 0 || getenv("CASES_ONCE"))
        return;
    expect_result(trial, repeat(trial, UNBROKEN, &test->arguments, ARGUMENTS("-O0")), first.exit, first.out,
                  " (at -O0)");
    expect_result(trial, repeat(trial, UNBROKEN, &test->arguments, ARGUMENTS("-O2")), first.exit, first.out,
                  " (at -O2)");
    /* A restored VM's memory is laid out afresh, so it runs out at another place. */
    if (!strstr(first.err, "[limit-memory]"))
        repeat_in_relay(trial, first);
    if (!test->skips_module)
        repeat_from_module(trial, first);
}

static void free_shares(struct criterion_test_params *parameters)
{
    cr_free(parameters->params);
}

ParameterizedTestParameters(cases, share)
{
    uint32_t *shares = cr_calloc(SHARES, sizeof *shares);
    for (uint32_t i = 0; i < SHARES; i++)
        shares[i] = i;
    return cr_make_param_array(uint32_t, shares, SHARES, free_shares);
}

ParameterizedTest(const uint32_t *share, cases, share)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Cases cases = cases_of_project(heap);
    const char *wanted = getenv("CASES");
    Relay relay = relay_begin(heap);
    uint32_t chosen = 0;
    VECTOR_EACH (const Case, test, &cases) {
        if ((wanted && !strstr(slice_format(heap, "%s: %s", test->path, test->name).bytes, wanted)) ||
            chosen++ % SHARES != *share)
            continue;
        Trial trial = {test, slice_format(heap, "%s:%u: %s", test->path, test->line, test->name).bytes,
                       scratch_begin(), relay};
        run_case(&trial);
        scratch_end(&trial.scratch);
    }
    relay_end(relay);
    cr_expect(chosen || *share, "no case's path or name holds '%s'", wanted);
    heap_destroy(heap);
}
