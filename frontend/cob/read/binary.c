/* Reading a .cob. Each script is a source of its own, whose "lines" are its words of code.
 *
 * Only what a script can reach is decoded: Scriptor leaves its name between scripts, and where a script is
 * defined twice, the first jumps into the second. Such borrowed code is copied into the borrower. */
#include "frontend/cob/format.h"
#include "ir/base/stored/bytes.h"

enum {
    LONGEST_NAME = 1024,
    MOST_COPIES = 4, /* of the whole code, in all */
    /* TA dispatches on these bits, and looks at the low three only in a push or a pop. */
    TA_OPCODE_BITS = 0x100FF000,
    TA_KIND_BITS = 7
};

typedef struct Word {
    uint32_t owner;       /* 1 + the last script that starts here, or 0 */
    uint32_t reached;     /* the `end` of the latest script that has an instruction here */
    uint32_t instruction; /* that one's index */
} Word;

typedef struct CobLoader {
    CobFile *file;
    Heap *heap;
    File binary;
    uint32_t header[COB_HEADER_WORDS];
    uint32_t words;
    Word *marks; /* for each word of code, and for its end */
    uint64_t decoded;

    /* The script in hand. */
    uint32_t start, end;
    Indexes pending, borrowed;
} CobLoader;

static bool damaged(CobLoader *loader, const char *what)
{
    CobSpot spot = {.position = compilation_file_position(loader->file->compilation, loader->binary.path)};
    return cob_report(loader->file, SEVERITY_ERROR, "cob-damaged", spot, "this .cob file is damaged: %s",
                      what);
}

static uint32_t word_at(const CobLoader *loader, uint32_t table, uint32_t index)
{
    return word32_at(loader->binary.bytes.bytes + table + (size_t)index * COB_WORD);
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
    /* The words differ in one byte and then in their lowest bits. */
    static const uint8_t by_number[256][TA_KIND_BITS + 1] = {
#define X(name, number, operands, pops, pushes, engines, spelling) \
    [number >> 12 & 0xFF][number & TA_KIND_BITS] = COB_##name,
        COB_OPCODES(X)
#undef X
    };
    CobOpcode opcode = by_number[word >> 12 & 0xFF][word & TA_KIND_BITS];
    return cob_opcodes[opcode].word == word ? opcode : COB_UNKNOWN;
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

/* Whatever lies outside the code is an unknown opcode, at its end. */
static inline __attribute__((always_inline)) CobInstruction decode(const CobLoader *loader, uint32_t at)
{
    uint32_t code = loader->header[COB_CODE];
    CobOpcode opcode =
        at < loader->words ? find_opcode(loader->file, word_at(loader, code, at)) : COB_UNKNOWN;
    uint32_t operands = cob_operand_words(opcode);
    if (operands >= loader->words - at)
        return (CobInstruction){.opcode = COB_UNKNOWN};
    uint32_t first = operands > 0 ? word_at(loader, code, at + 1) : 1;
    uint32_t second = operands > 1 ? word_at(loader, code, at + 2) : 0;
    if (cob_is_jump(opcode) && first > loader->words)
        first = loader->words;
    return (CobInstruction){opcode, (int32_t)first, (int32_t)second, {0}};
}

static void find_reachable(CobLoader *loader)
{
    loader->borrowed.count = 0;
    VECTOR_PUSH(loader->heap, &loader->pending, loader->start);
    while (loader->pending.count) {
        uint32_t at = VECTOR_POP(&loader->pending);
        while (at != loader->end && loader->marks[at].reached != loader->end) {
            CobInstruction instruction = decode(loader, at);
            loader->marks[at].reached = loader->end;
            loader->decoded++;
            if (at < loader->start || at > loader->end)
                VECTOR_PUSH(loader->heap, &loader->borrowed, at);
            if (cob_is_jump(instruction.opcode))
                VECTOR_PUSH(loader->heap, &loader->pending, (uint32_t)instruction.first);
            if (!cob_leaves(loader->file, instruction.opcode))
                at += 1 + cob_operand_words(instruction.opcode);
        }
    }
}

#define NO_WORD UINT32_MAX

/* `due` is the word that the instruction before goes on to, or NO_WORD. Returns the same for this one. */
static uint32_t append(CobLoader *loader, const CobScript *script, uint32_t at, uint32_t due)
{
    CobFile *file = loader->file;
    bool own = at >= loader->start && at < loader->end;
    CobSpot spot = {.position = script->spot.position + (own ? at - loader->start : 0)};
    if (due != NO_WORD && due != at)
        VECTOR_PUSH(loader->heap, &file->code, (CobInstruction){COB_JUMP, (int32_t)due, 0, spot});
    loader->marks[at].instruction = file->code.count;
    if (at == loader->end)
        return NO_WORD;
    CobInstruction instruction = decode(loader, at);
    instruction.spot = spot;
    VECTOR_PUSH(loader->heap, &file->code, instruction);
    return cob_leaves(file, instruction.opcode) ? NO_WORD : at + 1 + cob_operand_words(instruction.opcode);
}

static void decode_script(CobLoader *loader, CobScript *script)
{
    CobFile *file = loader->file;
    IrModule *module = file->compilation->module;
    const char *part = slice_format(loader->heap, "script '%.*s'", SLICE_FORMAT(script->name)).bytes;
    script->spot.position = sources_add_binary(module->heap, &module->sources, loader->binary.path, part,
                                               loader->end - loader->start)
                                ->base;
    script->start = file->code.count;
    find_reachable(loader);
    uint32_t due = NO_WORD;
    for (uint32_t at = loader->start; at < loader->end; at++)
        if (loader->marks[at].reached == loader->end)
            due = append(loader, script, at, due);
    VECTOR_EACH (const uint32_t, at, &loader->borrowed)
        due = append(loader, script, *at, due);
    append(loader, script, loader->end, due);
    script->end = file->code.count;
    CobInstruction *code = file->code.items;
    for (uint32_t at = script->start; at < script->end; at++) {
        if (cob_is_jump(code[at].opcode))
            code[at].first = (int32_t)loader->marks[code[at].first].instruction;
        script->parameters += code[at].opcode == COB_MAKE_LOCALS && at == script->start + script->parameters;
    }
}

static void check_instruction(CobLoader *loader, const CobInstruction *instruction)
{
    CobFile *file = loader->file;
    CobOpcode opcode = instruction->opcode;
    CobOperands operands = cob_opcodes[opcode].operands;
    uint32_t first = (uint32_t)instruction->first, second = (uint32_t)instruction->second;
    const char *fault = NULL;
    if ((operands == COB_PIECE || operands == COB_PIECE_AXIS) && first >= file->pieces.count) {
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

static bool decode_scripts(CobLoader *loader)
{
    CobFile *file = loader->file;
    VECTOR_RESERVE(loader->heap, &file->code, loader->words / 3 * 2);
    for (; loader->start < loader->words; loader->start = loader->end) {
        for (loader->end = loader->start + 1;
             loader->end < loader->words && !loader->marks[loader->end].owner;)
            loader->end++;
        uint32_t owner = loader->marks[loader->start].owner;
        if (owner)
            decode_script(loader, &file->scripts.items[owner - 1]);
        if (loader->decoded > MOST_COPIES * (uint64_t)loader->words)
            return damaged(loader,
                           "its scripts jump into each other, past the limit of four copies of its code");
    }
    VECTOR_EACH (const CobInstruction, instruction, &file->code)
        check_instruction(loader, instruction);
    return file->reports[SEVERITY_ERROR] == 0;
}

static bool read_scripts(CobLoader *loader, const Slices *names)
{
    CobFile *file = loader->file;
    uint32_t entries = loader->header[COB_ENTRIES];
    loader->words = loader->header[COB_CODE_WORDS];
    loader->marks = HEAP_ARRAY(loader->heap, Word, (size_t)loader->words + 1);
    for (uint32_t i = 0; i < names->count; i++) {
        if (word_at(loader, entries, i) > loader->words)
            return damaged(loader, "a script starts past the end of the code");
        loader->marks[word_at(loader, entries, i)].owner = i + 1;
        VECTOR_PUSH(loader->heap, &file->scripts, (CobScript){.name = names->items[i]});
    }
    if (!decode_scripts(loader))
        return false;
    /* Compilers give a script with an empty body no code, so it is the next one by another name. */
    for (uint32_t i = 0; i < names->count; i++) {
        CobScript *script = &file->scripts.items[i];
        uint32_t entry = word_at(loader, entries, i);
        const CobScript *next = &file->scripts.items[loader->marks[entry].owner - 1];
        if (script->start == script->end) {
            script->start = script->end = entry < loader->words ? next->start : file->code.count;
            script->spot = next->spot;
        }
    }
    return true;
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
