/* The names and the blocks of a source. */
#include "frontend/cob/index/index.h"

void bos_start_index(CobFile *file)
{
    Compilation *compilation = file->compilation;
    if (!compilation->index)
        return;
    file->indexer = HEAP_NEW(compilation->heap, BosIndexer);
    *file->indexer = (BosIndexer){.file = file, .heap = compilation->heap, .index = compilation->index};
}

static uint32_t add_use(BosIndexer *indexer, const BosToken *name, SymbolKind kind, UseKind use)
{
    uint32_t scope = kind == SYMBOL_LOCAL || kind == SYMBOL_PARAMETER ? indexer->script_region : 0;
    uint32_t symbol =
        index_symbol(indexer->index, kind, scope, name->symbol->folded->text, name->symbol->text);
    index_use(indexer->index, use, symbol, cob_span(name->spot));
    return symbol;
}

static void define(BosIndexer *indexer, const BosToken *name, SymbolKind kind)
{
    const BosSymbol *folded = name->symbol->folded;
    uint32_t symbol = add_use(indexer, name, kind, USE_DEFINE);
    if (kind == SYMBOL_PARAMETER)
        buffer_format(indexer->heap, &indexer->parameters, "%s%s", indexer->parameters.count ? ", " : "",
                      name->symbol->text.bytes);
    if (kind == SYMBOL_PARAMETER || kind == SYMBOL_LOCAL)
        index_describe(indexer->index, symbol, folded->text, (Slice){0});
    if (kind == SYMBOL_PIECE && !folded->piece)
        index_describe(indexer->index, symbol, (Slice){0},
                       slice_format(indexer->heap, "%u", indexer->file->pieces.count));
}

void bos_index_name(BosIndexer *indexer, const BosToken *name, SymbolKind kind, UseKind use)
{
    uint32_t local = kind == SYMBOL_VARIABLE || kind == SYMBOL_LOCAL ? name->symbol->folded->local : 0;
    if (local && indexer->opened.count)
        kind = local <= VECTOR_LAST(&indexer->file->scripts).parameters ? SYMBOL_PARAMETER : SYMBOL_LOCAL;
    if (local)
        add_use(indexer, name, kind, use);
    else if (use == USE_DEFINE)
        define(indexer, name, kind);
    else
        VECTOR_PUSH(indexer->heap, &indexer->mentions,
                    (BosMention){*name, kind, use, indexer->index->open_region});
}

void bos_index_lost_macro(BosIndexer *indexer, const BosToken *name)
{
    Slice text = name->symbol->text;
    index_use(indexer->index, USE_READ, index_symbol(indexer->index, SYMBOL_MACRO, 0, text, text),
              cob_span(name->spot));
}

void bos_index_sound(BosIndexer *indexer, const BosToken *string)
{
    Slice name = cob_show_name(indexer->file, (Slice){string->text + 1, string->length - 2});
    index_use(indexer->index, USE_READ, index_symbol(indexer->index, SYMBOL_DATA, 0, name, name),
              cob_span(string->spot));
}

void bos_index_command(BosIndexer *indexer, CobOpcode opcode, CobSpot spot)
{
    Slice name = slice_of(cob_opcodes[opcode].spelling);
    index_use(indexer->index, USE_CALL, index_symbol(indexer->index, SYMBOL_COMMAND, 0, name, name),
              cob_span(spot));
}

void bos_index_open(BosIndexer *indexer, RegionKind kind, const BosToken *first)
{
    uint32_t symbol = kind == REGION_ROUTINE ? add_use(indexer, first, SYMBOL_ROUTINE, USE_DEFINE) : 0;
    uint32_t region = index_open(indexer->index, kind, symbol, first->spot.position);
    VECTOR_PUSH(indexer->heap, &indexer->opened, first->spot);
    if (symbol) {
        indexer->script_region = region;
        indexer->parameters.count = 0;
    }
}

/* Text that stands for a token, and the include or macro that the text lies in. */
typedef struct Stretch {
    Span span;
    uint32_t origin;
} Stretch;

static Stretch step_out(const CobFile *file, Stretch inner)
{
    const CobOrigin *origin = &file->origins.items[inner.origin - 1];
    return (Stretch){{origin->spot.position, origin->end}, origin->spot.origin};
}

static Stretch outside_macros(const CobFile *file, CobSpot spot)
{
    Stretch stretch = {cob_span(spot), spot.origin};
    while (stretch.origin && file->origins.items[stretch.origin - 1].macro.length)
        stretch = step_out(file, stretch);
    return stretch;
}

/* A block that a macro makes lies at the macro's use, which is where a run reports it. One whose ends are in
 * two files lies in the file that includes both. */
static Span span_between(const CobFile *file, CobSpot first, CobSpot last)
{
    Stretch a = outside_macros(file, first), b = outside_macros(file, last);
    while (a.origin != b.origin) {
        Stretch *deeper = a.origin > b.origin ? &a : &b;
        *deeper = step_out(file, *deeper);
    }
    return (Span){a.span.start < b.span.start ? a.span.start : b.span.start,
                  a.span.end > b.span.end ? a.span.end : b.span.end};
}

void bos_index_close(BosIndexer *indexer, const BosToken *last)
{
    Index *index = indexer->index;
    Region *region = &index->regions.items[index->open_region - 1];
    region->span = span_between(indexer->file, VECTOR_POP(&indexer->opened), last->spot);
    if (region->symbol && !index_symbol_at(index, region->symbol)->detail.length)
        index_describe(index, region->symbol, (Slice){0},
                       slice_format(indexer->heap, "(%.*s)", (int)indexer->parameters.count,
                                    indexer->parameters.count ? indexer->parameters.items : ""));
    index_close(index, region->span.end);
}

void bos_index_finish(BosIndexer *indexer, BosSymbols *symbols)
{
    VECTOR_EACH (const BosMention, mention, &indexer->mentions) {
        const BosSymbol *folded = mention->name.symbol->folded;
        bool piece = mention->kind == SYMBOL_VARIABLE && !folded->cell && folded->piece;
        indexer->index->open_region = mention->region;
        add_use(indexer, &mention->name, piece ? SYMBOL_PIECE : mention->kind, mention->use);
    }
    indexer->index->open_region = 0;
    bos_index_text(indexer, symbols);
}
