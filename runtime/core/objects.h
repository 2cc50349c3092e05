/* What modules and programs are inside. */
#ifndef MODVM_RUNTIME_CORE_OBJECTS_H
#define MODVM_RUNTIME_CORE_OBJECTS_H

#include "ir/base/bytes.h"
#include "runtime/core/host.h"

/* A program opens its own copy of each image, just as it would a file's. */
struct ModvmModule {
    Heap *heap;
    Slices images;
};

struct ModvmProgram {
    Heap *heap;
    Program *program;
    VECTOR(Prepared) prepared; /* by group */
    uint64_t fingerprint;      /* of the scripts' bytes, whatever was made of them */
    uint64_t digest;           /* likewise, of what they say: comments and blank lines do not change it */
};

/* The sections that the library itself records in each module. */
#define SECTION_ENGINE "engine"
#define SECTION_ENCODING "encoding"
#define SECTION_FOREIGN "foreign" /* names, each ended by a line feed */
#define SECTION_FINGERPRINT "fingerprint"
#define SECTION_DIGEST "digest" /* 0.1.0 wrote none */

/* The front end's engine of this name, or NULL. */
const char *frontend_engine(const Frontend *frontend, Slice name);

/* Makes a program in `heap`, with its own copy of the images, or reports why not. */
ModvmProgram *link_images(const Host *host, Heap *heap, const Slices *images, Optimising optimising);

/* As tools_unbound_links(); the names are made in the host's heap. */
ModvmStatus find_unbound_links(Host *host, const Slices *images, Slices *names);
/* The images of several modules, in order. */
Slices images_of(Heap *heap, const ModvmModule *const *modules, uint32_t count);

extern const Envelope module_file_envelope;
extern const Builtin common_builtins[];

#endif
