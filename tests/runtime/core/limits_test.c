/* Fuel, interruption, the memory cap and a host's allocator. */
#include "tests/runtime/core/game.h"

#include <pthread.h>
#include <stdlib.h>

static int64_t fuel_for(Game *game, const char *routine, int32_t argument)
{
    modvm_set_fuel(game->vm, INT32_MAX);
    game_call(game, routine, NUMBERS(argument, 0));
    return INT32_MAX - modvm_fuel(game->vm);
}

Test(embed_limits, a_script_pauses_for_fuel_and_goes_on)
{
    EACH_SAMPLE(sample)
    {
        Game *game = game_of(ARGUMENTS("fuel", "1K"), NULL, ARGUMENTS(sample->path, sample->text));
        cr_expect_eq(modvm_fuel(game->vm), 1000);
        int pauses = 0;
        ModvmStatus status = modvm_call(game->vm, game_routine(game, sample->spin), NUMBERS(10000, 0));
        EXPECT_STATUS(game, modvm_resume(game->vm), MODVM_OUT_OF_FUEL);
        for (; status == MODVM_OUT_OF_FUEL && pauses < 1000; pauses++) {
            cr_expect_lt(modvm_fuel(game->vm), 0);
            modvm_set_fuel(game->vm, 1000);
            status = modvm_resume(game->vm);
        }
        EXPECT_OK(game, status);
        EXPECT_TEXT(game_get(game, sample->total), "10000");
        EXPECT_TEXT(game_reported(game), "");
        cr_expect_geq(pauses, 9);
        EXPECT_OK(game, modvm_resume(game->vm));
        game_free(game);
    }
}

Test(embed_limits, cancelling_drops_the_work_and_its_locals)
{
    Game *game = game_of(
        ARGUMENTS("fuel", "1000"), NULL,
        ARGUMENTS("a.qsps",
                  "# start\nx = 1\nlocal x = 2\n:again\njump 'again'\n---\n# read\nresult = x\n---\n"));
    EXPECT_STATUS(game, modvm_start(game->vm), MODVM_OUT_OF_FUEL);
    EXPECT_OK(game, modvm_cancel(game->vm));
    EXPECT_OK(game, modvm_cancel(game->vm));
    modvm_set_fuel(game->vm, 1000);
    EXPECT_TEXT(game_call(game, "qsp:read", NULL, 0), "1");
    game_free(game);
}

Test(embed_limits, fuel_does_not_depend_on_the_passes)
{
    EACH_SAMPLE(sample)
    {
        Game *fast = game_of(NULL, NULL, ARGUMENTS(sample->path, sample->text));
        Game *plain = game_of(ARGUMENTS("optimise", "0"), NULL, ARGUMENTS(sample->path, sample->text));
        cr_expect_eq(fuel_for(fast, sample->spin, 500), fuel_for(plain, sample->spin, 500), "%s",
                     sample->path);
        game_free(fast);
        game_free(plain);
    }
}

Test(embed_limits, a_built_in_charges_for_its_work)
{
    Game *game = game_of(NULL, NULL, ARGUMENTS("a.qsps", "# find\nresult = instr($text, 'b')\n---\n"));
    int64_t little = fuel_for(game, "qsp:find", 0);
    char *text = memset(HEAP_ARRAY(game->heap, char, 1000001), 'a', 1000000);
    game_set(game, "qsp:$text", modvm_text(text));
    cr_expect_gt(fuel_for(game, "qsp:find", 0), little + 10000);
    game_free(game);
}

Test(embed_limits, empty_frames_cost_fuel_too)
{
    Game *game = game_of(ARGUMENTS("fuel", "100K"), NULL, ALL_SAMPLES);
    EXPECT_STATUS(game, modvm_advance(game->vm, UINT32_MAX), MODVM_OUT_OF_FUEL);
    game_free(game);
}

static void *interrupt_vm(void *vm)
{
    modvm_interrupt(vm);
    return NULL;
}

static ModvmStatus start_interrupter(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    pthread_t thread;
    (void)user;
    (void)command;
    cr_assert(pthread_create(&thread, NULL, interrupt_vm, vm) == 0 && pthread_detach(thread) == 0);
    return MODVM_OK;
}

Test(embed_limits, another_thread_interrupts_an_endless_loop, .timeout = 60)
{
    Game *game =
        game_of(ARGUMENTS("fuel", "0"), start_interrupter,
                ARGUMENTS("a.qsps", "# start\nmsg 'go'\nloop while done = 0: turns += 1\nx = 5\n---\n"));
    EXPECT_STATUS(game, modvm_start(game->vm), MODVM_INTERRUPTED);
    game_set(game, "qsp:done", modvm_integer(1));
    EXPECT_OK(game, modvm_resume(game->vm));
    EXPECT_TEXT(game_get(game, "qsp:x"), "5");
    game_free(game);
}

Test(embed_limits, an_interruption_waits_for_the_next_run)
{
    Game *game = game_of_sample(&samples[SAMPLE_ERM], NULL);
    modvm_interrupt(game->vm);
    EXPECT_STATUS(game, modvm_call(game->vm, game_routine(game, "erm:FU(Add)"), NUMBERS(1, 2)),
                  MODVM_INTERRUPTED);
    EXPECT_OK(game, modvm_resume(game->vm));
    EXPECT_TEXT(game_result(game, 0), "3");
    game_free(game);
}

Test(embed_limits, the_call_depth_is_a_setting)
{
    Game *game = game_of(ARGUMENTS("max-call-depth", "50", "engine", "spring"), NULL,
                         ARGUMENTS("a.bos", "Dive(n) { if (n) call-script Dive(n - 1); }\n"));
    game_call(game, "cob:Dive", NUMBERS(40, 0));
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "cob:Dive"), NUMBERS(60, 0)), MODVM_FAILED,
                   "limit of 50");
    game_free(game);
}

/* Each block begins with its size, so that the size which the library names can be checked. */
static struct {
    size_t held, peak;
    int64_t requests, refused_request;
} ledger;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    max_align_t *start = block ? (max_align_t *)block - 1 : NULL;
    if (old_size != (start ? *(size_t *)start : 0))
        cr_assert_fail("a block's old size is wrong");
    if (new_size && ++ledger.requests == ledger.refused_request)
        return NULL;
    ledger.held += new_size - old_size;
    ledger.peak = ledger.held > ledger.peak ? ledger.held : ledger.peak;
    if (new_size == 0) {
        free(start);
        return NULL;
    }
    max_align_t *resized = realloc(start, sizeof *start + new_size);
    if (!resized)
        abort();
    *(size_t *)resized = new_size;
    return resized + 1;
}

#define HOARDER "# start\n---\n# hoard\n$s = 'x'\nloop while 1: $s += $s\n---\n# ask\ngs 'Outside'\n---\n"

static ModvmStatus call_hoarder(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Game *game = user;
    (void)command;
    game->status = modvm_call(vm, game->routine, NULL, 0);
    return MODVM_OK;
}

Test(embed_limits, the_memory_cap_holds_and_names_the_line)
{
    Game *game = game_new(ARGUMENTS("max-memory", "1M"));
    game->host.allocate = allocate;
    game_load(game, ARGUMENTS("a.qsps", HOARDER));
    size_t before = ledger.peak = ledger.held;
    EXPECT_STATUS(game, modvm_call(game->vm, game_routine(game, "qsp:hoard"), NULL, 0), MODVM_NO_MEMORY);
    const char *reported = game_reported(game);
    EXPECT_HOLDS(reported, "a.qsps:5:");
    EXPECT_HOLDS(reported, "[limit-memory] this needs more memory than the limit of 1048576 bytes");
    cr_expect(ledger.peak > before + 250000 && ledger.peak < before + 1100000, "a peak of %zu",
              ledger.peak - before);
    EXPECT_STATUS(game, modvm_start(game->vm), MODVM_NO_MEMORY);
    game_free(game);
    cr_expect_eq(ledger.held, 0);
}

Test(embed_limits, running_out_under_a_callback_returns_through_it)
{
    Game *game = game_of(ARGUMENTS("max-memory", "1M", "bind", "qsp:Outside"), call_hoarder,
                         ARGUMENTS("a.qsps", HOARDER));
    game->routine = game_routine(game, "qsp:hoard");
    EXPECT_REFUSAL(game, modvm_call(game->vm, game_routine(game, "qsp:ask"), NULL, 0), MODVM_NO_MEMORY,
                   "[limit-memory]");
    cr_expect_eq(game->status, MODVM_NO_MEMORY);
    game_free(game);
}

/* Stops at the first failure, as a host would. */
static ModvmStatus use_everything(Game *game)
{
    Kept module = {.heap = game->heap};
    Kept snapshot = module;
    Kept store = module;
    ModvmModule *loaded = NULL;
    ModvmVm *restored = NULL;
    ModvmFunction function;
    const ModvmHost *host = &game->host;
    ModvmStatus status = game_compile(game, ALL_SAMPLES);
    status = status ? status : modvm_module_save(host, game->module, keep_bytes, &module);
    status = status ? status : modvm_module_load(host, &module.file, &loaded);
    status = status ? status : modvm_link(host, &loaded, 1, &game->program);
    status = status ? status : modvm_vm_new(host, game->program, &game->vm);
    status = status ? status : modvm_start(game->vm);
    status = status ? status : modvm_find_routine(game->vm, "erm:FU(Ask)", &game->routine);
    status = status ? status : modvm_call(game->vm, game->routine, NUMBERS(1, 2));
    status = status ? status : modvm_function(game->vm, game->routine, "i(ii)", &function);
    status = status ? status : modvm_snapshot_save(game->vm, keep_bytes, &snapshot);
    status = status ? status : modvm_snapshot_load(host, game->program, &snapshot.file, &restored);
    status = status ? status : modvm_store_export(restored, keep_bytes, &store);
    status = status ? status : modvm_store_import(game->vm, &store.file);
    modvm_vm_free(restored);
    modvm_module_free(loaded);
    return status;
}

Test(embed_limits, any_allocation_may_fail_and_nothing_leaks)
{
    enum {
        MOST_TRIALS = 300
    };
    for (int64_t refused = 0, total = 0; refused <= total; refused += 1 + total / MOST_TRIALS) {
        Game *game = game_new(ARGUMENTS("link", "erm:FU(Outside)=qsp:Add", "link", "qsp:total=cob:total"));
        game->host.allocate = allocate;
        ledger.requests = 0;
        ledger.refused_request = refused;
        ModvmStatus status = use_everything(game);
        total = refused ? total : ledger.requests;
        EXPECT_STATUS(game, status, refused ? MODVM_NO_MEMORY : MODVM_OK);
        if (refused)
            EXPECT_HOLDS(game_reported(game), "[limit-memory]");
        game_free(game);
        cr_assert_eq(ledger.held, 0, "a leak when request %d is refused", (int)refused);
        cr_assert_gt(total, 20);
    }
}
