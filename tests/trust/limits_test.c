/* Scripts that go far past each limit. Each must end, with exit status 1, in a message that names the limit.
 */
#include "tests/support/command.h"

enum {
    DEEP = 30000
};

/* The script is `before`, DEEP times `opening`, `middle`, DEEP times `closing`, and `after`. */
typedef struct Nest {
    const char *path, *before, *opening, *middle, *closing, *after, *message;
} Nest;

typedef struct Runaway {
    const char *path, *script, *message;
} Runaway;

static void expect_stop(const char *path, Slice script, const char *message)
{
    Scratch scratch = scratch_begin();
    scratch_write_bytes(&scratch, path, script);
    Outcome outcome = MODVM(&scratch, "run", path, "--engine", "spring", "--fuel", "2M", "--max-memory", "8M",
                            "--max-file-size", "8M", "--max-compile-memory", "256M");
    cr_expect(outcome.exit == 1 && strstr(outcome.err, message),
              "exit status %d, and no '%s', for\n%.200s\n%.900s", outcome.exit, message, script.bytes,
              outcome.err);
    scratch_end(&scratch);
}

Test(limits, deep_nesting)
{
    static const Nest nests[] = {
        {"a.bos", "Create() { return ", "(", "1", ")", "; }", "--max-nesting"},
        {"a.bos", "Create() { return ", "!", "1", "", "; }", "--max-nesting"},
        {"a.bos", "Create() { return ", "get 5(", "1", ")", "; }", "--max-nesting"},
        {"a.bos", "Create() { ", "if (1) {", "", "}", "}", "--max-nesting"},
        {"a.bos", "Create() { ", "while (1) ", "sleep 1;", "", "}", "--max-nesting"},
        {"a.bos", "#if ", "(", "1", ")", "\n#endif\n", "--max-nesting"},
        {"a.bos", "#define F(a) a\nCreate() { return ", "F(", "1", ")", "; }", "limit of"},
        {"a.erm", "ZVSE2\n!?PI;\n", "!!if&v1=0;\n", "", "!!en;\n", "", "16"},
        {"a.erm", "ZVSE2\n!?PI;\n", "!!re i/1/1;\n", "", "!!en;\n", "", "16"},
        {"a.qsps", "# start\n", "if 1:\n", "", "end\n", "---\n", "--max-nesting"},
        {"a.qsps", "# start\n", "if 1: ", "*pl 1", "", "\n---\n", "--max-nesting"},
        {"a.qsps", "# start\n", "act 'a':\n", "", "end\n", "---\n", "limit of"},
        {"a.qsps", "# start\n*pl ", "(", "1", ")", "\n---\n", "limit of"},
        {"a.qsps", "# start\n*pl ", "a[", "1", "]", "\n---\n", "limit of"},
        {"a.qsps", "# start\n*pl ", "len(", "1", ")", "\n---\n", "limit of"},
        {"a.qsps", "# start\n", "dynamic {", "*pl 1", "}", "\n---\n", "limit"},
        {"a.wolf", "", "■ループ開始\n", "", "◇ループここまで◇◇\n", "", "--max-nesting"}};
    Heap *heap = heap_create(NULL, NULL, 0);
    for (const Nest *nest = nests; nest < nests + COUNT_OF(nests); nest++) {
        Buffer script = {0};
        buffer_append(heap, &script, slice_of(nest->before));
        for (int i = 0; i <= 2 * DEEP; i++)
            buffer_append(heap, &script,
                          slice_of(i < DEEP    ? nest->opening
                                   : i == DEEP ? nest->middle
                                               : nest->closing));
        buffer_append(heap, &script, slice_of(nest->after));
        expect_stop(nest->path, buffer_finish(heap, &script), nest->message);
    }
    heap_destroy(heap);
}

static void expect_stops(const Runaway *runaways)
{
    for (; runaways->path; runaways++)
        expect_stop(runaways->path, slice_of(runaways->script), runaways->message);
}

Test(limits, include_cycles_and_macro_bombs)
{
    expect_stops((const Runaway[]){
        {"a.bos", "#include \"a.bos\"\n", "limit"},
        {"a.bos", "#include \"a.bos\"\n#include \"a.bos\"\n", "limit"},
        {"a.bos",
         "#define A 1+1+1+1+1+1+1+1+1+1\n#define B A+A+A+A+A+A+A+A+A+A\n#define C B+B+B+B+B+B+B+B+B+B\n"
         "#define D C+C+C+C+C+C+C+C+C+C\n#define E D+D+D+D+D+D+D+D+D+D\n#define F E+E+E+E+E+E+E+E+E+E\n"
         "#define G F+F+F+F+F+F+F+F+F+F\n#define H G+G+G+G+G+G+G+G+G+G\nCreate() { return H+H+H+H+H; }",
         "[limit-expansion]"},
        {"a.bos", "#define T(a) a a a a a a a a\n#define U(a) T(T(T(T(a))))\nCreate() { U(U(U(U(;)))) }",
         "[limit-expansion]"},
        {0}});
}

Test(limits, endless_loops)
{
    expect_stops((const Runaway[]){
        {"a.bos", "Create() { while (1) {} }", "--fuel"},
        {"a.bos", "Nap() { sleep 1000; }\nCreate() { while (1) start-script Nap(); }", "[limit-"},
        {"a.erm", "ZVSE2\n!?PI;\n!!re i/0/1/0;\n!!en;\n", "--fuel"},
        {"a.erm", "ZVSE2\n!?PI;\n[:again]\n!!SN:G[again];\n", "--fuel"},
        {"a.qsps", "# start\n:again\njump 'again'\n---\n", "--fuel"},
        {"a.qsps", "# start\nloop while 1: dynamic 'a = <<a + 1>>'\n---\n", "--fuel"},
        {"a.qsps", "# start\ngoto 'start'\n---\n", "limit"},
        {"a.wolf", "■ループ開始\n◇ループここまで◇◇\n", "--fuel"},
        {0}});
}

Test(limits, endless_recursion)
{
    expect_stops((const Runaway[]){
        {"a.bos", "Create() { call-script Create(); }", "[limit-call-depth]"},
        {"a.erm", "ZVSE2\n!?FU(Again);\n!!FU(Again):P;\n!?PI;\n!!FU(Again):P;\n", "limit"},
        {"a.qsps", "# start\ngs 'start'\n---\n", "[limit-call-depth]"},
        {"a.qsps", "# start\n$code = 'dynamic $code'\ndynamic $code\n---\n", "[limit-call-depth]"},
        {"a.wolf",
         "[COMMON_EVENT_TEXT_OUTPUT]\nCOMMON_ID=0\nCOMMON_NAME=again\nTRIGGER=33\nTRIGGER_TARGET=2000000\n"
         "[COMMAND_TEXT_START]\n■イベントの挿入[名]： [\"again\"] <コモンEv 0>\n[COMMAND_TEXT_END]\n",
         "[limit-call-depth]"},
        {0}});
}

Test(limits, values_that_double_and_huge_indexes)
{
    expect_stops((const Runaway[]){
        {"a.erm", "ZVSE2\n!?PI;\n!!VRs^a^:S^x^;\n!!re i/1/64;\n!!VRs^a^:+s^a^;\n!!en;\n", "--max-memory"},
        {"a.erm", "ZVSE2\n!?PI;\n!!SN:M1/2000000000/0/1;\n", "--max-memory"},
        {"a.erm", "ZVSE2\n!?PI;\n!!VRy1:S2000000000;\n!!VRvy1:S1;\n", "10000"},
        {"a.qsps", "# start\n$a = 'x'\nloop while 1: $a += $a\n---\n", "--max-memory"},
        {"a.qsps", "# start\n$a = 'xx'\nloop while 1: $a = $replace($a, 'x', $a)\n---\n", "limit"},
        {"a.qsps", "# start\n%a = [1]\nloop while 1: %a = [%a, %a]\n---\n", "[limit-tuple]"},
        {"a.qsps", "# start\n%a = [1]\nloop while 1: %a = [%a]\n---\n", "[limit-tuple]"},
        {"a.qsps", "# start\na[2000000000] = 1\n---\n", "--max-memory"},
        {"a.wolf", "■文字列操作：S0 = \"x\"\n■ループ開始\n■文字列操作：S0 += S0\n◇ループここまで◇◇\n",
         "--max-memory"},
        {0}});
}

Test(limits, patterns_that_backtrack)
{
    expect_stops((const Runaway[]){
        {"a.qsps", "# start\n*pl strcomp('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!', '(a+)+$')\n---\n",
         "limit"},
        {"a.wolf",
         "■文字列操作：S0 = \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!\"\n"
         "■文字列操作：S0 =<正規表現で置換> \"(a+)+$\" → \"b\"\n",
         "limit"},
        {0}});
}

/* Each says that it holds two thousand million of something. */
Test(limits, size_fields_that_lie)
{
    expect_stop("a.cob",
                SLICE("\4\0\0\0\xFF\xFF\xFF\x7F\xFF\xFF\xFF\x7F\xFF\xFF\xFF\x7F\0\0\0\0\0\0\0\0"
                      "\x2C\0\0\0\x2C\0\0\0\x2C\0\0\0\x2C\0\0\0\x2C\0\0\0"),
                "[cob-");
    expect_stop("a.qsp", SLICE("QSPGAME\r\n5.8\r\nIj\r\n-+++++++++\r\n"), "[qsp-");
    expect_stop("CommonEvent.dat", SLICE("\0W\0\0OLUFC\0\x90\xFF\xFF\xFF\x7F"), "[wolf-damaged]");
    expect_stop("CommonEvent.dat", SLICE("\0W\0\0OLUFC\0\x93\xFF\xFF\xFF\x7F\1\0\0\0\0"), "[wolf-damaged]");
    expect_stop("a.mvb", SLICE("modvm\0mb\1\0\0\0\xFF\xFF\xFF\x7F\0\0\0\0"), "[bad-module]");
}
