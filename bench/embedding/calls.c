/* What it costs to cross between C and a script, and to make a VM, beside the same through Lua 5.4's C API.
 * `make bench-embedding` runs it over the scripts in this folder. Each figure is the least CPU time of
 * several rounds, which alternate between the two, and each round's answer is checked. */
#include <lauxlib.h>
#include <lualib.h>
#include <modvm.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 40,
    CALLS = 50000,
    VMS = 100
};

/* Each script has a routine that adds two numbers, and routines that have the host add two, n times over. */
typedef struct Subject {
    const char *dialect, *path, *add, *host_add;
    const char *repeat_call, *repeat_command;
    uint32_t first_argument; /* of the two, in the command */
} Subject;

static const Subject subjects[] = {
    {"erm", "bench/embedding/calls.erm", "erm:FU(Add)", "erm:FU(HostAdd)", "erm:FU(Repeat)", "erm:FU(Repeat)",
     0},
    {"qsp", "bench/embedding/calls.qsps", "qsp:add", "qsp:host_add", "qsp:repeat", "qsp:repeat", 0},
    {"wolf", "bench/embedding/calls.wolf", "wolf:add", "wolf:host_add", "wolf:repeat", "wolf:repeat", 0},
    {"cob", "bench/embedding/calls.bos", "cob:Add", "cob:HostAdd", "cob:Repeat", "cob:RepeatGet", 2},
};

/* The host's last sum. A BOS call has no value, so a script cannot always give it back. */
static int32_t last_sum;

typedef struct Side {
    lua_State *lua;
    int lua_add, lua_repeat;
    ModvmHost host;
    ModvmProgram *program;
    ModvmVm *vm;
    ModvmHandle add, repeat;
} Side;

/* Does a thing `count` times, and returns how many of them are known to have been done. */
typedef int32_t (*Work)(Side *side, int32_t count);

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

/* ---- Lua ---- */

static int lua_host_add(lua_State *lua)
{
    last_sum = (int32_t)(luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
    lua_pushinteger(lua, last_sum);
    return 1;
}

/* Protected, as every call of modvm's is. */
static int32_t lua_call_two(lua_State *lua, int function, int32_t a, int32_t b)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, function);
    lua_pushinteger(lua, a);
    lua_pushinteger(lua, b);
    int32_t result = lua_pcall(lua, 2, 1, 0) == LUA_OK ? (int32_t)lua_tointeger(lua, -1) : -1;
    lua_pop(lua, 1);
    return result;
}

static int32_t lua_calls_in(Side *side, int32_t count)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum = lua_call_two(side->lua, side->lua_add, sum, 1);
    return sum;
}

static int32_t lua_calls_out(Side *side, int32_t count)
{
    last_sum = 0;
    return lua_call_two(side->lua, side->lua_repeat, count, 0) < 0 ? -1 : last_sum;
}

static int32_t lua_new_states(Side *side, int32_t count)
{
    (void)side;
    int32_t made = 0;
    for (lua_State *lua; made < count && (lua = luaL_newstate()); made++) {
        luaL_openlibs(lua);
        lua_close(lua);
    }
    return made;
}

static void begin_lua(Side *side)
{
    lua_State *lua = side->lua = luaL_newstate();
    lua_register(lua, "host_add", lua_host_add);
    require(luaL_dofile(lua, "bench/embedding/calls.lua") == LUA_OK, "running calls.lua");
    side->lua_repeat = luaL_ref(lua, LUA_REGISTRYINDEX);
    side->lua_add = luaL_ref(lua, LUA_REGISTRYINDEX);
}

/* ---- modvm ---- */

static int32_t native_add(int32_t a, int32_t b)
{
    return last_sum = a + b;
}

/* The scripts reach only one command. */
static ModvmStatus answer_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    const Subject *subject = user;
    if (command->is_notice || command->count < subject->first_argument + 2)
        return MODVM_NOT_FOUND;
    const ModvmValue *two = command->arguments + subject->first_argument;
    ModvmValue sum = {.kind = MODVM_INTEGER, .integer = last_sum = two[0].integer + two[1].integer};
    return modvm_answer(vm, &sum, 1);
}

static void report(void *user, const ModvmDiagnostic *diagnostic)
{
    (void)user;
    fprintf(stderr, "%s:%u: %s\n", diagnostic->file, diagnostic->line, diagnostic->message);
}

static int32_t call_two(const Side *side, ModvmHandle routine, int32_t a, int32_t b)
{
    ModvmValue arguments[] = {modvm_integer(a), modvm_integer(b)};
    ModvmValue result;
    if (modvm_call(side->vm, routine, arguments, 2) != MODVM_OK ||
        modvm_result(side->vm, 0, &result) != MODVM_OK)
        return -1;
    return result.integer;
}

static int32_t calls_in(Side *side, int32_t count)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum = call_two(side, side->add, sum, 1);
    return sum;
}

static int32_t calls_out(Side *side, int32_t count)
{
    last_sum = 0;
    return call_two(side, side->repeat, count, 0) < 0 ? -1 : last_sum;
}

static int32_t new_vms(Side *side, int32_t count)
{
    int32_t made = 0;
    for (ModvmVm *vm; made < count && modvm_vm_new(&side->host, side->program, &vm) == MODVM_OK; made++)
        modvm_vm_free(vm);
    return made;
}

static void load_program(Side *side, const Subject *subject)
{
    char text[4096];
    FILE *file = fopen(subject->path, "rb");
    require(file != NULL, subject->path);
    ModvmScript script = {subject->path, text, fread(text, 1, sizeof text, file)};
    fclose(file);
    const ModvmSetting settings[] = {{"bind", subject->host_add}, {"engine", "spring"}};
    ModvmHost host = {.settings = settings, .setting_count = 2, .report = report};
    ModvmModule *module;
    require(modvm_compile(&host, &script, 1, &module) == MODVM_OK, "compiling");
    require(modvm_link(&host, &module, 1, &side->program) == MODVM_OK, "linking");
    modvm_module_free(module);
}

static void replace_vm(Side *side, const Subject *subject, bool with_callback)
{
    modvm_vm_free(side->vm);
    side->host = (ModvmHost){
        .user = (void *)subject, .report = report, .command = with_callback ? answer_command : NULL};
    require(modvm_vm_new(&side->host, side->program, &side->vm) == MODVM_OK &&
                modvm_find_routine(side->vm, subject->add, &side->add) == MODVM_OK &&
                modvm_find_routine(side->vm, with_callback ? subject->repeat_command : subject->repeat_call,
                                   &side->repeat) == MODVM_OK,
            "making a VM");
}

/* ---- The comparison ---- */

static double nanoseconds_each(Work work, Side *side, int32_t count)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    int32_t done = work(side, count);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    require(done == count, "a round's answer");
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / count;
}

static void compare(Side *side, const Subject *subject, const char *what, Work ours, Work theirs,
                    int32_t count)
{
    double least[] = {1e30, 1e30};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double time = nanoseconds_each(round % 2 ? theirs : ours, side, count);
        least[round % 2] = time < least[round % 2] ? time : least[round % 2];
    }
    printf("%-8s %-30s %10.1f %10.1f %7.2f\n", subject->dialect, what, least[0], least[1],
           least[1] / least[0]);
}

static void compare_dialect(Side *side, const Subject *subject)
{
    load_program(side, subject);
    replace_vm(side, subject, true);
    compare(side, subject, "script calls the callback", calls_out, lua_calls_out, CALLS);
    compare(side, subject, "C calls a script, callback on", calls_in, lua_calls_in, CALLS);
    replace_vm(side, subject, false);
    compare(side, subject, "C calls a script", calls_in, lua_calls_in, CALLS);
    require(modvm_bind(side->vm, subject->host_add, (ModvmFunction)native_add, "i(ii)") == MODVM_OK,
            "binding");
    compare(side, subject, "script calls a bound function", calls_out, lua_calls_out, CALLS);
    compare(side, subject, "a VM is made and freed", new_vms, lua_new_states, VMS);
    modvm_vm_free(side->vm);
    modvm_program_free(side->program);
    side->vm = NULL;
}

/* An argument keeps it to one dialect. */
int main(int count, char **arguments)
{
    Side side = {0};
    begin_lua(&side);
    printf("%-8s %-30s %10s %10s %7s\n", "dialect", "work", "modvm ns", "Lua ns", "speed");
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++)
        if (count < 2 || strcmp(arguments[1], subjects[i].dialect) == 0)
            compare_dialect(&side, &subjects[i]);
    lua_close(side.lua);
    return EXIT_SUCCESS;
}
