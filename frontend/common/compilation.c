/* Reading files into a compilation, the same way for every front end. */
#include "frontend/common/frontend.h"

#include "ir/base/source/conflict.h"
#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

#include <inttypes.h>

const char *frontend_engine(const Frontend *frontend, Slice name)
{
    for (const char *const *engine = frontend->engines; engine && *engine; engine++)
        if (slice_equal_caseless(slice_of(*engine), name))
            return *engine;
    return NULL;
}

const char *frontend_named_engine(const Frontend *frontend, Settings settings)
{
    const char *engine = NULL;
    for (uint32_t i = settings.count; !engine && i-- > 0;)
        if (strcmp(settings.items[i].name, "engine") == 0)
            engine = frontend_engine(frontend, slice_of(settings.items[i].value));
    return engine;
}

Position compilation_file_position(Compilation *compilation, const char *path)
{
    return sources_add_binary(compilation->module->heap, &compilation->module->sources, path, NULL, 0)->base;
}

FileStatus compilation_try_read(Compilation *compilation, const char *path, File *file)
{
    return compilation->reader.read(compilation->reader.context, compilation->heap, path, file);
}

void compilation_report_file(Compilation *compilation, const char *path, Position position, FileStatus status)
{
    Diagnostics *diagnostics = &compilation->diagnostics;
    if (position == NO_POSITION)
        position = compilation_file_position(compilation, path);
    if (status == FILE_MISSING)
        diagnose(diagnostics, SEVERITY_ERROR, "file-missing", position, "there is no file '%s'", path);
    else if (status == FILE_REFUSED && path_is_hidden(path_name(slice_of(path))))
        diagnose(diagnostics, SEVERITY_ERROR, "file-refused", position,
                 "'%s' is a hidden file, which no script may read", path);
    else if (status == FILE_REFUSED)
        diagnose(diagnostics, SEVERITY_ERROR, "file-refused", position,
                 "'%s' is outside the folders that scripts may read; allow its folder with -I", path);
    else if (status == FILE_TOO_LARGE)
        diagnose(diagnostics, SEVERITY_ERROR, "limit-file-size", position,
                 "'%s' is larger than the limit of %" PRIu64 " bytes (--max-file-size)", path,
                 compilation->limits.file_size);
    else
        diagnose(diagnostics, SEVERITY_ERROR, "file-unreadable", position, "'%s' cannot be read", path);
}

bool compilation_read(Compilation *compilation, const char *path, Position position, File *file)
{
    FileStatus status = compilation_try_read(compilation, path, file);
    if (status != FILE_READ)
        compilation_report_file(compilation, path, position, status);
    return status == FILE_READ;
}

static Source *add_source(Compilation *compilation, const char *path, Slice text)
{
    /* DOS editors end a file with Ctrl-Z. */
    if (slice_ends_with(text, SLICE("\x1A")))
        text.length--;
    return sources_add(compilation->module->heap, &compilation->module->sources, path, NULL, text);
}

const char *compilation_encoding(const Compilation *compilation, const char *path)
{
    const char *encoding = compilation->encoding;
    const char *value;
    for (uint32_t cursor = 0; (value = settings_next(compilation->settings, "file-encoding", &cursor));) {
        const char *equals = strchr(value, '=');
        if (strcmp(equals + 1, path) == 0)
            encoding = slice_copy(compilation->heap, slice_between(value, equals)).bytes;
    }
    return encoding;
}

static void warn_of_utf8(Compilation *compilation, Slice bytes, const char *encoding, Position position,
                         const char *other_remedy)
{
    if (encoding && text_is_misread_utf8(compilation->heap, bytes, encoding))
        diagnose(&compilation->diagnostics, SEVERITY_WARNING, "text-looks-utf8", position,
                 "this file looks like UTF-8, but is read as %s, which garbles its text; save it as %s%s",
                 encoding, encoding, other_remedy);
}

void compilation_warn_of_utf8(Compilation *compilation, const Source *source)
{
    warn_of_utf8(compilation, source->text, source->encoding, source->base, "");
}

Source *compilation_add_bytes(Compilation *compilation, File file, bool *marked)
{
    const char *declared = text_take_mark(&file.bytes);
    if (declared && strcmp(declared, "UTF-8") != 0) {
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "text-utf16",
                 compilation_file_position(compilation, file.path),
                 "this file is saved as UTF-16, which the game cannot read; save it as UTF-8 or ANSI");
        return NULL;
    }
    if (marked)
        *marked = declared != NULL;
    Source *source = add_source(compilation, file.path, file.bytes);
    const char *encoding = compilation_encoding(compilation, file.path);
    if (!declared && encoding)
        source->encoding = slice_copy(compilation->module->heap, slice_of(encoding)).bytes;
    conflict_report(source, &compilation->diagnostics);
    return source;
}

/* `fixed` says that --encoding has no say. */
static Source *add_decoded(Compilation *compilation, File file, const char *encoding, bool fixed)
{
    const char *declared = text_take_mark(&file.bytes);
    if (declared)
        encoding = declared;
    Buffer text = {0};
    size_t decoded = text_convert(compilation->heap, &text, file.bytes, encoding, NULL);
    Source *source = add_source(compilation, file.path, buffer_slice(&text));
    VECTOR_FREE(compilation->heap, &text);
    if (!fixed && !declared)
        warn_of_utf8(compilation, file.bytes, encoding, source->base,
                     ", or give it 'encoding: UTF-8' under 'files' in modvm.yaml");
    Slice rest = slice_after(file.bytes, decoded);
    if (rest.length == 0 || slice_equal(rest, SLICE("\x1A")))
        return source;
    diagnose(&compilation->diagnostics, SEVERITY_ERROR, "text-encoding", source->base + source->length,
             "the byte 0x%02X here is not valid %s; %s", (unsigned char)rest.bytes[0],
             encoding ? encoding : "UTF-8",
             declared || fixed ? "save the file as UTF-8"
                               : "name the file's encoding with --encoding, such as CP1251 or CP932");
    return NULL;
}

Source *compilation_add_text(Compilation *compilation, File file, const char *encoding)
{
    Source *source =
        add_decoded(compilation, file, encoding ? encoding : compilation_encoding(compilation, file.path),
                    encoding != NULL);
    if (source)
        conflict_report(source, &compilation->diagnostics);
    return source;
}

YamlNode *compilation_add_yaml(Compilation *compilation, File file)
{
    const Source *source = add_decoded(compilation, file, NULL, true);
    return source ? yaml_tree_parse(compilation->heap, source, &compilation->diagnostics) : NULL;
}

bool compilation_may_nest(Compilation *compilation, uint32_t depth, Position position, const char *what)
{
    if (depth <= compilation->limits.nesting)
        return true;
    diagnose(&compilation->diagnostics, SEVERITY_ERROR, "limit-nesting", position,
             "%s nest deeper than the limit of %" PRIu64 " (--max-nesting)", what,
             compilation->limits.nesting);
    return false;
}
