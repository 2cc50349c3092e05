/* The layout of a .cob file: little-endian words, which start with these. */
#ifndef MODVM_FRONTEND_COB_FORMAT_H
#define MODVM_FRONTEND_COB_FORMAT_H

#include "frontend/cob/script.h"

typedef enum CobHeaderWord {
    COB_VERSION,
    COB_SCRIPT_COUNT,
    COB_PIECE_COUNT,
    COB_CODE_WORDS,
    COB_STATIC_COUNT,
    COB_UNUSED,
    /* Offsets in bytes. A table of names holds such offsets too; entries and jumps count words of code. */
    COB_ENTRIES,
    COB_SCRIPT_NAMES,
    COB_PIECE_NAMES,
    COB_CODE,
    COB_STRINGS,
    /* Version 6 only. */
    COB_SOUND_NAMES,
    COB_SOUND_COUNT,
    COB_HEADER_WORDS
} CobHeaderWord;

enum {
    COB_PLAIN_VERSION = 4,
    COB_SOUND_VERSION = 6,
    COB_WORD = 4
};

static inline uint32_t cob_header_words(uint32_t version)
{
    return version == COB_SOUND_VERSION ? COB_HEADER_WORDS : COB_SOUND_NAMES;
}

/* The words that follow the opcode's own. */
static inline uint32_t cob_operand_words(CobOpcode opcode)
{
    CobOperands operands = cob_opcodes[opcode].operands;
    return (operands != COB_NO_OPERANDS) + (operands == COB_PIECE_AXIS || operands == COB_COUNTED);
}

#endif
