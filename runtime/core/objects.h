/* What modules and programs are inside. */
#ifndef MODVM_RUNTIME_CORE_OBJECTS_H
#define MODVM_RUNTIME_CORE_OBJECTS_H

#include "ir/base/stored/bytes.h"
#include "runtime/core/host.h"

/* A program opens its own copy of each image, just as it would a file's. */
struct ModvmModule {
    Heap *heap;
    Slices images;
};

/* What a program that was loaded from the disk gives each of its VMs. */
typedef struct Surroundings {
    Arguments settings; /* its mods' own */
    FileReader disk;
} Surroundings;

struct ModvmProgram {
    Surroundings surroundings;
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

/* A part may call any built-in, so a module that has parts imports them all. */
void import_for_parts(IrModule *module, const Dialect *dialect);

/* Makes a program in `heap`, which borrows the images, or reports why not. */
ModvmProgram *link_images(const Host *host, Heap *heap, const Slices *images, Optimising optimising);

/* The left name of each "link" setting that joins routines, and that the images were not compiled for. The
 * names are made in the host's heap. */
void find_unbound_links(Host *host, const Slices *images, Slices *names);
/* Has the dialect group its files, with the host's settings and reader. */
void compile_group(Host *host, const Dialect *dialect, Grouping *grouping);
/* As tools_compile(). It adds to a module, which is left empty if it cannot be made. */
ModvmStatus compile_units(Host *host, const ToolsCompile *job, ModvmModule *module);
/* Adds the images of a module file. */
ModvmStatus module_read(Host *host, const ModvmScript *script, ModvmModule *module);
/* As modvm_link(). The program takes the host's heap, where the images must be. */
ModvmStatus link_program(Host *host, const Slices *images, ModvmProgram **linked);
/* Puts the surroundings beneath the host's own settings and files. */
void host_surround(Host *host, const Surroundings *surroundings);

extern const Envelope module_file_envelope;
extern const Builtin common_builtins[];

#endif
