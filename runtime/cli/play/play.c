/* `modvm play`: what every dialect shares. Where none has a screen, the player types commands. */
#include "runtime/cli/play/slots.h"
#include "runtime/cli/run/session.h"

typedef struct Game {
    Play play; /* first, since a screen hands it back */
    Session session;
    const Dialect *dialect; /* of the screen */
    const Screen *screen;   /* may be NULL */
    OutputKind save_kind;
    const char *path; /* from the working folder, of the file or folder that stands for it */
    bool failed;      /* some script has, so the exit status will be 1 */
    Buffer line, last_text;
} Game;

static Session *session_of(Play *play)
{
    return &((Game *)play)->session;
}

static void write_text(Play *play, Slice text)
{
    session_write(session_of(play), text);
}

#define SAY(play, ...) write_text(play, slice_format((play)->heap, __VA_ARGS__))

static void draw(Slice bytes)
{
    fwrite(bytes.bytes, 1, bytes.length, stdout);
}

static const char *read_line(Play *play, const char *prompt)
{
    Game *game = (Game *)play;
    if (play->quitting)
        return NULL;
    session_end_line(&game->session);
    game->line.count = 0;
    /* Ctrl-C at a prompt ends the process; while scripts run, it stops them. */
    system_on_interrupt(NULL, NULL);
    play->quitting = !system_read_line(play->heap, prompt, &game->line);
    session_catch_interrupts(&game->session);
    if (play->quitting || !play->has_keyboard)
        putchar('\n');
    return play->quitting ? NULL : buffer_finish(play->heap, &game->line).bytes;
}

static bool end_turn(Play *play, ModvmStatus status)
{
    Game *game = (Game *)play;
    game->failed |= exit_status_of(status) == EXIT_FAULT && !game->session.leaving;
    play->quitting |= status == MODVM_NO_MEMORY;
    session_refuel(&game->session);
    return status == MODVM_OK;
}

static bool request(Play *play, const char *verb, const char *argument)
{
    return end_turn(play, session_ran(session_of(play),
                                      tools_request(*play->vm, ((Game *)play)->dialect, verb, argument)));
}

static bool advance(Play *play, uint32_t frames)
{
    return end_turn(play, session_ran(session_of(play), modvm_advance(*play->vm, frames)));
}

static void save(Play *play, const char *name, bool is_slot, Slice bytes)
{
    const Game *game = (Game *)play;
    Output output = {.kind = &game->save_kind,
                     .path = is_slot ? slot_path(play->heap, game->path, name) : name,
                     .ending = is_slot ? SLOT_ENDING : NULL};
    if (invocation_write(game->session.invocation, output, bytes))
        SAY(play, "Saved to %s.\n", output.path);
}

static bool load(Play *play, Heap *heap, const char *name, bool is_slot, Slice *bytes)
{
    return read_named_file(heap, is_slot ? slot_path_to_load(heap, ((Game *)play)->path, name) : name,
                           INT32_MAX, bytes);
}

/* ---- Questions ---- */

static void show_value(Play *play, const ModvmValue *value)
{
    Heap *heap = heap_create_child(play->heap);
    write_text(play, value_text(heap, value, false));
    session_end_line(session_of(play));
    heap_destroy(heap);
}

static bool is_quit(Slice word)
{
    return slice_equal_caseless(word, SLICE("quit")) || slice_equal_caseless(word, SLICE("/quit")) ||
           slice_equal_caseless(word, SLICE("q"));
}

static ModvmStatus ask(Play *play, const ModvmCommand *command)
{
    Game *game = (Game *)play;
    const ModvmValue *prompt = command->arguments;
    session_end_line(&game->session);
    /* Some dialects have just printed the question as game text. */
    if (command->count && prompt->kind == MODVM_TEXT &&
        !slice_equal(slice_trim((Slice){prompt->text, prompt->length}), buffer_slice(&game->last_text)))
        show_value(play, prompt);
    game->last_text.count = 0;
    bool is_choice = text_equal(command->name, "choose");
    uint32_t choices = is_choice && command->count ? command->count - 1 : 0;
    for (uint32_t i = 1; i <= choices; i++) {
        SAY(play, "  %u. ", i);
        show_value(play, &command->arguments[i]);
    }
    for (const char *line; (line = read_line(play, "? "));) {
        Slice word = slice_trim(slice_of(line));
        int64_t number;
        if (!is_choice || slice_to_integer(word, 0, choices, &number)) {
            ModvmValue answer = is_choice ? modvm_integer((int32_t)number) : modvm_text(line);
            return modvm_answer(*play->vm, &answer, 1);
        }
        play->quitting = is_quit(word);
        if (!play->quitting)
            SAY(play, "Type a number from 1 to %u, 0 to cancel, or quit.\n", choices);
    }
    /* A script may ask again and again until it is answered, so with nobody to answer it is stopped. */
    return MODVM_PENDING;
}

static ModvmStatus take_command(void *context, const ModvmCommand *command)
{
    Game *game = context;
    ModvmStatus status = MODVM_NOT_FOUND;
    if (game->screen && text_equal(tools_describe(game->dialect).name, command->dialect))
        status = game->screen->command(&game->play, command);
    if (status == MODVM_NOT_FOUND && !command->is_notice &&
        (text_equal(command->name, "choose") || text_equal(command->name, "input")))
        status = ask(&game->play, command);
    game->session.leaving |= game->play.quitting;
    return status;
}

static void take_text(void *context, Slice text)
{
    Game *game = context;
    session_write(&game->session, text);
    if (slice_trim(text).length) {
        game->last_text.count = 0;
        buffer_append(game->play.heap, &game->last_text, slice_trim(text));
    }
}

/* ---- The common commands ---- */

static void show_help(Play *play)
{
    write_text(play, SLICE("  fire EVENT        raise an event\n"
                           "  call ROUTINE      call a routine\n"
                           "  frames N          advance the clock\n"
                           "  print NAME        show a variable, named as DIALECT:NAME\n"
                           "  set NAME=VALUE    change one\n"
                           "  save FILE         write a snapshot of the game\n"
                           "  load FILE         go on from one\n"));
    const Dialect *dialect;
    for (uint32_t i = 0; (dialect = tools_dialect(session_of(play)->loaded->program, i)); i++)
        for (const Option *option = tools_describe(dialect).options; option && option->name; option++)
            if (option->use == OPTION_REQUEST)
                SAY(play, "  %s %-*s %s\n", option->name, 16 - (int)strlen(option->name),
                    option->placeholder ? option->placeholder : "", option->help);
    write_text(play, SLICE("  quit\n"));
}

static void carry_out_verb(Play *play, const char *verb, const char *argument)
{
    Session *session = session_of(play);
    ModvmValue value;
    if (text_equal(verb, "save")) {
        if (session_save(session, argument) == MODVM_OK)
            SAY(play, "Saved to %s.\n", argument);
    } else if (text_equal(verb, "load")) {
        if (session_load(session, argument) == MODVM_OK)
            SAY(play, "Loaded %s.\n", argument);
        session_refuel(session);
    } else if (text_equal(verb, "set")) {
        session_assign(session, argument);
    } else if (text_equal(verb, "print")) {
        if (modvm_get(session->vm, argument, &value) == MODVM_OK)
            SAY(play, "%s\n", value_text(play->heap, &value, false).bytes);
    } else if (text_equal(verb, "frames") && check_count(argument)) {
        display_error("frames takes %s", check_count(argument));
    } else {
        end_turn(play, session_carry_out(session, verb, argument));
    }
}

static bool carry_out(Play *play, const char *line)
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
        carry_out_verb(play, verb, argument);
    return true;
}

/* ---- The command ---- */

static void take_typed_commands(Play *play)
{
    Game *game = (Game *)play;
    end_turn(play, session_ran(&game->session, tools_settle(*play->vm)));
    session_end_line(&game->session);
    if (!play->quitting)
        write_text(play, SLICE("Type help for the commands.\n"));
    for (const char *line; (line = read_line(play, "> "));)
        if (slice_trim(slice_of(line)).length && !carry_out(play, line))
            display_error("'%s' is not a command; type help to see them", line);
    game->failed |= session_finish(&game->session) != MODVM_OK;
}

static void choose_screen(Game *game)
{
    const Session *session = &game->session;
    for (uint32_t i = 0; !game->screen && (game->dialect = tools_dialect(session->loaded->program, i)); i++)
        game->screen = tools_describe(game->dialect).screen;
    if (!game->screen)
        return;
    game->play.state = heap_allocate_zeroed(session->heap, 1, game->screen->state_size);
    game->save_kind = (OutputKind){"a saved game", game->screen->save_mark, false};
    const Unit *unit = session->loaded->units.items;
    while (unit < &VECTOR_LAST(&session->loaded->units) && unit->dialect != game->dialect)
        unit++;
    Files files = files_begin(session->heap, session->invocation->workspace.access);
    const char *absolute = files_absolute(&files, session->heap, unit->program.name);
    const char *working_folder = files.access->working_folder;
    game->path = absolute && working_folder
                     ? path_relative(session->heap, slice_of(working_folder), slice_of(absolute)).bytes
                     : unit->program.name;
}

static ExitStatus play_session(Session *session)
{
    Game *game = session->hooks.context;
    choose_screen(game);
    ModvmStatus status = session_take_all_steps(session);
    if (!session->vm || exit_status_of(status) == EXIT_USAGE)
        return exit_status_of(status);
    end_turn(&game->play, status);
    (game->screen ? game->screen->loop : take_typed_commands)(&game->play);
    system_set_key_mode(false);
    session_end_line(session);
    session_note_unhandled(session);
    return game->failed || session_had_errors(session) ? EXIT_FAULT : EXIT_FINE;
}

static ExitStatus run_play(Invocation *invocation)
{
    Game game = {.play = {.heap = invocation->heap,
                          .vm = &game.session.vm,
                          .has_keyboard = system_is_terminal(stdin),
                          .takes_sequences = system_takes_sequences(stdout),
                          .has_colour = display_has_colour(stdout),
                          .request = request,
                          .advance = advance,
                          .carry_out = carry_out,
                          .ask = ask,
                          .write = write_text,
                          .draw = draw,
                          .complain = display_error,
                          .measure = system_terminal_size,
                          .read_line = read_line,
                          .set_key_mode = system_set_key_mode,
                          .read_key = system_read_key,
                          .save = save,
                          .load = load}};
    SessionHooks hooks = {.print = take_text, .command = take_command, .context = &game};
    return session_run(&game.session, invocation, hooks, play_session);
}

const Command play_command = {
    .name = "play",
    .operands = "PATH...",
    .summary = "Run scripts for a person at a terminal",
    .example = "modvm play my-game",
    .options = (const Option *const[]){session_options, NULL},
    .runs_scripts = true,
    .takes_requests = true,
    .run = run_play,
};
