#include "tests/fuzz/playback.h"

#include "runtime/core/objects.h"

#include <stdlib.h>
#include <utf8proc.h>

enum {
    MOST_FRAMES = 100,
    MOST_RESULT_BYTES = 1 << 20
};

void playback_require(Playback *playback, bool condition, const char *promise)
{
    if (!condition && !playback->broken)
        playback->broken = promise;
}

static bool is_utf8(Slice text)
{
    for (utf8proc_int32_t character; text.length;) {
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, &character);
        if (size < 0)
            return false;
        text = slice_after(text, (size_t)size);
    }
    return true;
}

static void note_text(Playback *playback, Slice text)
{
    playback_require(playback, is_utf8(text), "text for the host is UTF-8");
    if (playback->results.count < MOST_RESULT_BYTES)
        buffer_append(playback->heap, &playback->results, text);
}

static void note_value(Playback *playback, const ModvmValue *value)
{
    if (value->kind == MODVM_TEXT)
        note_text(playback, (Slice){value->text, value->length});
    else if (value->kind == MODVM_FLOAT)
        buffer_format(playback->heap, &playback->results, "%g", (double)value->real);
    else if (value->kind == MODVM_INTEGER)
        buffer_format(playback->heap, &playback->results, "%d", value->integer);
    note_text(playback, SLICE("\n"));
}

/* Returns whether the VM can take another step. */
static bool note_status(Playback *playback, ModvmStatus status)
{
    buffer_format(playback->heap, &playback->results, "[%d]", status);
    playback->met_limit |= status == MODVM_NO_MEMORY || status == MODVM_OUT_OF_FUEL;
    return status < MODVM_OUT_OF_FUEL;
}

static ModvmStatus read_file(void *user, const char *path, ModvmFile *file)
{
    const BundleFile *found = bundle_find(((Playback *)user)->bundle, path);
    return found ? modvm_file_provide(file, found->path, found->bytes.bytes, found->bytes.length)
                 : MODVM_NOT_FOUND;
}

static void report(void *user, const ModvmDiagnostic *diagnostic)
{
    Playback *playback = user;
    playback_require(playback, *diagnostic->code, "a diagnostic has a code");
    playback_require(playback, is_utf8(slice_of(diagnostic->line_text)), "a source line is shown as UTF-8");
    playback->met_limit |= strncmp(diagnostic->code, "limit-", strlen("limit-")) == 0;
    playback->met_bad_code |= strcmp(diagnostic->code, "bad-module") == 0;
    if (playback->messages.count > MOST_RESULT_BYTES)
        return;
    if (diagnostic->severity != MODVM_NOTE)
        buffer_format(playback->heap, &playback->reports, "%u: %s\n", diagnostic->line, diagnostic->code);
    buffer_format(playback->heap, &playback->messages, "%s\n", diagnostic->message);
}

static void print(void *user, const char *text, size_t length)
{
    note_text(user, (Slice){text, length});
}

static const char *next_option(const Bundle *bundle, const char *name, uint32_t *cursor)
{
    while (*cursor < bundle->options.count)
        if (strcmp(bundle->options.items[(*cursor)++].name, name) == 0)
            return bundle->options.items[*cursor - 1].value;
    return NULL;
}

static ModvmStatus command(void *user, ModvmVm *vm, const ModvmCommand *given)
{
    Playback *playback = user;
    note_text(playback, slice_of(given->name));
    for (uint32_t i = 0; i < given->count; i++)
        note_value(playback, &given->arguments[i]);
    bool is_choice = strcmp(given->name, "choose") == 0;
    if (given->is_notice || (!is_choice && strcmp(given->name, "input") != 0))
        return MODVM_NOT_FOUND;
    if (playback->leaves_questions_pending)
        return MODVM_PENDING;
    const char *text = next_option(playback->bundle, given->name,
                                   is_choice ? &playback->next_choice : &playback->next_input);
    if (!text)
        return MODVM_NOT_FOUND;
    ModvmValue answer = is_choice ? modvm_integer((int32_t)strtol(text, NULL, 10)) : modvm_text(text);
    return modvm_answer(vm, &answer, 1);
}

void playback_set(Playback *playback, const char *name, const char *value)
{
    const Option *option = option_named(name);
    if (!option || option->use == OPTION_REQUEST || (option->check && option->check(value)))
        return;
    VECTOR_PUSH(playback->heap, &playback->settings, (ModvmSetting){name, value});
    playback->host.settings = playback->settings.items;
    playback->host.setting_count = playback->settings.count;
}

Playback *playback_new(Heap *heap, const Bundle *bundle)
{
    Playback *playback = HEAP_NEW(heap, Playback);
    playback->heap = heap;
    playback->bundle = bundle;
    playback->host = (ModvmHost){
        .user = playback, .read_file = read_file, .report = report, .print = print, .command = command};
    VECTOR_EACH (const ModvmSetting, option, &bundle->options)
        if (is_utf8(slice_of(option->value)))
            playback_set(playback, option->name, option->value);
    playback_set(playback, "fuel", "20K");
    playback_set(playback, "max-memory", "16M");
    playback_set(playback, "max-compile-memory", "64M");
    playback_set(playback, "max-file-size", "1M");
    return playback;
}

UnitList playback_group(Playback *playback, const Dialect *dialect, Grouping *grouping)
{
    Host host = {.callbacks = playback->host, .heap = playback->heap};
    tools_check_settings(&playback->host, &host.limits);
    host_add_settings(&host, playback->settings.items, playback->settings.count);
    compile_group(&host, dialect, grouping);
    UnitList units = {0};
    VECTOR_EACH (const ProgramFiles, program, &grouping->programs)
        VECTOR_PUSH(playback->heap, &units, (Unit){dialect, *program, &playback->settings});
    return units;
}

ModvmModule *playback_compile(Playback *playback)
{
    VECTOR(ModvmScript) scripts = {0};
    VECTOR_EACH (const BundleFile, file, &playback->bundle->files)
        if (tools_classify(file->path, file->bytes))
            VECTOR_PUSH(playback->heap, &scripts, (ModvmScript){.path = file->path});
    ModvmModule *module;
    note_status(playback, modvm_compile(&playback->host, scripts.items, scripts.count, &module));
    return module;
}

ModvmProgram *playback_link(Playback *playback, ModvmModule *module)
{
    ModvmProgram *program = NULL;
    if (module)
        note_status(playback, modvm_link(&playback->host, &module, 1, &program));
    modvm_module_free(module);
    return program;
}

ModvmVm *playback_new_vm(Playback *playback, const ModvmProgram *program)
{
    ModvmVm *vm = NULL;
    if (program)
        note_status(playback, modvm_vm_new(&playback->host, program, &vm));
    return vm;
}

static ModvmStatus take_step(Playback *playback, ModvmVm *vm, const ModvmSetting *step)
{
    const Option *option = option_named(step->name);
    const char *equals = strrchr(step->value, '=');
    if (!is_utf8(slice_of(step->value)))
        return MODVM_MISUSE;
    if (strcmp(step->name, "frames") == 0)
        return modvm_advance(vm, (uint32_t)(strtoul(step->value, NULL, 10) % MOST_FRAMES));
    if (strcmp(step->name, "set") == 0 && equals) {
        ModvmValue value = modvm_text(equals + 1);
        return modvm_set(vm, slice_copy(playback->heap, slice_between(step->value, equals)).bytes, &value);
    }
    if ((option && option->use == OPTION_REQUEST) || strcmp(step->name, "call") == 0 ||
        strcmp(step->name, "fire") == 0 || strcmp(step->name, "choose") == 0)
        return modvm_request(vm, step->name, step->value);
    return MODVM_OK;
}

static void take_steps(Playback *playback, ModvmVm *vm)
{
    VECTOR_EACH (const ModvmSetting, step, &playback->bundle->options)
        if (!note_status(playback, take_step(playback, vm, step)))
            return;
    note_status(playback, modvm_advance(vm, 3));
}

void playback_start(Playback *playback, ModvmVm *vm)
{
    if (note_status(playback, modvm_start(vm)))
        take_steps(playback, vm);
}

static void refuel(ModvmVm *vm)
{
    modvm_set_fuel(vm, 5000);
}

void playback_go_on(Playback *playback, ModvmVm *vm)
{
    refuel(vm);
    if (!note_status(playback, modvm_resume(vm))) {
        tools_report_pause(vm);
        modvm_cancel(vm);
    }
    refuel(vm);
    take_steps(playback, vm);
}

ModvmStatus playback_collect(void *collected, const void *bytes, size_t size)
{
    Collected *sink = collected;
    sink->bytes = slice_copy(sink->heap, (Slice){bytes, size});
    return MODVM_OK;
}

void playback_finish(Playback *playback, ModvmVm *vm)
{
    modvm_cancel(vm);
    refuel(vm);
    note_status(playback, modvm_request(vm, "finish", ""));
    const char *name;
    for (uint32_t cursor = 0; (name = next_option(playback->bundle, "print", &cursor));) {
        ModvmValue value;
        if (is_utf8(slice_of(name)) && modvm_get(vm, name, &value) == MODVM_OK)
            note_value(playback, &value);
    }
    Collected store = {.heap = playback->heap};
    note_status(playback, modvm_store_export(vm, playback_collect, &store));
    note_text(playback, store.bytes);
}

const char *playback_run(Playback *playback)
{
    ModvmProgram *program = playback_link(playback, playback_compile(playback));
    ModvmVm *vm = playback_new_vm(playback, program);
    if (vm) {
        playback_start(playback, vm);
        playback_finish(playback, vm);
    }
    modvm_vm_free(vm);
    modvm_program_free(program);
    return buffer_finish(playback->heap, &playback->results).bytes;
}
