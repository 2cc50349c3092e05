/* Turns the modvm command into one that runs its scripts as a relay of VMs: it stops the VM, saves it, frees
 * it, and goes on in a new one, again and again. The output must be that of an unbroken run.
 *
 *   RELAY_FUEL=N      stop whenever N units of fuel are spent; the legs grow, so that long scripts end
 *   RELAY_PENDING=1   leave each host command pending, and pass it on only when a new VM offers it again
 *
 * With either, the VM is also handed over after each request; with neither, this is the plain command.
 * The linker's --wrap puts these functions in the way. */
#include "runtime/cli/run/session.h"
#include "tests/support/wrap.h"

#include <stdlib.h>

enum {
    EVEN_LEGS = 40,
    MOST_BYTES = 1 << 20, /* of snapshots, after which a run is left in peace */

    RELAY_FAULT = 98
};

static struct {
    Session *session;
    ModvmStatus (*command)(void *user, ModvmVm *vm, const ModvmCommand *command);
    int64_t leg, legs_run, fuel_left, fuel_given;
    bool is_pending;
    size_t bytes_saved;
} relay;

static ModvmStatus defer_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    if (!command->is_notice && !relay.is_pending && relay.bytes_saved < MOST_BYTES) {
        relay.is_pending = true;
        return MODVM_PENDING;
    }
    relay.is_pending &= command->is_notice != 0;
    return relay.command(user, vm, command);
}

WRAP(bool, session_begin, Session *session, const Invocation *invocation, const Loaded *loaded,
     SessionHooks hooks)
{
    bool begun = real_session_begin(session, invocation, loaded, hooks);
    const char *leg = getenv("RELAY_FUEL");
    relay.session = leg || getenv("RELAY_PENDING") ? session : NULL;
    relay.leg = leg ? strtol(leg, NULL, 10) : INT64_MAX;
    relay.command = session->host.command;
    if (getenv("RELAY_PENDING") && relay.command)
        session->host.command = defer_command;
    return begun;
}

static ModvmStatus restore(void *vm, const void *bytes, size_t size)
{
    const Session *session = relay.session;
    relay.bytes_saved += size;
    return modvm_snapshot_load(&session->host, session->loaded->program, &(ModvmScript){"relay", bytes, size},
                               vm);
}

static void hand_over(void)
{
    ModvmVm *vm = NULL;
    if (modvm_snapshot_save(relay.session->vm, restore, &vm) != MODVM_OK ||
        session_adopt(relay.session, vm) != MODVM_OK)
        exit(RELAY_FAULT);
}

static ModvmVm *begin_leg(void)
{
    if (relay.bytes_saved >= MOST_BYTES)
        relay.leg = INT64_MAX;
    else if (++relay.legs_run > EVEN_LEGS && relay.leg < INT64_MAX / 2)
        relay.leg += relay.leg / 4 + 1;
    relay.fuel_given = relay.leg < relay.fuel_left ? relay.leg : relay.fuel_left;
    modvm_set_fuel(relay.session->vm, relay.fuel_given);
    return relay.session->vm;
}

static ModvmVm *begin_request(ModvmVm *vm)
{
    relay.fuel_left = modvm_fuel(vm);
    return relay.session ? begin_leg() : vm;
}

static ModvmStatus run_legs(ModvmStatus status);

WRAP(ModvmStatus, modvm_resume, ModvmVm *vm)
{
    return run_legs(real_modvm_resume(begin_request(vm)));
}

/* A request that no dialect took has run nothing. */
static ModvmStatus run_legs(ModvmStatus status)
{
    if (!relay.session)
        return status;
    for (;; status = real_modvm_resume(begin_leg())) {
        relay.fuel_left -= relay.fuel_given - modvm_fuel(relay.session->vm);
        bool goes_on = status == MODVM_PENDING || (status == MODVM_OUT_OF_FUEL && relay.fuel_left >= 0);
        if (status == MODVM_OUT_OF_FUEL && !goes_on)
            return status;
        if (goes_on || (status <= MODVM_FAILED && relay.bytes_saved < MOST_BYTES))
            hand_over();
        modvm_set_fuel(relay.session->vm, relay.fuel_left);
        if (!goes_on)
            return status;
    }
}

WRAP(ModvmStatus, modvm_start, ModvmVm *vm)
{
    return run_legs(real_modvm_start(begin_request(vm)));
}

WRAP(ModvmStatus, modvm_request, ModvmVm *vm, const char *verb, const char *argument)
{
    return run_legs(real_modvm_request(begin_request(vm), verb, argument));
}

WRAP(ModvmStatus, modvm_advance, ModvmVm *vm, uint32_t frames)
{
    return run_legs(real_modvm_advance(begin_request(vm), frames));
}

WRAP(ModvmStatus, tools_request, ModvmVm *vm, const Dialect *dialect, const char *verb, const char *argument)
{
    return run_legs(real_tools_request(begin_request(vm), dialect, verb, argument));
}

WRAP(ModvmStatus, tools_settle, ModvmVm *vm)
{
    return run_legs(real_tools_settle(begin_request(vm)));
}
