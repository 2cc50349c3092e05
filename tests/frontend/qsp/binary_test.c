/* Binary games: the four variants, damage, `--emit qsp`, and the audit of old games. */
#include "ir/base/text/text.h"
#include "tests/support/command.h"

typedef struct GameFile {
    Heap *heap;
    bool wide;
    Buffer bytes;
} GameFile;

static void add_field(GameFile *file, const char *text, int shift)
{
    Buffer field = {0};
    text_convert(file->heap, &field, slice_of(text), NULL, file->wide ? "UTF-16LE" : "CP1251");
    for (uint32_t i = 0; i < field.count; i += 1 + file->wide) {
        unsigned unit =
            (unsigned char)field.items[i] | (file->wide ? (unsigned char)field.items[i + 1] << 8 : 0);
        unit -= (unsigned)shift;
        buffer_append(file->heap, &file->bytes,
                      (Slice){(char[]){(char)unit, (char)(unit >> 8)}, 1U + file->wide});
    }
    buffer_append(file->heap, &file->bytes, file->wide ? SLICE("\r\0\n\0") : SLICE("\r\n"));
}

/* One location with a description and a base action. With no `tool`, it has the old layout. */
static Slice make_game(Heap *heap, bool wide, const char *tool, const char *code)
{
    GameFile file = {.heap = heap, .wide = wide};
    add_field(&file, tool ? "QSPGAME" : "1", 0);
    if (tool)
        add_field(&file, tool, 0);
    add_field(&file, "secret", 5);
    add_field(&file, tool ? "1" : "2.0", tool ? 5 : 0);
    for (int i = 0; !tool && i < 27; i++)
        add_field(&file, "", 0);
    const char *const fields[] = {"Начало", "Ёж <<1 + 1>>\r\n", code, "1", "", "Идти", "*pl 'шаг'"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (tool || (i != 3 && i != 4))
            add_field(&file, fields[i], 5);
    for (int i = 0; !tool && i < 2 * 19; i++)
        add_field(&file, "", 5);
    return buffer_slice(&file.bytes);
}

Test(qsp_binary, reads_all_four_variants)
{
    Scratch scratch = scratch_begin();
    for (int variant = 0; variant < 4; variant++) {
        const char *tool = variant & 2 ? "2026-01-01 (QGen 4.3.0)" : NULL;
        scratch_write_bytes(&scratch, "game.GAM",
                            make_game(scratch.heap, variant & 1, tool, "x = 1\r\n*pl $curloc"));
        Outcome outcome = MODVM(&scratch, "run", "game.GAM", "--choose", "1");
        EXPECT_EXIT(outcome, 0);
        cr_expect_str_eq(outcome.out, "Ёж 2\nНачало\nшаг\n");
    }
    scratch_end(&scratch);
}

Test(qsp_binary, names_the_location_of_a_fault)
{
    Scratch scratch = scratch_begin();
    scratch_write_bytes(&scratch, "game.qsp", make_game(scratch.heap, true, "new", "x = 1\r\nx = )"));
    Outcome outcome = MODVM(&scratch, "check", "game.qsp");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "location 'Начало':2:5: error");
    scratch_end(&scratch);
}

Test(qsp_binary, knows_a_library_of_any_name_by_its_header)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "main.qsps", "# start\ninclib 'library.dat'\n*pl $desc('Начало')\n---\n");
    for (int variant = 0; variant < 4; variant++) {
        scratch_write_bytes(&scratch, "library.dat",
                            make_game(scratch.heap, variant & 1, variant & 2 ? "new" : NULL, ""));
        EXPECT_HOLDS(MODVM(&scratch, "run", "main.qsps").out, "Ёж 2");
    }
    scratch_end(&scratch);
}

Test(qsp_binary, refuses_a_game_that_is_cut_short)
{
    Scratch scratch = scratch_begin();
    Slice game = make_game(scratch.heap, true, "new", "x = 1");
    for (size_t length = 0; length < game.length; length += 13) {
        scratch_write_bytes(&scratch, "game.qsp", (Slice){game.bytes, length});
        Outcome outcome = MODVM(&scratch, "run", "game.qsp");
        EXPECT_EXIT(outcome, 1);
        EXPECT_HOLDS(outcome.err, "qsp-damaged-game");
    }
    scratch_end(&scratch);
}

Test(qsp_binary, emits_the_layout_that_players_read)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "game.qsps",
                  "# Начало\n! BASE\n*PL 'Ёж <<1 + 1>>'\nACT 'Идти':\n\t*pl 'шаг'\nEND\n! END BASE\nx = 1\ny "
                  "= 2\n---\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "qsp", "game.qsps", "-o", "game.qsp"), 0);
    GameFile expected = {.heap = scratch.heap, .wide = true};
    const char *const fields[] = {"QSPGAME",        "modvm", "No", "1",    "Начало",   "Ёж <<1 + 1>>\r\n",
                                  "x = 1\r\ny = 2", "1",     "",   "Идти", "*pl 'шаг'"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_field(&expected, fields[i], i < 2 ? 0 : 5);
    cr_expect(slice_equal(scratch_read(&scratch, "game.qsp"), buffer_slice(&expected.bytes)));
    scratch_end(&scratch);
}

Test(qsp_binary, emits_the_start_location_first)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "game/a.qsps", "# a\n*pl 'a'\n---\n");
    scratch_write(&scratch, "game/b.qsps", "# b\n*pl 'b' & gs 'a'\n---\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "qsp", "game", "--start", "b", "-o", "out"), 0);
    cr_expect_str_eq(MODVM(&scratch, "run", "out/game.qsp").out, "b\na\n");
    scratch_end(&scratch);
}

Test(qsp_binary, emits_modules_that_find_each_other)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "src/qsp-project.json",
                  "{\"project\": [{\"module\": \"../bin/game.qsp\", \"files\": [{\"path\": \"a.qsps\"}]},"
                  "{\"module\": \"../bin/lib/b.qsp\", \"files\": [{\"path\": \"b.qsps\"}]}]}");
    scratch_write(&scratch, "src/a.qsps", "# a\ninclib 'lib\\b.qsp'\ngs 'b'\n---\n");
    scratch_write(&scratch, "src/b.qsps", "# b\n*pl 'b'\n---\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "qsp", "src", "-o", "out"), 0);
    cr_expect_str_eq(MODVM(&scratch, "run", "out/game.qsp").out, "b\n");
    scratch_end(&scratch);
}

Test(qsp_audit, lists_each_change_of_meaning)
{
    static const char *const changes[][2] = {
        {"x = (1 = 1)", "true was -1"},
        {"if no x: exit", "NO inverted"},
        {"if x and y: exit", "bitwise"},
        {"if x = 1 or func('Начало') = 1: exit", "ran both sides"},
        {"if $x: exit", "a text as a condition"},
        {"x = 1 & $x = 'a'", "X and $X"},
        {"x = instr(1, 'a', 'b')", "took the start first"},
        {"x = arrpos('a', 0)", "ARRPOS found 0"},
        {"x = rand(5)", "RAND(n)"},
        {"x = iif(x = 1, 1, dyneval('result = 1'))", "IIF ran both"},
        {"if (1 & 2 = 12): exit", "& bound more loosely"},
        {"x = obj 'a'", "OBJ gave -1"},
        {"dynamic 'result = 1'", "shared the caller's RESULT"},
        {"dyneval('x = 1')", "a bare call"},
        {"disablesubex = 1", "DISABLESUBEX"},
    };
    Scratch scratch = scratch_begin();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        scratch_write_bytes(&scratch, "old.qsp",
                            make_game(scratch.heap, true, "4.0.0 beta 1", changes[i][0]));
        Outcome outcome = MODVM(&scratch, "check", "old.qsp");
        EXPECT_EXIT(outcome, 0);
        EXPECT_HOLDS(outcome.err, changes[i][1]);
    }
    scratch_end(&scratch);
}

Test(qsp_audit, advises_the_old_engine_only_where_it_matters)
{
    Scratch scratch = scratch_begin();
    scratch_write_bytes(&scratch, "old.qsp", make_game(scratch.heap, true, "4.0.0 beta 1", "*pl no 1"));
    Outcome outcome = MODVM(&scratch, "run", "old.qsp");
    EXPECT_HOLDS(outcome.err, "--engine qsp5.7");
    EXPECT_LACKS(outcome.err, "qsp-changed-meaning");
    outcome = MODVM(&scratch, "run", "old.qsp", "--engine", "qsp5.7");
    cr_expect_str_eq(outcome.err, "");
    EXPECT_HOLDS(outcome.out, "-2");

    const char *const quiet[][2] = {{"2026-01-01 (QGen 4.3.0)", "*pl no 1"},
                                    {"4.0.0 beta 1", "if x = 1 and no y = 2 or obj 'a': x = rand(1, 2)"},
                                    {"4.0.0 beta 1", "local x = rand(5)"},
                                    {"4.0.0 beta 1", "x = instr('a', 'b', 1) + rand(5)"}};
    for (size_t i = 0; i < COUNT_OF(quiet); i++) {
        scratch_write_bytes(&scratch, "game.qsp", make_game(scratch.heap, true, quiet[i][0], quiet[i][1]));
        cr_expect_str_eq(MODVM(&scratch, "run", "game.qsp").err, "");
    }
    scratch_end(&scratch);
}
