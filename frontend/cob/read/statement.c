/* Assignments and control flow. */
#include "frontend/cob/read/parser.h"

/* Adds a jump to the chain that `waiting` heads, and returns the new head. */
static uint32_t emit_jump(BosParser *parser, CobOpcode opcode, uint32_t waiting, CobSpot spot)
{
    bos_emit(parser, opcode, (int32_t)waiting, 0, spot);
    return parser->file->code.count;
}

static void land_jumps(BosParser *parser, uint32_t waiting)
{
    CobFile *file = parser->file;
    while (waiting) {
        CobInstruction *jump = &file->code.items[waiting - 1];
        waiting = (uint32_t)jump->first;
        parser->last_target = file->code.count;
        jump->first = (int32_t)file->code.count;
    }
}

/* assignment = name "=" expression | "++" name | "--" name */
static bool parse_assignment(BosParser *parser)
{
    const BosToken *first = parser->at;
    bool steps = (first->kind == '+' || first->kind == '-') && first[1].kind == first->kind;
    parser->at += steps ? 2 : 0;
    const BosToken *name = bos_expect_name(parser, steps ? "a variable's name" : "a statement");
    if (!name)
        return false;
    if (steps || parser->at->kind == '=')
        BOS_INDEX(parser->file, name, name, SYMBOL_VARIABLE, USE_WRITE);
    if (steps) {
        bos_emit_variable(parser, name, false);
        bos_emit(parser, COB_PUSH_CONSTANT, 1, 0, first->spot);
        bos_emit(parser, first->kind == '+' ? COB_ADD : COB_SUBTRACT, 0, 0, first->spot);
    } else if (!bos_match(parser, '=')) {
        return bos_refuse_statement(parser, first, name->symbol->text);
    } else if (!bos_parse_expression(parser)) {
        return false;
    }
    bos_emit_variable(parser, name, true);
    return true;
}

/* condition = "(" expression ")" */
static bool parse_condition(BosParser *parser)
{
    if (!bos_expect(parser, '(') || !bos_parse_expression(parser) || !bos_expect(parser, ')'))
        return false;
    /* Scriptor lets these pass, so released mods have them. */
    while (bos_match(parser, ')'))
        cob_report(parser->file, SEVERITY_WARNING, "cob-surplus-bracket", parser->at[-1].spot,
                   "this ')' closes nothing");
    return true;
}

/* After a faulty head, its body is still parsed, so that an `else` finds its `if`. */
static void parse_body(BosParser *parser, bool good_head)
{
    if (!good_head)
        bos_recover(parser);
    if (good_head || parser->at->kind == '{')
        bos_parse_statement(parser);
}

/* if = "if" condition statement ["else" statement]; a chain of `else if` does not nest */
static void parse_if(BosParser *parser, CobSpot spot)
{
    uint32_t done = 0;
    BOS_INDEX(parser->file, open, REGION_BRANCH, parser->at - 1);
    for (bool chained = true; chained;) {
        bool good = parse_condition(parser);
        uint32_t otherwise = emit_jump(parser, COB_JUMP_IF_ZERO, 0, spot);
        parse_body(parser, good);
        spot = parser->at->spot;
        bool has_else = bos_match_word(parser, WORD_ELSE);
        if (has_else) {
            done = emit_jump(parser, COB_JUMP, done, spot);
            BOS_INDEX(parser->file, close, parser->at - 2);
            BOS_INDEX(parser->file, open, REGION_BRANCH, parser->at - 1);
        }
        land_jumps(parser, otherwise);
        chained = has_else && bos_match_word(parser, WORD_IF);
        if (has_else && !chained)
            bos_parse_statement(parser);
    }
    land_jumps(parser, done);
    BOS_INDEX(parser->file, close, parser->at - 1);
}

/* The code from `step` on was written before the body and runs after it. */
static void parse_loop_body(BosParser *parser, bool good_head, uint32_t top, uint32_t step, CobSpot spot)
{
    CobFile *file = parser->file;
    uint32_t count = file->code.count - step;
    CobInstruction *moved =
        count ? heap_copy(parser->heap, file->code.items + step, count * sizeof(CobInstruction)) : NULL;
    file->code.count = step;
    BosLoop loop = {.breaks = emit_jump(parser, COB_JUMP_IF_ZERO, 0, spot)}, *outer = parser->loop;
    parser->loop = &loop;
    parse_body(parser, good_head);
    parser->loop = outer;
    land_jumps(parser, loop.continues);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(parser->heap, &file->code, moved[i]);
    bos_emit(parser, COB_JUMP, (int32_t)top, 0, spot);
    land_jumps(parser, loop.breaks);
    BOS_INDEX(file, close, parser->at - 1);
}

/* while = "while" condition statement */
static void parse_while(BosParser *parser, CobSpot spot)
{
    BOS_INDEX(parser->file, open, REGION_LOOP, parser->at - 1);
    uint32_t top = parser->file->code.count;
    bool good = parse_condition(parser);
    parse_loop_body(parser, good, top, parser->file->code.count, spot);
}

/* Goes to the line's last ')', past each ';' that would end any other faulty statement. */
static void skip_head(BosParser *parser)
{
    for (const BosToken *at = parser->at;
         !at->starts_line && at->kind != '{' && at->kind != '}' && at->kind != TOKEN_END; at++)
        if (at->kind == ')')
            parser->at = at;
}

/* for = "for" "(" [assignment] ";" [expression] ";" [assignment [";"]] ")" statement */
static void parse_for(BosParser *parser, CobSpot spot)
{
    BOS_INDEX(parser->file, open, REGION_LOOP, parser->at - 1);
    bool good = bos_expect(parser, '(') && (parser->at->kind == ';' || parse_assignment(parser)) &&
                bos_expect(parser, ';');
    uint32_t top = parser->file->code.count;
    if (good && bos_match(parser, ';'))
        bos_emit(parser, COB_PUSH_CONSTANT, 1, 0, spot);
    else
        good = good && bos_parse_expression(parser) && bos_expect(parser, ';');
    uint32_t step = parser->file->code.count;
    good = good && (parser->at->kind == ')' || parse_assignment(parser));
    if (good && parser->at->kind == ';' && parser->at[1].kind == ')')
        parser->at++;
    good = good && bos_expect(parser, ')');
    if (!good)
        skip_head(parser);
    parse_loop_body(parser, good, top, step, spot);
}

static void parse_block(BosParser *parser, CobSpot open)
{
    while (!bos_match(parser, '}') && !parser->file->abandoned) {
        if (parser->at->kind == TOKEN_END) {
            cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", open, "this '{' is never closed");
            return;
        }
        bos_parse_statement(parser);
    }
}

static bool parse_locals(BosParser *parser)
{
    do {
        const BosToken *name = bos_expect_new_name(parser, "a variable's name");
        if (!name)
            return false;
        bos_declare_local(parser, name, false);
    } while (bos_match(parser, ','));
    return true;
}

static bool parse_return(BosParser *parser, CobSpot spot)
{
    if (parser->at->kind == ';')
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, spot);
    else if (!bos_parse_expression(parser))
        return false;
    bos_emit(parser, COB_RETURN, 0, 0, spot);
    return true;
}

static bool parse_loop_exit(BosParser *parser, BosWord word, CobSpot spot)
{
    if (!parser->loop)
        return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", spot, "this '%s' is in no loop",
                          bos_words[word]);
    uint32_t *waiting = word == WORD_BREAK ? &parser->loop->breaks : &parser->loop->continues;
    *waiting = emit_jump(parser, COB_JUMP, *waiting, spot);
    return true;
}

/* What a ';' ends. Words are not reserved, so `speed = 1` and `turn = 1` are assignments. */
static bool parse_simple_statement(BosParser *parser)
{
    const BosToken *first = parser->at;
    BosWord word = bos_word(first);
    if (!word || first[1].kind == '=')
        return parse_assignment(parser);
    bool good;
    if (bos_parse_command(parser, &good))
        return good;
    if (bos_match_word(parser, WORD_VAR))
        return parse_locals(parser);
    if (bos_match_word(parser, WORD_RETURN))
        return parse_return(parser, first->spot);
    if (bos_match_word(parser, WORD_BREAK) || bos_match_word(parser, WORD_CONTINUE))
        return parse_loop_exit(parser, word, first->spot);
    if (word == WORD_ELSE)
        return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", first->spot, "this 'else' has no 'if'");
    if (word != WORD_GET)
        return parse_assignment(parser);
    good = bos_parse_term(parser);
    bos_emit(parser, COB_DISCARD, 0, 0, first->spot);
    return good;
}

void bos_parse_statement(BosParser *parser)
{
    CobSpot spot = parser->at->spot;
    if (parser->file->lacks_header && bos_skip_lost_statement(parser))
        return;
    /* The braces of a body are part of the level of its `if` or loop. */
    uint32_t level = parser->at->kind != '{' || parser->at[-1].kind != ')';
    if (!cob_may_nest(parser->file, parser->depth + level, spot, "blocks"))
        return;
    parser->depth += level;
    if (bos_match(parser, '{'))
        parse_block(parser, spot);
    else if (bos_match_word(parser, WORD_IF))
        parse_if(parser, spot);
    else if (bos_match_word(parser, WORD_WHILE))
        parse_while(parser, spot);
    else if (bos_match_word(parser, WORD_FOR))
        parse_for(parser, spot);
    else if (!bos_match(parser, ';') && !(parse_simple_statement(parser) && bos_expect(parser, ';')))
        bos_recover(parser);
    parser->depth -= level;
}
