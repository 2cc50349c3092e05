/* The model in a snapshot of version 1. */
#include "runtime/wolf/model/model.h"

enum {
    MODEL_VERSION = 1,
    STORED_TYPES = 100
};

static void read_each(Reader *bytes, int32_t *const *places)
{
    for (; *places; places++)
        **places = read_integer(bytes);
}

#define READ(bytes, ...) read_each(bytes, (int32_t *const[]){__VA_ARGS__, NULL})

static WolfStart read_start(Reader *bytes)
{
    WolfStart start = {0};
    READ(bytes, &start.function, &start.caller, &start.requested);
    return start;
}

static void read_runner(SnapshotReader *reader, const WolfState *state, WolfRunner *runner)
{
    Reader *bytes = &reader->bytes;
    runner->at.start = read_start(bytes);
    READ(bytes, &runner->at.wait, &runner->at.frames);
    runner->task = snapshot_read_task(reader, state->model->prepared->group);
}

static void read_input(Reader *bytes, WolfState *state)
{
    WolfKeys *keys = &state->keys;
    READ(bytes, &keys->pressed, &keys->released, &keys->from_queue, &keys->next, &keys->taken, &keys->spent,
         &keys->listened, &keys->asked, &keys->unseen_for, &keys->automatic, &keys->no_moving,
         &keys->no_input);
    EACH_STORED (bytes) {
        WolfPress press = {0};
        READ(bytes, &press.key, &press.times);
        VECTOR_PUSH(state->vm->heap, &state->presses, press);
    }
    READ(bytes, &state->choice.open, &state->choice.stopped, &state->choice.cursor, &state->choice.offered);
}

static void read_walk(Reader *bytes, WolfWalk *walk)
{
    READ(bytes, &walk->route, &walk->step, &walk->event, &walk->caller);
}

static void read_map(SnapshotReader *reader, WolfState *state)
{
    Reader *bytes = &reader->bytes;
    reader_require(bytes, wolf_restore_map(state));
    VECTOR_EACH (WolfCharacter, character, &state->characters) {
        WolfFigure *figure = &character->figure;
        READ(bytes, &figure->x, &figure->y, &figure->direction, &figure->page, &figure->erased,
             &figure->visible, &figure->moving, &figure->resting, &figure->speed, &figure->frequency,
             &figure->options, &figure->whole_steps, &figure->opacity, &figure->height, &figure->shadow,
             &figure->pattern, &figure->offset_x, &figure->offset_y, &figure->touches);
        read_walk(bytes, &figure->own);
        read_walk(bytes, &figure->forced);
        read_runner(reader, state, &character->runner);
    }
    EACH_STORED (bytes)
        VECTOR_PUSH(state->vm->heap, &state->tiles, read_integer(bytes));
    EACH_STORED (bytes)
        VECTOR_PUSH(state->vm->heap, &state->passage, read_integer(bytes));
}

static WolfPicture read_picture(SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    WolfPicture picture = {0};
    READ(bytes, &picture.at.number, &picture.at.source, &picture.at.x, &picture.at.y, &picture.at.pattern,
         &picture.at.opacity, &picture.at.angle, &picture.at.zoom_x, &picture.at.zoom_y, &picture.at.width,
         &picture.at.height, &picture.at.colour[0], &picture.at.colour[1], &picture.at.colour[2]);
    picture.text = snapshot_read_value(reader);
    return picture;
}

void wolf_load_version1(Model *model, SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    WolfState *state = model->state;
    WolfClock *clock = &state->clock;
    reader_require(bytes, read_integer(bytes) == MODEL_VERSION);
    READ(bytes, &clock->frame, &clock->begun, &clock->started, &clock->over, &clock->phase, &clock->cursor,
         &clock->frames_due, &clock->commands, &clock->main_ran, &clock->main_polled, &clock->stalled_for,
         &clock->subject, &clock->others_move, &clock->map, &clock->tileset);
    read_runner(reader, state, &state->main);
    for (uint32_t i = 0; i < state->program->parallel.count; i++)
        read_runner(reader, state, &state->parallel[i]);
    EACH_STORED (bytes)
        VECTOR_PUSH(model->heap, &state->pending, read_start(bytes));
    snapshot_read_table(reader, &state->inputs);
    read_input(bytes, state);
    for (int type = 0; type < STORED_TYPES; type++)
        state->row_counts[type] = read_integer(bytes);
    read_map(reader, state);
    EACH_STORED (bytes)
        VECTOR_PUSH(model->heap, &state->pictures, read_picture(reader));
    reader_require(bytes, wolf_finish_restoring(state));
}
