/* Runs the script tests: every line of every .jsonl file in tests/cases/. A line is one JSON object.
 *
 *   name        unique within its file
 *   files       {file name: text}, written as UTF-8 to a scratch folder
 *   hex_files   {file name: its bytes in hexadecimal; blanks are ignored}
 *   args        the command's arguments; default: "run" and the first file
 *   stdin       its input
 *   stdout      the output expected; line ends and trailing blanks are ignored
 *   stdout_has, stderr, stderr_lacks    a text or a list of texts that the stream must hold, or must not
 *   exit        the exit status expected; default 0
 *   error_line  the source line that an error must name
 *   from_module false for a run that cannot be repeated from a module
 *   basis       where the expected result comes from
 *
 * Each `run` must give the same output and exit status at -O0, from a module built of its scripts, and when
 * it is stopped, saved and restored again and again.
 * CASES=TEXT in the environment keeps to the cases whose "file: name" holds TEXT. */
#include "ir/base/path.h"
#include "runtime/tools.h"
#include "tests/support/command.h"

#include <criterion/parameterized.h>
#include <glob.h>
#include <jansson.h>
#include <regex.h>
#include <stdlib.h>

enum {
    /* A file is dealt out to this many tests, so that it can use several cores. */
    SHARES = 4
};

typedef VECTOR(const char *) Words;

typedef struct Case {
    json_t *json;
    const char *title;
    Scratch scratch;
    Words arguments;
} Case;

static const char *text_of(const Case *test, const char *key)
{
    return json_string_value(json_object_get(test->json, key));
}

static Slice from_hexadecimal(const Case *test, const char *digits)
{
    Slice bytes = bytes_of_hexadecimal(test->scratch.heap, digits);
    cr_assert_not_null(bytes.bytes, "%s: bad hexadecimal", test->title);
    return bytes;
}

/* Returns the first file's name. */
static const char *write_files(const Case *test)
{
    const char *first = NULL;
    for (int is_hex = 0; is_hex < 2; is_hex++) {
        json_t *files = json_object_get(test->json, is_hex ? "hex_files" : "files");
        for (void *file = json_object_iter(files); file; file = json_object_iter_next(files, file)) {
            const json_t *value = json_object_iter_value(file);
            Slice text = {json_string_value(value), json_string_length(value)};
            cr_assert_not_null(text.bytes, "%s: a file must be a text", test->title);
            scratch_write_bytes(&test->scratch, json_object_iter_key(file),
                                is_hex ? from_hexadecimal(test, text.bytes) : text);
            first = first ? first : json_object_iter_key(file);
        }
    }
    return first;
}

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

static Outcome launch(const Case *test, const Words *words, const char *const *more)
{
    Words all = {0};
    VECTOR_EACH (const char *const, word, words)
        VECTOR_PUSH(test->scratch.heap, &all, *word);
    do
        VECTOR_PUSH(test->scratch.heap, &all, *more);
    while (*more++);
    return scratch_launch(&test->scratch, (Launch){.arguments = all.items, .input = text_of(test, "stdin")});
}

static void expect_parts(const Case *test, const char *key, const char *text, bool wanted)
{
    const json_t *parts = json_object_get(test->json, key);
    size_t count = json_is_string(parts) ? 1 : json_array_size(parts);
    for (size_t i = 0; i < count; i++) {
        const char *part = json_string_value(json_is_string(parts) ? parts : json_array_get(parts, i));
        cr_expect(part && (strstr(text, part) != NULL) == wanted, "%s: %s '%s', but it is:\n%.9000s",
                  test->title, key, part, text);
    }
}

static void expect_error_line(const Case *test, Outcome outcome, const char *how)
{
    const json_t *line = json_object_get(test->json, "error_line");
    if (!line)
        return;
    regex_t pattern;
    Slice source = slice_format(test->scratch.heap, ":%d(:[0-9]+)?: error", (int)json_integer_value(line));
    cr_assert_eq(regcomp(&pattern, source.bytes, REG_EXTENDED | REG_NOSUB), 0);
    cr_expect_eq(regexec(&pattern, outcome.err, 0, NULL, 0), 0, "%s%s: no error at line %d:\n%.9000s",
                 test->title, how, (int)json_integer_value(line), outcome.err);
    regfree(&pattern);
}

static bool expect_result(const Case *test, Outcome outcome, int exit, const char *out, const char *how)
{
    Heap *heap = test->scratch.heap;
    bool same_exit = outcome.exit == exit;
    bool same_out = !out || strcmp(tidy(heap, outcome.out), tidy(heap, out)) == 0;
    cr_expect(same_exit && same_out,
              "%s%s: exit status %d (expected %d); printed:\n%.9000s\nexpected:\n%.9000s\nstderr:\n%.9000s",
              test->title, how, outcome.exit, exit, outcome.out, out ? out : "(anything)", outcome.err);
    expect_error_line(test, outcome, how);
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
static void split_arguments(const Case *test, Words *build, Words *run)
{
    Heap *heap = test->scratch.heap;
    const Words *words = &test->arguments;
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

static void repeat_from_module(const Case *test, Outcome first)
{
    Words build = {0};
    Words run = {0};
    VECTOR_PUSH(test->scratch.heap, &build, "build");
    VECTOR_PUSH(test->scratch.heap, &run, "run");
    split_arguments(test, &build, &run);
    Outcome built = launch(test, &build, ARGUMENTS("--keep-going", "--no-cache", "-o", "built-by-test.mvb"));
    if (scratch_read(&test->scratch, "built-by-test.mvb").bytes) {
        cr_expect_leq(built.exit, 1, "%s: the build failed:\n%s", test->title, built.err);
        expect_result(test, launch(test, &run, ARGUMENTS("built-by-test.mvb")), first.exit, first.out,
                      " (from a module)");
    } else {
        cr_expect(first.exit != 0 && built.exit == first.exit, "%s: no module was built; exit status %d:\n%s",
                  test->title, built.exit, built.err);
    }
}

/* tests/relay/relay.c says what the variables mean. */
static Outcome launch_relay(const Case *test, const char *variable, const char *value,
                            const char *const *more)
{
    const char *given = getenv("MODVM");
    const char *command = slice_copy(test->scratch.heap, slice_of(given ? given : "build/modvm")).bytes;
    setenv("MODVM", slice_format(test->scratch.heap, "%s-relay", command).bytes, 1);
    setenv(variable, value, 1);
    Outcome outcome = launch(test, &test->arguments, more);
    unsetenv(variable);
    setenv("MODVM", command, 1);
    return outcome;
}

static void repeat_in_relay(const Case *test, Outcome first)
{
    for (const char *const *fuel = ARGUMENTS("1", "5", "40"); *fuel; fuel++)
        expect_result(
            test, launch_relay(test, "RELAY_FUEL", *fuel, (const char *const[]){NULL}), first.exit, first.out,
            slice_format(test->scratch.heap, " (saved and restored, with RELAY_FUEL=%s)", *fuel).bytes);
    Outcome unbroken = launch(test, &test->arguments, ARGUMENTS("--events=-"));
    expect_result(test, launch_relay(test, "RELAY_PENDING", "1", ARGUMENTS("--events=-")), unbroken.exit,
                  unbroken.out, " (saved and restored, with RELAY_PENDING=1)");
}

static void check_keys(const Case *test)
{
    for (void *entry = json_object_iter(test->json); entry; entry = json_object_iter_next(test->json, entry))
        cr_expect(is_among(json_object_iter_key(entry),
                           ARGUMENTS("name", "files", "hex_files", "args", "stdin", "stdout", "stdout_has",
                                     "stderr", "stderr_lacks", "exit", "error_line", "from_module", "basis")),
                  "%s: unknown key '%s'", test->title, json_object_iter_key(entry));
}

static void run_case(Case *test)
{
    Heap *heap = test->scratch.heap;
    check_keys(test);
    const char *first_file = write_files(test);
    const json_t *arguments = json_object_get(test->json, "args");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        VECTOR_PUSH(heap, &test->arguments, json_string_value(json_array_get(arguments, i)));
    if (!arguments) {
        VECTOR_PUSH(heap, &test->arguments, "run");
        VECTOR_PUSH(heap, &test->arguments, first_file);
    }
    Outcome first = launch(test, &test->arguments, (const char *const[]){NULL});
    int exit = (int)json_integer_value(json_object_get(test->json, "exit"));
    bool passed = expect_result(test, first, exit, text_of(test, "stdout"), "");
    expect_parts(test, "stdout_has", first.out, true);
    expect_parts(test, "stderr", first.err, true);
    expect_parts(test, "stderr_lacks", first.err, false);
    if (!passed || exit > 1 || !first_file || test->arguments.count == 0 ||
        strcmp(test->arguments.items[0], "run") != 0)
        return;
    expect_result(test, launch(test, &test->arguments, ARGUMENTS("-O0")), first.exit, first.out, " (at -O0)");
    /* A restored VM's memory is laid out afresh, so it runs out at another place. */
    if (!strstr(first.err, "[limit-memory]"))
        repeat_in_relay(test, first);
    if (!json_is_false(json_object_get(test->json, "from_module")))
        repeat_from_module(test, first);
}

static void run_line(const char *path, uint32_t number, Slice line)
{
    json_error_t error;
    Case test = {.json = json_loadb(line.bytes, line.length, JSON_ALLOW_NUL, &error)};
    cr_assert_not_null(text_of(&test, "name"), "%s:%u: not a case with a name: %s", path, number, error.text);
    char title[512];
    snprintf(title, sizeof title, "%s: %s", path_name(slice_of(path)).bytes, text_of(&test, "name"));
    const char *wanted = getenv("CASES");
    if (!wanted || strstr(title, wanted)) {
        test.title = title;
        test.scratch = scratch_begin();
        run_case(&test);
        scratch_end(&test.scratch);
    }
    json_decref(test.json);
}

typedef struct Share {
    char path[200];
    uint32_t index;
} Share;

static void free_shares(struct criterion_test_params *parameters)
{
    cr_free(parameters->params);
}

ParameterizedTestParameters(cases, file)
{
    glob_t found = {0};
    glob("tests/cases/*.jsonl", 0, NULL, &found);
    /* With no file there is one share all the same, which fails. */
    size_t count = found.gl_pathc ? found.gl_pathc * SHARES : 1;
    Share *shares = cr_calloc(count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        snprintf(shares[i].path, sizeof shares[i].path, "%s",
                 found.gl_pathc ? found.gl_pathv[i / SHARES] : "tests/cases/*.jsonl");
        shares[i].index = i % SHARES;
    }
    globfree(&found);
    return cr_make_param_array(Share, shares, count, free_shares);
}

ParameterizedTest(Share *share, cases, file)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    const char *text = read_whole_file(heap, share->path).bytes;
    cr_assert_not_null(text, "cannot read %s; run the tests from the project's root", share->path);
    for (uint32_t number = 1; *text; number++) {
        Slice line = {text, strcspn(text, "\n")};
        if (number % SHARES == share->index && slice_trim(line).length)
            run_line(share->path, number, line);
        text += line.length + (text[line.length] != '\0');
    }
    heap_destroy(heap);
}
