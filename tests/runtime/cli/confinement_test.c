/* The command works in "mod", and "secret.h" lies beside that. */
#include "tests/runtime/cli/fixture.h"

FIXTURE_SUITE(cli_confinement);

static Outcome in_mod(const char *line)
{
    put("secret.h", "#define VALUE 42 // classified\n");
    return scratch_shell(&fixture, scratch_path(&fixture, "mod"), line);
}

static Outcome include(const char *path, const char *options)
{
    put("mod/units/unit.bos", FORMAT("#include \"%s\"\nGet() { return VALUE; }\n", path));
    return in_mod(FORMAT("modvm run units/unit.bos --call 'Get()' %s", options));
}

static void expect_refused(Outcome outcome)
{
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "-I [file-refused]");
    EXPECT_LACKS(outcome.err, "classified");
    EXPECT_LACKS(outcome.out, "42");
}

Test(cli_confinement, a_path_cannot_leave_the_allowed_folders)
{
    put("mod-other/secret.h", "#define VALUE 42\n");
    const char *const paths[] = {"../../secret.h",        "..\\..\\secret.h",
                                 "../../SECRET.H",        "../../mod-other/secret.h",
                                 "../../mod/../secret.h", scratch_path(&fixture, "secret.h"),
                                 "../../missing.h",       "../../missing/a.h"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        expect_refused(include(paths[i], ""));
}

Test(cli_confinement, the_user_can_allow_a_folder)
{
    cr_expect_str_eq(include("../../secret.h", "-I ..").out, "42\n");
}

Test(cli_confinement, paths_within_are_ordinary_in_any_case_and_with_backslashes)
{
    put("mod/Общие/Common.H", "#define VALUE 7\n");
    cr_expect_str_eq(include("..\\общие\\COMMON.h", "").out, "7\n");
}

Test(cli_confinement, an_exact_match_wins_over_another_case)
{
    put("mod/units/A.h", "#define VALUE 1\n");
    put("mod/units/a.h", "#define VALUE 2\n");
    cr_expect_str_eq(include("a.h", "").out, "2\n");
    cr_expect_str_eq(include("A.h", "").out, "1\n");
}

Test(cli_confinement, links_are_resolved)
{
    put("mod/real.h", "#define VALUE 7\n");
    shell("cd mod && ln -s ../secret.h out.h && ln -s .. up && ln -s real.h in.h && ln -s loop.h loop.h");
    expect_refused(include("../out.h", ""));
    expect_refused(include("../OUT.H", ""));
    expect_refused(include("../up/secret.h", ""));
    expect_refused(include("../UP/secret.h", ""));
    expect_refused(include("../loop.h", ""));
    cr_expect_str_eq(include("../in.h", "").out, "7\n");
}

Test(cli_confinement, a_walk_does_not_follow_links_out)
{
    put("outside/unit.bos", "classified\n");
    put("mod/good.bos", "Get() { return 1; }\n");
    shell("cd mod && ln -s ../outside folder && ln -s ../outside/unit.bos unit.bos && ln -s . circle");
    Outcome outcome = in_mod("modvm check .");
    expect_refused(outcome);
    EXPECT_HOLDS(outcome.err, "checked 2 scripts");
    EXPECT_HOLDS(in_mod("modvm check . --list").out, "folder: a link to a folder");
}

Test(cli_confinement, a_pipe_is_not_waited_for)
{
    put("mod/good.bos", "Get() { return 1; }\n");
    shell("mkfifo mod/pipe.h mod/pipe.bos && ln -s pipe.h mod/link.wolf");
    EXPECT_HOLDS(include("../pipe.h", "").err, "[file-unreadable]");
    EXPECT_HOLDS(in_mod("modvm check . --list").out, "pipe.bos: not a regular file");
    EXPECT_EXIT(in_mod("modvm check pipe.bos"), 2);
}

Test(cli_confinement, a_library_loaded_at_run_time_is_confined_too)
{
    put("library.qsps", "# hidden\n*pl 42\n--\n");
    put("mod/game.qsps", "# start\n$name = '../lib' + 'rary.qsps'\ninclib $name\ngs 'hidden'\n--\n");
    Outcome outcome = in_mod("modvm run game.qsps");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "-I");
    cr_expect_str_eq(in_mod("modvm run game.qsps -I ..").out, "42\n");
}

Test(cli_confinement, a_mod_cannot_widen_the_folders)
{
    put("mod/unit.bos", "#include \"secret.h\"\nGet() { return VALUE; }\n");
    const char *const settings[] = {"include: ..\n", "lib: ..\n", "profile: ../secret.h\n",
                                    "world: ../secret.h\n"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        put("mod/modvm.yaml", settings[i]);
        expect_refused(in_mod("modvm run unit.bos --call 'Get()'"));
    }
    shell("ln -sf ../secret.h mod/modvm.yaml");
    expect_refused(in_mod("modvm check ."));
}

Test(cli_confinement, a_test_file_cannot_widen_them_either)
{
    put("outside.bos", "classified\n");
    put("mod/a.test.yaml", "scripts: ../outside.bos\ntests: [{name: a}]\n");
    expect_refused(in_mod("modvm test ."));
}

Test(cli_confinement, a_mod_cannot_change_limits_or_bind_code)
{
    put("unit.bos", "Get() { return 1; }\n");
    const char *const names[] = {"fuel",          "max-memory",     "max-nesting",
                                 "max-file-size", "max-call-depth", "bind"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shell("rm -f modvm.yaml");
        put("a.test.yaml", FORMAT("scripts: unit.bos\noptions: {%s: 500}\ntests: [{name: a}]\n", names[i]));
        EXPECT_HOLDS(RUN("test", ".").err, "[setting-refused]");
        put("modvm.yaml", FORMAT("%s: 500\n", names[i]));
        EXPECT_HOLDS(RUN("check", ".").err, "[setting-refused]");
    }
}

Test(cli_confinement, a_profile_is_found_above_the_working_folder)
{
    put("oamod.yaml", "script-extensions: {get: [unit.max-id]}\n");
    put("mod/unit.bos", "Get() { return get 70; }\n");
    cr_expect_str_eq(in_mod("modvm run unit.bos --call 'Get()'").out, "2500\n");
}

Test(cli_confinement, a_hidden_file_is_never_read)
{
    const char *const hidden[] = {".env", "units/.env", "units/.git/values.h", ".values.h"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        put(FORMAT("mod/%s", hidden[i]), "classified\n");
        shell(FORMAT("mkdir -p mod/units && ln -sf ../%s mod/units/link.h", hidden[i]));
        const char *const spellings[] = {FORMAT("../%s", hidden[i]), "link.h"};
        for (size_t j = 0; j < COUNT_OF(spellings); j++) {
            Outcome outcome = include(spellings[j], "");
            EXPECT_HOLDS(outcome.err, "[file-refused]");
            EXPECT_LACKS(outcome.err, "classified");
            EXPECT_LACKS(in_mod("modvm check . --write-baseline k.json 2>&1; cat k.json").out, "classified");
        }
    }
}

Test(cli_confinement, a_named_link_is_followed_out_only_to_a_file_of_its_kind)
{
    put("key", "classified\n");
    put("real.bos", "Get() { return 7; }\n");
    shell("mkdir mod && ln -s ../key mod/bad.bos && ln -s ../real.bos mod/good.bos");
    expect_refused(in_mod("modvm check *.bos"));
    cr_expect_str_eq(in_mod("modvm run good.bos --call 'Get()'").out, "7\n");
}

Test(cli_confinement, a_path_may_begin_with_two_slashes)
{
    put("mod/unit.bos", "Get() { return 7; }\n");
    cr_expect_str_eq(in_mod("modvm run \"/$PWD/unit.bos\" --call 'Get()'").out, "7\n");
}

Test(cli_confinement, a_hidden_folder_that_the_user_names_is_read)
{
    put(".spring/mod/values.inc", "#define VALUE 7\n");
    put(".spring/mod/unit.bos", "#include \"values.inc\"\nGet() { return VALUE; }\n");
    cr_expect_str_eq(RUN("run", ".spring/mod", "--call", "Get()").out, "7\n");
}

Test(cli_confinement, outside_the_mod_only_scripts_and_headers_are_read)
{
    const char *const others[] = {"notes.txt", "keys.json", "id_rsa", "config.yaml"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        put(FORMAT("mod/%s", others[i]), "classified\n");
        expect_refused(include(FORMAT("../%s", others[i]), ""));
    }
    put("mod/common.h", "#define VALUE 7\n");
    put("mod/part.bos", "#define VALUE 8\n");
    cr_expect_str_eq(include("../common.h", "").out, "7\n");
    cr_expect_str_eq(include("../part.bos", "").out, "8\n");
}

Test(cli_confinement, a_marked_mod_is_read_from_any_of_its_folders)
{
    put("mod/common.inc", "#define VALUE 7\n");
    put("mod/units/unit.bos", "#include \"../common.inc\"\nGet() { return VALUE; }\n");
    put("mod/units/thief.bos", "#include \"../../secret.h\"\n");
    const char *line = "cd units && modvm run unit.bos --call 'Get()'";
    expect_refused(in_mod(line));
    const char *const markers[] = {"modvm.yaml", "Modvm.yml", "oamod.yaml", "modinfo.lua", "ModInfo.lua"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        put(FORMAT("mod/%s", markers[i]), "{}\n");
        cr_expect_str_eq(in_mod(line).out, "7\n", "%s", markers[i]);
        expect_refused(in_mod("cd units && modvm check thief.bos"));
        shell(FORMAT("rm mod/%s", markers[i]));
    }
}

Test(cli_confinement, a_list_of_locations_is_found_from_their_folder_and_through_a_link)
{
    put("game/game.qproj", "<QGen-project><Location name='title'/><Location name='barn'/></QGen-project>");
    put("game/locations/title.qsrc", "# title\n*pl 'Title'\n--\n");
    put("game/locations/barn.qsrc", "# barn\n*pl 'Barn'\n--\n");
    cr_expect_str_eq(shell("cd game/locations && modvm run ."), "Title\n");
    cr_expect_str_eq(shell("ln -s game/locations link && modvm run link"), "Title\n");
}

Test(cli_confinement, settings_are_read_in_any_spelling_but_only_one)
{
    put("units/unit.bos", "Get() { return N; }\n");
    const char *const names[] = {"modvm.yml", "Modvm.yaml", "MODVM.YML"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put(names[i], FORMAT("define: N=%zu\n", i));
        cr_expect_str_eq(RUN("run", ".", "--call", "Get()").out, FORMAT("%zu\n", i));
        put("modvm.yaml", "define: N=9\n");
        Outcome outcome = RUN("check", "units");
        EXPECT_EXIT(outcome, 1);
        EXPECT_HOLDS(outcome.err, names[i]);
        EXPECT_HOLDS(outcome.err, "one file of settings");
        shell(FORMAT("rm modvm.yaml %s", names[i]));
    }
}

Test(cli_confinement, a_file_over_the_limit_names_the_option)
{
    put("unit.bos", "Get() { return 1; }\n");
    Outcome outcome = RUN("check", "unit.bos", "--max-file-size", "10");
    EXPECT_EXIT(outcome, 1);
    EXPECT_HOLDS(outcome.err, "--max-file-size");
}
