/* The model in a snapshot. */
#include "runtime/wolf/model/model.h"

bool wolf_restore_map(WolfState *state)
{
    WolfClock clock = state->clock;
    wolf_enter_map(state, clock.map);
    state->clock.tileset = clock.tileset;
    return state->clock.map == clock.map;
}

bool wolf_finish_restoring(WolfState *state)
{
    const WolfClock *clock = &state->clock;
    wolf_forget_handles(state);
    VECTOR_EACH (WolfCharacter, character, &state->characters)
        wolf_place(&character->figure, character->figure.x, character->figure.y);
    wolf_list_places(state);
    bool sound = (uint32_t)clock->phase <= WOLF_COMMON_PHASE && clock->frame >= 0 && clock->commands >= 0 &&
                 clock->commands < INT32_MAX && clock->subject >= WOLF_NONE &&
                 clock->subject < (int64_t)state->game->events.count &&
                 state->pending.count <= WOLF_MOST_PENDING;
    for (int type = 0; type < WOLF_MOST_TYPES; type++)
        sound &= (uint32_t)state->row_counts[type] <= WOLF_MOST_ROWS;
    for (uint32_t i = 1; i < state->pictures.count; i++)
        sound &= state->pictures.items[i - 1].at.number < state->pictures.items[i].at.number;
    return sound;
}

static void walk_clock(Archive *archive, WolfClock *clock)
{
    archive_record(archive, "clock");
    ARCHIVE_FIELD(archive, "frame", clock->frame);
    ARCHIVE_FIELD(archive, "begun", clock->begun);
    ARCHIVE_FIELD(archive, "started", clock->started);
    ARCHIVE_FIELD(archive, "over", clock->over);
    ARCHIVE_FIELD(archive, "phase", clock->phase);
    ARCHIVE_FIELD(archive, "cursor", clock->cursor);
    ARCHIVE_FIELD(archive, "frames-due", clock->frames_due);
    ARCHIVE_FIELD(archive, "commands", clock->commands);
    ARCHIVE_FIELD(archive, "main-ran", clock->main_ran);
    ARCHIVE_FIELD(archive, "main-polled", clock->main_polled);
    ARCHIVE_FIELD(archive, "stalled-for", clock->stalled_for);
    ARCHIVE_FIELD(archive, "subject", clock->subject);
    ARCHIVE_FIELD(archive, "others-move", clock->others_move);
    ARCHIVE_FIELD(archive, "map", clock->map);
    ARCHIVE_FIELD(archive, "tileset", clock->tileset);
    archive_end(archive);
}

static void walk_start(Archive *archive, WolfStart *start)
{
    ARCHIVE_FIELD(archive, "function", start->function);
    ARCHIVE_FIELD(archive, "caller", start->caller);
    ARCHIVE_FIELD(archive, "requested", start->requested);
}

static void walk_runner(Snapshot *snapshot, const WolfState *state, WolfRunner *runner)
{
    Archive *archive = &snapshot->archive;
    snapshot_task(snapshot, "task", &runner->task, state->model->prepared->group);
    walk_start(archive, &runner->at.start);
    ARCHIVE_FIELD(archive, "wait", runner->at.wait);
    ARCHIVE_FIELD(archive, "frames", runner->at.frames);
}

static void walk_input(Archive *archive, WolfState *state)
{
    WolfKeys *keys = &state->keys;
    archive_record(archive, "keys");
    ARCHIVE_FIELD(archive, "pressed", keys->pressed);
    ARCHIVE_FIELD(archive, "released", keys->released);
    ARCHIVE_FIELD(archive, "from-queue", keys->from_queue);
    ARCHIVE_FIELD(archive, "next", keys->next);
    ARCHIVE_FIELD(archive, "taken", keys->taken);
    ARCHIVE_FIELD(archive, "spent", keys->spent);
    ARCHIVE_FIELD(archive, "listened", keys->listened);
    ARCHIVE_FIELD(archive, "asked", keys->asked);
    ARCHIVE_FIELD(archive, "unseen-for", keys->unseen_for);
    ARCHIVE_FIELD(archive, "automatic", keys->automatic);
    ARCHIVE_FIELD(archive, "no-moving", keys->no_moving);
    ARCHIVE_FIELD(archive, "no-input", keys->no_input);
    archive_end(archive);
    ARCHIVE_EACH (archive, "presses", state->vm->heap, WolfPress, press, &state->presses) {
        ARCHIVE_FIELD(archive, "key", press->key);
        ARCHIVE_FIELD(archive, "times", press->times);
    }
    archive_record(archive, "choice");
    ARCHIVE_FIELD(archive, "open", state->choice.open);
    ARCHIVE_FIELD(archive, "stopped", state->choice.stopped);
    ARCHIVE_FIELD(archive, "cursor", state->choice.cursor);
    ARCHIVE_FIELD(archive, "offered", state->choice.offered);
    archive_end(archive);
}

static void walk_route(Archive *archive, const char *name, WolfWalk *walk)
{
    archive_record(archive, name);
    ARCHIVE_FIELD(archive, "route", walk->route);
    ARCHIVE_FIELD(archive, "step", walk->step);
    ARCHIVE_FIELD(archive, "event", walk->event);
    ARCHIVE_FIELD(archive, "caller", walk->caller);
    archive_end(archive);
}

static void walk_figure(Archive *archive, WolfFigure *figure)
{
    ARCHIVE_FIELD(archive, "x", figure->x);
    ARCHIVE_FIELD(archive, "y", figure->y);
    ARCHIVE_FIELD(archive, "direction", figure->direction);
    ARCHIVE_FIELD(archive, "page", figure->page);
    ARCHIVE_FIELD(archive, "erased", figure->erased);
    ARCHIVE_FIELD(archive, "visible", figure->visible);
    ARCHIVE_FIELD(archive, "moving", figure->moving);
    ARCHIVE_FIELD(archive, "resting", figure->resting);
    ARCHIVE_FIELD(archive, "speed", figure->speed);
    ARCHIVE_FIELD(archive, "frequency", figure->frequency);
    ARCHIVE_FIELD(archive, "options", figure->options);
    ARCHIVE_FIELD(archive, "whole-steps", figure->whole_steps);
    ARCHIVE_FIELD(archive, "opacity", figure->opacity);
    ARCHIVE_FIELD(archive, "height", figure->height);
    ARCHIVE_FIELD(archive, "shadow", figure->shadow);
    ARCHIVE_FIELD(archive, "pattern", figure->pattern);
    ARCHIVE_FIELD(archive, "offset-x", figure->offset_x);
    ARCHIVE_FIELD(archive, "offset-y", figure->offset_y);
    ARCHIVE_FIELD(archive, "touches", figure->touches);
    walk_route(archive, "own", &figure->own);
    walk_route(archive, "forced", &figure->forced);
}

static void walk_map(Snapshot *snapshot, WolfState *state)
{
    Archive *archive = &snapshot->archive;
    archive_require(archive, !archive->reading || wolf_restore_map(state));
    ARCHIVE_RECORDS (archive, "characters", i, state->characters.count) {
        if (!archive_require(archive, i < state->characters.count))
            break;
        walk_figure(archive, &state->characters.items[i].figure);
        walk_runner(snapshot, state, &state->characters.items[i].runner);
    }
    ARCHIVE_NUMBERS(archive, "tiles", state->vm->heap, &state->tiles);
    ARCHIVE_NUMBERS(archive, "passage", state->vm->heap, &state->passage);
}

static void walk_picture(Snapshot *snapshot, WolfPicture *picture)
{
    Archive *archive = &snapshot->archive;
    ARCHIVE_FIELD(archive, "number", picture->at.number);
    ARCHIVE_FIELD(archive, "source", picture->at.source);
    ARCHIVE_FIELD(archive, "x", picture->at.x);
    ARCHIVE_FIELD(archive, "y", picture->at.y);
    ARCHIVE_FIELD(archive, "pattern", picture->at.pattern);
    ARCHIVE_FIELD(archive, "opacity", picture->at.opacity);
    ARCHIVE_FIELD(archive, "angle", picture->at.angle);
    ARCHIVE_FIELD(archive, "zoom-x", picture->at.zoom_x);
    ARCHIVE_FIELD(archive, "zoom-y", picture->at.zoom_y);
    ARCHIVE_FIELD(archive, "width", picture->at.width);
    ARCHIVE_FIELD(archive, "height", picture->at.height);
    archive_integers(archive, "colour", picture->at.colour, COUNT_OF(picture->at.colour));
    snapshot_value(snapshot, "text", &picture->text);
}

void wolf_archive(Model *model, Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    WolfState *state = model->state;
    walk_clock(archive, &state->clock);
    archive_record(archive, "main");
    walk_runner(snapshot, state, &state->main);
    archive_end(archive);
    ARCHIVE_RECORDS (archive, "parallel", i, state->program->parallel.count)
        if (archive_require(archive, i < state->program->parallel.count))
            walk_runner(snapshot, state, &state->parallel[i]);
    ARCHIVE_EACH (archive, "pending", model->heap, WolfStart, start, &state->pending)
        walk_start(archive, start);
    snapshot_table(snapshot, "inputs", &state->inputs);
    ARCHIVE_COLUMN(archive, "set-early", i, WOLF_CSELF_COUNT, state->set_early[i]);
    walk_input(archive, state);
    archive_integers(archive, "row-counts", state->row_counts, WOLF_MOST_TYPES);
    walk_map(snapshot, state);
    ARCHIVE_EACH (archive, "pictures", model->heap, WolfPicture, picture, &state->pictures)
        walk_picture(snapshot, picture);
    archive_require(archive, !archive->reading || wolf_finish_restoring(state));
}
