/* Generated scripts give the same results at -O0 and optimised. PROGRAMS in the environment asks for a longer
 * run.
 *
 * In a grammar, `x stands for one choice of rule x, and `# for a digit that no enclosing rule has, to name a
 * loop's counter. Each rule's first choice leads to an end. After `! the rule c, which calls, keeps to its
 * first choice, so that nothing recurses for ever. */
#include "tests/fuzz/playback.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    DEEPEST = 7,
    MOST_CHOICES = 32
};

typedef struct Rule {
    char name;
    const char *choices[MOST_CHOICES];
} Rule;

typedef struct Generator {
    Heap *heap;
    const Rule *rules;
    uint64_t random;
    bool is_leaf;
    Buffer text;
} Generator;

static const Rule numbers = {'n',
                             {"1", "0", "2", "3", "4", "7", "8", "10", "31", "100", "255", "65536", "-1",
                              "-5", "-16", "1000003", "2147483647", "-2147483647"}};

static const char *choose(Generator *generator, char name, int depth)
{
    const Rule *rule = generator->rules;
    while (rule->name && rule->name != name)
        rule++;
    cr_assert(rule->name || name == numbers.name, "there is no rule %c", name);
    rule = rule->name ? rule : &numbers;
    size_t count = 0;
    while (count < MOST_CHOICES && rule->choices[count])
        count++;
    generator->random = generator->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    bool must_end = (depth >= DEEPEST && strchr("bsce", name)) || (name == 'c' && generator->is_leaf);
    return rule->choices[must_end || !count ? 0 : (generator->random >> 33) % count];
}

static void expand(Generator *generator, const char *pattern, int depth)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '`')
            VECTOR_PUSH(generator->heap, &generator->text, *at);
        else if (*++at == '#')
            VECTOR_PUSH(generator->heap, &generator->text, (char)('0' + depth));
        else if (*at == '!')
            generator->is_leaf = true;
        else
            expand(generator, choose(generator, *at, depth), depth + 1);
    }
}

static void compare_levels(const Rule *rules, const char *program)
{
    const char *wanted = getenv("PROGRAMS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 120;
    uint64_t finished = 0;
    for (uint64_t seed = 1; seed <= count; seed++) {
        Heap *heap = heap_create(NULL, NULL, 0);
        Generator generator = {.heap = heap, .rules = rules, .random = seed};
        expand(&generator, program, 0);
        Slice text = buffer_finish(heap, &generator.text);
        Bundle bundle = bundle_parse(heap, text);
        Playback *plain = playback_new(heap, &bundle);
        Playback *optimised = playback_new(heap, &bundle);
        playback_set(plain, "optimise", "0");
        playback_set(optimised, "optimise", "2");
        const char *expected = playback_run(plain);
        const char *actual = playback_run(optimised);
        const char *messages = buffer_finish(heap, &plain->messages).bytes;
        cr_assert(slice_starts_with(slice_of(expected), SLICE("[0][0][0]")), "this does not compile:\n%s\n%s",
                  text.bytes, messages);
        cr_assert(plain->met_limit ||
                      (strcmp(expected, actual) == 0 &&
                       slice_equal(buffer_slice(&plain->reports), buffer_slice(&optimised->reports))),
                  "seed %d:\n%s\nat -O0:\n%s\n%s\noptimised:\n%s", (int)seed, text.bytes, expected, messages,
                  actual);
        finished += !plain->met_limit && strstr(expected, "424242");
        heap_destroy(heap);
    }
    cr_expect_geq(finished * 2, count, "only %d programs ran to their end", (int)finished);
}

Test(generated_scripts, bos)
{
    static const Rule rules[] = {
        {'v', {"a", "b", "t", "g", "h"}},
        {'o', {"+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "+", "-"}},
        {'e',
         {"`v", "`v", "(`n)", "(`e `o `e)", "(`v `o (`n))", "(!`e)", "(`e / (`e | 1))", "(`v / 4)",
          "(`v % 8)", "(`v % 7)", "rand(1, 9)"}},
        {'c', {"++`v;\n", "call-script Leaf(`e, `e);\n", "start-script Leaf(`e, `v);\n"}},
        {'s',
         {"`v = `e;\n", "`v = `e;\n", "h = h * 31 + `v;\n", "`c", "`c", "if (`e) {\n`b}\n",
          "if (`v `o `e) {\n`b} else {\n`b}\n", "i`# = 0; while (i`# < 3) {\n`b++i`#; }\n",
          "if (`v == `n) return `e;\n", "set 1 to `e;\n", "move base to x-axis `e now;\n",
          "if (`v == 2) sleep 20;\n"}},
        {'b', {"`s", "`s`s", "`s`s`s"}},
        {'l', {"var t, i0, i1, i2, i3, i4, i5, i6, i7;\n"}},
        {0}};
    compare_levels(rules, "@@ --call Main(5,-3)\n@@ --frames 40\n@@ main.bos\npiece base;\nstatic-var g, h;\n"
                          "Main(a, b) {\n`l`b`b`b`bh = h + a + b + t; set 20 to 424242; }\n"
                          "`!Leaf(a, b) {\n`l`b}\n");
}

Test(generated_scripts, erm)
{
    static const Rule rules[] = {
        {'v',
         {"y1", "y2", "y3", "x1", "x2", "v1", "v2", "f", "i^named^", "vy9", "i^n%y9^", "i^n%f_%y9^",
          "i^n1^"}},
        {'w', {"`v", "`n"}},
        {'o', {"S`w", "+`w", "-`w", "*`w", ":7", ":4", "%8", "%5", "&`w", "|`w", "X`w", "+`v"}},
        {'r', {"=", "<>", "<", ">", "<=", ">="}},
        {'t', {"&`v`r`w", "&`v`r`w/`v`r`w", "|`v`r`w/`v`r`w", "&2", "&-2/`v`r`w"}},
        {'c',
         {"!!VRy9:S`i +1;\n", "!!FU(Leaf):P`w/`w;\n", "!!FU(Leaf):P`w/?`v;\n", "!!DO(Leaf)/1/3/1:P`w/`v;\n"}},
        {'i', {"0", "1", "2", "3"}},
        {'s',
         {"!!VR`v:`o;\n",
          "!!VR`v:`o `o `o;\n",
          "!!VR`v`t:`o `o;\n",
          "!!VRv3:*31 +`v;\n",
          "`c",
          "`c",
          "!!if`t;\n`b!!en;\n",
          "!!if`t;\n`b!!el`t;\n`b!!el;\n`b!!en;\n",
          "!!re y1`#/1/3;\n`b!!en;\n",
          "!!re y1`#/2/0/-1;\n!!co`t;\n`b!!br`t;\n!!en;\n",
          "!!IF`t:V2/1;\n",
          "!!IF:V2/0;\n",
          "!!FU&`v=`n:E;\n",
          "!!SN:M1/`i/`w;\n",
          "!!SN:M1/`i/?`v;\n",
          "!!VRz1:+^%y1,%v1;^;\n",
          "!!VRe1:S`v :3;\n!!VR`v:Se1;\n",
          "!!VR`v:S0 R9;\n",
          "!!UN:P`w/`w P`w/?`v;\n",
          "!!SN:M1/?`v K^abc^/`i/?z2;\n"}},
        {'b', {"`s", "`s`s", "`s`s`s"}},
        {0}};
    compare_levels(rules, "@@ main.erm\nZVSE2\n!?PI;\n!!SN:M1/4/0/1;\n!!VRy9:S2;\n`b`b`b`b"
                          "!!IF:M^%y1 %y2 %y3 %x1 %x2 %e1 424242^;\n`!!?FU(Leaf);\n!!VRy9:S1;\n`b");
}

Test(generated_scripts, qsp)
{
    static const Rule rules[] = {
        {'v',
         {"a", "b", "g", "t", "list[1]", "list[a mod 4]", "map[$s]", "args[0]", "t", "map['k']",
          "map[a mod 3, t mod 2]", "cube[a mod 3, b mod 2, 1 + t mod 2]", "map['<<b mod 5>>:']",
          "map[$r, a mod 2]"}},
        {'u', {"$s", "$r", "$names[b mod 3]", "$args[1]"}},
        {'o', {"+", "-", "*", "and", "or", "<", "<=", ">", "=", "<>", "+", "-"}},
        {'e',
         {"`v", "`v", "(`n)", "(`e `o `e)", "(`v `o (`n))", "(no `e)", "(`e / (`e or 1))", "(`v / 4)",
          "(`v mod 8)", "len(`x)", "iif(`e, `e, `v)", "max(`v, `e)", "(`u = `x)", "($mid(`u, `v, 1) = `x)",
          "arrsize('list')", "rand(1, 9)"}},
        {'x',
         {"'k'", "''", "`u", "$str(`v)", "'<<`v>>:'", "$mid(`u, 2, 3)", "$mid(`u, `v mod 4, 1)",
          "(`u & 'z')"}},
        {'c',
         {"`v += 1\n", "gs 'leaf', `e\n", "`v = func('leaf', `e, `x)\n", "dynamic 'a += args[0]', `e\n",
          "`v = dyneval('t += 1 & result = t + args[0]', `e)\n", "`v = func('le' + 'af', `e, `x)\n",
          "if `e: dynamic {$r = 'q' & t[1] = 2}\n"}},
        {'s',
         {"`v = `e\n",
          "`v = `e\n",
          "`v += `e\n",
          "h = h * 31 + `v\n",
          "`u = `x\n",
          "`u += `x\n",
          "$r = $mid($r, `v mod 4, 9)\n",
          "`c",
          "`c",
          "if `e:\n`bend\n",
          "if `e:\n`belseif `u = 'k':\n`belse\n`bend\n",
          "loop local i`# = 0 while i`# < 3 step i`# += 1:\n`bend\n",
          "local t = `e\n",
          "local $r\n",
          "if `v = `n: exit\n",
          "a, b = b, `e\n",
          "list[] = `e\n",
          "killvar 'list', 0\n",
          "killvar 'map', `v mod 3\n",
          "*pl `x\n"}},
        {'b', {"`s", "`s`s", "`s`s`s"}},
        {0}};
    compare_levels(rules, "@@ main.qsps\n# start\n`b`b`b`b*pl '<<t>> <<$r>> 424242'\n---\n"
                          "`!# leaf\nlocal a = args[0]\nresult = 0\n`bresult = `e\n---\n");
}

/* The arithmetic alone is checked against the manual in tests/frontend/wolf/. */
Test(generated_scripts, wolf)
{
    static const Rule rules[] = {
        {'v', {"CSelf0", "CSelf1", "CSelf10", "CSelf11", "V0", "V1"}},
        {'w', {"`v", "`v", "0", "1", "3", "8", "-5", "1000", "999999"}},
        {'u', {"CSelf5", "CSelf6", "S0"}},
        {'a', {"=", "=", "+=", "-=", "*=", "/=", "%=", "引上げ=", "引下げ="}},
        {'o', {"+", "-", "*", "/", "%"}},
        {'r', {"と同じ", "以上", "以下", "超", "未満", "以外"}},
        {'i', {"0", "1", "2", "CSelf21"}},
        {'c',
         {"■変数操作: CSelf21 = 0 ～ 3\n", "■イベントの挿入[名]： `v = [\"leaf\"] <コモンEv 1> / `w / `w\n",
          "■イベントの挿入[名]： [\"leaf\"] <コモンEv 1> / `w / `w\n"}},
        {'s',
         {"■変数操作: `v `a `w `o `w\n", "■変数操作: V[CSelf20] `a V[CSelf20] `o `w\n", "`c", "`c",
          "■条件分岐(数値): 【1】 `v が `w `r\n-◇分岐： 【1】 [ ]の場合↓\n`b-◇上記以外\n`b◇分岐終了◇\n",
          "■回数付きループ [ 3 ]回\n`b◇ループここまで◇◇\n", "■文字列操作：`u += \"\\cself[10],\"\n",
          "■文字列操作：`u = `u\n", "■文字列操作：`u =<1文字切出(→文ｶｯﾄ)> `u\n",
          "■DB書込(可変)：可変DB[ \"t\":`i:\"f\" ] (0:-:0) += `w\n",
          "■DB読込(可変)： `v = 可変DB[ \"t\":`i:\"f\" ] (0:-:0)\n", "■文章:\\cself[0] \\cself[5] \\v[1]\n"}},
        {'b', {"`s", "`s`s", "`s`s`s"}},
        {'h',
         {"TRIGGER_TARGET=2000000\nVALINPUT_NUM=2\nRETURN_VAL_TARGET=10\n[COMMAND_TEXT_START]\n"
          "■変数操作: CSelf20 = 1600011 + 0\n"}},
        {0}};
    compare_levels(rules,
                   "@@ main.wolf\n[COMMON_EVENT_TEXT_OUTPUT]\nCOMMON_ID=0\nCOMMON_NAME=main\nTRIGGER=33\n"
                   "`h■変数操作: V0 = 1 + 0\n`b`b`b`b■変数操作: V0 = 424242 + 0\n[COMMAND_TEXT_END]\n"
                   "`!COMMON_ID=1\nCOMMON_NAME=leaf\nTRIGGER=32\n`h`b[COMMAND_TEXT_END]\n");
}
