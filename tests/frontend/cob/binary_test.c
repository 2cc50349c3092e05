/* .cob files: what we write, and what other compilers have written. */
#include "ir/base/stored/bytes.h"
#include "tests/support/command.h"

/* Opcodes are spelt out here, so that a slip in the product's table cannot hide. */
enum {
    PUSH = 0x10021001,
    PUSH_LOCAL = 0x10021002,
    PUSH_STATIC = 0x10021004,
    LOCAL = 0x10022000,
    POP_LOCAL = 0x10023002,
    POP_STATIC = 0x10023004,
    DISCARD = 0x10024000,
    ADD = 0x10031000,
    SUBTRACT = 0x10032000,
    BIT_NOT = 0x10038000,
    MOVE = 0x10001000,
    HIDE = 0x10006000,
    CALL = 0x10062000,
    JUMP = 0x10064000,
    RETURN = 0x10065000,
    JUMP_IF_ZERO = 0x10066000
};

static Scratch scratch;

static void begin(void)
{
    scratch = scratch_begin();
}

static void end(void)
{
    scratch_end(&scratch);
}

TestSuite(cob_binary, .init = begin, .fini = end);

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* A file with one static, the piece "arm", and the scripts "A" at word 0 and "B" at `second`. */
static Slice assemble(uint32_t second, const uint32_t *code, size_t count)
{
    uint32_t tables = 44 + 4 * (uint32_t)count, strings = tables + 20;
    const uint32_t header[] = {4, 2, 1, (uint32_t)count, 1, 0, tables, tables + 8, tables + 16, 44, strings};
    const uint32_t after[] = {0, second, strings, strings + 2, strings + 4};
    Writer writer = {.heap = scratch.heap};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        write_word32(&writer, header[i]);
    for (size_t i = 0; i < count; i++)
        write_word32(&writer, code[i]);
    for (size_t i = 0; i < COUNT_OF(after); i++)
        write_word32(&writer, after[i]);
    buffer_append(scratch.heap, &writer.buffer, SLICE("A\0B\0arm\0"));
    return buffer_slice(&writer.buffer);
}

static Outcome run_code(const char *engine, uint32_t second, const uint32_t *code, size_t count)
{
    scratch_write_bytes(&scratch, "unit.cob", assemble(second, code, count));
    return MODVM(&scratch, "run", "unit.cob", "--engine", engine, "--call", "A(5)", "--frames", "2");
}

Test(cob_binary, the_output_has_the_layout_that_engines_load)
{
    scratch_write(&scratch, "unit.bos",
                  "piece arm; static-var n;\n"
                  "A(p) { while (p) { var q; move arm to z-axis [1] speed n; } }\n"
                  "B() { call-script A(7); return 2; }\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "unit.bos", "-o", "out"), 0);
    Slice expected =
        assemble(18, WORDS(LOCAL, LOCAL, PUSH_LOCAL, 0, JUMP_IF_ZERO, 15, PUSH_STATIC, 0, PUSH, 163840, MOVE,
                           0, 2, JUMP, 2, PUSH, 0, RETURN, PUSH, 7, CALL, 0, 1, PUSH, 2, RETURN));
    cr_expect(slice_equal(scratch_read(&scratch, "out/unit.cob"), expected));
}

Test(cob_binary, sounds_make_a_version_6_file_that_reads_back)
{
    scratch_write(&scratch, "unit.bos", "Create() { play-sound(\"honk\", 1); play-sound(\"boom\", 2); }\n");
    EXPECT_EXIT(MODVM(&scratch, "build", "--emit", "cob", "--engine", "spring", "unit.bos", "-o", "out"), 0);
    cr_expect(slice_starts_with(scratch_read(&scratch, "out/unit.cob"), SLICE("\6\0\0\0")));
    Outcome run = MODVM(&scratch, "run", "out/unit.cob", "--engine", "spring", "--events", "-");
    EXPECT_HOLDS(run.out, "[1, \"honk\", 1]");
    EXPECT_HOLDS(run.out, "[1, \"boom\", 2]");
}

Test(cob_binary, a_script_runs_on_into_the_next_with_its_locals)
{
    Outcome run = run_code(
        "ta", 5, WORDS(LOCAL, PUSH, 9, POP_STATIC, 0, LOCAL, PUSH_LOCAL, 0, PUSH_STATIC, 0, ADD, RETURN));
    cr_expect_str_eq(run.out, "14\n");
}

Test(cob_binary, an_empty_script_is_the_next_one)
{
    cr_expect_str_eq(run_code("ta", 0, WORDS(LOCAL, PUSH_LOCAL, 0, BIT_NOT, RETURN)).out, "-6\n");
}

Test(cob_binary, spring_skips_a_call_of_an_empty_script)
{
    Outcome run = run_code("spring", 6, WORDS(CALL, 1, 0, PUSH, 3, RETURN));
    cr_expect_str_eq(run.out, "3\n");
    cr_expect_str_eq(run.err, "");
}

Test(cob_binary, text_after_a_return_is_not_code)
{
    Outcome run = run_code("ta", 6, WORDS(PUSH, 3, RETURN, HIDE, 77, 0x6C697542, PUSH, 0, RETURN));
    cr_expect_str_eq(run.out, "3\n");
    cr_expect_str_eq(run.err, "");
}

Test(cob_binary, a_jump_may_lead_into_another_script)
{
    cr_expect_str_eq(run_code("ta", 3, WORDS(LOCAL, JUMP, 6, PUSH, 1, RETURN, PUSH_LOCAL, 0, RETURN)).out,
                     "5\n");
}

Test(cob_binary, making_a_local_can_push_the_value_to_return)
{
    cr_expect_str_eq(run_code("ta", 5, WORDS(LOCAL, HIDE, 0, LOCAL, RETURN)).out, "0\n");
}

Test(cob_binary, values_stay_on_the_stack_across_jumps_and_stores)
{
    Outcome run = run_code("spring", 19,
                           WORDS(LOCAL, PUSH_LOCAL, 0, PUSH, 1, POP_LOCAL, 0, PUSH_LOCAL, 0, JUMP_IF_ZERO, 15,
                                 PUSH, 2, JUMP, 17, PUSH, 3, SUBTRACT, RETURN));
    cr_expect_str_eq(run.out, "3\n");
}

Test(cob_binary, a_discarded_local_is_overwritten_by_the_next_push)
{
    cr_expect_str_eq(
        run_code("spring", 8, WORDS(LOCAL, DISCARD, PUSH, 8, DISCARD, PUSH_LOCAL, 0, RETURN)).out, "8\n");
}

Test(cob_binary, only_ta_ignores_the_low_bits_of_an_opcode)
{
    const uint32_t code[] = {PUSH, 1, PUSH, 2, ADD | 0x20, RETURN};
    cr_expect_str_eq(run_code("ta", 6, code, COUNT_OF(code)).out, "3\n");
    Outcome spring = run_code("spring", 6, code, COUNT_OF(code));
    cr_expect_str_eq(spring.out, "");
    EXPECT_HOLDS(spring.err, "Spring ends the thread here");
}

Test(cob_binary, a_fault_in_the_code_names_its_script)
{
    Outcome run = run_code("ta", 3, WORDS(PUSH, 0, RETURN, HIDE, 1, LOCAL, RETURN));
    EXPECT_EXIT(run, 1);
    EXPECT_HOLDS(run.err, "script 'B'");
    EXPECT_HOLDS(run.err, "a piece that the file does not have");
}

Test(cob_binary, every_truncation_is_refused)
{
    Slice whole = assemble(3, WORDS(PUSH, 0, RETURN, LOCAL, RETURN));
    for (size_t length = 0; length < whole.length; length++)
        scratch_write_bytes(&scratch, slice_format(scratch.heap, "%zu.cob", length).bytes,
                            (Slice){whole.bytes, length});
    Outcome check = MODVM(&scratch, "check", ".");
    EXPECT_EXIT(check, 1);
    for (size_t length = 0; length < whole.length; length++)
        EXPECT_HOLDS(check.err,
                     slice_format(scratch.heap, "%zu.cob: error: this .cob file is damaged", length).bytes);
}

Test(cob_binary, a_count_that_lies_is_refused)
{
    for (size_t word = 0; word < 5; word++) {
        Slice file = assemble(3, WORDS(PUSH, 0, RETURN, LOCAL, RETURN));
        ((char *)file.bytes)[word * 4 + 3] = 0x7F;
        scratch_write_bytes(&scratch, "unit.cob", file);
        Outcome check = MODVM(&scratch, "check", "unit.cob");
        EXPECT_EXIT(check, 1);
        EXPECT_HOLDS(check.err, "[cob-damaged]");
    }
}

Test(cob_binary, ta_goes_on_past_the_end_of_its_stack)
{
    uint32_t code[3 * 40], count = 0;
    for (uint32_t term = 1; term <= 40; term++) {
        code[count++] = PUSH;
        code[count++] = term;
    }
    while (count < COUNT_OF(code) - 1)
        code[count++] = ADD;
    code[count++] = RETURN;
    Outcome run = run_code("ta", count, code, count);
    EXPECT_EXIT(run, 0);
    cr_expect_str_eq(run.out, "820\n");
    EXPECT_HOLDS(run.err, "warning: this passes the 32 words");
    cr_expect_str_eq(run_code("spring", count, code, count).err, "");
}
