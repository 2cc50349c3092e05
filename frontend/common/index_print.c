/* The index as text. */
#include "frontend/common/index.h"
#include "ir/base/text/text.h"

#define X(name, word) word,
static const char *const symbol_words[] = {SYMBOL_KINDS(X)};
static const char *const use_words[] = {USE_KINDS(X)};
static const char *const lexeme_words[] = {LEXEME_KINDS(X)};
static const char *const region_words[] = {REGION_KINDS(X)};
#undef X

typedef struct Printer {
    Heap *heap;
    Buffer *output;
    const Index *index;
    const Sources *sources;
    Location shown;
} Printer;

#define PRINT(printer, ...) buffer_format((printer)->heap, (printer)->output, __VA_ARGS__)

/* Starts a heading where the position is on another line than the last one. Returns whether it did. */
static bool move_to(Printer *printer, Position position)
{
    Location location = sources_locate(printer->sources, position);
    const Source *source = location.source;
    if (!source || (source == printer->shown.source && location.line == printer->shown.line))
        return false;
    printer->shown = location;
    PRINT(printer, "\n%s%s%s:%u:", source->path, source->part ? ": " : "", source->part ? source->part : "",
          location.line);
    return true;
}

/* As much as lies on the span's first line. */
static void print_span(const Printer *printer, Span span)
{
    Location location = sources_locate(printer->sources, span.start);
    Slice text = location.line_text.bytes ? slice_after(location.line_text, location.offset) : SLICE("");
    text.length = span.end - span.start < text.length ? span.end - span.start : text.length;
    PRINT(printer, "`");
    text_show(printer->heap, printer->output, text, location.source ? location.source->encoding : NULL);
    PRINT(printer, "`");
}

static void print_use(const Printer *printer, const Use *use)
{
    const Symbol *symbol = index_symbol_at(printer->index, use->symbol);
    PRINT(printer, "\n    %s %s %s%s at ", use_words[use->kind], symbol_words[symbol->kind],
          symbol->name.bytes, use->computed ? "..." : "");
    print_span(printer, use->span);
}

static uint32_t line_of(const Printer *printer, Position position)
{
    return sources_locate(printer->sources, position).line;
}

void index_print(Heap *heap, Buffer *output, const Index *index, const Sources *sources)
{
    Printer *printer = &(Printer){heap, output, index, sources, {0}};
    PRINT(printer, "lexemes");
    VECTOR_EACH (const Lexeme, lexeme, &index->lexemes) {
        move_to(printer, lexeme->span.start);
        PRINT(printer, " %s", lexeme_words[lexeme->kind]);
        print_span(printer, lexeme->span);
    }
    PRINT(printer, "\n\nuses");
    printer->shown = (Location){0};
    VECTOR_EACH (const Use, use, &index->uses) {
        move_to(printer, use->span.start);
        print_use(printer, use);
    }
    PRINT(printer, "\n\nregions\n");
    VECTOR_EACH (const Region, region, &index->regions) {
        PRINT(printer, "%u: %s, lines %u to %u", (uint32_t)(region - index->regions.items) + 1,
              region_words[region->kind], line_of(printer, region->span.start),
              line_of(printer, region->span.end - (region->span.end > region->span.start)));
        if (region->parent)
            PRINT(printer, ", in %u", region->parent);
        PRINT(printer, "%s%s\n", region->symbol ? ", of " : "",
              region->symbol ? index_symbol_at(index, region->symbol)->name.bytes : "");
    }
    PRINT(printer, "\nsymbols\n");
    VECTOR_EACH (const Symbol, symbol, &index->symbols) {
        PRINT(printer, "%s %s", symbol_words[symbol->kind], symbol->name.bytes);
        if (symbol->span.start != NO_POSITION)
            PRINT(printer, ", line %u", line_of(printer, symbol->span.start));
        if (symbol->scope)
            PRINT(printer, ", in %u", symbol->scope);
        if (symbol->home.length)
            PRINT(printer, ", kept in %s", symbol->home.bytes);
        PRINT(printer, "%s%.*s\n", symbol->detail.length ? ": " : "",
              SLICE_FORMAT(symbol->detail.length ? symbol->detail : SLICE("")));
    }
}
