/* Random ERM programs give the same output however they are compiled. An interpolation at run time moves an
 * event's locals from registers to the store and makes it inherit everything, so one in every handler turns
 * off all that the front end infers. Likewise a name with an empty global in it is spelt out at each use, and
 * every game command is offered to a host that logs them. */
#include "tests/support/command.h"

enum {
    PROGRAMS = 60,
    FUNCTIONS = 4
};

typedef struct Generator {
    Heap *heap;
    Buffer text;
    uint64_t state;
    int function;
    bool is_slow;
} Generator;

static uint32_t below(Generator *generator, uint32_t limit)
{
    generator->state = generator->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(generator->state >> 33) % limit;
}

#define PICK(generator, ...) \
    ((const char *const[]){ \
        __VA_ARGS__})[below(generator, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static void put(Generator *generator, const char *text)
{
    buffer_append(generator->heap, &generator->text, slice_of(text));
}

static void put_numbered(Generator *generator)
{
    if (below(generator, 16) == 0)
        put(generator, PICK(generator, "x", "y", "v"));
    put(generator, PICK(generator, "x1", "x2", "x3", "y1", "y2", "y-1", "f", "i", "v1", "v997", "v998"));
}

static void put_variable(Generator *generator)
{
    if (below(generator, 5) == 0) {
        put(generator, PICK(generator, "i^n%i", "i^N%x1", "i^n1", "i^n%f%y1", "i^n%i_%f_%x2", "i^m%x1",
                            "i^n%z-1", "i^n%z-1%i", "i^n%z1%z-1", "i^n%v1"));
        put(generator, generator->is_slow ? "%z998^" : "^");
    } else {
        put_numbered(generator);
    }
}

/* '#' is a variable, '$' a value, '@' a later function and '~' perhaps a condition. */
static void put_pattern(Generator *generator, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (*pattern == '#' && pattern[-1] == '%') {
            put_numbered(generator);
        } else if (*pattern == '#' || (*pattern == '$' && below(generator, 2))) {
            put_variable(generator);
        } else if (*pattern == '$') {
            put(generator, PICK(generator, "-1", "0", "1", "2", "3", "997"));
        } else if (*pattern == '@') {
            buffer_format(generator->heap, &generator->text, "%d",
                          generator->function + 1 + (int)below(generator, 2));
        } else if (*pattern == '~') {
            put(generator, PICK(generator, "", "", "", "&x1<2", "|f=0/y1>x2", "&-996/i<>x3"));
        } else {
            VECTOR_PUSH(generator->heap, &generator->text, *pattern);
        }
    }
}

static void put_statement(Generator *generator)
{
    put_pattern(generator,
                PICK(generator, "!!VR#~:S$;", "!!VR#~:+$ *$;", "!!VR#~::$;", "!!VRe1~:+$ :2 S?#;",
                     "!!IF~:V996/$;", "!!IF:M^%# %# %# %z-1 %F996^;",
                     "!!IF:M^%# %# %z1 %i(n0) %i(n1) %i(m%x1)^;", "!!VRz-1~:+^%#^;", "!!VRz#~:S^a^;",
                     "!!FU@~:P$/?#;", "!!FU@~:P?#/$/?#;", "!!FU@~:P;", "!!VRy9:S@; !!FUy9~:P?#/$;",
                     "!!DO@/1/2/1~:P?#;", "!!FU~:A5/6;", "!!FU&#=2:E;", "!!SN&#=3:Q;",
                     "!!if&#<$; !!VR#:S$; !!el; !!FU@:P?#; !!en;",
                     "!!re k/2/0/-1; !!br&#=1; !!VR#:+k; !!FU@~:Pk; !!en;", "!!SN:M1/3/0/0 V1/$/d$/?#;",
                     "!!VR#~:*3 +$ %7 -$;", "!!VRvy1~:S$ +$ *$;",
                     "!!VRs^t%i^~:+^%#^; !!IF:M^%s(t1) %s(t%f)^;", "!!HE#~:O$ O?#;", "!!UN~:P$/$ P$/?#;",
                     "!!OW~:R$/$/d$ R$/$/?#;", "!!HE#~:B0/^a^ B0/?# B0/$;", "!!SN~:M1/?# M$/?#/?#/d;",
                     "!!SN~:W^n%i^;", "!!FU@~:P^b%#^/z-1;", "!!FU@~:Pz-1/z1/?z-1;", "!!VRz-1~:Szx1 +zx2;",
                     "!!VRz-1~:Szx1;", "!!VRx3~:Zzx1;", "!!VRe1~:*e1 -$;", "!!VRz-1~:M1/^abcdef^/$/$;"));
    put(generator, "\n");
}

static const char *generate(Heap *heap, uint64_t seed, bool in_store)
{
    Generator generator = {.heap = heap, .state = seed, .is_slow = in_store};
    put(&generator, "ZVSE\n");
    for (int handler = 0; handler < 2 * FUNCTIONS; handler++) {
        generator.function = handler % FUNCTIONS;
        buffer_format(heap, &generator.text, generator.function ? "!?FU%d" : "!?PI%d", generator.function);
        put_pattern(&generator, generator.function ? "~;" : "; !!IF:M^%#^;");
        put(&generator, in_store ? " !!SN:I^^/?z999;\n" : "\n");
        for (uint32_t count = 3 + below(&generator, 8); count; count--)
            put_statement(&generator);
    }
    return buffer_finish(heap, &generator.text).bytes;
}

Test(erm_generated, same_output_unoptimised_and_with_locals_in_the_store)
{
    Scratch scratch = scratch_begin();
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        const char *script = generate(scratch.heap, seed, false);
        scratch_write(&scratch, "plain.erm", script);
        scratch_write(&scratch, "stored.erm", generate(scratch.heap, seed, true));
        Outcome optimised = MODVM(&scratch, "run", "plain.erm", "--keep-going", "--fuel", "100M", "-O2");
        Outcome others[] = {
            MODVM(&scratch, "run", "plain.erm", "--keep-going", "--fuel", "100M", "-O0"),
            MODVM(&scratch, "run", "stored.erm", "--keep-going", "--fuel", "100M", "--events", "log.json")};
        cr_assert(optimised.exit <= 1 && optimised.out[0], "%s\n%s", script, optimised.err);
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            cr_assert_str_eq(others[i].out, optimised.out, "variant %zu differs:\n%s", i, script);
            cr_assert_eq(others[i].exit, optimised.exit, "variant %zu differs:\n%s", i, script);
        }
    }
    scratch_end(&scratch);
}
