/* Standing in for a function, in a program that is linked with --wrap=NAME. */
#ifndef MODVM_TESTS_SUPPORT_WRAP_H
#define MODVM_TESTS_SUPPORT_WRAP_H

/* Opens the stand-in's definition, and declares the function itself as real_NAME. */
#define WRAP(Result, name, ...) \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    Result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    Result wrap_##name(__VA_ARGS__)

#endif
