/* The built-ins, with their fewest and most arguments. Those in capitals in the manual keep their names. */
#ifndef MODVM_RUNTIME_QSP_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_QSP_BUILTINS_BUILTINS_H

#include "vm/program.h"

/* clang-format off */
#define QSP_BUILTINS(X) \
    /* values.c */ \
    X(to_number, 1, 1) X(to_text, 1, 1) X(to_tuple, 1, 1) X(to_scalar, 1, 1) X(truth, 1, 1) X(compare, 2, 2) \
    X(add, 2, 2) X(subtract, 2, 2) X(multiply, 2, 2) X(divide, 2, 2) X(concatenate, 2, 2) \
    X(tuple, 0, 20) X(item, 2, 2) X(last_share, 2, 2) X(val, 1, 1) X(isnum, 1, 1) X(len, 1, 1) \
    /* strings.c */ \
    X(lcase, 1, 1) X(ucase, 1, 1) X(trim, 1, 1) X(mid, 2, 3) X(instr, 2, 3) X(replace, 2, 4) X(label, 1, 1) \
    X(rand, 0, 3) X(rgb, 3, 4) X(qspver, 0, 1) \
    /* patterns.c */ \
    X(strcomp, 2, 2) X(strfind, 2, 3) X(strpos, 2, 3) X(arrcomp, 2, 3) X(scanstr, 3, 4) \
    /* variables.c */ \
    X(item_length, 2, 2) X(find_key, 2, 2) X(add_key, 2, 2) X(set_arguments, 1, 1) X(add_argument, 1, 1) \
    X(set_result, 1, 1) X(setvar, 2, 3) X(arritem, 1, 2) X(arrtype, 1, 2) X(arrsize, 1, 1) X(killvar, 0, 2) \
    /* arrays.c */ \
    X(copyarr, 2, 4) X(unpackarr, 2, 4) X(arrpack, 1, 3) X(sortarr, 1, 2) X(arrpos, 2, 3) \
    X(min, 1, 20) X(max, 1, 20) \
    /* locations.c, modules.c and fragments.c */ \
    X(location, 1, 1) X(handler, 1, 1) X(loc, 1, 1) X(desc, 1, 1) X(curloc, 0, 0) \
    X(goto, 1, 20) X(xgoto, 1, 20) X(arrival_arguments, 0, 0) X(arrive, 0, 0) \
    X(inclib, 1, 1) X(freelib, 0, 0) X(openqst, 1, 1) X(compile, 1, 1) \
    /* lists.c */ \
    X(act, 4, 4) X(delact, 1, 1) X(cla, 0, 0) X(selact, 0, 0) X(curacts, 0, 0) X(chosen, 1, 1) \
    X(addobj, 1, 3) X(delobj, 1, 2) X(killobj, 0, 1) X(modobj, 2, 3) X(resetobj, 0, 1) X(unselect, 0, 0) \
    X(obj, 1, 1) X(selobj, 0, 0) X(getobj, 1, 1) X(countobj, 0, 0) X(curobjs, 0, 0) \
    /* host.c */ \
    X(clear_main, 0, 0) X(clear_status, 0, 0) X(cls, 0, 0) X(cmdclear, 0, 0) X(user_text, 0, 0) \
    X(showacts, 1, 1) X(showobjs, 1, 1) X(showstat, 1, 1) X(showinput, 1, 1) X(refint, 0, 0) \
    X(msg, 1, 1) X(exec, 1, 1) X(view, 0, 1) X(play, 1, 2) X(close, 0, 1) X(isplay, 1, 1) \
    X(wait, 1, 1) X(settimer, 1, 1) X(msecscount, 0, 0) X(input, 1, 1) X(menu, 1, 3) \
    X(savegame, 0, 1) X(savedata, 1, 1) X(opengame, 0, 1)
/* clang-format on */

#define QSP_BUILTIN(name) \
    Value qsp_do_##name(Model *model __attribute__((unused)), \
                        const Value *arguments __attribute__((unused)), \
                        uint32_t count __attribute__((unused)))

#define X(name, fewest, most) QSP_BUILTIN(name);
QSP_BUILTINS(X)
#undef X

#endif
