/* `#define GLTF`: the script is written in the axes of a glTF model, which the engine turns on loading it. */
#include "frontend/cob/read/parser.h"
#include "frontend/cob/read/preprocessor.h"

/* fields = axis ";" axis ";" axis {";" ("+" | "-")}, with 0, 3 or 6 signs: for turns, and then for moves */
static bool read_fields(const BosTokens *body, BosAxis *axes)
{
    uint32_t count = (body->count + 1) / 2;
    if (body->count % 2 == 0 || count % COB_AXES || count > 3 * COB_AXES)
        return false;
    for (uint32_t field = 0; field < count; field++) {
        const BosToken *token = &body->items[2 * (size_t)field];
        BosAxis *axis = &axes[field % COB_AXES];
        BosWord word = bos_word(token);
        bool good =
            field < COB_AXES ? word >= WORD_X && word <= WORD_Z : token->kind == '+' || token->kind == '-';
        if (!good || (field && token[-1].kind != ';'))
            return false;
        if (field < COB_AXES)
            *axis = (BosAxis){.axis = (uint8_t)(word - WORD_X)};
        else
            axis->negates_moves = token->kind == '-';
        if (field < 2 * COB_AXES)
            axis->negates_turns = axis->negates_moves;
    }
    return true;
}

void bos_read_axes(BosParser *parser)
{
    static const BosAxis plain[COB_AXES] = {{.axis = 0}, {.axis = 1}, {.axis = 2}};
    static const BosAxis z_up[COB_AXES] = {{.axis = 0}, {2, true, true}, {.axis = 1}};
    const BosMacro *macro = bos_intern(parser->heap, &parser->symbols, SLICE("GLTF"))->macro;
    memcpy(parser->axes, macro ? z_up : plain, sizeof parser->axes);
    /* -D GLTF defines it as 1. */
    if (!macro || macro->body.count == 0 ||
        (macro->body.count == 1 && slice_equal(bos_token_text(macro->body.items), SLICE("1"))))
        return;
    if (!read_fields(&macro->body, parser->axes))
        cob_report(parser->file, SEVERITY_ERROR, "cob-macro", macro->body.items->spot,
                   "GLTF is empty, or has three axes and then three or six signs, as in x;z;y;+;-;+");
}
