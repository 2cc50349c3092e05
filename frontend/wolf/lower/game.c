/* Commands for the game: each is a built-in that asks the host first, then the headless model. */
#include "frontend/wolf/lower/lower.h"

/* How a command's numbers become a built-in's arguments. */
typedef struct GameCommand {
    WolfCode code;
    const char *name;
    uint8_t packed; /* how many of the first numbers hold flags, and not operands */
    int8_t count;   /* of the built-in's arguments; TO_HOST where the model has none */
} GameCommand;

enum {
    TO_HOST = -1,
    MOST_HOST_NUMBERS = 32
};

static const GameCommand game_commands[] = {
    {WOLF_WAIT, "wait", 0, 1},
    {WOLF_WAIT_FOR_MOVES, "wait-for-moves", 0, 0},
    {WOLF_STOP_CHOICE, "stop-choice", 0, 0},
    {WOLF_ERASE, "erase-event", 0, 2},
    {WOLF_TITLE, "title", 0, 0},
    {WOLF_QUIT, "quit", 0, 0},
    {WOLF_ALLOW_MOVES, "allow-moves", 0, 0},
    {WOLF_FORBID_MOVES, "forbid-moves", 0, 0},
    {WOLF_SET_PASSAGE, "set-passage", 0, 2},
    {WOLF_SET_TILESET, "set-tileset", 0, 1},
    {WOLF_SET_TILES, "set-tiles", 0, 6},
    {WOLF_STOP_MESSAGE, "stop-message", 0, TO_HOST},
    {WOLF_PRESS_KEY, "press-key", 1, TO_HOST},
    {WOLF_BAN_KEYS, "ban-devices", 1, TO_HOST},
    {WOLF_SOUND, "sound", 1, TO_HOST},
    {WOLF_SPEECH, "speech", 0, TO_HOST},
    {WOLF_TINT, "tint", 1, TO_HOST},
    {WOLF_SET_TRANSITION, "set-transition", 2, TO_HOST},
    {WOLF_PREPARE_TRANSITION, "prepare-transition", 0, TO_HOST},
    {WOLF_RUN_TRANSITION, "run-transition", 0, TO_HOST},
    {WOLF_FREEZE, "freeze-screen", 0, TO_HOST},
    {WOLF_THAW, "thaw-screen", 0, TO_HOST},
    {WOLF_CSV, "csv", 0, TO_HOST},
    {WOLF_DOWNLOAD, "download", 1, TO_HOST},
    {WOLF_PARTY, "party", 1, TO_HOST},
    {WOLF_SHAKE, "shake", 1, TO_HOST},
    {WOLF_SCROLL, "scroll", 1, TO_HOST},
    {WOLF_EFFECT, "effect", 1, TO_HOST},
    {WOLF_PRO, "pro", 1, TO_HOST},
};

static const GameCommand *form_of(int32_t code)
{
    for (const GameCommand *form = game_commands; form < game_commands + COUNT_OF(game_commands); form++)
        if ((int32_t)form->code == code)
            return form;
    return NULL;
}

uint32_t wolf_packed_numbers(int32_t code)
{
    return form_of(code) ? form_of(code)->packed : 0;
}

static IrOperand text_of(WolfLowering *lowering, const char *text)
{
    return ir_text(lowering->module, slice_of(text));
}

/* Whether a number means something. The editor leaves an earlier effect's settings in the rest. */
static bool is_in_use(const WolfCommand *command, uint32_t index)
{
    /* After the kind and the frames come the first and last picture, then three values. */
    static const struct {
        int32_t effect;
        uint32_t first, end;
    } uses[] = {{WOLF_FILTER_HUE, 2, 7},    {WOLF_FILTER_MONOTONE, 2, 6}, {WOLF_FILTER_BLUR, 2, 5},
                {WOLF_FILTER_INVERT, 2, 4}, {WOLF_MASK_PICTURES, 2, 4},   {WOLF_UNMASK_PICTURES, 2, 4},
                {WOLF_MASK_RESET, 0, 0},    {WOLF_MASK_SHOW_ALL, 0, 0},   {WOLF_MASK_HIDE_ALL, 0, 0},
                {WOLF_MASK_SHOW, 4, 7},     {WOLF_MASK_HIDE, 4, 7}};
    for (size_t i = 0; index && command->code == WOLF_EFFECT && i < COUNT_OF(uses); i++)
        if (uses[i].effect == wolf_number(command, 0))
            return index >= uses[i].first && index < uses[i].end;
    return true;
}

/* The host gets the command's strings as one text, a line each, and then its numbers. */
static void lower_for_host(WolfLowering *lowering, const GameCommand *form)
{
    const WolfCommand *command = lowering->command;
    Buffer text = {0};
    for (uint32_t i = 0; i < command->string_count; i++) {
        buffer_append(lowering->project->heap, &text, i ? SLICE("\n") : SLICE(""));
        buffer_append(lowering->project->heap, &text, command->strings[i]);
    }
    IrOperand arguments[2 + MOST_HOST_NUMBERS] = {
        text_of(lowering, form->name), wolf_template(lowering, buffer_slice(&text), WOLF_TO_STORE)};
    uint32_t count = command->number_count < MOST_HOST_NUMBERS ? command->number_count : MOST_HOST_NUMBERS;
    /* Versions differ in how many zeros they write at the end. */
    while (count && (!command->numbers[count - 1] || !is_in_use(command, count - 1)))
        count--;
    for (uint32_t i = 0; i < count; i++) {
        int32_t number = is_in_use(command, i) ? command->numbers[i] : 0;
        WolfRegion region = wolf_address(number).region;
        bool names_a_variable = i >= form->packed && region != WOLF_NOWHERE && region != WOLF_CELL &&
                                (region != WOLF_CSELF || lowering->body->event);
        arguments[2 + i] = names_a_variable ? wolf_value_operand(lowering, i) : ir_integer(number);
    }
    wolf_builtin(lowering, (IrOperand){0}, "host", arguments, 2 + count);
}

static void lower_by_table(WolfLowering *lowering)
{
    int32_t code = lowering->command->code;
    const GameCommand *form = form_of(code);
    if (form) {
        IrOperand arguments[6];
        for (int i = 0; i < form->count; i++)
            arguments[i] = wolf_operand(lowering, (uint32_t)i);
        if (form->count == TO_HOST)
            lower_for_host(lowering, form);
        else
            wolf_builtin(lowering, (IrOperand){0}, form->name, arguments, (size_t)form->count);
        return;
    }
    if (code == WOLF_EDIT_ROWS || code == WOLF_EDIT_ARRAY)
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "whether this DB操作 inserts, removes, copies or sorts is known only from its command "
                   "text; give the editor's text export in place of the data file or the bare code");
    else
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED, "the command with the code %d is not supported", code);
}

static void lower_key(WolfLowering *lowering)
{
    int32_t flags = wolf_number(lowering->command, 1);
    if (!lowering->command->from_text && (flags & ~WOLF_KEYS_KNOWN)) {
        wolf_warn(lowering, "wolf-key-mode",
                  "this キー入力 has a mode that only its text tells; it is taken as 新押し時のみ");
        flags &= WOLF_KEYS_KNOWN;
    }
    /* The editor leaves the basic keys' settings in a command for another device. */
    if (BITS(WOLF_READ_KEY_DEVICE) == WOLF_KEYBOARD || BITS(WOLF_READ_KEY_DEVICE) == WOLF_PAD)
        flags &= ~WOLF_PACK(WOLF_READ_KEY_BASIC, -1);
    IrOperand code = BITS(WOLF_READ_KEY_ONE) ? wolf_operand(lowering, 2) : ir_integer(0);
    IrOperand key = NUMBER_FROM("key", ir_integer(flags), code);
    if (BITS(WOLF_READ_KEY_WAITS))
        lowering->waited_at = ++lowering->clock;
    WolfVariable target = wolf_variable(lowering, 0, false);
    wolf_write(lowering, &target, key);
}

static void lower_query(WolfLowering *lowering)
{
    int32_t subject = BITS(WOLF_QUERY_SUBJECT);
    IrOperand first = wolf_operand(lowering, 2);
    IrOperand second = wolf_operand(lowering, 3);
    IrOperand answer;
    bool known = !BITS(WOLF_QUERY_NEWER_OPTIONS) && !BITS(WOLF_QUERY_ON_SCREEN);
    if (subject == WOLF_OF_GAME && wolf_is_constant(first, WOLF_GAME_THIS_EVENT))
        answer = ir_integer(lowering->body->event ? lowering->body->event->id : WOLF_NONE);
    else if (subject == WOLF_OF_GAME)
        answer = NUMBER_FROM("ask-game", first);
    else if (subject == WOLF_OF_PLACE)
        answer =
            NUMBER_FROM("ask-place", ir_integer(known ? BITS(WOLF_QUERY_PLACE_QUESTION) : WOLF_QUERY_UNKNOWN),
                        first, second, ir_integer(BITS(WOLF_QUERY_PRECISE)));
    else if (subject == WOLF_OF_CHARACTER || subject == WOLF_OF_PICTURE)
        answer = NUMBER_FROM(subject == WOLF_OF_PICTURE ? "ask-picture" : "ask-character", second, first);
    else
        answer = NUMBER_FROM("ask-game", ir_integer(WOLF_QUERY_UNKNOWN));
    WolfVariable target = wolf_variable(lowering, 0, BITS(WOLF_QUERY_INDIRECT));
    wolf_assign(lowering, &target, BITS(WOLF_QUERY_ASSIGNMENT), answer,
                BITS(WOLF_QUERY_LIMITED) ? 999999 : WOLF_SATURATION);
}

static void lower_transfer(WolfLowering *lowering)
{
    int32_t who = wolf_number(lowering->command, 0);
    IrOperand x = wolf_operand(lowering, 1);
    IrOperand direction = wolf_operand(lowering, 5);
    if (who == WOLF_TRANSFER_TO_LISTED) {
        IrOperand place[3];
        for (int32_t field = 0; field < 3; field++) {
            WolfVariable cell = wolf_variable_in_cell(
                lowering, WOLF_SYSTEM, (IrOperand[]){ir_integer(WOLF_PLACE_LIST), x, ir_integer(field)});
            place[field] = wolf_read_number(lowering, &cell);
        }
        DO("transfer", ir_integer(WOLF_HERO), place[0], place[1], place[2], ir_integer(false), direction);
        return;
    }
    IrOperand y = wolf_operand(lowering, 2);
    IrOperand map = who == WOLF_TRANSFER_HERO ? wolf_operand(lowering, 3) : ir_integer(WOLF_NONE);
    IrOperand character = who == WOLF_TRANSFER_HERO         ? ir_integer(WOLF_HERO)
                          : who == WOLF_TRANSFER_THIS_EVENT ? ir_integer(WOLF_THIS_EVENT)
                                                            : wolf_operand(lowering, 0);
    DO("transfer", character, map, x, y, ir_integer(BITS(WOLF_TRANSFER_PRECISE)), direction);
}

static void lower_move(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand who = wolf_operand(lowering, 0);
    DO("move", who, ir_integer(command->route), ir_integer(lowering->event));
    if (wolf_command_waits(lowering->project, command))
        DO("wait-for-moves", who);
}

/* Adds what showing and moving share. */
static size_t add_looks(WolfLowering *lowering, IrOperand *arguments, size_t count)
{
    static const WolfPictureNumber plain[] = {WOLF_DRAW_X, WOLF_DRAW_Y, WOLF_DRAW_PATTERN, WOLF_DRAW_OPACITY,
                                              WOLF_DRAW_ANGLE};
    arguments[count++] = ir_integer(BITS(WOLF_DRAW_RELATIVE));
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        arguments[count++] = wolf_operand(lowering, plain[i]);
    int32_t form = BITS(WOLF_DRAW_ZOOM_FORM);
    IrOperand zoom = wolf_operand(lowering, WOLF_DRAW_ZOOM);
    arguments[count++] = form == 2 ? ir_integer(100) : zoom;
    arguments[count++] = form == 1   ? ir_integer(100)
                         : form == 3 ? wolf_operand(lowering, WOLF_DRAW_ZOOM_Y)
                                     : zoom;
    arguments[count++] = wolf_operand(lowering, WOLF_DRAW_FRAMES);
    arguments[count++] = wolf_operand(lowering, WOLF_DRAW_DELAY);
    arguments[count++] =
        ir_integer(BITS(WOLF_DRAW_BLENDING) == 15 ? WOLF_UNCHANGED : BITS(WOLF_DRAW_BLENDING));
    int32_t colouring = BITS(WOLF_DRAW_COLOURING);
    for (uint32_t i = 0; i < 3; i++)
        arguments[count++] = colouring == 2 ? wolf_operand(lowering, WOLF_DRAW_RED + i)
                                            : ir_integer(colouring ? WOLF_UNCHANGED : 100);
    return count;
}

static size_t add_source(WolfLowering *lowering, IrOperand *arguments, size_t count)
{
    int32_t source = BITS(WOLF_DRAW_SOURCE);
    bool variable = source == WOLF_IMAGE_VARIABLE || source == WOLF_WINDOW_VARIABLE;
    arguments[count++] = ir_integer(source - variable);
    arguments[count++] = variable ? wolf_as_string(lowering, wolf_value_operand(lowering, WOLF_DRAW_VARIABLE))
                                  : wolf_template(lowering, wolf_string(lowering->command, 0), WOLF_TO_SHOW);
    arguments[count++] = source == WOLF_LETTERS ? ir_integer(1) : wolf_operand(lowering, WOLF_DRAW_WIDTH);
    arguments[count++] = source == WOLF_LETTERS ? ir_integer(1) : wolf_operand(lowering, WOLF_DRAW_HEIGHT);
    arguments[count++] = ir_integer(BITS(WOLF_DRAW_ANCHOR));
    return count;
}

static void lower_picture(WolfLowering *lowering)
{
    static const char *const names[] = {"show-picture", "move-picture", "erase-picture",
                                        "forget-picture-delays"};
    static const uint32_t range_ends[] = {WOLF_DRAW_LAST, WOLF_DRAW_LAST, 5, 2};
    int32_t action = BITS(WOLF_DRAW_ACTION);
    if (action > WOLF_DRAW_FORGET_DELAY) {
        lower_for_host(lowering, &(GameCommand){WOLF_PICTURE, "picture", 1, TO_HOST});
        return;
    }
    IrOperand arguments[24] = {wolf_operand(lowering, WOLF_DRAW_FIRST)};
    arguments[1] = BITS(WOLF_DRAW_RANGE) ? wolf_operand(lowering, range_ends[action]) : arguments[0];
    size_t count = 2;
    if (action <= WOLF_DRAW_MOVE)
        count = add_looks(lowering, arguments, count);
    if (action == WOLF_DRAW_SHOW)
        count = add_source(lowering, arguments, count);
    for (uint32_t i = 2; action == WOLF_DRAW_ERASE && i < 4; i++)
        arguments[count++] = wolf_operand(lowering, i);
    wolf_builtin(lowering, (IrOperand){0}, names[action], arguments, count);
}

static void lower_save(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand file = wolf_value_operand(lowering, 1);
    if (command->code == WOLF_SAVE_OR_LOAD) {
        DO("host", text_of(lowering, wolf_number(command, 0) ? "load" : "save"), file);
        return;
    }
    IrOperand address =
        wolf_number(command, 3) ? wolf_operand(lowering, 2) : ir_integer(wolf_number(command, 2));
    if (command->code == WOLF_WRITE_SAVE) {
        DO("host", text_of(lowering, "write-save"), file, address, wolf_value_operand(lowering, 0));
        return;
    }
    WolfVariable target = wolf_variable(lowering, 0, false);
    wolf_write(lowering, &target, VALUE_FROM("host", text_of(lowering, "read-save"), file, address));
}

void wolf_lower_game_command(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    int32_t code = command->code;
    bool of_basic_keys = command->number_count == 1 && !BITS(WOLF_KEY_SET_DEVICE);
    if (code == WOLF_MESSAGE || code == WOLF_DEBUG)
        DO(code == WOLF_MESSAGE ? "message" : "debug",
           wolf_template(lowering, wolf_string(command, 0), WOLF_TO_SHOW));
    else if (code == WOLF_READ_KEY)
        lower_key(lowering);
    else if ((code == WOLF_BAN_KEYS || code == WOLF_PRESS_KEY) && of_basic_keys)
        DO(code == WOLF_BAN_KEYS ? "ban-keys" : "press-keys", ir_integer(BITS(WOLF_KEY_SET_KEYS)),
           ir_integer(BITS(WOLF_KEY_SET_LEVEL)));
    else if (code == WOLF_QUERY)
        lower_query(lowering);
    else if (code == WOLF_TRANSFER)
        lower_transfer(lowering);
    else if (code == WOLF_MOVE)
        lower_move(lowering);
    else if (code == WOLF_PICTURE)
        lower_picture(lowering);
    else if (code >= WOLF_SAVE_OR_LOAD && code <= WOLF_WRITE_SAVE)
        lower_save(lowering);
    else if (code != WOLF_CLEAR_DEBUG)
        lower_by_table(lowering);
    if (code != WOLF_READ_KEY && wolf_command_waits(lowering->project, command))
        lowering->waited_at = ++lowering->clock;
}
