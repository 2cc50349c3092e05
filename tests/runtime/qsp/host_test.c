/* QSP as a host sees it: commands, calls, saved games and the store. */
#include "tests/support/command.h"

#include <modvm.h>

typedef struct Game {
    Heap *heap;
    ModvmProgram *program;
    ModvmVm *vm;
    Buffer commands, errors;
    Slice saved;
    bool leaves_pending;
} Game;

static void note_error(void *user, const ModvmDiagnostic *diagnostic)
{
    Game *game = user;
    buffer_format(game->heap, &game->errors, "%s\n", diagnostic->message);
}

static ModvmStatus call(ModvmVm *vm, const char *name, const ModvmValue *arguments, uint32_t count)
{
    ModvmHandle routine;
    cr_assert_eq(modvm_find_routine(vm, name, &routine), MODVM_OK);
    return modvm_call(vm, routine, arguments, count);
}

static ModvmStatus take_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    buffer_format(game->heap, &game->commands, "%s/%u ", command->name, command->count);
    if (game->leaves_pending)
        return MODVM_PENDING;
    if (strcmp(command->name, "savedata") == 0)
        game->saved = slice_copy(game->heap, slice_of(command->arguments[1].text));
    if (strcmp(command->name, "exec") == 0)
        return call(vm, command->arguments[0].text, NULL, 0);
    ModvmValue answer =
        strcmp(command->name, "opengame") == 0 ? modvm_text(game->saved.bytes) : modvm_integer(1);
    return modvm_answer(vm, &answer, 1);
}

static void open_game(Game *game, const char *source)
{
    *game = (Game){.heap = heap_create(NULL, NULL, 0)};
    ModvmHost host = {.user = game, .report = note_error, .command = take_command};
    ModvmModule *module;
    cr_assert_eq(modvm_compile(&host, &(ModvmScript){"game.qsps", source, strlen(source)}, 1, &module),
                 MODVM_OK);
    cr_assert_eq(modvm_link(&host, &module, 1, &game->program), MODVM_OK);
    modvm_module_free(module);
    cr_assert_eq(modvm_vm_new(&host, game->program, &game->vm), MODVM_OK);
}

static void close_game(Game *game)
{
    modvm_vm_free(game->vm);
    modvm_program_free(game->program);
    heap_destroy(game->heap);
}

static const char *text_of(const Game *game, const char *name)
{
    ModvmValue value;
    cr_assert_eq(modvm_get(game->vm, name, &value), MODVM_OK);
    return value.text;
}

/* What the code leaves in the main window. */
static const char *shown_by(const Game *game, const char *code)
{
    cr_assert_eq(modvm_request(game->vm, "exec", slice_format(game->heap, "*clr & %s", code).bytes),
                 MODVM_OK);
    return text_of(game, "qsp:$maintxt");
}

Test(qsp_host, is_offered_each_command)
{
    Game game;
    open_game(&game,
              "# s\nmsg 'a' & view 'p' & play 'm', 500 & close all & wait 1 & settimer 2 & refint\n"
              "showacts 0 & showobjs 0 & showstat 0 & showinput 0 & cls\n*p isplay('m') + input('?')\n---\n");
    cr_assert_eq(modvm_start(game.vm), MODVM_OK);
    cr_expect_str_eq(
        buffer_finish(game.heap, &game.commands).bytes,
        "msg/1 view/1 play/2 close/0 wait/1 settimer/1 refint/0 showacts/1 showobjs/1 showstat/1 "
        "showinput/1 cmdclear/0 isplay/1 input/1 ");
    cr_expect_str_eq(text_of(&game, "qsp:$maintxt"), "2");
    close_game(&game);
}

Test(qsp_host, may_answer_later)
{
    Game game;
    open_game(&game, "# s\nlocal $a = 'x'\n*p $a + input('?')\n---\n");
    game.leaves_pending = true;
    cr_assert_eq(modvm_start(game.vm), MODVM_PENDING);
    ModvmValue answer = modvm_text("y");
    cr_assert_eq(modvm_answer(game.vm, &answer, 1), MODVM_OK);
    cr_assert_eq(modvm_resume(game.vm), MODVM_OK);
    cr_expect_str_eq(text_of(&game, "qsp:$maintxt"), "xy");
    close_game(&game);
}

Test(qsp_host, stops_the_caller_when_its_callback_leaves_the_location)
{
    Game game;
    open_game(&game, "# s\nexec 'qsp:stay'\nexec 'qsp:leave'\n*p 'never'\n---\n"
                     "# stay\n*p 'a'\n---\n# leave\nxgt 'end'\n---\n# end\n*p 'b'\n---\n");
    cr_assert_eq(modvm_start(game.vm), MODVM_OK);
    cr_expect_str_eq(text_of(&game, "qsp:$maintxt"), "ab");
    close_game(&game);
}

Test(qsp_host, calls_a_location_with_or_without_its_tables)
{
    Game game;
    open_game(
        &game,
        "# s\n---\n# plain\n$result = '<<$args[1]>> <<args[0]>> <<$args[0]>><<arrsize(''args'')>>'\n---\n"
        "# keyed\nargs['k'] = 1\n$result = '<<$args[1]>> <<args[0]>> <<arrsize(''args'') - 1>>'\n---\n");
    const char *const names[] = {"qsp:plain", "qsp:KEYED"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cr_assert_eq(call(game.vm, names[i], (ModvmValue[]){modvm_integer(7), modvm_text("я")}, 2), MODVM_OK);
        ModvmValue result;
        cr_assert_eq(modvm_result(game.vm, 0, &result), MODVM_OK);
        cr_expect_str_eq(result.text, "я 7 2");
    }
    close_game(&game);
}

static const char saving_game[] =
    "# s\ngold = 5 & $bag['меч'] = 'острый' & %t = [1, ['a']]\naddobj 'k', 'k.png' & modobj 'k', 'Key'\n"
    "act 'wait':\n  *p 'waited '\n  gs 'f'\nend\np 'side'\nlocal gold\ngold[1] = 9\nsavegame\n---\n# f\n*p "
    "'old'\n---\n";

Test(qsp_saving, survives_a_change_to_the_game)
{
    Game before;
    Game after;
    open_game(&before, saving_game);
    cr_assert_eq(modvm_start(before.vm), MODVM_OK);
    open_game(&after, "# title\nstale = 1\n---\n# f\n*p 'new'\n---\n# S\n---\n");
    cr_assert_eq(modvm_start(after.vm), MODVM_OK);
    after.saved = before.saved;
    cr_expect_str_eq(shown_by(&after, "opengame & *p 'never'"), "");
    cr_assert_eq(modvm_request(after.vm, "choose", "1"), MODVM_OK);
    cr_expect_str_eq(text_of(&after, "qsp:$maintxt"), "waited new");
    cr_expect_str_eq(shown_by(&after, "*p [gold, gold[1], stale, $bag['МЕЧ'], %t, $stattxt, $curloc]"),
                     "[5,0,0,'острый',[1,['a']],'side','s']");
    cr_expect_str_eq(text_of(&after, "qsp:$curobjs[0]"), "Key");
    close_game(&after);
    close_game(&before);
}

Test(qsp_saving, refuses_a_damaged_or_foreign_save_and_keeps_the_game)
{
    Game saver;
    Game other;
    open_game(&saver, saving_game);
    cr_assert_eq(modvm_start(saver.vm), MODVM_OK);
    open_game(&other, "# elsewhere\ngold = 1\n---\n");
    cr_assert_eq(modvm_start(other.vm), MODVM_OK);
    const Slice saves[] = {saver.saved, slice_copy(other.heap, (Slice){saver.saved.bytes, 80}),
                           SLICE("text")};
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        other.saved = saves[i];
        cr_expect_eq(modvm_request(other.vm, "exec", "opengame"), MODVM_FAILED);
        cr_expect_str_eq(shown_by(&other, "*p [gold, $curloc]"), "[1,'elsewhere']");
    }
    EXPECT_HOLDS(buffer_finish(other.heap, &other.errors).bytes, "which this game does not have");
    close_game(&other);
    close_game(&saver);
}

static ModvmStatus keep_export(void *user, const void *bytes, size_t size)
{
    Game *game = user;
    game->saved = slice_copy(game->heap, (Slice){bytes, size});
    return MODVM_OK;
}

Test(qsp_saving, exports_arrays_with_their_order_keys_and_lengths)
{
    Game game;
    open_game(&game,
              "# s\na[2] = 0 & a['z'] = 0 & $a['it''s'] = 'x' & %a[1, 'k'] = [-1, 'q'] & a[8] = 0\n---\n");
    cr_assert_eq(modvm_start(game.vm), MODVM_OK);
    cr_assert_eq(modvm_store_export(game.vm, keep_export, &game), MODVM_OK);
    shown_by(&game, "killvar & a['other'] = 1 & b = 2");
    cr_assert_eq(modvm_store_import(game.vm, &(ModvmScript){"store", game.saved.bytes, game.saved.length}),
                 MODVM_OK);
    cr_expect_str_eq(
        shown_by(&game, "a['z'] = 6 & *p [arrsize('a'), a[3], $a[4], $a['IT''S'], %a[1, 'K'], b]"),
        "[9,6,'x','x',[-1,'q'],0]");
    close_game(&game);
}

Test(qsp_saving, restores_libraries_and_the_opened_game_in_play)
{
    Scratch scratch = scratch_begin();
    scratch_write(&scratch, "one.qsps", "# one\nact 'on': openqst 'two/two.qsps'\n---\n");
    scratch_write(&scratch, "two/two.qsps", "# two\ninclib 'lib.qsps'\nact 'use': gs 'in'\n---\n");
    scratch_write(&scratch, "two/lib.qsps", "# in\n*pl 'library at <<$curloc>>'\n---\n");
    Launch launch = {.arguments = ARGUMENTS("play", "one.qsps"), .input = "1\nsave my.sav\n"};
    EXPECT_HOLDS(scratch_launch(&scratch, launch).out, "Saved to my.sav");
    launch.input = "load my.sav\n1\n";
    EXPECT_HOLDS(scratch_launch(&scratch, launch).out, "library at two");

    EXPECT_EXIT(MODVM(&scratch, "run", "one.qsps", "--choose", "1", "--save", "my.snapshot"), 0);
    launch.input = "load my.snapshot\n1\n";
    EXPECT_HOLDS(scratch_launch(&scratch, launch).out, "library at two");
    scratch_end(&scratch);
}
