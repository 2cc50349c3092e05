/* The dialect of tests/toy, through the real command. */
#include "frontend/common/index.h"
#include "tests/support/command.h"
#include "tests/toy/toy.h"

static const char counting[] = "routine twice\n"
                               "  add it it\n"
                               "routine main\n"
                               "  set n1 5\n"
                               "  call twice n1\n"
                               "  say it\n"
                               "  wait 2\n"
                               "  add n1 it\n"
                               "  say n1\n";

static Scratch scratch;

static void begin(void)
{
    scratch = scratch_begin();
    scratch_write(&scratch, "count.toy", counting);
}

static void end(void)
{
    scratch_end(&scratch);
}

TestSuite(toy, .init = begin, .fini = end);

/* The shell's $0 is the command. */
static Outcome toy(const char *arguments)
{
    return scratch_shell(&scratch, NULL, slice_format(scratch.heap, "\"$0-toy\" %s", arguments).bytes);
}

static void expect_output(const char *arguments, const char *wanted)
{
    Outcome outcome = toy(arguments);
    EXPECT_EXIT(outcome, 0);
    cr_expect_str_eq(outcome.out, wanted, "%s gave:\n%s", arguments, outcome.out);
}

Test(toy, is_checked)
{
    EXPECT_EXIT(toy("check ."), 0);
    scratch_write(&scratch, "bad.toy", "routine other\n  set n100 1\n  call nowhere 1\n");
    Outcome outcome = toy("check .");
    EXPECT_EXIT(outcome, 1);
    const char *said = slice_format(scratch.heap, "%s%s", outcome.out, outcome.err).bytes;
    EXPECT_HOLDS(said, "bad.toy:2:7: error: 'n100' is not 'it' or n1 to n99");
    EXPECT_HOLDS(said, "bad.toy:3:8: error: 'nowhere' is not a routine that stands above");
}

Test(toy, is_run_and_traced)
{
    expect_output("run count.toy --print toy:n1", "10\n15\n15\n");
    EXPECT_HOLDS(toy("run count.toy --trace").err, "count.toy:8: add n1 it\n    toy:n1 = 15\n");
    EXPECT_HOLDS(toy("run count.toy --print toy:n100").err, "there is no variable 'toy:n100'");
    EXPECT_HOLDS(toy("run count.toy --call 'twice(x)'").err, "a routine takes one whole number");
}

Test(toy, shares_variables_and_routines_with_another_dialect)
{
    scratch_write(&scratch, "shop.qsps",
                  "# start\ngold = 7\n---\n# triple\nresult = args[0] * 3 + gold\n---\n# ask\n*pl "
                  "func('double', 21)\n---\n");
    expect_output("run shop.qsps count.toy --link toy:n2=qsp:gold --link toy:n1=qsp:total --print toy:n2 "
                  "--print qsp:total",
                  "10\n15\n7\n15\n");
    expect_output("run shop.qsps count.toy --link toy:twice=qsp:triple", "22\n27\n");
    expect_output("run shop.qsps count.toy --link qsp:double=toy:twice --call ask", "10\n15\n42\n");
}

Test(toy, is_saved_as_a_module_a_snapshot_and_a_store)
{
    EXPECT_EXIT(toy("build count.toy -o count.mvb"), 0);
    expect_output("run count.mvb --frames 1 --save waiting.snapshot", "10\n");
    expect_output("run count.toy --load waiting.snapshot --frames 0", "");
    expect_output("run count.toy --load waiting.snapshot --frames 1 --export-store store.json", "15\n");
    EXPECT_HOLDS(scratch_read(&scratch, "store.json").bytes, "\"toy:n1\": 15");
    scratch_write(&scratch, "other.toy", "routine main\n  set n2 1\n");
    expect_output("run other.toy --import-store store.json --print toy:n1 --print toy:n2", "15\n0\n");
}

static FileStatus read_counting(void *context, Heap *heap, const char *path, File *file)
{
    (void)context;
    *file = (File){path, slice_copy(heap, slice_of(counting))};
    return FILE_READ;
}

Test(toy, fills_the_index)
{
    Heap *heap = scratch.heap;
    Index index = {.heap = heap};
    ProgramFiles program = {.name = "count.toy"};
    VECTOR_PUSH(heap, &program.files, (InputFile){.path = program.name});
    toy_frontend.compile(&(Compilation){.heap = heap,
                                        .module = ir_module_create(heap, "toy"),
                                        .diagnostics.heap = heap,
                                        .index = &index,
                                        .limits.file_size = sizeof counting,
                                        .reader.read = read_counting,
                                        .program = &program});
    index_finish(&index);
    Buffer uses = {0};
    VECTOR_EACH (const Use, use, &index.uses)
        buffer_format(heap, &uses, "%c:%s ", "dRWCF"[use->kind],
                      index_symbol_at(&index, use->symbol) -> name.bytes);
    cr_expect_str_eq(buffer_finish(heap, &uses).bytes, "d:twice d:main W:n1 C:twice R:n1 W:n1 R:n1 ");
    cr_expect_eq(index.regions.count, 2);
}
