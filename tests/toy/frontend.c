/* Toy's front end: from lines of text to IR. */
#include "frontend/common/index.h"
#include "tests/toy/toy.h"

typedef struct Parser {
    Compilation *compilation;
    const Source *source;
    Slice line;        /* what is left of it */
    IrBuilder builder; /* its function is NULL outside a routine */
    IrOperand numbers; /* the first of n1 to n99 */
    Map routines;      /* to their IrOperand * */
} Parser;

/* Each routine's one parameter, which is its result too. */
#define IT ir_register(IR_CLASS_RAW, 0)

static void complain(Parser *parser, Slice word, const char *wanted)
{
    diagnose_span(&parser->compilation->diagnostics, SEVERITY_ERROR, "toy-syntax",
                  source_span(parser->source, word), "'%.*s' is not %s", SLICE_FORMAT(word), wanted);
}

static Slice take_word(Parser *parser, LexemeKind kind)
{
    Slice line = slice_trim(parser->line);
    const char *blank = slice_find(line, SLICE(" "));
    Slice word = blank ? slice_between(line.bytes, blank) : line;
    parser->line = slice_after(line, word.length);
    index_lexeme(parser->compilation->index, kind, source_span(parser->source, word));
    return word;
}

static uint32_t note_use(Parser *parser, UseKind use, SymbolKind kind, Slice name)
{
    uint32_t symbol = index_symbol(parser->compilation->index, kind, 0, name, name);
    index_use(parser->compilation->index, use, symbol, source_span(parser->source, name));
    return symbol;
}

/* value = "it" | "n" number | number; only the first two can be written */
static IrOperand parse_value(Parser *parser, UseKind use)
{
    bool is_name = !strchr("-0123456789", slice_trim(parser->line).bytes[0]);
    Slice word = take_word(parser, is_name ? LEXEME_NAME : LEXEME_NUMBER);
    int64_t number;
    if (use == USE_READ && slice_to_integer(word, INT32_MIN, INT32_MAX, &number))
        return ir_integer((int32_t)number);
    if (slice_starts_with(word, SLICE("n")) &&
        slice_to_integer(slice_after(word, 1), 1, TOY_VARIABLES, &number)) {
        note_use(parser, use, SYMBOL_VARIABLE, word);
        return ir_item(parser->numbers, (uint32_t)number - 1);
    }
    if (!slice_equal(word, SLICE("it")))
        complain(parser, word, use == USE_READ ? "a number, 'it' or n1 to n99" : "'it' or n1 to n99");
    return IT;
}

static void end_routine(Parser *parser, Position end)
{
    if (!parser->builder.function)
        return;
    IR_EMIT(&parser->builder, IR_RETURN, IT);
    ir_end(&parser->builder);
    parser->builder = (IrBuilder){0};
    index_close(parser->compilation->index, end);
}

/* The first definition of a name counts, and a link's comes before any script's. */
static void begin_routine(Parser *parser, Slice name, uint32_t symbol, Position start)
{
    Compilation *compilation = parser->compilation;
    MapEntry *entry = map_add(compilation->heap, &parser->routines, name, NULL);
    IrOperand function = ir_add_function(compilation->module, entry->pointer ? SLICE("") : name, start);
    end_routine(parser, start);
    index_open(compilation->index, REGION_ROUTINE, symbol, start);
    ir_function(compilation->module, function)->registers[IR_CLASS_RAW] =
        (IrRegisters){.parameters = 1, .results = 1};
    ir_function(compilation->module, function)->routine = !entry->pointer;
    if (!entry->pointer)
        entry->pointer = heap_copy(compilation->heap, &function, sizeof function);
    ir_begin(&parser->builder, compilation->module, function);
}

/* command = "routine" name | ("set" | "add") value value | ("say" | "wait") value | "call" name value */
static void parse_command(Parser *parser)
{
    IrBuilder *builder = &parser->builder;
    Slice verb = take_word(parser, LEXEME_KEYWORD);
    Position position = source_position(parser->source, verb.bytes);
    if (builder->function && !slice_equal(verb, SLICE("routine")))
        ir_command(builder, position);
    if (slice_equal(verb, SLICE("routine"))) {
        Slice name = take_word(parser, LEXEME_NAME);
        begin_routine(parser, name, note_use(parser, USE_DEFINE, SYMBOL_ROUTINE, name), position);
    } else if (!builder->function) {
        complain(parser, verb, "in a routine");
    } else if (slice_equal(verb, SLICE("set")) || slice_equal(verb, SLICE("add"))) {
        IrOperand target = parse_value(parser, USE_WRITE);
        IR_EMIT(builder, IR_ADD, target, verb.bytes[0] == 'a' ? target : ir_integer(0),
                parse_value(parser, USE_READ));
    } else if (slice_equal(verb, SLICE("say")) || slice_equal(verb, SLICE("wait"))) {
        ir_call(builder, ir_import(builder->module, verb.bytes[0] == 's' ? "say" : "wait"), NULL, 0,
                IR_OPERANDS(parse_value(parser, USE_READ)));
    } else if (slice_equal(verb, SLICE("call"))) {
        Slice name = take_word(parser, LEXEME_NAME);
        const MapEntry *callee = map_find(&parser->routines, name);
        note_use(parser, USE_CALL, SYMBOL_ROUTINE, name);
        if (callee)
            ir_call(builder, *(IrOperand *)callee->pointer, IR_OPERANDS(IT),
                    IR_OPERANDS(parse_value(parser, USE_READ)));
        else
            complain(parser, name, "a routine that stands above");
    } else {
        complain(parser, verb, "routine, set, add, say, wait or call");
    }
}

static void parse_file(Parser *parser, const char *path)
{
    File file;
    if (!compilation_read(parser->compilation, path, NO_POSITION, &file) ||
        !(parser->source = compilation_add_text(parser->compilation, file, NULL)))
        return;
    Slice rest = parser->source->text;
    while (rest.length) {
        const char *end = slice_find(rest, SLICE("\n"));
        parser->line = slice_trim(end ? slice_between(rest.bytes, end) : rest);
        rest = slice_after(rest, end ? (size_t)(end + 1 - rest.bytes) : rest.length);
        uint32_t faults = parser->compilation->diagnostics.list.count;
        if (parser->line.length)
            parse_command(parser);
        if (parser->line.length && faults == parser->compilation->diagnostics.list.count)
            complain(parser, slice_trim(parser->line), "part of this command");
    }
    end_routine(parser, source_position(parser->source, rest.bytes));
}

static void compile(Compilation *compilation)
{
    Parser parser = {.compilation = compilation};
    parser.numbers = ir_variable(compilation->module, SLICE("n"), IR_VARIABLE_CELLS, TOY_VARIABLES);
    VECTOR_EACH (const Slice, name, &compilation->foreign) {
        begin_routine(&parser, *name, 0, NO_POSITION);
        ir_call(&parser.builder, ir_import(compilation->module, FOREIGN_BUILTIN), IR_OPERANDS(IT),
                IR_OPERANDS(ir_text(compilation->module, *name), IT));
        end_routine(&parser, NO_POSITION);
    }
    VECTOR_EACH (const InputFile, file, &compilation->program->files)
        parse_file(&parser, file->path);
}

const Frontend toy_frontend = {
    .name = "toy", .endings = (const char *const[]){".toy", NULL}, .compile = compile};
