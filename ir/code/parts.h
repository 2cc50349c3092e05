/* Parts: runs of a module's functions that are not lowered, or not read, until one of them is needed.
 *
 * The outline has every variable and built-in that a part may use, and room for as many functions as it may
 * have, so no number depends on which parts have been made. A fresh image holds the front end's material for
 * them, and a stored one holds the parts themselves. Whoever shares an outline opens its parts under a lock.
 */
#ifndef MODVM_IR_CODE_PARTS_H
#define MODVM_IR_CODE_PARTS_H

#include "ir/base/stored/bytes.h"
#include "ir/code/module.h"

/* Reserves numbers for `count` functions, after all that the module has or will have of its own. */
IrPart *ir_add_part(IrModule *module, uint32_t count);

/* For an IrSupply. `made` is a module of the part's functions, and of `imported` ones that stand for those of
 * other parts. Its variables and built-ins are the outline's of the same names. A function with no `number`
 * takes the next after the part's first `fixed`. `data` is for the dialect's runtime. Gives NULL bytes if the
 * outline lacks a name or has too little room. */
Slice ir_write_part(Heap *heap, const IrModule *outline, const IrPart *part, IrModule *made, uint32_t fixed,
                    Slice data);

/* In an outline that has just read its parts' sizes: gives them their empty places among its functions. */
void ir_reserve_parts(IrModule *outline);

static inline bool ir_is_in_part(const IrModule *outline, uint32_t function)
{
    return outline->parts.count && function >= outline->parts.items[0].first;
}

/* The part that the function lies in, or NULL. */
const IrPart *ir_part_of(const IrModule *outline, uint32_t function);
/* Its bytes, which are made in `scratch` if the image does not have them. */
Slice ir_part_bytes(const IrModule *outline, Heap *scratch, const IrPart *part);
/* Fills in its functions, with room to work in a child of `scratch`. Those that a malformed part leaves out
 * have empty bodies. `part` may be NULL. */
void ir_open_part(const IrModule *outline, Heap *scratch, const IrPart *part);
/* An outline with all its parts open: the same one if it has none, and else one in a child of `parent`. */
const IrModule *ir_whole_outline(Heap *parent, const IrModule *outline);

#endif
