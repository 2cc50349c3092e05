#include "tests/formats/samples.h"

const Sample counters[COUNTER_COUNT] = {
    {"count.bos",
     "@piece base;\nstatic-var n, zero;\n@Step()\n{\n@  n = n + 1;\n}\n"
     "Count()\n{\n  var i;\n@  while (i < 3000)\n  {\n@    call-script Step();\n    ++i;\n  }\n@  i = n / "
     "zero;\n@}\n",
     "// PRIVATE\n\n/* two\n   PRIVATE lines */\n", "cob:Count", "cob:n", "n / zero"},
    {"count.erm",
     "ZVSE2\n@!?FU(Step);\n@!!VRv1:+1;\n@!?FU(Count);\n@!!re i/1/3000;\n@  !!FU(Step):P;\n!!en;\n"
     "@!!VRv2:S1 :v3;\n@",
     "; PRIVATE\n\nany PRIVATE text between commands\n", "erm:Count", "erm:v1", "S1 :v3"},
    {"count.qsps",
     "@# start\n@act 'Wait':\n  n = 0\nend\n---\n@# Step\n@n += 1\n---\n"
     "# Count\n@loop local i = 0 while i < 3000 step i += 1:\n@  gs 'Step'\nend\n@x = n / zero\n@---\n",
     "! PRIVATE\n\n!! 'two\n  PRIVATE lines'\n", "qsp:Count", "qsp:n", "n / zero"},
    {"count.wolf",
     "@■回数付きループ [ 3000 ]回\n@ |■変数操作: V0 += 1 + 0 \n◇ループここまで◇◇\n@■変数操作: V1 = V[V0] + "
     "3\n@",
     "▼ PRIVATE\n\n■\n▼ more PRIVATE words\n", "wolf:count", "wolf:V0", "V[V0]"}};

void sample_write(const Scratch *scratch, const Sample *sample, bool with_comments)
{
    Buffer text = {0};
    for (const char *at = sample->text; *at; at++)
        if (*at != '@' || with_comments)
            buffer_append(scratch->heap, &text, *at == '@' ? slice_of(sample->comment) : (Slice){at, 1});
    scratch_write_bytes(scratch, sample->file, buffer_slice(&text));
}

const char *sample_fault(const Scratch *scratch, const Sample *sample)
{
    const char *text = scratch_read(scratch, sample->file).bytes;
    uint32_t line = 1;
    for (const char *at = strstr(text, sample->faulty); at > text; at--)
        line += *at == '\n';
    return slice_format(scratch->heap, "%s:%u:", sample->file, line).bytes;
}

Outcome sample_shell(const Scratch *scratch, const char *format, ...)
{
    Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(scratch->heap, &line, format, arguments);
    va_end(arguments);
    return scratch_shell(scratch, NULL, buffer_finish(scratch->heap, &line).bytes);
}
