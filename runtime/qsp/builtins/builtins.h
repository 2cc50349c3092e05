/* QSP's built-ins. Those in capitals in the manual keep their names. */
#ifndef MODVM_RUNTIME_QSP_BUILTINS_BUILTINS_H
#define MODVM_RUNTIME_QSP_BUILTINS_BUILTINS_H

#include "vm/program.h"

/* clang-format off */
#define QSP_BUILTINS(X) \
    /* values.c */ \
    X(qsp_do_to_number, "to_number", 1, 1, IR_FAILS) X(qsp_do_to_text, "to_text", 1, 1, IR_PURE) \
    X(qsp_do_to_tuple, "to_tuple", 1, 1, IR_FAILS) X(qsp_do_to_scalar, "to_scalar", 1, 1, IR_PURE) \
    X(qsp_do_truth, "truth", 1, 1, IR_PURE) X(qsp_do_compare, "compare", 2, 2, IR_FAILS) \
    X(qsp_do_add, "add", 2, 2, IR_FAILS) X(qsp_do_subtract, "subtract", 2, 2, IR_FAILS) \
    X(qsp_do_multiply, "multiply", 2, 2, IR_FAILS) X(qsp_do_divide, "divide", 2, 2, IR_FAILS) \
    X(qsp_do_concatenate, "concatenate", 2, 2, IR_FAILS) X(qsp_do_tuple, "tuple", 0, 20, IR_FAILS) \
    X(qsp_do_item, "item", 2, 2, IR_PURE) X(qsp_do_last_share, "last_share", 2, 2, IR_FAILS) \
    X(qsp_do_val, "val", 1, 1, IR_PURE) X(qsp_do_isnum, "isnum", 1, 1, IR_PURE) \
    X(qsp_do_len, "len", 1, 1, IR_PURE) \
    /* strings.c */ \
    X(qsp_do_lcase, "lcase", 1, 1, IR_PURE) X(qsp_do_ucase, "ucase", 1, 1, IR_PURE) \
    X(qsp_do_trim, "trim", 1, 1, IR_PURE) X(qsp_do_mid, "mid", 2, 3, IR_PURE) \
    X(qsp_do_instr, "instr", 2, 3, IR_PURE) X(qsp_do_replace, "replace", 2, 4, IR_PURE) \
    X(qsp_do_label, "label", 1, 1, IR_PURE) X(qsp_do_rand, "rand", 0, 3, IR_USES_MODEL) \
    X(qsp_do_rgb, "rgb", 3, 4, IR_PURE) X(qsp_do_qspver, "qspver", 0, 1, IR_PURE) \
    /* patterns.c */ \
    X(qsp_do_strcomp, "strcomp", 2, 2, IR_FAILS) X(qsp_do_strfind, "strfind", 2, 3, IR_FAILS) \
    X(qsp_do_strpos, "strpos", 2, 3, IR_FAILS) \
    X(qsp_do_arrcomp, "arrcomp", 2, 3, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_scanstr, "scanstr", 3, 4, IR_CHANGES_TABLES | IR_FAILS) \
    /* variables.c */ \
    X(qsp_do_item_length, "item_length", 2, 2, IR_READS_TABLES) \
    X(qsp_do_shorten, "shorten", 3, 3, IR_CHANGES_TABLES) \
    X(qsp_do_find_key, "find_key", 2, 2, IR_READS_TABLES) \
    X(qsp_do_add_key, "add_key", 2, 2, IR_CHANGES_TABLES) \
    X(qsp_do_set_arguments, "set_arguments", 1, 1, IR_CHANGES_TABLES) \
    X(qsp_do_add_argument, "add_argument", 1, 1, IR_CHANGES_TABLES) \
    X(qsp_do_set_result, "set_result", 1, 1, IR_CHANGES_TABLES) \
    X(qsp_do_setvar, "setvar", 2, 3, IR_CHANGES_TABLES | IR_FAILS) \
    X(qsp_do_arritem, "arritem", 1, 2, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_arrtype, "arrtype", 1, 2, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_arrsize, "arrsize", 1, 1, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_killvar, "killvar", 0, 2, IR_CHANGES_TABLES | IR_FAILS) \
    /* arrays.c */ \
    X(qsp_do_copyarr, "copyarr", 2, 4, IR_CHANGES_TABLES | IR_FAILS) \
    X(qsp_do_unpackarr, "unpackarr", 2, 4, IR_CHANGES_TABLES | IR_FAILS) \
    X(qsp_do_arrpack, "arrpack", 1, 3, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_sortarr, "sortarr", 1, 2, IR_CHANGES_TABLES | IR_FAILS) \
    X(qsp_do_arrpos, "arrpos", 2, 3, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_min, "min", 1, 20, IR_READS_TABLES | IR_FAILS) \
    X(qsp_do_max, "max", 1, 20, IR_READS_TABLES | IR_FAILS) \
    /* locations.c, modules.c and fragments.c */ \
    X(qsp_do_location, "location", 1, 1, IR_USES_MODEL | IR_FAILS) \
    X(qsp_do_quickest, "quickest", 1, 1, IR_USES_MODEL | IR_FAILS) \
    X(qsp_do_handler, "handler", 1, 1, IR_USES_MODEL | IR_FAILS) X(qsp_do_loc, "loc", 1, 1, IR_USES_MODEL) \
    X(qsp_do_desc, "desc", 1, 1, IR_USES_MODEL | IR_FAILS) X(qsp_do_curloc, "curloc", 0, 0, IR_USES_MODEL) \
    X(qsp_do_refuse_nesting, "refuse_nesting", 1, 1, IR_FAILS) \
    X(qsp_do_goto, "goto", 1, 20, IR_ANY_EFFECT) X(qsp_do_xgoto, "xgoto", 1, 20, IR_ANY_EFFECT) \
    X(qsp_do_arrival_arguments, "arrival_arguments", 0, 0, IR_USES_MODEL) \
    X(qsp_do_arrive, "arrive", 0, 0, IR_ANY_EFFECT) X(qsp_do_inclib, "inclib", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_freelib, "freelib", 0, 0, IR_ANY_EFFECT) X(qsp_do_openqst, "openqst", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_compile, "compile", 1, 1, IR_ANY_EFFECT) X(qsp_do_compile_for, "compile_for", 2, 2, IR_ANY_EFFECT) \
    /* lists.c */ \
    X(qsp_do_act, "act", 4, 4, IR_ANY_EFFECT) X(qsp_do_delact, "delact", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_cla, "cla", 0, 0, IR_ANY_EFFECT) X(qsp_do_selact, "selact", 0, 0, IR_USES_MODEL) \
    X(qsp_do_curacts, "curacts", 0, 0, IR_USES_MODEL) X(qsp_do_chosen, "chosen", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_addobj, "addobj", 1, 3, IR_ANY_EFFECT) X(qsp_do_delobj, "delobj", 1, 2, IR_ANY_EFFECT) \
    X(qsp_do_killobj, "killobj", 0, 1, IR_ANY_EFFECT) X(qsp_do_modobj, "modobj", 2, 3, IR_ANY_EFFECT) \
    X(qsp_do_resetobj, "resetobj", 0, 1, IR_ANY_EFFECT) X(qsp_do_unselect, "unselect", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_obj, "obj", 1, 1, IR_USES_MODEL) X(qsp_do_selobj, "selobj", 0, 0, IR_USES_MODEL) \
    X(qsp_do_getobj, "getobj", 1, 1, IR_USES_MODEL) X(qsp_do_countobj, "countobj", 0, 0, IR_USES_MODEL) \
    X(qsp_do_curobjs, "curobjs", 0, 0, IR_USES_MODEL) \
    /* host.c */ \
    X(qsp_do_clear_main, "clear_main", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_clear_status, "clear_status", 0, 0, IR_ANY_EFFECT) X(qsp_do_cls, "cls", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_cmdclear, "cmdclear", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_user_text, "user_text", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_showacts, "showacts", 1, 1, IR_ANY_EFFECT) X(qsp_do_showobjs, "showobjs", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_showstat, "showstat", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_showinput, "showinput", 1, 1, IR_ANY_EFFECT) X(qsp_do_refint, "refint", 0, 0, IR_ANY_EFFECT) \
    X(qsp_do_msg, "msg", 1, 1, IR_ANY_EFFECT) X(qsp_do_exec, "exec", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_view, "view", 0, 1, IR_ANY_EFFECT) X(qsp_do_play, "play", 1, 2, IR_ANY_EFFECT) \
    X(qsp_do_close, "close", 0, 1, IR_ANY_EFFECT) X(qsp_do_isplay, "isplay", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_wait, "wait", 1, 1, IR_ANY_EFFECT) X(qsp_do_settimer, "settimer", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_msecscount, "msecscount", 0, 0, IR_ANY_EFFECT) X(qsp_do_input, "input", 1, 1, IR_ANY_EFFECT) \
    X(qsp_do_menu, "menu", 1, 3, IR_ANY_EFFECT) X(qsp_do_savegame, "savegame", 0, 1, IR_ANY_EFFECT) \
    X(qsp_do_savedata, "savedata", 1, 1, IR_ANY_EFFECT) X(qsp_do_opengame, "opengame", 0, 1, IR_ANY_EFFECT)
/* clang-format on */

QSP_BUILTINS(DECLARE_BUILTIN)

#endif
