/* Defining and expanding macros. */
#include "frontend/cob/read/preprocessor.h"

#define FAULT(preprocessor, spot, ...) \
    cob_report((preprocessor)->file, SEVERITY_ERROR, "cob-macro", spot, __VA_ARGS__)

typedef struct Argument {
    BosTokens written, expanded;
    bool is_expanded;
} Argument;

typedef VECTOR(Argument) Arguments;

/* Numbers the parameters after `open`. Returns the token after them, or NULL. */
static const BosToken *define_parameters(BosPreprocessor *preprocessor, BosMacro *macro, const BosToken *open)
{
    if (open[1].kind == ')')
        return open + 2;
    for (const BosToken *name = open + 1;; name += 2) {
        if (name->kind != TOKEN_NAME || name->symbol->parameter ||
            (name[1].kind != ',' && name[1].kind != ')')) {
            FAULT(preprocessor, name->spot, "a macro's parameters are different names, with commas between%s",
                  name->kind == '.' ? "; '...' is not supported" : "");
            return NULL;
        }
        name->symbol->parameter = ++macro->parameter_count;
        if (name[1].kind == ')')
            return name + 2;
    }
}

static bool define_body(BosPreprocessor *preprocessor, BosMacro *macro, const BosToken *at)
{
    for (; at->kind != TOKEN_END; at++) {
        BosToken token = *at;
        if (!bos_check_length(preprocessor->file, &token))
            return false;
        if (token.kind == TOKEN_NAME && token.symbol->parameter) {
            token.kind = TOKEN_PARAMETER;
            token.length = token.symbol->parameter - 1;
        } else if (token.kind == '#' && at[1].kind == '#' && !at[1].after_blank) {
            if (macro->body.count == 0 || at[2].kind == TOKEN_END || at[2].kind == '#')
                return FAULT(preprocessor, token.spot, "'##' needs something on each side");
            token.kind = TOKEN_PASTE;
            at++;
        }
        VECTOR_PUSH(preprocessor->heap, &macro->body, token);
    }
    return true;
}

void bos_define(BosPreprocessor *preprocessor, const BosToken *line)
{
    if (line->kind != TOKEN_NAME) {
        FAULT(preprocessor, line->spot, "#define needs a name");
        return;
    }
    BosMacro *macro = HEAP_NEW(preprocessor->heap, BosMacro);
    macro->takes_arguments = line[1].kind == '(' && !line[1].after_blank;
    const BosToken *body =
        macro->takes_arguments ? define_parameters(preprocessor, macro, line + 1) : line + 1;
    if (body && define_body(preprocessor, macro, body))
        line->symbol->macro = macro;
    for (uint32_t i = 0; i < macro->parameter_count; i++)
        line[2 + 2 * i].symbol->parameter = 0;
}

static void end_expansion(BosPreprocessor *preprocessor)
{
    BosExpansion ended = VECTOR_POP(&preprocessor->expansions);
    ended.macro->active = false;
    VECTOR_FREE(preprocessor->heap, &ended.tokens);
}

/* The expansion that the next token comes from, or NULL for the files. */
static BosExpansion *current_expansion(BosPreprocessor *preprocessor)
{
    while (preprocessor->expansions.count) {
        BosExpansion *expansion = &VECTOR_LAST(&preprocessor->expansions);
        if (expansion->next < expansion->tokens.count || !expansion->macro)
            return expansion;
        end_expansion(preprocessor);
    }
    return NULL;
}

static BosToken read_token(BosPreprocessor *preprocessor)
{
    BosExpansion *expansion = current_expansion(preprocessor);
    if (!expansion)
        return bos_read_file_token(preprocessor);
    if (expansion->next == expansion->tokens.count || preprocessor->file->abandoned)
        return (BosToken){.kind = TOKEN_END};
    BosToken token = expansion->tokens.items[expansion->next++];
    token.painted |= token.kind == TOKEN_NAME && token.symbol->macro && token.symbol->macro->active;
    return token;
}

static bool bracket_follows(BosPreprocessor *preprocessor)
{
    const BosExpansion *expansion = current_expansion(preprocessor);
    if (!expansion)
        return preprocessor->input.ahead.kind == '(';
    return expansion->next < expansion->tokens.count && expansion->tokens.items[expansion->next].kind == '(';
}

static bool read_arguments(BosPreprocessor *preprocessor, const BosToken *name, const BosMacro *macro,
                           Arguments *arguments, CobSpot *last)
{
    Heap *heap = preprocessor->heap;
    read_token(preprocessor);
    VECTOR_PUSH(heap, arguments, (Argument){0});
    for (uint32_t depth = 0; bos_charge(preprocessor, 1, name->spot);) {
        BosToken token = read_token(preprocessor);
        if (token.kind == TOKEN_END)
            return FAULT(preprocessor, name->spot, "the arguments of '%.*s' are never closed with ')'",
                         SLICE_FORMAT(name->symbol->text));
        *last = token.spot;
        if (token.kind == ')' && depth == 0)
            break;
        depth += (uint32_t)((token.kind == '(') - (token.kind == ')'));
        if (token.kind == ',' && depth == 0)
            VECTOR_PUSH(heap, arguments, (Argument){0});
        else
            VECTOR_PUSH(heap, &VECTOR_LAST(arguments).written, token);
    }
    bool none = macro->parameter_count == 0 && arguments->count == 1 && arguments->items->written.count == 0;
    return none || arguments->count == macro->parameter_count ||
           FAULT(preprocessor, name->spot, "the macro '%.*s' takes %u arguments, not %u",
                 SLICE_FORMAT(name->symbol->text), macro->parameter_count, arguments->count);
}

static BosToken quote(BosPreprocessor *preprocessor, const BosTokens *tokens, CobSpot spot)
{
    Heap *heap = preprocessor->heap;
    Buffer text = {0};
    VECTOR_PUSH(heap, &text, '"');
    VECTOR_EACH (const BosToken, token, tokens) {
        if (token->after_blank && token != tokens->items)
            VECTOR_PUSH(heap, &text, ' ');
        if (bos_charge(preprocessor, token->length, spot))
            buffer_append(heap, &text, bos_token_text(token));
    }
    VECTOR_PUSH(heap, &text, '"');
    BosToken string = {.kind = TOKEN_STRING, .length = text.count, .spot = spot, .text = text.items};
    bos_check_length(preprocessor->file, &string);
    return string;
}

/* Names and numbers join into one token. Marks stay apart, since the parser reads them one by one. */
static bool paste(BosPreprocessor *preprocessor, BosToken *left, const BosToken *right)
{
    if ((left->kind != TOKEN_NAME && left->kind != TOKEN_NUMBER) ||
        (right->kind != TOKEN_NAME && right->kind != TOKEN_NUMBER) ||
        !bos_charge(preprocessor, (uint64_t)left->length + right->length, left->spot))
        return false;
    Buffer text = {0};
    buffer_append(preprocessor->heap, &text, bos_token_text(left));
    buffer_append(preprocessor->heap, &text, bos_token_text(right));
    left->length = text.count;
    left->painted = false;
    if (left->kind == TOKEN_NAME)
        left->symbol = bos_intern(preprocessor->heap, preprocessor->symbols, buffer_slice(&text));
    else
        left->text = text.items;
    return bos_check_length(preprocessor->file, left);
}

static BosTokens argument_tokens(BosPreprocessor *preprocessor, Argument *argument, bool as_written)
{
    if (as_written)
        return argument->written;
    if (!argument->is_expanded)
        argument->expanded =
            bos_expand_tokens(preprocessor, argument->written.items, argument->written.count);
    argument->is_expanded = true;
    return argument->expanded;
}

static BosTokens substitute(BosPreprocessor *preprocessor, const BosMacro *macro, Argument *arguments,
                            uint32_t origin)
{
    BosTokens result = {0};
    const BosToken *body = macro->body.items;
    bool left_is_there = false;
    for (uint32_t i = 0; i < macro->body.count; i++) {
        bool pasted = body[i].kind == TOKEN_PASTE;
        i += pasted;
        BosToken single = body[i];
        single.spot.origin = origin;
        BosTokens piece = {&single, 1, 1};
        uint8_t next = i + 1 < macro->body.count ? body[i + 1].kind : TOKEN_END;
        if (single.kind == '#' && next == TOKEN_PARAMETER && arguments)
            single = quote(preprocessor, &arguments[body[++i].length].written, single.spot);
        else if (single.kind == TOKEN_PARAMETER && arguments)
            piece = argument_tokens(preprocessor, &arguments[single.length], pasted || next == TOKEN_PASTE);
        if (!bos_charge(preprocessor, 1 + (uint64_t)piece.count, single.spot))
            break;
        uint32_t joined =
            pasted && left_is_there && piece.count && paste(preprocessor, &VECTOR_LAST(&result), piece.items);
        for (uint32_t j = joined; j < piece.count; j++)
            VECTOR_PUSH(preprocessor->heap, &result, piece.items[j]);
        left_is_there = piece.count || (pasted && left_is_there);
    }
    return result;
}

static void begin_expansion(BosPreprocessor *preprocessor, const BosToken *name, BosMacro *macro)
{
    Heap *heap = preprocessor->heap;
    Arguments arguments = {0};
    CobSpot last = name->spot;
    if ((!macro->takes_arguments || read_arguments(preprocessor, name, macro, &arguments, &last)) &&
        (macro->body.count || bos_charge(preprocessor, 1, name->spot)) &&
        cob_may_nest(preprocessor->file, preprocessor->expansions.count + 1, name->spot, "macros")) {
        uint32_t origin = bos_add_origin(preprocessor, name->spot, last, name->symbol->text);
        BosExpansion expansion = {substitute(preprocessor, macro, arguments.items, origin), 0, macro};
        VECTOR_PUSH(heap, &preprocessor->expansions, expansion);
        macro->active = true;
    }
    VECTOR_EACH (Argument, argument, &arguments) {
        VECTOR_FREE(heap, &argument->written);
        VECTOR_FREE(heap, &argument->expanded);
    }
    VECTOR_FREE(heap, &arguments);
}

void bos_expand_files(BosPreprocessor *preprocessor, BosTokens *output)
{
    for (;;) {
        if (!preprocessor->expansions.count)
            bos_pass_plain_tokens(preprocessor, output);
        BosToken token =
            preprocessor->expansions.count ? read_token(preprocessor) : bos_read_file_token(preprocessor);
        if (token.kind == TOKEN_END)
            return;
        BosMacro *macro = token.kind == TOKEN_NAME && !token.painted ? token.symbol->macro : NULL;
        if (macro && (!macro->takes_arguments || bracket_follows(preprocessor)))
            begin_expansion(preprocessor, &token, macro);
        else
            VECTOR_PUSH(preprocessor->heap, output, token);
    }
}

BosTokens bos_expand_tokens(BosPreprocessor *preprocessor, const BosToken *tokens, uint32_t count)
{
    BosTokens output = {0};
    uint32_t depth = preprocessor->expansions.count;
    BosExpansion fence = {.tokens = {(BosToken *)tokens, count, count}};
    VECTOR_PUSH(preprocessor->heap, &preprocessor->expansions, fence);
    bos_expand_files(preprocessor, &output);
    preprocessor->expansions.count = depth;
    return output;
}
