/* Variable addresses (変数呼び出し値): a number field that holds a million or more names a variable. */
#ifndef MODVM_FRONTEND_WOLF_ADDRESS_H
#define MODVM_FRONTEND_WOLF_ADDRESS_H

#include "frontend/wolf/game.h"

enum {
    WOLF_COMMON_EVENTS = 500000, /* plus an id, where a command names an event; the next, plus a distance */
    WOLF_RELATIVE_EVENTS = 600100,
    WOLF_AT_EVENT_SELF = 1000000,
    WOLF_AT_SELF = 1100000,
    WOLF_AT_CSELF = 1600000,
    WOLF_AT_VARIABLE = 2000000,
    WOLF_AT_STRING = 3000000,
    WOLF_AT_RANDOM = 8000000,
    WOLF_AT_SYSTEM = 9000000,
    WOLF_AT_EVENT_STATE = 9100000,
    WOLF_AT_PARTY_STATE = 9180000,
    WOLF_AT_OWN_STATE = 9190000,
    WOLF_AT_SYSTEM_STRING = 9900000,
    WOLF_AT_EVENT_CSELF = 15000000,
    WOLF_AT_USER = 1000000000,
    WOLF_AT_CHANGEABLE = 1100000000,
    WOLF_AT_SYSTEM_DATABASE = 1300000000,
    WOLF_BANK_SIZE = 100000,
    WOLF_SATURATION = 2000000000
};

/* Commands name a character by its event's id, or by one of these; the party follows the hero downward. */
enum {
    WOLF_THIS_EVENT = -1,
    WOLF_HERO = -2,
    WOLF_PARTY_SIZE = 6
};

typedef enum WolfRegion {
    WOLF_NOWHERE,
    WOLF_EVENT_SELF, /* `owner` is the map event's id */
    WOLF_SELF,
    WOLF_CSELF,
    WOLF_EVENT_CSELF, /* the common event's id */
    WOLF_VARIABLE,    /* the bank */
    WOLF_STRING,
    WOLF_RANDOM,
    WOLF_SYSTEM_NUMBER,
    WOLF_SYSTEM_STRING,
    WOLF_CHARACTER, /* the character */
    WOLF_CELL       /* the database; `item` is type, row and field as TTRRRRFF */
} WolfRegion;

typedef struct WolfAddress {
    WolfRegion region;
    int32_t owner, item;
} WolfAddress;

static inline WolfAddress wolf_address_in(WolfRegion region, int32_t offset, int32_t size)
{
    return (WolfAddress){region, offset / size, offset % size};
}

static inline WolfAddress wolf_high_address(int32_t address)
{
    const int32_t database_size = WOLF_MOST_TYPES * WOLF_MOST_ROWS * WOLF_MOST_FIELDS;
    int32_t item = address % database_size;
    if (address - item == WOLF_AT_USER)
        return (WolfAddress){WOLF_CELL, WOLF_USER, item};
    if (address - item == WOLF_AT_CHANGEABLE)
        return (WolfAddress){WOLF_CELL, WOLF_CHANGEABLE, item};
    if (address - item == WOLF_AT_SYSTEM_DATABASE)
        return (WolfAddress){WOLF_CELL, WOLF_SYSTEM, item};
    if (address >= WOLF_AT_EVENT_CSELF && address < WOLF_AT_EVENT_CSELF + WOLF_MOST_EVENTS * WOLF_CSELF_COUNT)
        return wolf_address_in(WOLF_EVENT_CSELF, address - WOLF_AT_EVENT_CSELF, WOLF_CSELF_COUNT);
    if (address >= WOLF_AT_SYSTEM_STRING && address < WOLF_AT_SYSTEM_STRING + WOLF_BANK_SIZE)
        return (WolfAddress){WOLF_SYSTEM_STRING, 0, address - WOLF_AT_SYSTEM_STRING};
    if (address >= WOLF_AT_OWN_STATE && address < WOLF_AT_OWN_STATE + 10)
        return (WolfAddress){WOLF_CHARACTER, WOLF_THIS_EVENT, address % 10};
    if (address >= WOLF_AT_PARTY_STATE && address < WOLF_AT_PARTY_STATE + 10 * WOLF_PARTY_SIZE)
        return (WolfAddress){WOLF_CHARACTER, WOLF_HERO - (address - WOLF_AT_PARTY_STATE) / 10, address % 10};
    if (address < WOLF_AT_PARTY_STATE)
        return wolf_address_in(WOLF_CHARACTER, address - WOLF_AT_EVENT_STATE, 10);
    return (WolfAddress){WOLF_NOWHERE, 0, 0};
}

static inline WolfAddress wolf_address(int32_t address)
{
    if (address >= WOLF_AT_VARIABLE && address < WOLF_AT_STRING)
        return wolf_address_in(WOLF_VARIABLE, address - WOLF_AT_VARIABLE, WOLF_BANK_SIZE);
    if (address >= WOLF_AT_CSELF && address < WOLF_AT_CSELF + WOLF_CSELF_COUNT)
        return (WolfAddress){WOLF_CSELF, 0, address - WOLF_AT_CSELF};
    if (address >= WOLF_AT_EVENT_STATE)
        return wolf_high_address(address);
    if (address >= WOLF_AT_SYSTEM)
        return (WolfAddress){WOLF_SYSTEM_NUMBER, 0, address - WOLF_AT_SYSTEM};
    if (address >= WOLF_AT_RANDOM)
        return (WolfAddress){WOLF_RANDOM, 0, address - WOLF_AT_RANDOM};
    if (address >= WOLF_AT_STRING && address < WOLF_AT_STRING + 1000000)
        return (WolfAddress){WOLF_STRING, 0, address - WOLF_AT_STRING};
    if (address >= WOLF_AT_SELF && address < WOLF_AT_SELF + WOLF_SELF_COUNT)
        return (WolfAddress){WOLF_SELF, 0, address - WOLF_AT_SELF};
    if (address >= WOLF_AT_EVENT_SELF && address < WOLF_AT_SELF)
        return wolf_address_in(WOLF_EVENT_SELF, address - WOLF_AT_EVENT_SELF, WOLF_SELF_COUNT);
    return (WolfAddress){WOLF_NOWHERE, 0, 0};
}

static inline bool wolf_cself_is_text(int32_t item)
{
    return item >= WOLF_INPUTS && item < WOLF_FIRST_LOCAL;
}

/* A database cell may hold a string too, which its field decides. */
static inline bool wolf_address_is_text(WolfAddress address)
{
    if (address.region == WOLF_CSELF || address.region == WOLF_EVENT_CSELF)
        return wolf_cself_is_text(address.item);
    return address.region == WOLF_STRING || address.region == WOLF_SYSTEM_STRING ||
           (address.region == WOLF_CHARACTER && address.item == 9);
}

typedef struct WolfCell {
    int32_t database, type, row, field;
} WolfCell;

static inline WolfCell wolf_cell_at(WolfAddress address)
{
    int32_t row = address.item / WOLF_MOST_FIELDS;
    return (WolfCell){address.owner, row / WOLF_MOST_ROWS, row % WOLF_MOST_ROWS,
                      address.item % WOLF_MOST_FIELDS};
}

#endif
