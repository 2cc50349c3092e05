/* Reading one line of command text into the editor's record of it. */
#ifndef MODVM_FRONTEND_WOLF_READ_TEXT_H
#define MODVM_FRONTEND_WOLF_READ_TEXT_H

#include "frontend/wolf/project/project.h"
#include "frontend/wolf/read/pattern.h"

enum {
    LINE_MOST_NUMBERS = 32,
    LINE_MOST_STRINGS = 16
};

typedef struct WolfLine {
    WolfProject *project;
    WolfScript *script;
    WolfMatcher matcher;
    const WolfCapture *got; /* the captures of the last match */
    uint32_t at;            /* in the folded line: what follows the head */
    bool reported;
    WolfCommand command;
    int32_t numbers[LINE_MOST_NUMBERS];
    Slice strings[LINE_MOST_STRINGS];
} WolfLine;

/* Fills the command from what follows its head, or returns false. */
typedef bool (*WolfLineReader)(WolfLine *line);

/* Whether the rest of the line fits. */
bool wolf_line_is(WolfLine *line, const char *pattern);
/* The same, for a pattern whose last capture is what is left to read: moves on to that. */
bool wolf_line_starts(WolfLine *line, const char *pattern);
/* Whether a capture fits; its own captures replace the last. */
bool wolf_part_is(WolfLine *line, WolfCapture part, const char *pattern);
/* Whether the rest of the line holds these folded words. */
bool wolf_line_has(const WolfLine *line, const char *words);

void wolf_put(WolfLine *line, uint32_t index, int32_t number);
/* Reports an operand that names nothing, or that is indirect where the command cannot be. */
void wolf_put_operand(WolfLine *line, uint32_t index, WolfCapture operand);
/* For an operand that may be indirect, which the field `bits` then says. */
void wolf_put_pointer(WolfLine *line, uint32_t index, WolfCapture operand, int32_t bits);
void wolf_put_bits(WolfLine *line, int32_t bits, int32_t value);
void wolf_put_string(WolfLine *line, uint32_t index, Slice text);

/* A capture as a string's contents: as written, with \n made a line break. */
Slice wolf_contents(WolfLine *line, WolfCapture capture);
/* The same without the blanks that the editor puts before and after, up to so many of each. */
Slice wolf_padded_contents(WolfLine *line, WolfCapture capture, int before, int after);
/* The same for a string that has no closing quote, and may end the line. */
Slice wolf_unquoted(WolfLine *line, WolfCapture capture, int before);
/* A capture as a name: as written, without the blanks around it. */
Slice wolf_name(const WolfLine *line, WolfCapture capture);
void wolf_line_warn(WolfLine *line, const char *code, const char *message);

/* Alternatives in the order of WolfAssignment, then the two spellings of 2.x. */
#define WOLF_ASSIGNMENTS "{=|+=|-=|*=|/=|%=|引上げ=|引下げ=|絶対値=|下限=|上限=}"

static inline int32_t wolf_assignment(WolfCapture capture)
{
    return capture.value > WOLF_ASSIGN_ABSOLUTE ? capture.value - 3 : capture.value;
}

/* text_logic.c */
bool wolf_read_set_number(WolfLine *line);
bool wolf_read_set_text(WolfLine *line);
bool wolf_read_if_number(WolfLine *line);
bool wolf_read_if_text(WolfLine *line);
bool wolf_read_choice(WolfLine *line);
bool wolf_read_call(WolfLine *line);

/* text_database.c */
bool wolf_read_database_read(WolfLine *line);
bool wolf_read_database_write(WolfLine *line);
bool wolf_read_row_edit(WolfLine *line);

/* text_game.c and text_picture.c */
/* Puts who is meant at the start of the rest in a number, and moves past it. */
bool wolf_read_character(WolfLine *line, uint32_t index);
bool wolf_read_key(WolfLine *line);
bool wolf_read_key_set(WolfLine *line);
bool wolf_read_query(WolfLine *line);
bool wolf_read_transfer(WolfLine *line);
bool wolf_read_move(WolfLine *line);
bool wolf_read_passage(WolfLine *line);
bool wolf_read_picture(WolfLine *line);

/* text_forms.c: commands whose operands simply fill their numbers. */
bool wolf_read_form(WolfLine *line);
bool wolf_read_character_effect(WolfLine *line);

#endif
