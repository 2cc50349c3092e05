#include "runtime/core/build/fingerprint.h"

#include "ir/base/text/path.h"
#include "runtime/core/objects.h"

#include <inttypes.h>
#include <stdlib.h>

/* For each input: its hash, whether the user gave it, and the key of its file's name. 0.1.0 wrote none. */
#define SECTION_INPUTS "inputs"

enum {
    MOST_DOUBTS = 8
};

static uint64_t mix(uint64_t fingerprint, uint64_t hash)
{
    return fingerprint * 31 + hash;
}

static void add_input(Fingerprinting *state, uint64_t hash, bool given, Slice name)
{
    state->fingerprint = mix(state->fingerprint, hash);
    write_word64(&state->inputs, hash);
    write_byte(&state->inputs, given);
    write_slice(&state->inputs, name);
}

static Slice name_key(Heap *heap, const char *path)
{
    return path_key(heap, path_name(slice_of(path)));
}

static FileStatus read_and_hash(void *context, Heap *heap, const char *path, File *file)
{
    Fingerprinting *state = context;
    FileStatus status = state->reader.read(state->reader.context, heap, path, file);
    if (status == FILE_READ)
        add_input(state, hash_bytes(file->bytes.bytes, file->bytes.length),
                  map_find(&state->listed, slice_of(path)) != NULL, name_key(state->inputs.heap, path));
    return status;
}

void fingerprint_begin(Fingerprinting *state, Compilation *compilation)
{
    *state = (Fingerprinting){compilation, compilation->reader, .inputs.heap = compilation->heap};
    VECTOR_EACH (const InputFile, file, &compilation->program->files)
        map_add(compilation->heap, &state->listed, slice_of(file->path), NULL);
    compilation->reader = (FileReader){read_and_hash, state};
}

void fingerprint_end(Fingerprinting *state, const Frontend *frontend)
{
    Compilation *compilation = state->compilation;
    if (!compilation->digest)
        compilation->digest = state->fingerprint;
    for (const Option *option = frontend->options; option && option->name; option++) {
        if (option->use != OPTION_COMPILE || (option->value != OPTION_TEXT && option->value != OPTION_SWITCH))
            continue;
        const char *value;
        for (uint32_t cursor = 0; (value = settings_next(compilation->settings, option->name, &cursor));) {
            uint64_t hash = hash_bytes(option->name, strlen(option->name)) ^ hash_bytes(value, strlen(value));
            add_input(state, hash, true, SLICE(""));
            compilation_digest_number(compilation, (int64_t)hash);
        }
    }
    ir_set_section(compilation->module, SECTION_INPUTS, buffer_slice(&state->inputs.buffer));
    ir_set_section(compilation->module, SECTION_FINGERPRINT,
                   slice_format(compilation->heap, "%016" PRIx64, state->fingerprint));
    ir_set_section(compilation->module, SECTION_DIGEST,
                   slice_format(compilation->heap, "%016" PRIx64, compilation->digest));
}

typedef struct Input {
    uint64_t hash;
    uint32_t number;
    uint32_t source; /* from 1, the first of the stored module's that has its name; or 0 */
    uint32_t doubt;  /* a bit of its own, if 0.1.0 may not have read it; all bits past MOST_DOUBTS */
} Input;

typedef VECTOR(Input) Inputs;

/* A file is in doubt if it has been read before, or if it was neither given nor left its name as a source. */
static Inputs read_inputs(Heap *heap, const IrModule *stored, const IrModule *current)
{
    Map sources = {0};
    Map hashes = {0};
    VECTOR_EACH (Source *const, source, &stored->sources)
        map_add(heap, &sources, name_key(heap, (*source)->path), NULL);
    Inputs inputs = {0};
    uint32_t doubts = 0;
    for (Reader reader = {.data = ir_section(current, SECTION_INPUTS)};
         !reader.failed && reader_remaining(&reader);) {
        Input input = {.hash = read_word64(&reader), .number = inputs.count};
        bool given = read_byte(&reader);
        Slice name = read_slice(&reader);
        const MapEntry *source = map_find(&sources, name);
        input.source = source ? map_index(&sources, source) + 1 : 0;
        const uint64_t identity[] = {input.hash, hash_bytes(name.bytes, name.length)};
        bool is_new;
        map_add(heap, &hashes, MAP_KEY(identity), &is_new);
        if (source ? !is_new : !given)
            input.doubt = doubts < MOST_DOUBTS ? 1U << doubts++ : UINT32_MAX;
        VECTOR_PUSH(heap, &inputs, input);
    }
    return inputs;
}

/* Tries leaving out each choice of the inputs that are in doubt. */
static bool can_give(const Inputs *inputs, uint64_t wanted)
{
    for (uint32_t left_out = 0; left_out < 1U << MOST_DOUBTS; left_out++) {
        uint64_t fingerprint = 0;
        VECTOR_EACH (const Input, input, inputs)
            if (!(input->doubt & left_out))
                fingerprint = mix(fingerprint, input->hash);
        if (fingerprint == wanted)
            return true;
    }
    return false;
}

static int compare_by_source(const void *first, const void *second)
{
    const Input *a = first;
    const Input *b = second;
    return a->source != b->source ? ORDER_OF(a->source, b->source) : ORDER_OF(a->number, b->number);
}

/* The inputs that are no source keep their places. */
static void put_in_stored_order(Heap *heap, Inputs *inputs)
{
    Inputs sorted = {0};
    VECTOR_EACH (const Input, input, inputs)
        if (input->source)
            VECTOR_PUSH(heap, &sorted, *input);
    VECTOR_SORT(&sorted, compare_by_source);
    for (uint32_t i = inputs->count; sorted.count && i-- > 0;)
        if (inputs->items[i].source)
            inputs->items[i] = VECTOR_POP(&sorted);
}

static bool is_released_module(Heap *heap, const IrModule *stored, const IrModule *current)
{
    Slice digits = ir_section(stored, SECTION_FINGERPRINT);
    if (!digits.bytes || ir_section(stored, SECTION_INPUTS).bytes ||
        !ir_section(current, SECTION_INPUTS).bytes || strcmp(stored->dialect, current->dialect) != 0)
        return false;
    uint64_t wanted = strtoull(digits.bytes, NULL, 16);
    Inputs inputs = read_inputs(heap, stored, current);
    if (can_give(&inputs, wanted))
        return true;
    put_in_stored_order(heap, &inputs);
    return can_give(&inputs, wanted);
}

bool fingerprint_is_released_form(Heap *heap, const Program *stored, const Program *current)
{
    for (uint32_t i = 0; stored->codes.count == current->codes.count && i < stored->codes.count; i++)
        if (!is_released_module(heap, stored->codes.items[i]->module, current->codes.items[i]->module))
            return false;
    return stored->codes.count == current->codes.count;
}
