#include "runtime/cli/play/play.h"

#include "runtime/cli/report/display.h"

void play_write(Play *play, Slice text)
{
    session_write(&play->session, text);
}

void play_format(Play *play, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(play->heap, &text, format, arguments);
    va_end(arguments);
    play_write(play, buffer_slice(&text));
    VECTOR_FREE(play->heap, &text);
}

const char *play_read_line(Play *play, const char *prompt)
{
    if (play->quitting)
        return NULL;
    session_end_line(&play->session);
    play->line.count = 0;
    /* Ctrl-C at a prompt ends the process; while scripts run, it stops them. */
    system_on_interrupt(NULL, NULL);
    play->quitting = !system_read_line(play->heap, prompt, &play->line);
    session_catch_interrupts(&play->session);
    if (play->quitting || !system_is_terminal(stdin))
        putchar('\n');
    return play->quitting ? NULL : buffer_finish(play->heap, &play->line).bytes;
}

Model *play_model(Play *play)
{
    Model *model;
    for (uint32_t i = 0; (model = tools_model(play->session.vm, i)); i++)
        if (play->screen && text_equal(model->prepared->dialect->frontend->name, play->screen->dialect))
            break;
    return model;
}

const char *play_game_path(Play *play)
{
    const UnitList *units = &play->session.loaded->units;
    const Unit *unit = units->items;
    while (unit < &VECTOR_LAST(units) && unit->dialect != play_model(play)->prepared->dialect)
        unit++;
    const char *absolute = files_absolute(&play->session.files, play->heap, unit->program.name);
    const char *working_folder = play->session.files.access->working_folder;
    return absolute && working_folder ? path_from(play->heap, working_folder, absolute) : unit->program.name;
}

static bool end_turn(Play *play, ModvmStatus status)
{
    play->failed |= exit_status_of(status) == EXIT_FAULT && !play->session.leaving;
    play->quitting |= status == MODVM_NO_MEMORY;
    session_refuel(&play->session);
    return status == MODVM_OK;
}

bool play_request(Play *play, const char *verb, const char *argument)
{
    return end_turn(
        play, session_ran(&play->session, tools_request(play->session.vm, play_model(play), verb, argument)));
}

bool play_advance(Play *play, uint32_t frames)
{
    return end_turn(play, session_ran(&play->session, modvm_advance(play->session.vm, frames)));
}

/* ---- Questions ---- */

static void show_value(Play *play, const ModvmValue *value)
{
    Heap *heap = memory_new_heap();
    play_write(play, value_text(heap, value, false));
    session_end_line(&play->session);
    heap_destroy(heap);
}

static void show_prompt(Play *play, const ModvmCommand *command)
{
    session_end_line(&play->session);
    const ModvmValue *prompt = command->arguments;
    /* Some dialects have just printed the question as game text. */
    if (command->count && prompt->kind == MODVM_TEXT &&
        !slice_equal(slice_trim((Slice){prompt->text, prompt->length}), buffer_slice(&play->last_text)))
        show_value(play, prompt);
    play->last_text.count = 0;
}

/* A script may ask again and again until it is answered, so with nobody to answer it is stopped. */
static ModvmStatus leave_unanswered(Play *play)
{
    play->session.leaving = true;
    return MODVM_PENDING;
}

static bool is_quit(Slice word)
{
    return slice_equal_caseless(word, SLICE("quit")) || slice_equal_caseless(word, SLICE("/quit")) ||
           slice_equal_caseless(word, SLICE("q"));
}

ModvmStatus play_ask_choice(Play *play, const ModvmCommand *command)
{
    uint32_t choices = command->count ? command->count - 1 : 0;
    show_prompt(play, command);
    for (uint32_t i = 1; i <= choices; i++) {
        play_format(play, "  %u. ", i);
        show_value(play, &command->arguments[i]);
    }
    for (const char *line; (line = play_read_line(play, "? "));) {
        Slice word = slice_trim(slice_of(line));
        int64_t number;
        if (slice_to_integer(word, 0, choices, &number)) {
            ModvmValue answer = modvm_integer((int32_t)number);
            return modvm_answer(play->session.vm, &answer, 1);
        }
        play->quitting = is_quit(word);
        if (!play->quitting)
            play_format(play, "Type a number from 1 to %u, 0 to cancel, or quit.\n", choices);
    }
    return leave_unanswered(play);
}

ModvmStatus play_ask_text(Play *play, const ModvmCommand *command)
{
    show_prompt(play, command);
    const char *line = play_read_line(play, "? ");
    if (!line)
        return leave_unanswered(play);
    ModvmValue answer = modvm_text(line);
    return modvm_answer(play->session.vm, &answer, 1);
}

static ModvmStatus take_command(void *context, const ModvmCommand *command)
{
    Play *play = context;
    const Screen *screen = play->screen;
    ModvmStatus status = MODVM_NOT_FOUND;
    if (screen && screen->command && text_equal(screen->dialect, command->dialect))
        status = screen->command(play, command);
    if (status != MODVM_NOT_FOUND || command->is_notice)
        return status;
    if (text_equal(command->name, "choose"))
        return play_ask_choice(play, command);
    return text_equal(command->name, "input") ? play_ask_text(play, command) : MODVM_NOT_FOUND;
}

static void take_text(void *context, Slice text)
{
    Play *play = context;
    if (play->screen && play->screen->print) {
        play->screen->print(play, text);
        return;
    }
    play_write(play, text);
    if (slice_trim(text).length) {
        play->last_text.count = 0;
        buffer_append(play->heap, &play->last_text, slice_trim(text));
    }
}

/* ---- The common commands ---- */

bool play_save(Play *play, const char *path)
{
    bool saved = session_save(&play->session, path) == MODVM_OK;
    if (saved)
        play_format(play, "Saved to %s.\n", path);
    return saved;
}

bool play_load(Play *play, const char *path)
{
    bool loaded = session_load(&play->session, path) == MODVM_OK;
    session_refuel(&play->session);
    if (loaded)
        play_format(play, "Loaded %s.\n", path);
    return loaded;
}

static void show_help(Play *play)
{
    play_write(play, SLICE("  fire EVENT        raise an event\n"
                           "  call ROUTINE      call a routine\n"
                           "  frames N          advance the clock\n"
                           "  print NAME        show a variable, such as erm:v1\n"
                           "  set NAME=VALUE    change one\n"
                           "  save FILE         write a snapshot of the game\n"
                           "  load FILE         go on from one\n"));
    const Model *model;
    for (uint32_t i = 0; (model = tools_model(play->session.vm, i)); i++)
        for (const Option *option = model->prepared->dialect->frontend->options; option && option->name;
             option++)
            if (option->use == OPTION_REQUEST)
                play_format(play, "  %s %-*s %s\n", option->name, 16 - (int)strlen(option->name),
                            option->placeholder ? option->placeholder : "", option->help);
    play_write(play, SLICE("  quit\n"));
}

static void carry_out(Play *play, const char *verb, const char *argument)
{
    Session *session = &play->session;
    ModvmValue value;
    if (text_equal(verb, "save"))
        play_save(play, argument);
    else if (text_equal(verb, "load"))
        play_load(play, argument);
    else if (text_equal(verb, "set"))
        session_assign(session, argument);
    else if (text_equal(verb, "print") && modvm_get(session->vm, argument, &value) == MODVM_OK)
        play_format(play, "%s\n", value_text(play->heap, &value, false).bytes);
    else if (text_equal(verb, "frames") && check_count(argument))
        display_error("frames takes %s", check_count(argument));
    else if (!text_equal(verb, "print"))
        end_turn(play, session_carry_out(session, verb, argument));
}

bool play_common_command(Play *play, const char *line)
{
    static const char *const verbs[] = {"save", "load", "set", "print", "frames", "call", "fire", NULL};
    line += strspn(line, " \t");
    line += line[0] == '/';
    size_t length = strcspn(line, " \t");
    const char *verb = slice_copy(play->heap, (Slice){line, length}).bytes;
    const char *argument = slice_copy(play->heap, slice_trim(slice_of(line + length))).bytes;
    const Option *option = option_named(verb);
    bool is_request = option && option->use == OPTION_REQUEST;
    if (is_quit(slice_of(verb)) && !argument[0])
        play->quitting = true;
    else if (text_equal(verb, "help") || text_equal(verb, "?"))
        show_help(play);
    else if (!is_request && !text_is_among(verb, verbs))
        return false;
    else if (!argument[0] && !(is_request && option->value == OPTION_SWITCH))
        display_error("'%s' needs something after it; type help for the forms", verb);
    else
        carry_out(play, verb, argument);
    return true;
}

/* ---- The command ---- */

static void take_typed_commands(Play *play)
{
    end_turn(play, session_ran(&play->session, tools_settle(play->session.vm)));
    session_end_line(&play->session);
    if (!play->quitting)
        play_write(play, SLICE("Type help for the commands.\n"));
    for (const char *line; (line = play_read_line(play, "> "));)
        if (slice_trim(slice_of(line)).length && !play_common_command(play, line))
            display_error("'%s' is not a command; type help to see them", line);
    if (session_finish(&play->session) != MODVM_OK)
        play->failed = true;
}

/* The VM that shows which dialects there are is not the one that plays: a screen begins before that. */
static ModvmStatus choose_screen(Play *play)
{
    ModvmVm *vm = NULL;
    ModvmStatus status = modvm_vm_new(&play->session.host.library, play->session.loaded->program, &vm);
    if (status != MODVM_OK)
        return status;
    const Model *model;
    for (uint32_t i = 0; !play->screen && (model = tools_model(vm, i)); i++)
        for (const Screen *const *screen = screens; *screen; screen++)
            if (text_equal((*screen)->dialect, model->prepared->dialect->frontend->name))
                play->screen = *screen;
    modvm_vm_free(vm);
    if (play->screen && play->screen->begin)
        play->screen->begin(play);
    return MODVM_OK;
}

static ExitStatus play_session(Play *play)
{
    Session *session = &play->session;
    ModvmStatus status = choose_screen(play);
    if (status == MODVM_OK)
        status = session_make_vm(session);
    if (status == MODVM_OK)
        status = session_start(session);
    if (status == MODVM_OK)
        status = session_take_steps(session, session->steps.count);
    if (!session->vm || exit_status_of(status) == EXIT_USAGE)
        return exit_status_of(status);
    play->failed = status != MODVM_OK && !session->leaving;
    session_refuel(session);
    if (play->screen)
        play->screen->loop(play);
    else
        take_typed_commands(play);
    system_set_key_mode(false);
    session_end_line(session);
    session_note_unhandled(session);
    return play->failed || session_had_errors(session) ? EXIT_FAULT : EXIT_FINE;
}

static ExitStatus run_play(Invocation *invocation)
{
    session_imply_settings(invocation);
    Loaded loaded = load_program(invocation, NULL);
    if (loaded.status != EXIT_FINE)
        return loaded.status;
    Play play = {.heap = invocation->heap};
    SessionHooks hooks = {.print = take_text, .command = take_command, .context = &play};
    ExitStatus status =
        session_begin(&play.session, invocation, &loaded, hooks) ? play_session(&play) : EXIT_USAGE;
    if (!session_end(&play.session))
        status = EXIT_USAGE;
    unload_program(&loaded);
    return status;
}

const Command play_command = {
    .name = "play",
    .operands = "PATH...",
    .summary = "Run scripts for a person at a terminal",
    .example = "modvm play game.qsps",
    .options = (const Option *const[]){session_options, silence_options, NULL},
    .runs_scripts = true,
    .takes_requests = true,
    .run = run_play,
};
