/* The survey reads code without parsing it, and must still declare all that lowering needs. */
#include "runtime/tools.h"
#include "tests/fuzz/playback.h"
#include "tests/support/command.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    DEEPEST = 5
};

typedef struct Soup {
    Heap *heap;
    uint64_t random;
    uint32_t names;
} Soup;

static uint32_t below(Soup *soup, size_t limit)
{
    soup->random = soup->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((soup->random >> 33) % limit);
}

/* S is a statement, E an expression, V a name, Q a statement in quotes and F an expression in a string. Most
 * names are new, so that no other use declares them. */
static const char *const statements[] = {"V = E",
                                         "V += E",
                                         "V, V = E, E",
                                         "V[E] = E",
                                         "set V = E",
                                         "local V",
                                         "local V, V = E",
                                         "E",
                                         "*pl E",
                                         "S & S",
                                         "S & ! V",
                                         "if E: S",
                                         "if E: S else S",
                                         "if E & !V: S",
                                         "if E:\nS\nelse if E:\nS\nelse: S\nend V",
                                         "act E: S",
                                         "act E:\nS\n:V\nend",
                                         "loop S while E step S: S",
                                         "loop while E:\nS\nend",
                                         "dynamic Q",
                                         "dynamic((Q), E)",
                                         "dynamic _\n+Q",
                                         "dynamic {S}",
                                         "jump E",
                                         ":V & S",
                                         "@@V E",
                                         "@@one E",
                                         "gs 'one', E",
                                         "killvar 'V'",
                                         "copyarr 'V', ' $V'",
                                         "setvar('V', E)",
                                         "addobj E",
                                         "del obj E",
                                         "savegame",
                                         "menu 'V'",
                                         "killall",
                                         "S\nS"};
static const char *const expressions[] = {"V",
                                          "V",
                                          "$V[E]",
                                          "%V[]",
                                          "#V",
                                          "1",
                                          "1and E",
                                          "E or E",
                                          "E mod E",
                                          "E + E",
                                          "(E)",
                                          "[E, E]",
                                          "no E",
                                          "len E",
                                          "rnd",
                                          "'V'",
                                          "F",
                                          "@one(E)",
                                          "@V",
                                          "dyneval(Q)",
                                          "$dyneval Q",
                                          "arrsize 'V'",
                                          "arrpos(0, 'V', E)",
                                          "max('V')",
                                          "arritem({V}, E)",
                                          "desc('one')",
                                          "iif(E, E, E)"};
static const char *const odd_names[] = {"len", "rnd", "$curloc", "and",  "or",   "mod",  "end",    "p",
                                        "@f",  "act", "while",   "step", "else", "args", "result", "elseif"};

static const char slips[] = "()[]=,&:!+ \n";

static void expand(Soup *soup, Buffer *output, const char *form, uint32_t depth);

static void add_quoted(Soup *soup, Buffer *output, const char *form, uint32_t depth)
{
    Buffer inner = {0};
    char quote = "'\""[below(soup, 2)];
    expand(soup, &inner, form, depth);
    VECTOR_PUSH(soup->heap, output, quote);
    VECTOR_EACH (const char, letter, &inner)
        buffer_append(soup->heap, output, (Slice){(char[]){*letter, *letter}, 1U + (*letter == quote)});
    VECTOR_PUSH(soup->heap, output, quote);
}

static void expand(Soup *soup, Buffer *output, const char *form, uint32_t depth)
{
    for (; *form; form++) {
        if (*form == 'S')
            expand(soup, output, statements[below(soup, depth ? COUNT_OF(statements) : 1)],
                   depth - (depth != 0));
        else if (*form == 'E')
            expand(soup, output, expressions[below(soup, depth ? COUNT_OF(expressions) : 1)], depth / 2);
        else if (*form == 'Q' || *form == 'F')
            add_quoted(soup, output, *form == 'Q' ? "S" : "< <<E>>", depth);
        else if (*form == 'V' && below(soup, 5))
            buffer_format(soup->heap, output, "v%u", soup->names++);
        else if (*form == 'V')
            buffer_append(soup->heap, output, slice_of(odd_names[below(soup, COUNT_OF(odd_names))]));
        else
            VECTOR_PUSH(soup->heap, output, *form);
        if (depth < DEEPEST && below(soup, 60) == 0)
            VECTOR_PUSH(soup->heap, output, slips[below(soup, sizeof slips - 1)]);
    }
}

Test(qsp_survey, declares_all_that_generated_code_needs)
{
    const char *wanted = getenv("PROGRAMS");
    for (uint64_t seed = wanted ? strtoull(wanted, NULL, 10) : 3000; seed > 0; seed--) {
        Soup soup = {heap_create(NULL, NULL, 0), seed, 0};
        Buffer text = {0};
        expand(&soup, &text, "@@ a.qsps\n# start\nS\n---\n# one\nS\n---\n", DEEPEST);
        Bundle bundle = bundle_parse(soup.heap, buffer_finish(soup.heap, &text));
        Playback *playback = playback_new(soup.heap, &bundle);
        playback_set(playback, "engine", seed % 3 ? "qsp5.9" : "qsp5.7");
        playback_set(playback, "optimise", "0");
        ModvmProgram *program = playback_link(playback, playback_compile(playback));
        cr_assert_not_null(program, "%s", text.items);
        cr_assert_eq(tools_dump(program, playback_collect, &(Collected){.heap = soup.heap}), MODVM_OK,
                     "seed %d:\n%s", (int)seed, text.items);
        modvm_program_free(program);
        heap_destroy(soup.heap);
    }
}

Test(qsp_survey, a_snapshot_holds_no_code_of_the_locations_that_were_visited)
{
    Scratch scratch = scratch_begin();
    Buffer text = {0};
    buffer_append(scratch.heap, &text,
                  SLICE("# start\nloop i = 0 while i < 50 step i += 1: gs 'room<<i>>'\n*clr\nact 'go': gs "
                        "'room7'\n---\n"));
    for (int room = 0; room < 50; room++)
        buffer_format(scratch.heap, &text, "# room%d\nif total < 0: *pl '%02000d'\ntotal += %d\n---\n", room,
                      0, room);
    scratch_write(&scratch, "game.qsps", buffer_finish(scratch.heap, &text).bytes);
    EXPECT_EXIT(MODVM(&scratch, "run", "game.qsps", "--save", "source.snapshot"), 0);
    EXPECT_EXIT(MODVM(&scratch, "build", "game.qsps", "-o", "game.mvb"), 0);
    EXPECT_EXIT(MODVM(&scratch, "run", "game.mvb", "--save", "module.snapshot"), 0);
    Slice saved = scratch_read(&scratch, "source.snapshot");
    cr_expect_lt(saved.length, 5000);
    cr_expect(slice_equal(saved, scratch_read(&scratch, "module.snapshot")));
    EXPECT_HOLDS(MODVM(&scratch, "run", "game.mvb", "--load", "source.snapshot", "--choose", "1", "--print",
                       "qsp:total")
                     .out,
                 "1232");
    scratch_end(&scratch);
}
