/* The windows, and the statements that need a player. Each is offered to the host first. */
#include "runtime/qsp/model/model.h"

#include "ir/code/arithmetic.h"

enum {
    MOST_MENU_ITEMS = 100,
    /* A script that waits by reading the clock sees it move on a millisecond after so many readings. */
    READINGS_IN_A_MILLISECOND = 100
};

CommandReply qsp_offer(Model *model, const char *name, const Value *arguments, uint32_t count, Value *answer)
{
    *answer = NO_VALUE;
    if (!model->has_host)
        return COMMAND_DECLINED;
    uint32_t arrivals = qsp_state(model)->arrivals;
    CommandReply reply = model_command(model, name, arguments, count, answer);
    if (reply == COMMAND_STOPPED || arrivals == qsp_state(model)->arrivals)
        return reply;
    value_replace(model->heap, answer, vm_unwind(model->vm));
    return COMMAND_STOPPED;
}

/* Offers a command that the model carries out whatever the host does. Gives false if it must not yet. */
static bool announce(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    Value answer;
    CommandReply reply = qsp_offer(model, name, arguments, count, &answer);
    value_release(model->heap, answer);
    return reply != COMMAND_STOPPED;
}

/* Offers a command that only a host can carry out, and gives its answer or nothing. */
static Value ask(Model *model, const char *name, const Value *arguments, uint32_t count)
{
    Value answer;
    if (qsp_offer(model, name, arguments, count, &answer) == COMMAND_DECLINED)
        model_count_unhandled(model, name);
    return answer;
}

/* The string keeps its room, since a cleared window is about to be filled again. */
static Value clear_window(Model *model, bool main)
{
    Value *window = qsp_window_slot(model, main);
    string_reuse(model->heap, window, value_string(*window)->length);
    return NO_VALUE;
}

BUILTIN(qsp_do_clear_main)
{
    return clear_window(model, true);
}

BUILTIN(qsp_do_clear_status)
{
    return clear_window(model, false);
}

BUILTIN(qsp_do_cmdclear)
{
    if (announce(model, "cmdclear", NULL, 0))
        value_replace(model->heap, &qsp_state(model)->input, NO_VALUE);
    return NO_VALUE;
}

BUILTIN(qsp_do_cls)
{
    if (!announce(model, "cmdclear", NULL, 0))
        return NO_VALUE;
    value_replace(model->heap, &qsp_state(model)->input, NO_VALUE);
    qsp_clear_actions(model);
    clear_window(model, true);
    return clear_window(model, false);
}

BUILTIN(qsp_do_user_text)
{
    return value_retain(qsp_value_as(qsp_state(model)->input, QSP_TEXT));
}

static Value show_panel(Model *model, const char *name, QspPanel panel, Value shown)
{
    QspState *state = qsp_state(model);
    if (announce(model, name, (const Value[]){integer_value(value_integer(shown) != 0)}, 1))
        state->hidden_panels =
            value_integer(shown) ? state->hidden_panels & ~panel : state->hidden_panels | panel;
    return NO_VALUE;
}

BUILTIN(qsp_do_showacts)
{
    return show_panel(model, "showacts", QSP_PANEL_ACTIONS, arguments[0]);
}

BUILTIN(qsp_do_showobjs)
{
    return show_panel(model, "showobjs", QSP_PANEL_OBJECTS, arguments[0]);
}

BUILTIN(qsp_do_showstat)
{
    return show_panel(model, "showstat", QSP_PANEL_STATUS, arguments[0]);
}

BUILTIN(qsp_do_showinput)
{
    return show_panel(model, "showinput", QSP_PANEL_INPUT, arguments[0]);
}

BUILTIN(qsp_do_refint)
{
    announce(model, "refint", NULL, 0);
    return NO_VALUE;
}

BUILTIN(qsp_do_msg)
{
    return ask(model, "msg", arguments, count);
}

BUILTIN(qsp_do_exec)
{
    return ask(model, "exec", arguments, count);
}

BUILTIN(qsp_do_view)
{
    return ask(model, "view", arguments, count);
}

BUILTIN(qsp_do_play)
{
    enum {
        LOUDEST = 100
    };
    int32_t volume = qsp_number_or(arguments, count, 1, LOUDEST);
    volume = volume < 0 ? 0 : volume;
    Value sound[] = {arguments[0], integer_value(volume > LOUDEST ? LOUDEST : volume)};
    return qsp_is_blank_text(model, arguments[0]) ? NO_VALUE : ask(model, "play", sound, 2);
}

BUILTIN(qsp_do_close)
{
    return ask(model, "close", arguments, count);
}

BUILTIN(qsp_do_isplay)
{
    Value answer = qsp_is_blank_text(model, arguments[0]) ? NO_VALUE : ask(model, "isplay", arguments, count);
    if (answer == NO_VALUE && model->vm->signal == SIGNAL_NONE && !qsp_is_blank_text(model, arguments[0]))
        model_doubt(model, DOUBT_INVENTED, "isplay", NULL);
    bool playing = value_integer(answer) != 0;
    value_release(model->heap, answer);
    return integer_value(playing);
}

static Value milliseconds(Value value)
{
    return integer_value(value_integer(value) < 0 ? 0 : value_integer(value));
}

BUILTIN(qsp_do_wait)
{
    Value delay = milliseconds(arguments[0]);
    if (announce(model, "wait", &delay, 1))
        qsp_state(model)->clock = wrapping_add(qsp_state(model)->clock, value_integer(delay));
    return NO_VALUE;
}

BUILTIN(qsp_do_settimer)
{
    Value interval = milliseconds(arguments[0]);
    if (announce(model, "settimer", &interval, 1))
        qsp_state(model)->timer_interval = value_integer(interval);
    return NO_VALUE;
}

BUILTIN(qsp_do_msecscount)
{
    QspState *state = qsp_state(model);
    if (++state->clock_readings >= READINGS_IN_A_MILLISECOND) {
        state->clock = wrapping_add(state->clock, 1);
        state->clock_readings = 0;
    }
    return integer_value(state->clock);
}

BUILTIN(qsp_do_input)
{
    Value answer = ask(model, "input", arguments, count);
    Value text = qsp_to_text(model, answer);
    value_release(model->heap, answer);
    return text;
}

typedef struct Menu {
    Table captions; /* after an empty prompt */
    Table locations;
} Menu;

static const uint16_t *last_colon(const uint16_t *start, const uint16_t *end)
{
    while (end > start)
        if (*--end == ':')
            return end;
    return NULL;
}

/* An item is 'caption:location[:picture]', or a tuple of the same. */
static void split_menu_item(Model *model, Value item, Value *caption, Value *location)
{
    const Tuple *tuple = qsp_items(item);
    if (tuple->count >= 2) {
        *caption = qsp_to_text(model, tuple->items[0]);
        *location = qsp_to_text(model, tuple->items[1]);
    }
    if (qsp_is_blank_text(model, item))
        return;
    Units text = value_units(item);
    qsp_charge_scan(model, text.length);
    const uint16_t *last = last_colon(text.units, qsp_end(text));
    if (!last) {
        vm_fail(model->vm, "qsp-missing-colon", "the menu item '%s' has no ':' before its location",
                model_show(model, item));
        return;
    }
    const uint16_t *before = last_colon(text.units, last);
    *caption = string_from_units(model->heap, qsp_between(text.units, before ? before : last));
    *location = string_from_units(model->heap, before ? qsp_between(before + 1, last)
                                                      : qsp_between(last + 1, qsp_end(text)));
}

static void gather_menu(Model *model, Menu *menu, const Table *items, int32_t start, int32_t most)
{
    table_set(model->heap, &menu->captions, 0, empty_string_value());
    for (uint32_t i = start < 0 ? 0 : (uint32_t)start;
         i < items->count && (int32_t)menu->locations.count < most; i++) {
        vm_charge(model->vm, 32);
        Value caption = NO_VALUE;
        Value location = NO_VALUE;
        split_menu_item(model, items->items[i], &caption, &location);
        /* An item that is just ':' ends the menu only in 5.9. */
        bool is_bare = !value_string(caption)->length && !value_string(location)->length;
        if (qsp_state(model)->legacy ? caption == NO_VALUE : is_bare) {
            value_release(model->heap, caption);
            value_release(model->heap, location);
            return;
        }
        table_set(model->heap, &menu->captions, menu->captions.count, caption);
        table_set(model->heap, &menu->locations, menu->locations.count, location);
        if (menu->locations.count > MOST_MENU_ITEMS) {
            vm_fail(model->vm, "qsp-engine-limit", "the engine allows at most %d items in a menu",
                    MOST_MENU_ITEMS);
            return;
        }
    }
}

/* Gives the chosen item's location and number, or nothing. */
BUILTIN(qsp_do_menu)
{
    QspVariable variable;
    if (!qsp_variable_named(model, arguments[0], false, &variable))
        return NO_VALUE;
    Menu menu = {0};
    gather_menu(model, &menu, vm_table(model->vm, variable.texts), qsp_number_or(arguments, count, 1, 0),
                qsp_number_or(arguments, count, 2, MOST_MENU_ITEMS));
    bool shown = menu.locations.count && !qsp_failed(model);
    Value answer = shown ? ask(model, "choose", menu.captions.items, menu.captions.count) : NO_VALUE;
    Value location = table_get(&menu.locations, wrapping_subtract(value_integer(answer), 1));
    Value choice =
        location == NO_VALUE ? NO_VALUE : qsp_make_tuple(model, (const Value[]){location, answer}, 2);
    value_release(model->heap, answer);
    table_clear(model->heap, &menu.captions);
    table_clear(model->heap, &menu.locations);
    return choice;
}

/* Gives the save's name if the host wants the game, and otherwise nothing. */
BUILTIN(qsp_do_savegame)
{
    Value name = qsp_optional_path(model, arguments, count, 0);
    Value answer;
    CommandReply reply = qsp_offer(model, "savegame", &name, 1, &answer);
    value_release(model->heap, answer);
    if (reply == COMMAND_DECLINED)
        model_count_unhandled(model, "savegame");
    return reply == COMMAND_ANSWERED ? value_retain(name) : NO_VALUE;
}

BUILTIN(qsp_do_savedata)
{
    Value save[] = {arguments[0], qsp_write_saved_game(model)};
    announce(model, "savedata", save, 2);
    value_release(model->heap, save[1]);
    return NO_VALUE;
}

/* Gives 1 if the host gave a saved game, which is now in place, and otherwise nothing. */
BUILTIN(qsp_do_opengame)
{
    Value name = qsp_optional_path(model, arguments, count, 0);
    Value data = ask(model, "opengame", &name, 1);
    bool loaded = value_string(data)->length && qsp_read_saved_game(model, data);
    value_release(model->heap, data);
    return loaded ? integer_value(1) : NO_VALUE;
}
