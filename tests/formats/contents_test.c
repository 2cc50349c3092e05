/* What a module or a snapshot gives away, and what can still be told from a module. */
#include "tests/formats/samples.h"

/* A string constant may be stored in 16-bit units, so zeros are passed over. */
static bool holds(const Scratch *scratch, const char *name, const char *part)
{
    Slice bytes = scratch_read(scratch, name);
    cr_assert(bytes.length, "%s was not written", name);
    Buffer letters = {0};
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.bytes[i])
            VECTOR_PUSH(scratch->heap, &letters, bytes.bytes[i]);
    return slice_find(buffer_slice(&letters), slice_of(part)) != NULL;
}

static void expect_private(const Scratch *scratch, const char *name)
{
    cr_expect(!holds(scratch, name, "PRIVATE"), "%s holds a comment", name);
    cr_expect(!holds(scratch, name, scratch->folder + 1), "%s holds an absolute path", name);
}

Test(formats, no_file_holds_a_comment_a_line_of_source_or_an_absolute_path)
{
    for (const Sample *sample = counters; sample < counters + COUNTER_COUNT; sample++) {
        Scratch scratch = scratch_begin();
        sample_write(&scratch, sample, true);
        sample_shell(&scratch,
                     "modvm build \"$PWD\"/%s" SAMPLE_OPTIONS "-o count.mvb;"
                     "modvm run \"$PWD\"/%s" SAMPLE_OPTIONS "--call %s --fuel 5000 --save state",
                     sample->file, sample->file, sample->call);
        expect_private(&scratch, "count.mvb");
        expect_private(&scratch, "state");
        cr_expect(!holds(&scratch, "count.mvb", sample->faulty) && !holds(&scratch, "state", sample->faulty));
        scratch_end(&scratch);
    }
}

Test(formats, nor_does_a_trap_or_a_program_that_a_snapshot_carries)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.erm",
                  "ZVSE2\n!?FU(Ask);\n!?FU(Bad); PRIVATE\n!!XX1:S1; PRIVATE\n!!VRv1:S(NONE);\n");
    scratch_write(&scratch, "a.qsps", "# a\n---\n# bad\nx = (1 +\n---\n# worse\nx = 1 + & ! PRIVATE\n---\n");
    scratch_write(&scratch, "a.h", "#define ONE 1 // PRIVATE\n");
    scratch_write(&scratch, "a.bos", "#include \"a.h\"\npiece base;\nAsk() { return ONE; }\n");
    sample_shell(&scratch,
                 "set -- \"$PWD\"/a.erm \"$PWD\"/a.qsps \"$PWD\"/a.bos --keep-going --link erm:Ask=cob:Ask;"
                 "modvm build \"$@\" -o a.mvb; modvm run \"$@\" --save state");
    cr_expect(holds(&scratch, "state", "unknown receiver"));
    expect_private(&scratch, "a.mvb");
    expect_private(&scratch, "state");
    scratch_end(&scratch);
}

Test(formats, a_module_names_file_and_line_and_shows_the_text_only_with_g)
{
    for (const Sample *sample = counters; sample < counters + COUNTER_COUNT; sample++) {
        Scratch scratch = scratch_begin();
        sample_write(&scratch, sample, true);
        const char *place = sample_fault(&scratch, sample);
        for (int with_text = 0; with_text < 2; with_text++) {
            EXPECT_EXIT(sample_shell(&scratch, "modvm build \"$PWD\"/%s" SAMPLE_OPTIONS "%s -o count.mvb",
                                     sample->file, with_text ? "-g" : ""),
                        0);
            cr_expect(!holds(&scratch, "count.mvb", scratch.folder + 1));
            const char *shown[] = {
                sample_shell(&scratch, "modvm run count.mvb --keep-going --call %s", sample->call).err,
                sample_shell(&scratch,
                             "modvm run count.mvb --keep-going --call %s --trace 2>&1 | grep -F '%s '",
                             sample->call, place)
                    .out,
                sample_shell(&scratch, "modvm dump count.mvb").out};
            for (size_t i = 0; i < COUNT_OF(shown); i++) {
                EXPECT_HOLDS(shown[i], place);
                expect_holds(shown[i], sample->faulty, with_text, __FILE__, __LINE__);
            }
        }
        scratch_end(&scratch);
    }
}

Test(formats, an_error_from_a_module_names_its_callers)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "a.qsps", "# hall\n\ngs 'cellar'\n---\n# cellar\nx = 1 / zero\n---\n");
    Outcome outcome =
        sample_shell(&scratch, "modvm build a.qsps -o a.mvb 2>/dev/null && rm a.qsps && modvm run a.mvb");
    EXPECT_HOLDS(outcome.err, "a.qsps:6: error: division by zero");
    EXPECT_HOLDS(outcome.err, "a.qsps:3: note: in cellar, called from here");
    scratch_end(&scratch);
}

static void try_libraries(const char *paths)
{
    Scratch scratch = scratch_begin();
    scratch_write(
        &scratch, "game/main/start.qsps",
        "# start\ninclib 'parts.qsp'\n---\n# later\ninclib 'more.qsps'\ngs 'part'\ngs 'more'\n---\n");
    scratch_write(&scratch, "game/main/parts.qsps", "# part\n! PRIVATE\n'found a part'\n---\n");
    scratch_write(&scratch, "game/main/more.qsps", "# more\n'found more'\n---\n");
    scratch_write(&scratch, "game/out/more.qsps", "# more\n'found more'\n---\n");
    scratch_write(
        &scratch, "game/qsp-project.json",
        "{\"project\": [{\"module\": \"out/game.qsp\", \"files\": [{\"path\": \"main/start.qsps\"}]},"
        " {\"module\": \"out/parts.qsp\", \"files\": [{\"path\": \"main/parts.qsps\"}]}],"
        " \"start\": \"out/game.qsp\"}");
    EXPECT_EXIT(sample_shell(&scratch,
                             "mkdir built && modvm build %s -o built/game.mvb && modvm run %s --save state",
                             paths, paths),
                0);
    expect_private(&scratch, "built/game.mvb");
    expect_private(&scratch, "state");
    static const char *const runs[] = {
        "modvm run built/game.mvb", "modvm run built/game.mvb --load state",
        "cd built && modvm run game.mvb -I ../game",
        "mkdir moved && mv built game moved && modvm run moved/built/game.mvb"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        Outcome outcome = sample_shell(&scratch, "%s --call later", runs[i]);
        cr_expect(strstr(outcome.out, "found a part\nfound more\n"), "%s: %s", runs[i], outcome.err);
    }
    scratch_end(&scratch);
}

Test(formats, a_module_built_from_absolute_paths_finds_its_libraries)
{
    try_libraries("\"$PWD\"/game/main/start.qsps");
    try_libraries("\"$PWD\"/game");
}

Test(formats, a_snapshot_of_a_large_game_holds_its_state_and_not_its_text)
{
    Scratch scratch = scratch_begin();
    Buffer game = {0};
    for (int place = 0; place < 100; place++) {
        buffer_format(scratch.heap, &game, "# place%d\n", place);
        for (int line = 0; line < 100; line++)
            buffer_format(scratch.heap, &game, "if x = %d: 'You walk down a quiet street, %d.'\n", line,
                          place);
        buffer_format(scratch.heap, &game, "---\n");
    }
    scratch_write_bytes(&scratch, "game.qsps", buffer_slice(&game));
    EXPECT_EXIT(MODVM(&scratch, "run", "game.qsps", "--save", "state"), 0);
    cr_expect_lt(scratch_read(&scratch, "state").length, game.count / 20);
    scratch_end(&scratch);
}
