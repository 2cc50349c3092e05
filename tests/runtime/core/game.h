/* A small host for tests of modvm.h. It keeps what the library prints and reports. */
#ifndef MODVM_TESTS_RUNTIME_CORE_GAME_H
#define MODVM_TESTS_RUNTIME_CORE_GAME_H

#include "tests/support/command.h"

#include <modvm.h>
#include <stdio.h>

typedef struct Game {
    ModvmHost host; /* its `user` is the game */
    Heap *heap;
    VECTOR(ModvmSetting) settings;
    ModvmModule *module;
    ModvmProgram *program;
    ModvmVm *vm;
    Buffer printed, reported;
    /* For a test's own callbacks. */
    int32_t count;
    ModvmHandle routine;
    ModvmStatus status;
} Game;

/* `settings` are names and values in turn, then NULL; or NULL for none. */
Game *game_new(const char *const *settings);
void game_free(Game *game);
void game_add_setting(Game *game, const char *name, const char *value);

/* `files` are paths and texts in turn, then NULL. */
ModvmStatus game_compile(Game *game, const char *const *files);
/* Compiles, links and makes the VM, all of which must work. */
void game_load(Game *game, const char *const *files);
/* The same in a new game with this callback, which may be NULL. */
Game *game_of(const char *const *settings, ModvmStatus (*command)(void *, ModvmVm *, const ModvmCommand *),
              const char *const *files);

/* Each gives what has come since it was last asked. A report is "file:line:column: severity [code] message".
 */
const char *game_printed(Game *game);
const char *game_reported(Game *game);

/* These must work. A value is given as text: 5, 1.5f, "five" or nothing. */
ModvmHandle game_routine(Game *game, const char *name);
const char *game_get(Game *game, const char *name);
void game_set(Game *game, const char *name, ModvmValue value);
const char *game_result(Game *game, uint32_t index);
const char *game_call(Game *game, const char *name, const ModvmValue *arguments, uint32_t count);
const char *game_show(Game *game, ModvmValue value);

/* A ModvmSink that keeps a copy. */
typedef struct Kept {
    Heap *heap;
    ModvmScript file;
} Kept;

ModvmStatus keep_bytes(void *kept, const void *bytes, size_t size);
ModvmScript game_snapshot(Game *game);
ModvmScript game_store(Game *game);
/* Replaces the VM with one made from a snapshot of it. */
void game_relay(Game *game);

#define NUMBERS(a, b) (const ModvmValue[]){modvm_integer(a), modvm_integer(b)}, 2
#define EXPECT_STATUS(game, call, status) expect_status(game, call, status, __FILE__, __LINE__)
#define EXPECT_OK(game, call) EXPECT_STATUS(game, call, MODVM_OK)
/* The failure must have been reported, with these words. */
#define EXPECT_REFUSAL(game, call, status, words) \
    (EXPECT_STATUS(game, call, status), EXPECT_HOLDS(game_reported(game), words))
#define EXPECT_TEXT(text, wanted) expect_text(text, wanted, __FILE__, __LINE__)

void expect_status(Game *game, ModvmStatus status, ModvmStatus wanted, const char *file, int line);
void expect_text(const char *text, const char *wanted, const char *file, int line);

/* A WOLF common event as the editor exports it, whose value is the CSelf `result`. */
#define WOLF_EVENT(id, name, numbers, texts, result, commands) \
    "COMMON_ID=" #id "\nCOMMON_NAME=" name "\nTRIGGER=32\nVALINPUT_NUM=" #numbers "\nSTRINPUT_NUM=" #texts \
    "\nRETURN_VAL_TARGET=" #result "\n[COMMAND_TEXT_START]\n" commands \
    "■\n[COMMAND_TEXT_END]\n--------------------------\n"

/* The same little program in each dialect. `add` gives a + b and adds that to `total`. `ask` gives what the
 * routine `outside` gives for (a, b), plus 1000. `spin` adds 1 to `total`, n times. */
typedef struct Sample {
    const char *path, *text;
    const char *total, *add, *ask, *outside, *spin;
} Sample;

enum {
    SAMPLE_ERM,
    SAMPLE_QSP,
    SAMPLE_WOLF,
    SAMPLE_COB,
    SAMPLE_COUNT
};

extern const Sample samples[SAMPLE_COUNT];

#define EACH_SAMPLE(sample) for (const Sample *sample = samples; sample < samples + SAMPLE_COUNT; sample++)
/* A call in BOS has no value, so there `ask` gives 1000. */
#define SAMPLE_ANSWER(sample, answer) ((sample) == &samples[SAMPLE_COB] ? "1000" : (answer))
#define ALL_SAMPLES \
    ARGUMENTS(samples[0].path, samples[0].text, samples[1].path, samples[1].text, samples[2].path, \
              samples[2].text, samples[3].path, samples[3].text)

/* With `outside` compiled as a call to the outside. */
Game *game_of_sample(const Sample *sample, ModvmStatus (*command)(void *, ModvmVm *, const ModvmCommand *));
/* Whether the command is a call of that routine. */
bool is_outside(const ModvmCommand *command);

#endif
