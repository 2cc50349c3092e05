#include "frontend/qsp/words.h"

#include "frontend/qsp/contract.h"

enum {
    NEW = -1
};

#define SPELLING(text) \
    { \
        (const uint16_t *)u"" text, sizeof(text) - 1 \
    }

const QspWordInfo qsp_words[QSP_WORD_COUNT] = {
#define X(name, spelling, fewest, parameters, legacy_most, result, builtin) \
    [QSP_WORD_##name] = {SPELLING(spelling), spelling, parameters, builtin, fewest, legacy_most, result},
    QSP_STATEMENTS(X) QSP_FUNCTIONS(X) QSP_OPERATORS(X)
#undef X
};

const char *const qsp_events[] = {"COUNTER",  "USERCOM",  "ONNEWLOC", "ONACTSEL", "ONOBJSEL",
                                  "ONOBJADD", "ONOBJDEL", "ONGLOAD",  "ONGSAVE",  NULL};

static const struct {
    Units spelling;
    QspWord word;
} statement_aliases[] = {
    {SPELLING("GS"), QSP_WORD_GOSUB},        {SPELLING("GT"), QSP_WORD_GOTO},
    {SPELLING("XGT"), QSP_WORD_XGOTO},       {SPELLING("LET"), QSP_WORD_SET},
    {SPELLING("*CLR"), QSP_WORD_MAIN_CLEAR}, {SPELLING("CLR"), QSP_WORD_CLEAR},
    {SPELLING("CMDCLR"), QSP_WORD_CMDCLEAR}, {SPELLING("UNSEL"), QSP_WORD_UNSELECT},
    {SPELLING("DEL ACT"), QSP_WORD_DELACT},  {SPELLING("ADD OBJ"), QSP_WORD_ADDOBJ},
    {SPELLING("DEL OBJ"), QSP_WORD_DELOBJ},  {SPELLING("MOD OBJ"), QSP_WORD_MODOBJ},
};

/* Each word's first letter, to be searched at a stroke. */
static const char initials[QSP_WORD_COUNT] = {
#define X(name, spelling, fewest, parameters, legacy_most, result, builtin) [QSP_WORD_##name] = (spelling)[0],
    QSP_STATEMENTS(X) QSP_FUNCTIONS(X)
#undef X
};

/* The first word from `first` on that starts so, or `end`. */
static QspWord next_starting(uint16_t initial, QspWord first, QspWord end)
{
    const char *found = memchr(initials + first, initial, (size_t)(end - first));
    return found ? (QspWord)(found - initials) : end;
}

static bool exists(QspWord word, bool legacy)
{
    return !legacy || qsp_words[word].legacy_most != NEW;
}

static inline bool take_whole_word(Units *statement, Units word)
{
    if (statement->units[0] != word.units[0] ||
        (statement->length > word.length && !qsp_is_delimiter(statement->units[word.length])) ||
        !qsp_starts_with(*statement, word))
        return false;
    *statement = qsp_after(*statement, word.length);
    return true;
}

QspWord qsp_take_keyword(Units *statement, bool legacy)
{
    uint16_t first = statement->length ? statement->units[0] : 0;
    if (first == ':' || first == '!') {
        *statement = qsp_after(*statement, 1);
        return first == ':' ? QSP_WORD_LABEL : QSP_WORD_COMMENT;
    }
    if (!legacy && qsp_starts_with(*statement, QSP_UNITS("@@"))) {
        *statement = qsp_after(*statement, 2);
        return QSP_WORD_CALL;
    }
    if (first != '*' && (first < 'A' || first > 'Z'))
        return QSP_WORD_NONE;
    for (QspWord word = QSP_WORD_IF; (word = next_starting(first, word, QSP_WORD_NO)) < QSP_WORD_NO; word++)
        if (exists(word, legacy) && take_whole_word(statement, qsp_words[word].spelling))
            return word;
    for (size_t i = 0; i < COUNT_OF(statement_aliases); i++)
        if (statement_aliases[i].spelling.units[0] == first && exists(statement_aliases[i].word, legacy) &&
            take_whole_word(statement, statement_aliases[i].spelling))
            return statement_aliases[i].word;
    return QSP_WORD_NONE;
}

static QspWord function_spelt(Units name)
{
    if (name.length < 2 || name.units[0] > 'Z')
        return QSP_WORD_NONE;
    for (QspWord word = QSP_WORD_NO;
         (word = next_starting(name.units[0], word, QSP_WORD_EQUAL)) < QSP_WORD_EQUAL; word++)
        if (qsp_equal(qsp_words[word].spelling, name))
            return word;
    return qsp_equal(name, QSP_UNITS("USRTXT")) ? QSP_WORD_USER_TEXT : QSP_WORD_NONE;
}

QspWord qsp_function_named(Units name, bool legacy)
{
    Units bare = name;
    QspType prefix = qsp_take_prefix(&bare, legacy);
    QspWord word = function_spelt(bare);
    if (word == QSP_WORD_NONE || !exists(word, legacy))
        return QSP_WORD_NONE;
    if (bare.length == name.length)
        return word;
    QspType result = qsp_type_of_letter(qsp_words[word].result);
    return word != QSP_WORD_NO && (result == QSP_ANY || result == prefix) ? word : QSP_WORD_NONE;
}

uint32_t qsp_most_arguments(QspWord word, bool legacy)
{
    const QspWordInfo *info = &qsp_words[word];
    if (legacy)
        return (uint32_t)info->legacy_most;
    return strchr(info->parameters, '*') ? QSP_MOST_ARGUMENTS : (uint32_t)strlen(info->parameters);
}

char qsp_parameter(QspWord word, uint32_t index, uint32_t count, bool legacy)
{
    if ((word == QSP_WORD_MIN || word == QSP_WORD_MAX) && count == 1)
        return 'v';
    if (legacy && word == QSP_WORD_KILLVAR && index == 1)
        return 'n';
    const char *letter = qsp_words[word].parameters;
    for (; index && letter[1] && letter[1] != '*'; index--)
        letter++;
    return *letter;
}

QspType qsp_type_of_letter(char letter)
{
    switch (letter) {
    case 'n':
    case 'b':
        return QSP_NUMBER;
    case 't':
    case 'v':
        return QSP_TEXT;
    case 'u':
        return QSP_TUPLE;
    default:
        return QSP_ANY;
    }
}
