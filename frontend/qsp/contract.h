/* What the code that the front end makes and the game model agree on, beside the built-ins' names. */
#ifndef MODVM_FRONTEND_QSP_CONTRACT_H
#define MODVM_FRONTEND_QSP_CONTRACT_H

#include <stdint.h>

#define QSP_ENGINE_MODERN "qsp5.9"
#define QSP_ENGINE_LEGACY "qsp5.7"

/* A variable is the table that has its name in upper case, with no prefix. In 5.7 an item holds both a number
 * and a text: that table has the numbers, the keys and the length, and the texts are in a second one. */
#define QSP_TEXT_TABLE_ENDING "[$]"

/* A text's key is the text in upper case. A tuple's is the tuple as it prints, in upper case, with this
 * letter, which no such text holds, for its first '['. */
#define QSP_TUPLE_KEY_MARK 't'

/* No variable has a space in its name. The two windows are slots. */
#define QSP_MAIN_WINDOW "main window"
#define QSP_STATUS_WINDOW "status window"
/* The table from which a template takes its numbers and strings when it starts. */
#define QSP_LITERALS "template literals"
/* The table whose first item counts the times that all variables were cleared. */
#define QSP_CLEARINGS "count of clearings"

/* The variables that list handlers, then NULL. */
extern const char *const qsp_events[];

/* The section that describes a game or a library:
 *   byte      whether no-break and wide spaces count as blanks in code made at run time; only 0.1.0 set it
 *   slice     the folder that INCLIB and OPENQST start from; it and the paths below start at IrModule.folder
 *   slice     the project's modules: for each its path, a count, and that many paths of sources
 *   unsigned  the function where tasks start,
 *   unsigned  the number of locations; for each, the first being where the game starts:
 *     units     its name
 *     unsigned  its function, which takes the undo mark of its scope
 *     unsigned  1 + the function that gives its base description, or 0
 *     its direct entry, which is the data of its part if it has one:
 *     unsigned  1 + the direct function that a host's call can start in, or 0
 *     slice     that function's parameters in order, each QSP_ARGUMENT_COUNT or item * 4 + QspType
 *     and in a part's data only, where it may be missing:
 *     unsigned  1 + its quick function, for calls by a computed name. That takes the number of arguments and
 *               QSP_QUICK_ARGUMENTS references, and gives RESULT as a reference; in 5.7 it gives nothing. */
#define QSP_GAME_SECTION "qsp game"

/* How DYNAMIC or DYNEVAL calls the function of its text. With 0 it is a general function. Otherwise the
 * arguments are its parameters, and DYNEVAL's gives a reference. From the lowest bit on: whether it is
 * DYNEVAL, two bits for the QspType of each argument, and a 1. */
typedef uint32_t QspConvention;

/* The function where tasks start takes one of these, a number and a tuple, and gives a value. */
typedef enum QspJob {
    QSP_JOB_ARRIVE = 0, /* enter the location that the model is heading for */
    QSP_JOB_RUN = 1,    /* run the function of a link, or with 0 the selected action */
    QSP_JOB_CALL = 2,   /* call a location's function as FUNC does, with the tuple as its arguments */
    QSP_JOB_RAISE =
        3 /* run the locations that a table lists, once for each tuple of arguments in the tuple */
} QspJob;

enum {
    /* One for each item of ARGS under each prefix, and their count. */
    QSP_MOST_PARAMETERS = 61,
    QSP_ARGUMENT_COUNT = 127,
    QSP_MOST_CONVENTIONAL_ARGUMENTS = 4,
    QSP_QUICK_ARGUMENTS = 3,
    QSP_DEEPEST_CALL = 2000,
    /* The frames of a task that lie under its first location's. */
    QSP_BASE_FRAMES = 2
};

#endif
