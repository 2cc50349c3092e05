/* Units as a game that embeds the library sees them. */
#include "tests/runtime/core/game.h"

typedef struct Host {
    Buffer log;
    /* Answers commands of this name with each number in turn, and then with the last. */
    const char *answered;
    const int32_t *answers;
    uint32_t answer_count;
    const char *calls_back; /* a routine to call at each `explode` */
    bool pends;
} Host;

static Game *game;
static Host host;

static ModvmStatus call(const char *name)
{
    return modvm_call(game->vm, game_routine(game, name), NULL, 0);
}

static ModvmStatus take_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    (void)user;
    buffer_append(game->heap, &host.log, slice_of(command->name));
    for (const ModvmValue *value = command->arguments; value < command->arguments + command->count; value++) {
        if (value->kind == MODVM_TEXT)
            buffer_format(game->heap, &host.log, " %s", value->text);
        else
            buffer_format(game->heap, &host.log, " %d", value->integer);
    }
    buffer_append(game->heap, &host.log, SLICE("; "));
    if (host.calls_back && strcmp(command->name, "explode") == 0)
        cr_expect_eq(call(host.calls_back), MODVM_OK);
    if (!host.answered || strcmp(command->name, host.answered) != 0)
        return MODVM_NOT_FOUND;
    if (host.pends)
        return MODVM_PENDING;
    ModvmValue answer = modvm_integer(*host.answers);
    host.answers += host.answer_count > 1;
    host.answer_count -= host.answer_count > 1;
    return modvm_answer(vm, &answer, 1);
}

#define ANSWER(name, ...) \
    (host.answered = name, host.answer_count = sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t), \
     host.answers = heap_copy(game->heap, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__})))

static void end(void)
{
    game_free(game);
}

TestSuite(cob_host, .fini = end);

static void load(const char *engine, const char *script)
{
    game = game_of(ARGUMENTS("engine", engine), take_command, ARGUMENTS("tank.bos", script));
}

static void load_two_kinds(const char *tank, const char *tower)
{
    game = game_new(NULL);
    ModvmModule *second;
    cr_assert_eq(game_compile(game, ARGUMENTS("tank.bos", tank)), MODVM_OK);
    cr_assert_eq(modvm_compile(&game->host, &(ModvmScript){"tower.bos", tower, strlen(tower)}, 1, &second),
                 MODVM_OK);
    cr_assert_eq(modvm_link(&game->host, (ModvmModule *[]){game->module, second}, 2, &game->program),
                 MODVM_OK);
    modvm_module_free(second);
    cr_assert_eq(modvm_vm_new(&game->host, game->program, &game->vm), MODVM_OK);
}

static const char *take_log(void)
{
    Slice text = slice_copy(game->heap, buffer_slice(&host.log));
    host.log.count = 0;
    return text.bytes;
}

Test(cob_host, commands_name_the_unit_and_then_their_operands)
{
    load("ta",
         "piece base, arm;\nCreate() { move arm to x-axis 1 speed 2; turn arm to y-axis 3 now;\n"
         "spin base around z-axis speed 4 accelerate 5; stop-spin base around z-axis; hide arm; dont-shadow "
         "arm;\n"
         "emit-sfx 6 from arm; attach-unit 7 to arm; drop-unit 7; set 5 to get 4(8); signal 2; sleep 9; "
         "return 3; }");
    cr_assert_eq(modvm_start(game->vm), MODVM_OK);
    cr_assert_eq(modvm_advance(game->vm, 1), MODVM_OK);
    cr_expect_str_eq(take_log(),
                     "thread-start 1 0 Create; move 1 arm x 1 2; turn-now 1 arm y 3; spin 1 base z 4 5; "
                     "stop-spin 1 base z 0; hide 1 arm; dont-shadow 1 arm; emit-sfx 1 arm 6; "
                     "attach-unit 1 7 1; drop-unit 1 7; get 1 4 8 0 0 0; set 1 5 100; "
                     "signal 1 0 Create 2; sleep 1 0 Create 9; thread-return 1 0 Create 3; ");
}

Test(cob_host, a_host_adds_an_extension_by_answering_its_index)
{
    load("ta", "Query(piece) { piece = get 900(1, 2, 3, 4); return 7; }");
    ANSWER("get", 55);
    cr_assert_eq(call("cob:Query"), MODVM_OK);
    cr_expect_str_eq(game_result(game, 0), "7");
    cr_expect_str_eq(game_result(game, 1), "55");
    cr_expect_str_eq(take_log(), "get 1 900 1 2 3 4; ");
}

Test(cob_host, an_answer_can_come_later)
{
    load("ta", "static-var n; Create() { n = 1 + get 4; }");
    host.answered = "get";
    host.pends = true;
    cr_assert_eq(modvm_start(game->vm), MODVM_PENDING);
    ModvmValue answer = modvm_integer(41);
    cr_assert_eq(modvm_answer(game->vm, &answer, 1), MODVM_OK);
    cr_assert_eq(modvm_resume(game->vm), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "42");
}

Test(cob_host, a_motion_that_the_host_takes_is_left_to_it)
{
    load("ta", "piece arm; Create() { move arm to x-axis 90 speed 30; turn arm to x-axis 90 speed 30; }");
    ANSWER("move", 0);
    cr_assert_eq(modvm_start(game->vm), MODVM_OK);
    cr_assert_eq(modvm_advance(game->vm, 4), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:arm.x"), "0");
    cr_expect_str_eq(game_get(game, "cob:arm.x-angle"), "4");
}

Test(cob_host, a_host_that_animates_says_when_a_wait_is_over)
{
    load("spring", "piece arm; static-var n; Create() { wait-for-turn arm around y-axis; n = get 134; }");
    ANSWER("wait-for-turn", 1, 1, 1, 0);
    cr_assert_eq(modvm_start(game->vm), MODVM_OK);
    cr_assert_eq(modvm_advance(game->vm, 9), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "3");
}

Test(cob_host, lua_gets_the_arguments_and_gives_results)
{
    load("spring", "lua_Ask(a, b) {} Go() { call-script lua_Ask(5, 6); return get 110 * 100 + get 111; }");
    ANSWER("lua", 23);
    cr_assert_eq(call("cob:Go"), MODVM_OK);
    cr_expect_str_eq(game_result(game, 0), "123");
    cr_expect(strstr(take_log(), "lua 1 Ask 5 6; "));
}

Test(cob_host, a_callback_can_kill_the_thread_that_it_serves)
{
    load("ta", "piece arm; static-var n; Stop() { signal 2; }\n"
               "Create() { set-signal-mask 2; n = 1; explode arm type 0; n = 2; }");
    host.calls_back = "cob:Stop";
    cr_assert_eq(modvm_start(game->vm), MODVM_OK);
    cr_assert_eq(modvm_advance(game->vm, 2), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "1");
    cr_expect(strstr(take_log(), "thread-kill 1 0 Create; "));
}

Test(cob_host, an_immediate_call_may_start_threads_but_not_wait)
{
    load("ta", "static-var n; Count() { ++n; } Start() { start-script Count(); } Nap() { sleep 1; }");
    cr_assert_eq(call("cob:Start"), MODVM_OK);
    cr_expect_str_eq(take_log(), "thread-start 1 1 Count; ");
    cr_expect_eq(call("cob:Nap"), MODVM_FAILED);
    EXPECT_HOLDS(game_reported(game), "cob-cannot-wait");
    cr_assert_eq(modvm_advance(game->vm, 1), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "1");
}

Test(cob_host, units_of_two_kinds_come_and_go)
{
    load_two_kinds("static-var n; Create() { while (1) { sleep 1; n = n + 1; } }",
                   "static-var m, n; Create() { while (1) { sleep 1; n = n + 10; } } Count() { return n; }");
    cr_assert_eq(modvm_start(game->vm), MODVM_OK);
    cr_assert_eq(modvm_request(game->vm, "make-unit", "7=tower"), MODVM_OK);
    cr_assert_eq(modvm_advance(game->vm, 3), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "3");
    cr_assert_eq(call("cob:7.Count"), MODVM_OK);
    cr_expect_str_eq(game_result(game, 0), "30");

    ModvmHandle kept;
    ModvmValue value;
    cr_assert_eq(modvm_find_variable(game->vm, "cob:7.n", &kept), MODVM_OK);
    cr_assert_eq(modvm_request(game->vm, "destroy-unit", "7"), MODVM_OK);
    cr_assert_eq(modvm_request(game->vm, "make-unit", "7"), MODVM_OK);
    cr_expect_eq(modvm_read(game->vm, kept, &value), MODVM_FAILED);
    cr_assert_eq(modvm_advance(game->vm, 1), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:7.n"), "1");
}

Test(cob_host, cancelling_a_tick_leaves_the_other_threads_alive)
{
    load("spring",
         "static-var n; Count() { while (1) { sleep 2; ++n; } } Hang() { sleep 1; while (n < 9) {} }");
    cr_assert_eq(modvm_request(game->vm, "fire", "Count"), MODVM_OK);
    cr_assert_eq(modvm_request(game->vm, "fire", "Hang"), MODVM_OK);
    modvm_set_fuel(game->vm, 1000);
    cr_assert_eq(modvm_advance(game->vm, 1), MODVM_OUT_OF_FUEL);
    cr_assert_eq(modvm_cancel(game->vm), MODVM_OK);
    modvm_set_fuel(game->vm, 1000);
    cr_assert_eq(modvm_advance(game->vm, 3), MODVM_OK);
    cr_expect_str_eq(game_get(game, "cob:n"), "3");
}

/* Goes on in a new VM after every `fuel` commands. */
static void finish_in_steps(ModvmStatus status, int64_t fuel)
{
    while (status == MODVM_OUT_OF_FUEL) {
        game_relay(game);
        modvm_set_fuel(game->vm, fuel);
        status = modvm_resume(game->vm);
    }
    cr_assert_eq(status, MODVM_OK);
}

static const char *play_busy_units(int64_t fuel)
{
    modvm_vm_free(game->vm);
    cr_assert_eq(modvm_vm_new(&game->host, game->program, &game->vm), MODVM_OK);
    modvm_set_fuel(game->vm, fuel);
    finish_in_steps(modvm_start(game->vm), fuel);
    finish_in_steps(modvm_request(game->vm, "make-unit", "2"), fuel);
    finish_in_steps(modvm_advance(game->vm, 30), fuel);
    finish_in_steps(call("cob:2.Sum"), fuel);
    buffer_format(game->heap, &host.log, "%s %s %s %s %s", game_result(game, 0), game_get(game, "cob:arm.y"),
                  game_get(game, "cob:2.arm.x-angle"), game_get(game, "cob:2.base.z-angle"),
                  game_get(game, "cob:base.visible"));
    return take_log();
}

static void expect_snapshots_to_change_nothing(const char *engine)
{
    load(engine, "piece base, arm; static-var n;\n"
                 "Aim(to) { signal 2; set-signal-mask 2; set 111 to to; turn arm to x-axis to speed 2400;\n"
                 "  wait-for-turn arm around x-axis; set 6 to !get 6; n = n + get 111; }\n"
                 "Step() { move arm to y-axis rand(0, 900) speed 600; sleep rand(0, 99); }\n"
                 "Sum() { var i; set 112 to 4; for (i = 0; i < 99; ++i) n = n + i; return n + get 112; }\n"
                 "Create() { hide base; spin base around z-axis speed 3000 accelerate 90;\n"
                 "  while (1) { start-script Aim(rand(0, 999)); call-script Step(); call-script Step(); } }");
    const char *unbroken = play_busy_units(INT32_MAX);
    cr_assert(strstr(unbroken, "thread-kill 2"));
    for (int64_t fuel = 1; fuel < 60; fuel += 7)
        cr_expect_str_eq(play_busy_units(fuel), unbroken, "with a snapshot every %d commands", (int)fuel);
}

Test(cob_host, ta_goes_on_from_a_snapshot_taken_anywhere)
{
    expect_snapshots_to_change_nothing("ta");
}

Test(cob_host, spring_goes_on_from_a_snapshot_taken_anywhere)
{
    expect_snapshots_to_change_nothing("spring");
}
