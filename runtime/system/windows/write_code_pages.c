/* Runs on the building machine, and prints what its iconv makes of every character of each code page.
 *
 * Windows' own conversions would not do: they accept bytes that Linux refuses (0x98 in CP1251, 0x80 in
 * CP932, GBK's private areas), so one script would decode in two ways. */
#include "runtime/system/windows/code_pages.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Those that keep no state and have at most two bytes to a character. iconv is asked for the first name. */
static const char *const pages[] = {
    "CP1250 WINDOWS-1250 ",   "CP1251 WINDOWS-1251 ", "CP1252 WINDOWS-1252 ", "CP1253 WINDOWS-1253 ",
    "CP1254 WINDOWS-1254 ",   "CP1256 WINDOWS-1256 ", "CP1257 WINDOWS-1257 ", "CP874 WINDOWS-874 ",
    "CP437 IBM437 ",          "CP850 IBM850 ",        "CP852 IBM852 ",        "CP866 IBM866 ",
    "KOI8-R KOI8R ",          "KOI8-U KOI8U ",        "ASCII US-ASCII ",      "ISO-8859-1 LATIN1 ",
    "ISO-8859-2 LATIN2 ",     "ISO-8859-5 ",          "ISO-8859-15 LATIN9 ",  "CP932 WINDOWS-31J MS932 ",
    "GBK CP936 WINDOWS-936 ", "GB2312 EUC-CN ",       "BIG5 CP950 ",          "CP949 UHC "};

/* One character's code in another encoding, or NO_CODE. Unicode's codes always take two bytes. */
static unsigned convert(iconv_t converter, unsigned code, bool from_unicode)
{
    unsigned char input[2] = {(unsigned char)(code >> 8), (unsigned char)code};
    unsigned char output[2];
    size_t left = from_unicode || code >= CODE_ROW ? 2 : 1;
    size_t room = sizeof output;
    char *source = (char *)input + 2 - left;
    char *target = (char *)output;
    if (iconv(converter, &source, &left, &target, &room) == (size_t)-1 || room == sizeof output)
        return NO_CODE;
    return room ? output[0] : (unsigned)output[0] << 8 | output[1];
}

/* Prints nothing for an empty row. */
static void print_row(iconv_t converter, unsigned row, bool from_unicode)
{
    unsigned codes[CODE_ROW];
    bool is_empty = true;
    for (unsigned i = 0; i < CODE_ROW; i++) {
        codes[i] = convert(converter, row * CODE_ROW + i, from_unicode);
        is_empty &= codes[i] == NO_CODE;
    }
    if (is_empty)
        return;
    printf("[%u] = (const uint16_t[]){", row);
    for (unsigned i = 0; i < CODE_ROW; i++)
        printf("%u,", codes[i]);
    puts("},");
}

static void print_table(const char *encoding, bool from_unicode)
{
    iconv_t converter = from_unicode ? iconv_open(encoding, "UTF-16BE") : iconv_open("UTF-16BE", encoding);
    if ((intptr_t)converter == -1) {
        fprintf(stderr, "this machine's iconv does not know %s\n", encoding);
        exit(EXIT_FAILURE);
    }
    puts("&(CodeTable){");
    for (unsigned row = 0; row < CODE_ROW; row++)
        print_row(converter, row, from_unicode);
    puts("},");
    iconv_close(converter);
}

int main(void)
{
    puts("#include \"runtime/system/windows/code_pages.h\"\nconst CodePage code_pages[] = {");
    for (size_t i = 0; i < sizeof pages / sizeof *pages; i++) {
        char encoding[32];
        snprintf(encoding, sizeof encoding, "%.*s", (int)strcspn(pages[i], " "), pages[i]);
        printf("{\"%s\",\n", pages[i]);
        print_table(encoding, false);
        print_table(encoding, true);
        puts("},");
    }
    puts("{0}};");
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
