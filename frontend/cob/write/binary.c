/* Writing a .cob, in Scriptor's order: header, code, entries, tables of names, strings. */
#include "frontend/cob/format.h"

typedef struct Output {
    char *bytes;
    uint32_t words, strings; /* where the next of each goes */
} Output;

static void put_word(Output *output, uint32_t word)
{
    const uint8_t bytes[COB_WORD] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                                     (uint8_t)(word >> 24)};
    memcpy(output->bytes + output->words, bytes, COB_WORD);
    output->words += COB_WORD;
}

static void put_name(Output *output, Slice name)
{
    put_word(output, output->strings);
    memcpy(output->bytes + output->strings, name.bytes, name.length);
    output->strings += (uint32_t)name.length + 1;
}

/* The word at which each instruction starts, and then the length of the code. */
static uint32_t *lay_out_code(const CobFile *file, Heap *heap)
{
    uint32_t *starts = HEAP_ARRAY(heap, uint32_t, (size_t)file->code.count + 1);
    for (uint32_t i = 0; i < file->code.count; i++) {
        const CobInstruction *instruction = &file->code.items[i];
        starts[i + 1] =
            starts[i] + (instruction->opcode == COB_MAKE_LOCALS ? (uint32_t)instruction->first
                                                                : 1 + cob_operand_words(instruction->opcode));
    }
    return starts;
}

static void put_code(Output *output, const CobFile *file, const uint32_t *starts)
{
    VECTOR_EACH (const CobInstruction, instruction, &file->code) {
        CobOpcode opcode = instruction->opcode;
        for (int32_t count = opcode == COB_MAKE_LOCALS ? instruction->first : 1; count > 0; count--)
            put_word(output, cob_opcodes[opcode].word);
        if (cob_operand_words(opcode) > 0)
            put_word(output, cob_is_jump(opcode) ? starts[instruction->first] : (uint32_t)instruction->first);
        if (cob_operand_words(opcode) > 1)
            put_word(output, (uint32_t)instruction->second);
    }
}

static size_t strings_size(const CobFile *file)
{
    size_t size = 0;
    VECTOR_EACH (const CobScript, script, &file->scripts)
        size += script->name.length + 1;
    VECTOR_EACH (const Slice, name, &file->pieces)
        size += name->length + 1;
    VECTOR_EACH (const Slice, name, &file->sounds)
        size += name->length + 1;
    return size;
}

Slice cob_write(const CobFile *file, Heap *heap)
{
    const uint32_t *starts = lay_out_code(file, heap);
    uint32_t header[COB_HEADER_WORDS] = {
        [COB_VERSION] = file->sounds.count ? COB_SOUND_VERSION : COB_PLAIN_VERSION,
        [COB_SCRIPT_COUNT] = file->scripts.count,
        [COB_PIECE_COUNT] = file->pieces.count,
        [COB_CODE_WORDS] = starts[file->code.count],
        [COB_STATIC_COUNT] = file->statics.count,
        [COB_SOUND_COUNT] = file->sounds.count,
    };
    uint64_t words = (uint64_t)COB_HEADER_WORDS + header[COB_CODE_WORDS] + 2 * (uint64_t)file->scripts.count +
                     file->pieces.count + file->sounds.count;
    if (words * COB_WORD + strings_size(file) > INT32_MAX)
        heap_exhaust(heap);
    header[COB_CODE] = cob_header_words(header[COB_VERSION]) * COB_WORD;
    header[COB_ENTRIES] = header[COB_CODE] + header[COB_CODE_WORDS] * COB_WORD;
    header[COB_SCRIPT_NAMES] = header[COB_ENTRIES] + file->scripts.count * COB_WORD;
    header[COB_PIECE_NAMES] = header[COB_SCRIPT_NAMES] + file->scripts.count * COB_WORD;
    header[COB_SOUND_NAMES] = header[COB_PIECE_NAMES] + file->pieces.count * COB_WORD;
    header[COB_STRINGS] = header[COB_SOUND_NAMES] + file->sounds.count * COB_WORD;

    Output output = {HEAP_ARRAY(heap, char, header[COB_STRINGS] + strings_size(file)), 0,
                     header[COB_STRINGS]};
    for (uint32_t i = 0; i < cob_header_words(header[COB_VERSION]); i++)
        put_word(&output, header[i]);
    put_code(&output, file, starts);
    VECTOR_EACH (const CobScript, script, &file->scripts)
        put_word(&output, starts[script->start]);
    VECTOR_EACH (const CobScript, script, &file->scripts)
        put_name(&output, script->name);
    VECTOR_EACH (const Slice, name, &file->pieces)
        put_name(&output, *name);
    VECTOR_EACH (const Slice, name, &file->sounds)
        put_name(&output, *name);
    return (Slice){output.bytes, output.strings};
}
