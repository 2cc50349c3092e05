/* The commands to the game: animation, threads and effects. */
#include "frontend/cob/read/parser.h"

/* What follows a command's own words. */
typedef enum Form {
    FORM_VALUE,       /* e */
    FORM_VALUE_TO,    /* e "to" e */
    FORM_PIECE,       /* piece */
    FORM_PIECE_VALUE, /* piece clause e */
    FORM_VALUE_PIECE, /* e clause piece */
    FORM_AXIS,        /* piece clause axis, and more for some */
    FORM_CALL,
    FORM_SOUND
} Form;

typedef struct Command {
    BosWord words[3]; /* joined by '-' */
    CobOpcode opcode;
    Form form;
    BosWord clause;
} Command;

/* The commonest come first, and a longer spelling before its own beginning. */
static const Command commands[] = {
    {{WORD_TURN}, COB_TURN, FORM_AXIS, WORD_TO},
    {{WORD_MOVE}, COB_MOVE, FORM_AXIS, WORD_TO},
    {{WORD_EXPLODE}, COB_EXPLODE, FORM_PIECE_VALUE, WORD_TYPE},
    {{WORD_SLEEP}, COB_SLEEP, FORM_VALUE, WORD_NONE},
    {{WORD_HIDE}, COB_HIDE, FORM_PIECE, WORD_NONE},
    {{WORD_SHOW}, COB_SHOW, FORM_PIECE, WORD_NONE},
    {{WORD_EMIT, WORD_SFX}, COB_EMIT_SFX, FORM_VALUE_PIECE, WORD_FROM},
    {{WORD_WAIT, WORD_FOR, WORD_TURN}, COB_WAIT_TURN, FORM_AXIS, WORD_AROUND},
    {{WORD_WAIT, WORD_FOR, WORD_MOVE}, COB_WAIT_MOVE, FORM_AXIS, WORD_ALONG},
    {{WORD_START, WORD_SCRIPT}, COB_START, FORM_CALL, WORD_NONE},
    {{WORD_CALL, WORD_SCRIPT}, COB_CALL, FORM_CALL, WORD_NONE},
    {{WORD_SIGNAL}, COB_SIGNAL, FORM_VALUE, WORD_NONE},
    {{WORD_SET, WORD_SIGNAL, WORD_MASK}, COB_SET_MASK, FORM_VALUE, WORD_NONE},
    {{WORD_SET}, COB_SET, FORM_VALUE_TO, WORD_TO},
    {{WORD_SPIN}, COB_SPIN, FORM_AXIS, WORD_AROUND},
    {{WORD_STOP, WORD_SPIN}, COB_STOP_SPIN, FORM_AXIS, WORD_AROUND},
    {{WORD_CACHE}, COB_CACHE, FORM_PIECE, WORD_NONE},
    {{WORD_SHADE}, COB_SHADE, FORM_PIECE, WORD_NONE},
    {{WORD_DONT, WORD_CACHE}, COB_DONT_CACHE, FORM_PIECE, WORD_NONE},
    {{WORD_DONT, WORD_SHADE}, COB_DONT_SHADE, FORM_PIECE, WORD_NONE},
    {{WORD_DONT, WORD_SHADOW}, COB_DONT_SHADOW, FORM_PIECE, WORD_NONE},
    {{WORD_ATTACH, WORD_UNIT}, COB_ATTACH, FORM_VALUE_TO, WORD_TO},
    {{WORD_DROP, WORD_UNIT}, COB_DROP, FORM_VALUE, WORD_NONE},
    {{WORD_PLAY, WORD_SOUND}, COB_PLAY_SOUND, FORM_SOUND, WORD_NONE},
};

static const Command *match_command(BosParser *parser)
{
    BosWord word = bos_word(parser->at);
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
        const BosToken *at = parser->at + 1;
        bool same = word == command->words[0];
        for (size_t i = 1; same && i < COUNT_OF(command->words) && command->words[i]; i++) {
            same = at->kind == '-' && bos_word(at + 1) == command->words[i];
            at += same ? 2 : 0;
        }
        if (same) {
            parser->at = at;
            return command;
        }
    }
    return NULL;
}

void bos_offer_commands(Suggestion *suggestion)
{
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        suggestion_offer(suggestion, slice_of(cob_opcodes[command->opcode].spelling));
}

bool bos_is_command(CobOpcode opcode)
{
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        if (command->opcode == opcode)
            return true;
    return false;
}

/* A piece or a script. The instruction stands at the name, for a message about that. */
static bool parse_name(BosParser *parser, CobInstruction *instruction, const char *what)
{
    const BosToken *name = bos_expect_name(parser, what);
    if (name) {
        instruction->first = (int32_t)name->symbol->index;
        instruction->spot = name->spot;
        UseKind use = instruction->opcode == COB_CALL    ? USE_CALL
                      : instruction->opcode == COB_START ? USE_FIRE
                                                         : USE_READ;
        BOS_INDEX(parser->file, name, name, use == USE_READ ? SYMBOL_PIECE : SYMBOL_ROUTINE, use);
    }
    return name != NULL;
}

static bool parse_piece(BosParser *parser, CobInstruction *instruction)
{
    return parse_name(parser, instruction, "a piece's name");
}

static bool parse_axis(BosParser *parser, BosAxis *axis)
{
    const BosToken *at = parser->at;
    BosWord letter = bos_word(at);
    if (letter < WORD_X || letter > WORD_Z || at[1].kind != '-' || bos_word(at + 2) != WORD_AXIS)
        return bos_expected(parser, "x-axis, y-axis or z-axis");
    *axis = parser->axes[letter - WORD_X];
    parser->at += 3;
    return true;
}

static void reverse(CobInstruction *code, uint32_t start, uint32_t end)
{
    for (; start + 1 < end; start++, end--) {
        CobInstruction first = code[start];
        code[start] = code[end - 1];
        code[end - 1] = first;
    }
}

/* Parses a value that the engine wants pushed before the one whose code begins at `start`. With `optional`
 * as its word, it is 0 where that is missing. */
static bool parse_earlier_value(BosParser *parser, uint32_t start, BosWord optional)
{
    CobFile *file = parser->file;
    uint32_t middle = file->code.count;
    if (optional && !bos_match_word(parser, optional))
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, parser->at->spot);
    else if (!bos_parse_expression(parser))
        return false;
    reverse(file->code.items, start, middle);
    reverse(file->code.items, middle, file->code.count);
    reverse(file->code.items, start, file->code.count);
    return true;
}

static bool parse_signed_value(BosParser *parser, bool negated)
{
    CobSpot spot = parser->at->spot;
    if (!bos_parse_expression(parser))
        return false;
    if (negated) {
        bos_emit(parser, COB_PUSH_CONSTANT, -1, 0, spot);
        bos_emit(parser, COB_MULTIPLY, 0, 0, spot);
    }
    return true;
}

/* The axis, and what follows it. */
static bool parse_motion(BosParser *parser, CobInstruction *instruction)
{
    BosAxis axis = {0};
    if (!parse_axis(parser, &axis))
        return false;
    instruction->second = axis.axis;
    uint32_t start = parser->file->code.count;
    if (instruction->opcode == COB_SPIN)
        return bos_expect_word(parser, WORD_SPEED) && parse_signed_value(parser, axis.negates_turns) &&
               parse_earlier_value(parser, start, WORD_ACCELERATE);
    if (instruction->opcode == COB_STOP_SPIN)
        return parse_earlier_value(parser, start, WORD_DECELERATE);
    if (instruction->opcode != COB_MOVE && instruction->opcode != COB_TURN)
        return true;
    if (!parse_signed_value(parser,
                            instruction->opcode == COB_MOVE ? axis.negates_moves : axis.negates_turns))
        return false;
    if (bos_match_word(parser, WORD_SPEED))
        return parse_earlier_value(parser, start, WORD_NONE);
    instruction->opcode = instruction->opcode == COB_MOVE ? COB_MOVE_NOW : COB_TURN_NOW;
    return bos_match_word(parser, WORD_NOW) || bos_expected(parser, "'speed' or 'now'");
}

/* call = name "(" [expression {"," expression}] ")" */
static bool parse_call(BosParser *parser, CobInstruction *instruction)
{
    if (!parse_name(parser, instruction, "a script's name") || !bos_expect(parser, '('))
        return false;
    if (bos_match(parser, ')'))
        return true;
    do {
        if (instruction->second++ == COB_MOST_LOCALS)
            return cob_report(parser->file, SEVERITY_ERROR, "cob-limit", parser->at->spot,
                              "there are more arguments than the limit of %d", COB_MOST_LOCALS);
        if (!bos_parse_expression(parser))
            return false;
    } while (bos_match(parser, ','));
    return bos_expect(parser, ')');
}

static int32_t add_sound(BosParser *parser, Slice name)
{
    bool added;
    MapEntry *entry = map_add(parser->heap, &parser->sounds, name, &added);
    if (added)
        VECTOR_PUSH(parser->heap, &parser->file->sounds, entry->key);
    return (int32_t)map_index(&parser->sounds, entry);
}

/* sounds = "sound" name {"," name} ";" */
bool bos_parse_sounds(BosParser *parser)
{
    do {
        const BosToken *name = bos_expect_new_name(parser, "a sound's name");
        if (!name)
            return false;
        BOS_INDEX(parser->file, name, name, SYMBOL_DATA, USE_DEFINE);
        name->symbol->folded->sound = 1 + (uint32_t)add_sound(parser, name->symbol->text);
    } while (bos_match(parser, ','));
    return bos_expect(parser, ';');
}

/* sound = "(" string "," expression ")" | name expression */
static bool parse_sound(BosParser *parser, CobInstruction *instruction)
{
    if (parser->at->kind == TOKEN_NAME) {
        const BosToken *name = bos_take_name(parser, false);
        BOS_INDEX(parser->file, name, name, SYMBOL_DATA, USE_READ);
        instruction->first = (int32_t)name->symbol->folded->sound - 1;
        if (instruction->first < 0 && !parser->file->lacks_header)
            return cob_report(parser->file, SEVERITY_ERROR, "cob-unknown-name", name->spot,
                              "'%.*s' is not a sound; declare it above with 'sound', or write "
                              "play-sound(\"name\", priority)",
                              SLICE_FORMAT(name->symbol->text));
        return bos_parse_expression(parser);
    }
    if (!bos_expect(parser, '('))
        return false;
    const BosToken *token = parser->at;
    if (token->kind != TOKEN_STRING || token->length < 2 || token->text[token->length - 1] != '"')
        return bos_expected(parser, "a sound's name between double quotes");
    BOS_INDEX(parser->file, sound, token);
    parser->at++;
    instruction->first = add_sound(parser, (Slice){token->text + 1, token->length - 2});
    return bos_expect(parser, ',') && bos_parse_expression(parser) && bos_expect(parser, ')');
}

static bool parse_form(BosParser *parser, const Command *command, CobInstruction *instruction)
{
    BosWord clause = command->clause;
    switch (command->form) {
    case FORM_VALUE:
        return bos_parse_expression(parser);
    case FORM_VALUE_TO:
        if (command->opcode == COB_SET)
            bos_skip_unit_value(parser);
        return bos_parse_expression(parser) && bos_expect_word(parser, clause) &&
               bos_parse_expression(parser);
    case FORM_PIECE:
        return parse_piece(parser, instruction);
    case FORM_PIECE_VALUE:
        return parse_piece(parser, instruction) && bos_expect_word(parser, clause) &&
               bos_parse_expression(parser);
    case FORM_VALUE_PIECE:
        return bos_parse_expression(parser) && bos_expect_word(parser, clause) &&
               parse_piece(parser, instruction);
    case FORM_AXIS:
        return parse_piece(parser, instruction) && bos_expect_word(parser, clause) &&
               parse_motion(parser, instruction);
    case FORM_CALL:
        return parse_call(parser, instruction);
    default:
        return parse_sound(parser, instruction);
    }
}

bool bos_parse_command(BosParser *parser, bool *good)
{
    CobSpot spot = parser->at->spot;
    const Command *command = match_command(parser);
    if (!command)
        return false;
    spot = cob_spot_through(spot, parser->at[-1].spot);
    BOS_INDEX(parser->file, command, command->opcode, spot);
    CobInstruction instruction = {.opcode = command->opcode, .spot = spot};
    *good = parse_form(parser, command, &instruction);
    /* The engines pop a third value, which means nothing. */
    if (instruction.opcode == COB_ATTACH)
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, spot);
    /* Spring would end the thread at dont-shadow, and ignores dont-shade. */
    if (instruction.opcode == COB_DONT_SHADOW && parser->file->engine == COB_SPRING)
        instruction.opcode = COB_DONT_SHADE;
    if (*good)
        VECTOR_PUSH(parser->heap, &parser->file->code, instruction);
    return true;
}
