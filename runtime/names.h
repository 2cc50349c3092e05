/* A dialect's names, as one table of families.
 *
 * A family is the names that fit one pattern, such as "w#[#]". Its row says where such a name leads, how that
 * place is read and written, and which of its names hold something. Looking up, listing, clearing, links,
 * traces and exported stores all come from the rows. Names are UTF-8, without the dialect's prefix. */
#ifndef MODVM_RUNTIME_NAMES_H
#define MODVM_RUNTIME_NAMES_H

#include "ir/base/source/diagnostic.h"
#include "vm/tasks/task.h"

typedef struct Family Family;

typedef enum PlaceKind {
    PLACE_OTHER,         /* whatever its family's read() and write() make of it */
    PLACE_CELL,          /* vm->cells[index] */
    PLACE_INSTANCE_CELL, /* vm_instance(vm, 0)[index] */
    PLACE_SLOT           /* vm->slots[index] */
} PlaceKind;

typedef enum PlaceType {
    PLACE_INTEGER,
    PLACE_FLAG,  /* an integer that is 0 or 1 */
    PLACE_FLOAT, /* an integer that holds a float32's bits */
    PLACE_TEXT
} PlaceType;

/* Where a name leads. It must stay good for the VM's life, whatever scripts do. */
typedef struct Place {
    const Family *family; /* NULL where it is only a cell or a slot */
    PlaceKind kind;
    PlaceType type;
    uint32_t index;
    /* The rest is its family's. */
    int32_t owner;      /* whose it is: a unit, an event, an array */
    int32_t item, part; /* which of the owner's, and which part of that */
    int32_t variant;    /* where the family has several sorts of owner or item */
    Value key;          /* an owner or item that is not a number; the place owns it */
} Place;

enum {
    MOST_NAME_PARTS = 4
};

/* What one wildcard of a pattern stands for. */
typedef struct NamePart {
    Slice text;
    int32_t number;
    bool is_number;
} NamePart;

/* A name that fits its family's pattern. */
typedef struct Name {
    const Family *family;
    Slice text;
    NamePart parts[MOST_NAME_PARTS];
    int32_t item; /* the sum of each bounded number, counted from its lowest, times its stride */
} Name;

/* The bounds of a part that is a number. A stride of 0 leaves it unbounded. */
typedef struct NameRange {
    int32_t lowest, highest, stride;
} NameRange;

typedef struct Listing {
    Model *model;
    Heap *heap;           /* for scratch */
    const Family *family; /* NULL for routines and pieces */
    Buffer name;          /* "dialect:", and whatever has been put after that for the next name */
    uint32_t prefix_length;
    /* Rises with each name of a family. One that has a list_at() sets it, so that both hooks agree. */
    uint64_t order;
    void (*visit)(struct Listing *listing, Slice name, Value value);
    void *context;
} Listing;

/* A hook that fails calls vm_fail(). All but `pattern` is optional. */
struct Family {
    /* Each of these makes a part:  # a number   * any text   {a|b} one of those, numbered from 0.
     * <...> may be left out, with its parts, a blank stands for any number of them, and \ keeps the next
     * sign as it is. */
    const char *pattern;
    PlaceType type;
    int32_t tag; /* tells rows apart that share their hooks */
    NameRange ranges[MOST_NAME_PARTS];
    /* Fills in a place that has only its family and type. False without vm_fail() lets the next row try.
     * Without it, the place's owner, item and part are the name's first three numbers. */
    bool (*find)(Model *model, const Name *name, Place *place);
    Value (*read)(Model *model, const Place *place); /* a PLACE_OTHER; owned, or nothing for 0 or "" */
    bool (*write)(Model *model, const Place *place, Value value); /* borrowed, and of the place's type */
    /* Adds each name that holds something. Setting all that the rows list, in order, restores the store. */
    void (*list)(Listing *listing);
    void (*clear)(Model *model); /* empties all that it could list, with the lengths and keys of arrays */
    /* Where find() takes any name. Gives false if no script could use the variable, and then offers the
     * names that they do use. It makes no variable. */
    bool (*is_used)(Model *model, const Name *name, Suggestion *nearest);
    int32_t *(*cell)(Model *model,
                     const Place *place); /* in place of read() and write(), for a cell that moves */
    bool type_varies; /* with the scripts or the store, so a stored value that does not fit may be right */
    /* Adds what list() would, of the names that this spot alone decides. Gives false if the spot is not its
     * own; one that is no row's makes a trace list everything. */
    bool (*list_at)(Listing *listing, StoreSpot spot);
};

/* All but `families` are optional. */
typedef struct Names {
    const Family *families; /* ended by one with no pattern */
    bool loose;             /* the case of a pattern's letters, and blanks around a name, do not matter */
    /* Where the language has a pattern syntax of its own: fills in the parts. The rows are tried in order. */
    bool (*match)(Model *model, Name *name);
    void (*refuse)(Model *model, Slice name); /* fails, and says what names look like */
    void (*list_routines)(Listing *listing);  /* without it, the routines of its modules */
    void (*list_pieces)(Listing *listing);
    IrEffects unlisted; /* effects that change nothing that the rows list */
} Names;

/* Gives false if no family has the name, which only sometimes is after vm_fail(). */
bool names_find(Model *model, Slice text, Place *place);
/* The find() of the name's own family. */
bool name_find(Model *model, const Name *name, Place *place);

/* For find(): the name is only this cell or slot. */
static inline bool place_in_store(Place *place, PlaceType type, uint32_t index)
{
    *place = (Place){.kind = type == PLACE_TEXT ? PLACE_SLOT : PLACE_CELL, .type = type, .index = index};
    return true;
}

static inline bool value_is_blank(Value value)
{
    return !value_integer(value) && !value_units(value).length && !value_tuple(value);
}

/* Ends the next name, and visits it with what it holds, which is borrowed. */
void listing_add(Listing *listing, Value value, Slice name);
void listing_format(Listing *listing, Value value, const char *format, ...) PRINTF_LIKE(3, 4);

/* The list() of a row whose `item` counts through the cells or slots that follow item 0. It needs no clear()
 * or list_at().
 */
void list_range(Listing *listing);

/* A routine's name and arguments as a user writes them: "Name" or "Name(1, -2, "text")". */
typedef struct CallText {
    Slice name;
    Slice arguments; /* those not yet taken */
    bool is_closed;
} CallText;

/* A name may have parentheses of its own, so this takes the longest for which `knows` gives true. */
bool call_read(Model *model, Slice text, bool (*knows)(Model *model, Slice name, void *found), void *found,
               CallText *call);
/* Takes the next argument if it is a whole number from INT32_MIN to `highest`, which wraps. */
bool call_take_number(CallText *call, int64_t highest, int32_t *number);
/* Takes the next argument, whatever it is, less its quotation marks. */
Slice call_take_text(CallText *call);

#endif
