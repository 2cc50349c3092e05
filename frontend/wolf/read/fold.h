/* The editor mixes wide and narrow characters, and web pages change them again, so keywords are matched in a
 * folded form: NFKC, one kind of tilde, bar and minus, and one space for each run of blanks. */
#ifndef MODVM_FRONTEND_WOLF_READ_FOLD_H
#define MODVM_FRONTEND_WOLF_READ_FOLD_H

#include "ir/base/slice.h"

/* Zero it before its first use; it may be used again and again. */
typedef struct WolfFolded {
    Slice original;
    Buffer text;     /* followed by a NUL */
    Indexes origins; /* for each byte of `text` and for its end, an offset in the original */
} WolfFolded;

void wolf_fold(Heap *heap, WolfFolded *folded, Slice text);
/* A name, folded and trimmed. It lasts until `folded` is next used. */
Slice wolf_fold_name(Heap *heap, WolfFolded *folded, Slice name);

#endif
