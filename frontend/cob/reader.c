/* Reading a .cob. Each script is a source of its own, whose "lines" are its words of code. */
#include "frontend/cob/format.h"

enum {
    LONGEST_NAME = 1024,
    /* TA dispatches on these bits, and looks at the low three only in a push or a pop. */
    TA_OPCODE_BITS = 0x100FF000,
    TA_KIND_BITS = 7
};

typedef struct CobLoader {
    CobFile *file;
    Heap *heap;
    File binary;
    uint32_t header[COB_HEADER_WORDS];
    uint32_t *at_word; /* for each word of code, and its end: 1 + the instruction that starts there, or 0 */
    uint32_t *owners;  /* likewise, 1 + the last script that starts there */
} CobLoader;

static bool damaged(CobLoader *loader, const char *what)
{
    CobSpot spot = {compilation_file_position(loader->file->compilation, loader->binary.path), 0};
    return cob_report(loader->file, SEVERITY_ERROR, "cob-damaged", spot, "this .cob file is damaged: %s",
                      what);
}

static uint32_t word_at(const CobLoader *loader, uint32_t table, uint32_t index)
{
    const uint8_t *bytes = (const uint8_t *)loader->binary.bytes.bytes + table + (size_t)index * COB_WORD;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool fits(const CobLoader *loader, uint32_t offset, uint32_t words)
{
    return words == 0 || offset + (uint64_t)words * COB_WORD <= loader->binary.bytes.length;
}

static bool read_header(CobLoader *loader)
{
    uint32_t *header = loader->header;
    uint32_t version = fits(loader, 0, 1) ? word_at(loader, 0, COB_VERSION) : COB_PLAIN_VERSION;
    if (version != COB_PLAIN_VERSION && version != COB_SOUND_VERSION)
        return damaged(loader, slice_format(loader->heap, "its version is %u, not 4 or 6", version).bytes);
    if (!fits(loader, 0, cob_header_words(version)))
        return damaged(loader, "it ends within its header");
    for (uint32_t i = 0; i < cob_header_words(version); i++)
        header[i] = word_at(loader, 0, i);
    if (!fits(loader, header[COB_CODE], header[COB_CODE_WORDS]))
        return damaged(loader, "its code goes past the end of the file");
    if (!fits(loader, header[COB_ENTRIES], header[COB_SCRIPT_COUNT]))
        return damaged(loader, "its table of scripts goes past the end of the file");
    if (header[COB_PIECE_COUNT] > COB_MOST_PIECES || header[COB_STATIC_COUNT] > COB_MOST_STATICS)
        return damaged(loader, slice_format(loader->heap, "it passes the limit of %d pieces or %d statics",
                                            COB_MOST_PIECES, COB_MOST_STATICS)
                                   .bytes);
    return true;
}

static bool read_names(CobLoader *loader, CobHeaderWord table, CobHeaderWord count, Slices *names)
{
    Slice bytes = loader->binary.bytes;
    if (!fits(loader, loader->header[table], loader->header[count]))
        return damaged(loader, "a table of names goes past the end of the file");
    for (uint32_t i = 0; i < loader->header[count]; i++) {
        uint32_t offset = word_at(loader, loader->header[table], i);
        size_t room = offset < bytes.length ? bytes.length - offset : 0;
        const char *end =
            room ? memchr(bytes.bytes + offset, 0, room < LONGEST_NAME ? room : LONGEST_NAME) : NULL;
        if (!end)
            return damaged(loader, "a name has no end");
        VECTOR_PUSH(loader->heap, names,
                    cob_show_name(loader->file, slice_between(bytes.bytes + offset, end)));
    }
    return true;
}

static CobOpcode exact_opcode(uint32_t word)
{
    switch (word) {
#define X(name, number, operands, pops, pushes, engines, spelling) \
    case number: \
        return COB_##name;
        COB_OPCODES(X)
#undef X
    default:
        return COB_UNKNOWN;
    }
}

static CobOpcode find_opcode(const CobFile *file, uint32_t word)
{
    CobOpcode opcode = exact_opcode(word);
    if (opcode != COB_UNKNOWN)
        return opcode;
    /* Spring rewrites a call as one of these once it has run, and accepts them in a file. */
    if (file->engine == COB_SPRING)
        return word - cob_opcodes[COB_CALL].word <= 2 ? COB_CALL : COB_UNKNOWN;
    opcode = exact_opcode(word & TA_OPCODE_BITS);
    return opcode != COB_UNKNOWN ? opcode : exact_opcode(word & (TA_OPCODE_BITS | TA_KIND_BITS));
}

/* Decodes up to the next script, and returns the word at which that starts. */
static uint32_t decode_script(CobLoader *loader, CobScript *script, uint32_t start)
{
    CobFile *file = loader->file;
    IrModule *module = file->compilation->module;
    uint32_t end = start + 1, code = loader->header[COB_CODE];
    while (end < loader->header[COB_CODE_WORDS] && !loader->owners[end])
        end++;
    const char *part = slice_format(loader->heap, "script '%.*s'", SLICE_FORMAT(script->name)).bytes;
    Position base =
        sources_add_binary(module->heap, &module->sources, loader->binary.path, part, end - start)->base;
    script->spot.position = base;
    script->start = file->code.count;
    for (uint32_t at = start; at < end;) {
        CobInstruction instruction = {
            find_opcode(file, word_at(loader, code, at)), 1, 0, {base + at - start, 0}};
        if (cob_operand_words(instruction.opcode) >= end - at)
            instruction.opcode = COB_UNKNOWN;
        uint32_t operands = cob_operand_words(instruction.opcode);
        if (operands > 0)
            instruction.first = (int32_t)word_at(loader, code, at + 1);
        if (operands > 1)
            instruction.second = (int32_t)word_at(loader, code, at + 2);
        if (instruction.opcode == COB_MAKE_LOCALS && at == start + script->parameters)
            script->parameters++;
        VECTOR_PUSH(loader->heap, &file->code, instruction);
        loader->at_word[at] = file->code.count;
        at += 1 + operands;
    }
    script->end = file->code.count;
    return end;
}

static void check_instruction(CobLoader *loader, const CobScript *script, CobInstruction *instruction)
{
    CobFile *file = loader->file;
    CobOpcode opcode = instruction->opcode;
    CobOperands operands = cob_opcodes[opcode].operands;
    uint32_t first = (uint32_t)instruction->first, second = (uint32_t)instruction->second;
    const char *fault = NULL;
    if (cob_is_jump(opcode)) {
        uint32_t target = first <= loader->header[COB_CODE_WORDS] ? loader->at_word[first] : 0;
        instruction->first = (int32_t)target - 1;
        if (target <= script->start || target - 1 > script->end)
            fault = "a jump does not lead to an instruction of its own script";
    } else if ((operands == COB_PIECE || operands == COB_PIECE_AXIS) && first >= file->pieces.count) {
        fault = "it names a piece that the file does not have";
    } else if (operands == COB_PIECE_AXIS && second >= COB_AXES) {
        fault = "it names an axis that is not x, y or z";
    } else if ((opcode == COB_PUSH_STATIC || opcode == COB_POP_STATIC) && first >= file->statics.count) {
        fault = "it names a static that the file does not have";
    } else if ((opcode == COB_START || opcode == COB_CALL) && first >= file->scripts.count) {
        fault = "it names a script that the file does not have";
    } else if (opcode == COB_PLAY_SOUND && first >= file->sounds.count) {
        fault = "it names a sound that the file does not have";
    } else if (((opcode == COB_PUSH_LOCAL || opcode == COB_POP_LOCAL) && first >= COB_MOST_LOCALS) ||
               (operands == COB_COUNTED && second > COB_MOST_LOCALS)) {
        fault = slice_format(loader->heap, "it passes the limit of %d locals or arguments", COB_MOST_LOCALS)
                    .bytes;
    }
    if (fault)
        cob_report(file, SEVERITY_ERROR, "cob-damaged", instruction->spot, "this code is damaged: %s", fault);
}

static bool read_scripts(CobLoader *loader, const Slices *names)
{
    CobFile *file = loader->file;
    uint32_t words = loader->header[COB_CODE_WORDS], entries = loader->header[COB_ENTRIES];
    loader->at_word = HEAP_ARRAY(loader->heap, uint32_t, (size_t)words + 1);
    loader->owners = HEAP_ARRAY(loader->heap, uint32_t, (size_t)words + 1);
    for (uint32_t i = 0; i < names->count; i++) {
        if (word_at(loader, entries, i) > words)
            return damaged(loader, "a script starts past the end of the code");
        loader->owners[word_at(loader, entries, i)] = i + 1;
        VECTOR_PUSH(loader->heap, &file->scripts, (CobScript){.name = names->items[i]});
    }
    VECTOR_RESERVE(loader->heap, &file->code, words / 3 * 2);
    for (uint32_t at = 0; at < words;)
        at = loader->owners[at] ? decode_script(loader, &file->scripts.items[loader->owners[at] - 1], at)
                                : at + 1;
    loader->at_word[words] = file->code.count + 1;
    for (uint32_t i = 0; i < file->scripts.count; i++) {
        CobScript *script = &file->scripts.items[i];
        if (script->start == script->end) {
            /* Compilers give a script with an empty body no code, so it is the next one by another name. */
            script->start = script->end = loader->at_word[word_at(loader, entries, i)] - 1;
            script->spot.position = compilation_file_position(file->compilation, loader->binary.path);
        }
        for (uint32_t at = script->start; at < script->end; at++)
            check_instruction(loader, script, &file->code.items[at]);
    }
    return file->reports[SEVERITY_ERROR] == 0;
}

bool cob_read(CobFile *file, File binary)
{
    CobLoader loader = {.file = file, .heap = file->compilation->heap, .binary = binary};
    Slices script_names = {0};
    file->binary = true;
    if (!read_header(&loader) || !read_names(&loader, COB_SCRIPT_NAMES, COB_SCRIPT_COUNT, &script_names) ||
        !read_names(&loader, COB_PIECE_NAMES, COB_PIECE_COUNT, &file->pieces) ||
        !read_names(&loader, COB_SOUND_NAMES, COB_SOUND_COUNT, &file->sounds))
        return false;
    for (uint32_t i = 0; i < loader.header[COB_STATIC_COUNT]; i++)
        VECTOR_PUSH(loader.heap, &file->statics, slice_format(loader.heap, "static%u", i));
    return read_scripts(&loader, &script_names);
}
