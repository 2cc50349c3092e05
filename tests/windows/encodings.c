/* Prints a digest of what iconv makes of every short input, for each encoding that is named. It is built
 * for Linux and for Windows, and the two must print the same. */
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t mix(uint32_t digest, size_t value)
{
    return (digest ^ (uint32_t)value) * 16777619U;
}

/* The digest takes in where the conversion stopped, and what it gave until then. */
static uint32_t convert(iconv_t converter, uint32_t digest, unsigned char *input, size_t left)
{
    unsigned char output[16];
    char *source = (char *)input;
    char *target = (char *)output;
    size_t room = sizeof output;
    iconv(converter, &source, &left, &target, &room);
    for (size_t i = 0; i < sizeof output - room; i++)
        digest = mix(digest, output[i]);
    return mix(digest, left);
}

static int print_digest(const char *from, const char *to)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return 1;
    uint32_t digest = 0;
    for (uint32_t code = 0; code <= UINT16_MAX; code++) {
        if (code == 0xA2E8) /* glibc refuses it in CP949, as we do, but only after stepping past it */
            continue;
        unsigned char high = (unsigned char)(code >> 8), low = (unsigned char)code;
        digest = convert(converter, digest, (unsigned char[]){high, low}, 2);
        /* As UTF-8 this is any character of three bytes, and as UTF-16 it ends with half a unit. */
        unsigned char three[] = {0xE0 | high >> 4, 0x80 | (code >> 6 & 0x3F), 0x80 | (low & 0x3F)};
        digest = convert(converter, digest, three, sizeof three);
        digest = convert(converter, digest, (unsigned char[]){0xD8, 0xD8, high, low}, 4);
    }
    printf("%s to %s: %08X\n", from, to, (unsigned)digest);
    return iconv_close(converter);
}

int main(int count, char **encodings)
{
    int failed = 0;
    for (int i = 1; i < count; i++)
        failed |= print_digest(encodings[i], "UTF-8") | print_digest("UTF-8", encodings[i]);
    return failed;
}
