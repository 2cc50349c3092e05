/* One quick pass over a game, which splits its code into statements and parses none. It must find every
 * variable that lowering will name, and count every function that it may make. More does no harm. Comments
 * and blank lines change nothing that it finds, so they do not change what a snapshot's numbers mean. */
#include "frontend/qsp/catalogue.h"
#include "frontend/qsp/contract.h"
#include "frontend/qsp/read/parser.h"

/* What is known of a name as it is spelt, with its prefix. */
typedef struct Spelling {
    uint32_t word : 8; /* the function or operator that it is, or QSP_WORD_NONE */
    uint32_t declared : 1;
    uint32_t texts; /* then the variable that holds its texts */
} Spelling;

/* What a literal would be if it came next. */
typedef enum Literal {
    LITERAL_TEXT,
    LITERAL_CODE,
    LITERAL_LOCATION,
    LITERAL_VARIABLE
} Literal;

typedef struct Survey {
    Compilation *compilation;
    QspCatalogue *catalogue;
    QspUnit unit; /* for splitting lines; its heap lasts for one location */
    Heap *heap;
    Map spellings;
    VECTOR(Spelling) known; /* in step with those */
    bool is_ported;
    /* Of the location in hand. */
    bool is_written; /* and not only bound to something outside */
    size_t length;
    uint32_t routine_functions;
    bool jumps;
    uint32_t generation;
} Survey;

/* Where a statement has got to. */
typedef struct Statement {
    QspWord word;
    Literal next;
    bool names_variables; /* any later literal may be a variable's name */
    bool among_targets;
    int32_t open_indexes; /* a variable inside one is no target */
    uint32_t target;      /* 1 + the variable that holds the texts of the first that it sets, or 0 */
} Statement;

static void survey_code(Survey *survey, Units code, bool is_digested);
static void survey_expression(Survey *survey, Statement *statement, Units text);

static QspWord word_spelt(Units name, bool legacy)
{
    for (QspWord word = QSP_WORD_MOD; word <= QSP_WORD_OR; word++)
        if (qsp_equal(name, qsp_words[word].spelling))
            return word;
    return qsp_function_named(name, legacy);
}

static Spelling *look_up(Survey *survey, Units name)
{
    bool added;
    const MapEntry *entry = map_add(survey->heap, &survey->spellings, qsp_key(name), &added);
    if (added)
        VECTOR_PUSH(survey->heap, &survey->known, (Spelling){.word = word_spelt(name, survey->unit.legacy)});
    return &survey->known.items[map_index(&survey->spellings, entry)];
}

static void declare(Survey *survey, Spelling *spelling, Units name)
{
    qsp_take_prefix(&name, survey->unit.legacy);
    if (spelling->declared || !qsp_is_variable_name(name))
        return;
    IrModule *module = survey->compilation->module;
    Buffer utf8 = {0};
    text_append_units(survey->heap, &utf8, name);
    spelling->texts = ir_variable(module, buffer_slice(&utf8), IR_VARIABLE_TABLE, 1).index;
    if (survey->unit.legacy) {
        buffer_append(survey->heap, &utf8, SLICE(QSP_TEXT_TABLE_ENDING));
        spelling->texts = ir_variable(module, buffer_slice(&utf8), IR_VARIABLE_TABLE, 1).index;
    }
    spelling->declared = true;
    VECTOR_FREE(survey->heap, &utf8);
}

static void declare_named(Survey *survey, Units name)
{
    declare(survey, look_up(survey, name), name);
}

static void note_call(const Survey *survey, Units name)
{
    QspListing *callee = qsp_find_listing(survey->catalogue, survey->unit.heap, name);
    if (callee)
        callee->is_called = true;
}

static void note_appending(const Survey *survey, const Statement *statement)
{
    if (statement->target)
        survey->compilation->module->variables.items[statement->target - 1].appended = true;
}

static void begin_operands(const Survey *survey, Statement *statement, QspWord word)
{
    bool legacy = survey->unit.legacy;
    statement->next = LITERAL_TEXT;
    if (qsp_is_call(word))
        statement->next = qsp_runs_text(word) ? LITERAL_CODE : LITERAL_LOCATION;
    else if (word > QSP_WORD_CALL && *qsp_words[word].parameters && qsp_parameter(word, 0, 1, legacy) == 'v')
        statement->next = LITERAL_VARIABLE;
    statement->names_variables |=
        word == QSP_WORD_COPYARR || (legacy && (word == QSP_WORD_ARRPOS || word == QSP_WORD_ARRCOMP));
}

static Units prepared_copy(const Survey *survey, Units text)
{
    uint16_t *units = heap_copy(survey->unit.heap, text.units, qsp_key(text).length);
    qsp_prepare(units, text.length, false);
    return (Units){units, text.length};
}

static void survey_format(Survey *survey, uint32_t target, Units text)
{
    for (const uint16_t *opening; (opening = qsp_find_opening(text));) {
        text = qsp_between(opening + 2, qsp_end(text));
        const uint16_t *closing = qsp_find_pair(text, '>');
        if (!closing)
            return;
        survey_expression(survey, &(Statement){.target = target},
                          prepared_copy(survey, qsp_between(text.units, closing)));
        text = qsp_between(closing + 2, qsp_end(text));
    }
}

/* `text` stands between the quotes or braces. */
static void survey_literal(Survey *survey, const Statement *statement, Units text, uint16_t opening)
{
    Heap *heap = survey->unit.heap;
    bool is_format = opening != '{' && qsp_find_opening(text);
    Literal kind =
        statement->names_variables && statement->next == LITERAL_TEXT ? LITERAL_VARIABLE : statement->next;
    if (!is_format && kind == LITERAL_TEXT)
        return;
    if (opening != '{' && qsp_find_units(text, opening, opening) != qsp_end(text))
        text = qsp_undouble(heap, text, opening);
    if (is_format) {
        survey_format(survey, statement->target, text);
    } else if (kind == LITERAL_LOCATION) {
        note_call(survey, text);
    } else if (kind == LITERAL_VARIABLE) {
        declare_named(survey, qsp_fold(heap, qsp_trim_for(text, survey->unit.legacy)));
    } else if (survey->generation < QSP_MOST_GENERATIONS) {
        survey->routine_functions += 2;
        survey->generation++;
        survey_code(survey, text, false);
        survey->generation--;
    }
}

/* Gives whether the name is surely a whole operand, after which AND, OR and MOD are no variables. */
static bool survey_name(Survey *survey, Statement *statement, Units name, bool follows_operand)
{
    Spelling *spelling = look_up(survey, name);
    QspWord word = spelling->word;
    bool calls = name.units[0] == '@' && !survey->unit.legacy;
    bool is_operator = word >= QSP_WORD_MOD && follows_operand;
    bool is_function = calls || (word != QSP_WORD_NONE && word < QSP_WORD_MOD);
    statement->next = LITERAL_TEXT;
    if (calls)
        note_call(survey, qsp_after(name, 1));
    else if (is_function)
        begin_operands(survey, statement, word);
    bool is_operand = word == QSP_WORD_NONE || (is_function && !qsp_words[word].fewest);
    /* A statement may set a variable that has a function's name. */
    if (is_operator || (is_function && !statement->among_targets))
        return is_operand;
    declare(survey, spelling, name);
    if (name.units[0] == '$' && spelling->declared) {
        if (statement->target == spelling->texts + 1)
            note_appending(survey, statement);
        else if (statement->among_targets && !statement->target && !statement->open_indexes)
            statement->target = spelling->texts + 1;
    }
    return is_operand;
}

static void survey_expression(Survey *survey, Statement *statement, Units text)
{
    bool follows_operand = false;
    while ((text = qsp_skip_blanks(text)).length) {
        uint16_t first = text.units[0];
        size_t length = 1;
        if (ascii_is_digit(first)) {
            statement->next = LITERAL_TEXT;
            follows_operand = true;
        } else if (!qsp_is_delimiter(first)) {
            length = qsp_name_length(text);
            follows_operand = survey_name(survey, statement, (Units){text.units, length}, follows_operand);
        } else if (first == '{' || qsp_is_quote(first)) {
            Units inside = qsp_between(text.units + 1, qsp_find_closing(text));
            survey_literal(survey, statement, inside, first);
            length = inside.length + 2 < text.length ? inside.length + 2 : text.length;
            statement->next = LITERAL_TEXT;
            follows_operand = true;
        } else {
            follows_operand = first == ')' || first == ']';
            statement->open_indexes += (first == '[') - (first == ']');
            if (first != '(' && first != '+')
                statement->next = LITERAL_TEXT;
        }
        text = qsp_after(text, length);
    }
}

/* Gives what follows them. */
static Units survey_targets(Survey *survey, Statement *statement, Units text)
{
    const uint16_t *equals = qsp_find_sign(text, '=');
    if (!equals && statement->word != QSP_WORD_LOCAL)
        return text;
    const uint16_t *end = equals ? equals : qsp_end(text);
    statement->among_targets = true;
    survey_expression(survey, statement, qsp_between(text.units, end));
    statement->among_targets = false;
    if (equals && equals > text.units && equals[-1] == '+')
        note_appending(survey, statement);
    return qsp_between(end, qsp_end(text));
}

static void survey_piece(Survey *survey, const QspPiece *piece);

static void survey_statements(Survey *survey, Units text)
{
    QspPieces pieces = {0};
    qsp_split_statements(survey->unit.heap, &pieces, text, false);
    VECTOR_EACH (const QspPiece, piece, &pieces)
        survey_piece(survey, piece);
}

static void survey_loop(Survey *survey, const QspPiece *piece)
{
    QspLoopHeader header;
    if (!piece->has_colon || !qsp_split_loop(piece->rest, &header))
        return;
    survey_statements(survey, header.start);
    survey_expression(survey, &(Statement){0}, header.condition);
    survey_statements(survey, header.step);
}

static void survey_piece(Survey *survey, const QspPiece *piece)
{
    QspWord word = piece->word;
    Units rest = piece->rest;
    survey->is_ported |= word == QSP_WORD_LOCAL || word == QSP_WORD_LOOP;
    survey->routine_functions += word == QSP_WORD_ACT;
    survey->jumps |= word == QSP_WORD_JUMP;
    if (word == QSP_WORD_LOOP)
        survey_loop(survey, piece);
    if (word == QSP_WORD_LOOP || word == QSP_WORD_LABEL || word == QSP_WORD_COMMENT || word == QSP_WORD_END)
        return;
    if (word == QSP_WORD_CALL) {
        note_call(survey, (Units){rest.units, qsp_name_length(rest)});
        rest = qsp_after(rest, qsp_name_length(rest));
    }
    Statement statement = {.word = word};
    begin_operands(survey, &statement, word);
    if (word == QSP_WORD_NONE || word == QSP_WORD_SET || word == QSP_WORD_LOCAL)
        rest = survey_targets(survey, &statement, rest);
    survey_expression(survey, &statement, rest);
}

static void digest(Survey *survey, Units text)
{
    survey->length += text.length;
    if (survey->is_written)
        compilation_digest(survey->compilation, qsp_key(text));
}

static void digest_line(Survey *survey, const QspParser *parser, const QspLine *line)
{
    const QspPiece *last = &parser->pieces.items[line->first_piece + line->piece_count - 1];
    Units said = last->word == QSP_WORD_COMMENT ? qsp_between(line->text.units, last->start) : line->text;
    while (said.length && (qsp_is_blank(qsp_end(said)[-1]) || qsp_end(said)[-1] == '&'))
        said.length--;
    if (said.length)
        digest(survey, said);
}

static void survey_code(Survey *survey, Units code, bool is_digested)
{
    QspParser parser = {.unit = &survey->unit, .heap = survey->unit.heap, .code.text = code};
    qsp_split_lines(&parser);
    VECTOR_EACH (const QspLine, line, &parser.lines)
        if (is_digested && line->piece_count)
            digest_line(survey, &parser, line);
    VECTOR_EACH (const QspPiece, piece, &parser.pieces)
        survey_piece(survey, piece);
    VECTOR_FREE(parser.heap, &parser.lines);
    VECTOR_FREE(parser.heap, &parser.pieces);
}

static void survey_location(Survey *survey, QspListing *listing)
{
    enum {
        /* Its own two, and one that raises events. */
        LOCATION_FUNCTIONS = 2,
        HELPERS = 1
    };
    const QspLocation *location = &listing->location;
    survey->unit.heap = heap_create_child(survey->heap);
    survey->routine_functions = 0;
    survey->jumps = false;
    survey->is_written = location->position != NO_POSITION;
    digest(survey, location->name);
    survey->length = 0;
    digest(survey, location->description.text);
    survey_format(survey, 0, location->description.text);
    survey_code(survey, location->code.text, true);
    listing->length = (uint32_t)survey->length;
    VECTOR_EACH (const QspBaseAction, action, &location->actions) {
        digest(survey, action->name);
        digest(survey, action->image);
        survey_format(survey, 0, action->name);
        survey->routine_functions++;
        survey_code(survey, action->code.text, true);
    }
    /* Each function that has a JUMP may need another to find its labels. */
    uint32_t label_functions = survey->jumps ? LOCATION_FUNCTIONS + survey->routine_functions : 0;
    listing->function_count = QSP_FIXED_FUNCTIONS + HELPERS + survey->routine_functions + label_functions;
    heap_destroy(survey->unit.heap);
}

bool qsp_survey(Compilation *compilation, QspCatalogue *catalogue)
{
    Survey survey = {.compilation = compilation,
                     .catalogue = catalogue,
                     .unit.legacy = catalogue->legacy,
                     .heap = heap_create_child(compilation->heap)};
    VECTOR_EACH (QspListing, listing, &catalogue->listings)
        listing->is_called = false;
    declare_named(&survey, QSP_UNITS("ARGS"));
    declare_named(&survey, QSP_UNITS("RESULT"));
    if (catalogue->legacy)
        declare_named(&survey, QSP_UNITS("DISABLESUBEX"));
    for (const char *const *event = qsp_events; *event; event++)
        declare_named(&survey, qsp_from_utf8(survey.heap, slice_of(*event)));
    VECTOR_EACH (QspListing, listing, &catalogue->listings)
        survey_location(&survey, listing);
    heap_destroy(survey.heap);
    return survey.is_ported;
}
