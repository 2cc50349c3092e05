/* The model's part of a snapshot. One walk serves both directions. */
#include "runtime/wolf/model/model.h"

enum {
    MODEL_VERSION = 1
};

typedef struct Passage {
    WolfState *state;
    SnapshotWriter *writer; /* one of the two is NULL */
    SnapshotReader *reader;
} Passage;

static bool require(Passage *passage, bool condition)
{
    return !passage->reader || reader_require(&passage->reader->bytes, condition);
}

/* Anything that is made of int32_t alone. */
static void pass_numbers(Passage *passage, void *object, size_t size)
{
    for (char *at = object; size >= sizeof(int32_t); at += sizeof(int32_t), size -= sizeof(int32_t)) {
        int32_t number;
        memcpy(&number, at, sizeof number);
        if (passage->writer)
            write_signed(&passage->writer->bytes, number);
        else
            number = read_integer(&passage->reader->bytes);
        memcpy(at, &number, sizeof number);
    }
}

#define PASS(passage, object) pass_numbers(passage, &(object), sizeof(object))

/* Gives the vector's items, which when reading are new and zeroed. */
static void *pass_count(Passage *passage, void *items, uint32_t *count, uint32_t *capacity, size_t size)
{
    if (passage->writer) {
        write_unsigned(&passage->writer->bytes, *count);
        return items;
    }
    Heap *heap = passage->state->vm->heap;
    heap_free(heap, items, *capacity * size);
    *count = *capacity = 0;
    uint32_t wanted = read_count(&passage->reader->bytes);
    items = wanted ? heap_allocate_zeroed(heap, wanted, size) : NULL;
    *count = *capacity = wanted;
    return items;
}

#define PASS_COUNT(passage, vector) \
    ((vector)->items = pass_count(passage, (vector)->items, &(vector)->count, &(vector)->capacity, \
                                  sizeof *(vector)->items))
#define PASS_VECTOR(passage, vector) \
    (PASS_COUNT(passage, vector), \
     pass_numbers(passage, (vector)->items, (vector)->count * sizeof *(vector)->items))

static void pass_runner(Passage *passage, WolfRunner *runner)
{
    PASS(passage, runner->at);
    if (passage->writer)
        snapshot_write_task(passage->writer, runner->task);
    else
        runner->task = snapshot_read_task(passage->reader, passage->state->model->prepared->group);
}

static void pass_map(Passage *passage)
{
    WolfState *state = passage->state;
    if (passage->reader) {
        WolfClock clock = state->clock;
        wolf_enter_map(state, clock.map);
        require(passage, state->clock.map == clock.map);
        state->clock.tileset = clock.tileset;
    }
    VECTOR_EACH (WolfCharacter, character, &state->characters) {
        WolfFigure *figure = &character->figure;
        PASS(passage, *figure);
        wolf_place(figure, figure->x, figure->y);
        pass_runner(passage, &character->runner);
    }
    PASS_VECTOR(passage, &state->tiles);
    PASS_VECTOR(passage, &state->passage);
}

static void pass_pictures(Passage *passage)
{
    WolfState *state = passage->state;
    PASS_COUNT(passage, &state->pictures);
    VECTOR_EACH (WolfPicture, picture, &state->pictures) {
        PASS(passage, picture->at);
        require(passage, picture == state->pictures.items || picture[-1].at.number < picture->at.number);
        if (passage->writer)
            snapshot_write_value(passage->writer, picture->text);
        else
            picture->text = snapshot_read_value(passage->reader);
    }
}

static void pass_model(Passage *passage)
{
    WolfState *state = passage->state;
    WolfClock *clock = &state->clock;
    int32_t version = MODEL_VERSION;
    PASS(passage, version);
    PASS(passage, *clock);
    require(passage, version == MODEL_VERSION && (uint32_t)clock->phase <= WOLF_COMMON_PHASE &&
                         clock->frame >= 0 && clock->commands >= 0 && clock->commands < INT32_MAX &&
                         clock->subject >= WOLF_NONE && clock->subject < (int64_t)state->game->events.count);
    pass_runner(passage, &state->main);
    for (uint32_t i = 0; i < state->program->parallel.count; i++)
        pass_runner(passage, &state->parallel[i]);
    PASS_VECTOR(passage, &state->pending);
    require(passage, state->pending.count <= WOLF_MOST_PENDING);
    if (passage->writer)
        snapshot_write_table(passage->writer, &state->inputs);
    else
        snapshot_read_table(passage->reader, &state->inputs);
    PASS(passage, state->keys);
    PASS_VECTOR(passage, &state->presses);
    PASS(passage, state->choice);
    PASS(passage, state->row_counts);
    for (int type = 0; type < WOLF_MOST_TYPES; type++)
        require(passage, (uint32_t)state->row_counts[type] <= WOLF_MOST_ROWS);
    pass_map(passage);
    pass_pictures(passage);
}

void wolf_save(Model *model, SnapshotWriter *writer)
{
    pass_model(&(Passage){.state = model->state, .writer = writer});
}

void wolf_load(Model *model, SnapshotReader *reader)
{
    WolfState *state = model->state;
    memset(state->directories, 0, sizeof state->directories);
    state->arrays = 0;
    pass_model(&(Passage){.state = state, .reader = reader});
}
