#include "runtime/cli/process/input.h"

enum {
    ESCAPE_SEQUENCE_MILLISECONDS = 30
};

bool input_read_line(Heap *heap, ByteSource source, Buffer *line)
{
    int byte;
    while ((byte = source(-1)) != KEY_END_OF_INPUT && byte != '\n')
        if (byte != KEY_NONE && byte != '\r')
            VECTOR_PUSH(heap, line, (char)byte);
    return byte == '\n' || line->count;
}

/* What follows ESC: an arrow, another key's sequence, or nothing. */
static int read_escape_sequence(ByteSource source)
{
    int byte = source(ESCAPE_SEQUENCE_MILLISECONDS);
    if (byte != '[' && byte != 'O')
        return KEY_ESCAPE;
    do
        byte = source(ESCAPE_SEQUENCE_MILLISECONDS);
    while (ascii_is_digit(byte) || byte == ';');
    return byte >= 'A' && byte <= 'D' ? KEY_UP + (byte - 'A') : KEY_NONE;
}

int input_key_of(int byte)
{
    if (byte == ('C' & 0x1F) || byte == ('D' & 0x1F))
        return KEY_END_OF_INPUT;
    return byte == '\r' ? KEY_ENTER : byte;
}

int input_read_key(ByteSource source, int milliseconds)
{
    int byte = source(milliseconds);
    return byte == KEY_ESCAPE ? read_escape_sequence(source) : input_key_of(byte);
}
