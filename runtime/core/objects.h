/* What modules and programs are inside. */
#ifndef MODVM_RUNTIME_CORE_OBJECTS_H
#define MODVM_RUNTIME_CORE_OBJECTS_H

#include "runtime/core/host.h"

/* Verified IR, kept as images: a program reads its own copy, just as it would from a file. */
struct ModvmModule {
    Heap *heap;
    Slices images;
};

struct ModvmProgram {
    Heap *heap;
    Program *program;
    VECTOR(Prepared) prepared; /* by group */
    uint64_t fingerprint;      /* of the scripts, whatever was made of them */
};

/* The sections that the library itself records in each module. */
#define SECTION_ENGINE "engine"
#define SECTION_ENCODING "encoding"
#define SECTION_FOREIGN "foreign" /* names, each ended by a line feed */
#define SECTION_FINGERPRINT "fingerprint"

/* The front end's engine of this name, or NULL. */
const char *frontend_engine(const Frontend *frontend, Slice name);

/* Reads and verifies an image, or reports why not, as a fault of the file `path`. */
IrModule *read_verified_image(const Host *host, Heap *heap, Slice image, const char *path);
/* Makes a program in `heap`, or reports why not. */
ModvmProgram *link_images(const Host *host, Heap *heap, const Slices *images, bool optimise);

/* As tools_unbound_links(); the names are made in the host's heap. */
ModvmStatus find_unbound_links(Host *host, const Slices *images, Slices *names);
/* The images of several modules, in order. */
Slices images_of(Heap *heap, const ModvmModule *const *modules, uint32_t count);

extern const Builtin common_builtins[];

#endif
