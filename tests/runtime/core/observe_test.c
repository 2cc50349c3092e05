/* What a debugger needs: pausing before a command, and every frame with its locals. */
#include "runtime/tools.h"
#include "tests/runtime/core/game.h"

static const char script[] = "static-var total;\n"
                             "Inner(amount) { var twice;\n"
                             "    twice = amount * 2;\n"
                             "    total = total + twice; }\n"
                             "Create() { var own;\n"
                             "    own = 20;\n"
                             "    call-script Inner(own);\n"
                             "    total = total + own; }\n";

static void pause_at_each(void *user, const ToolsStep *step)
{
    Game *game = user;
    game->count += !step->resumed;
    cr_expect_eq(tools_pause(game->vm), !step->resumed);
}

static Game *stepping_game(const char *path, const char *text)
{
    Game *game = game_new(ARGUMENTS("observe", ""));
    /* TA runs a called script as a thread of its own. */
    if (text == script)
        game_add_setting(game, "engine", "spring");
    game_load(game, ARGUMENTS(path, text));
    tools_observe(game->vm, pause_at_each, game);
    return game;
}

/* As "line local=value ...;" for each frame. */
static const char *frames_of(Game *game, uint32_t task)
{
    ToolsFrames frames;
    Buffer text = {0};
    if (!tools_frames(game->vm, game->heap, task, &frames))
        return "no such task";
    VECTOR_EACH (const ToolsStep, frame, &frames) {
        buffer_format(game->heap, &text, "%u", frame->location.line);
        for (uint32_t i = 0; i < frame->local_count; i++)
            buffer_format(game->heap, &text, " %.*s=%s", SLICE_FORMAT(frame->locals[i].name),
                          game_show(game, frame->locals[i].value));
        buffer_append(game->heap, &text, SLICE(";"));
    }
    return buffer_finish(game->heap, &text).bytes;
}

static void step_to(Game *game, ModvmStatus status, const char *line)
{
    for (; status == MODVM_INTERRUPTED; status = modvm_resume(game->vm))
        if (slice_starts_with(slice_of(frames_of(game, 0)), slice_of(line)))
            return;
    cr_assert_fail("it never stood at line %s", line);
}

Test(observer, pauses_before_a_command_and_shows_its_callers_locals)
{
    Game *game = stepping_game("a.bos", script);
    step_to(game, modvm_start(game->vm), "4");
    EXPECT_TEXT(frames_of(game, 0), "4 amount=20 twice=40;7 own=20;");
    EXPECT_TEXT(game_get(game, "cob:total"), "0");
    cr_expect_not(tools_pause(game->vm));
    int32_t shown = game->count;
    game_set(game, "cob:total", modvm_integer(2));
    step_to(game, modvm_resume(game->vm), "8");
    EXPECT_TEXT(frames_of(game, 0), "8 own=20;");
    cr_expect_eq(game->count, shown + 2, "the return, then the next command");
    while (modvm_resume(game->vm) == MODVM_INTERRUPTED)
        continue;
    EXPECT_TEXT(game_get(game, "cob:total"), "62");
    game_free(game);
}

Test(observer, a_snapshot_of_its_pause_goes_on_with_that_command)
{
    Game *game = stepping_game("a.bos", script);
    step_to(game, modvm_start(game->vm), "4");
    game_relay(game);
    EXPECT_TEXT(frames_of(game, 0), "4 amount=20 twice=40;7 own=20;");
    EXPECT_OK(game, modvm_resume(game->vm));
    EXPECT_TEXT(game_get(game, "cob:total"), "60");
    game_free(game);
}

Test(observer, a_direct_call_can_be_stepped_through_in_every_dialect)
{
    EACH_SAMPLE(sample)
    {
        Game *game = stepping_game(sample->path, sample->text);
        ModvmStatus status = modvm_call(game->vm, game_routine(game, sample->add), NUMBERS(40, 2));
        int32_t pauses = 0;
        for (; status == MODVM_INTERRUPTED; pauses++)
            status = modvm_resume(game->vm);
        cr_expect_eq(status, MODVM_OK);
        cr_expect(pauses >= 2 && pauses == game->count, "%s: %d of %d", sample->path, pauses, game->count);
        EXPECT_TEXT(game_result(game, 0), "42");
        game_free(game);
    }
}

Test(observer, shows_the_tasks_that_wait)
{
    Game *game = game_of(ARGUMENTS("observe", ""), NULL,
                         ARGUMENTS("a.bos", "Create()\n{\nvar turns;\nturns = 3;\nsleep 1000;\n}\n"));
    EXPECT_OK(game, modvm_start(game->vm));
    EXPECT_TEXT(frames_of(game, 0), "");
    EXPECT_TEXT(frames_of(game, 1), "5 turns=3;");
    EXPECT_TEXT(frames_of(game, 2), "no such task");
    game_free(game);
}
