/* The example hosts, which `make test` builds beside the command, and the man page. */
#include "tests/support/command.h"

Test(docs, the_c_host_runs_four_dialects_over_one_store)
{
    Scratch scratch = scratch_begin();
    Outcome outcome = scratch_shell(&scratch, NULL, "\"${0%/*}/example-host\"");
    EXPECT_EXIT(outcome, 0);
    cr_expect_str_eq(outcome.out,
                     "ERM mines: 105\nWOLF wagers: 150\nQSP drinks: 75\nAfter BOS takes its toll: 135\n");
    cr_expect_str_empty(outcome.err);
    scratch_end(&scratch);
}

Test(docs, the_python_host_answers_calls_and_restores)
{
    Scratch scratch = scratch_begin();
    /* Python cannot load a library that was built with AddressSanitizer. */
    bool can_run = HEAP_LARGEST_SMALL != 0 && scratch_shell(&scratch, NULL, "command -v python3").exit == 0;
    if (can_run) {
        Outcome outcome = scratch_shell(
            &scratch, ".", "PYTHONUTF8=1 python3 docs/examples/hosts/host.py \"${0%/*}/libmodvm.so\"");
        EXPECT_EXIT(outcome, 0);
        cr_expect_str_eq(outcome.out,
                         "Who goes there?\nАлёна has 30 gold left\nRestored: Алёна has 95 gold left\n");
    }
    scratch_end(&scratch);
    if (!can_run)
        cr_skip_test("this needs python3, and a build with no sanitizer");
}

Test(docs, the_man_page_has_every_command_and_only_real_options)
{
    Scratch scratch = scratch_begin();
    const char *page = read_whole_file(scratch.heap, "docs/modvm.1").bytes;
    cr_assert_not_null(page);
    Buffer helps = {0};
    for (const char *line = MODVM(&scratch, "--help").out; (line = strstr(line + 1, "\n  "));) {
        const char *command = slice_copy(scratch.heap, (Slice){line + 3, strcspn(line + 3, " ")}).bytes;
        EXPECT_HOLDS(page, slice_format(scratch.heap, "\n.B %s\n", command).bytes);
        buffer_append(scratch.heap, &helps, slice_of(MODVM(&scratch, command, "--help").out));
    }
    buffer_append(scratch.heap, &helps, SLICE("--version"));
    for (const char *at = page; (at = strstr(at, "\\-\\-"));) {
        Buffer option = {0};
        for (; *at && (strchr("abcdefghijklmnopqrstuvwxyz-", *at) || (at[0] == '\\' && at[1] == '-')); at++)
            if (*at != '\\')
                VECTOR_PUSH(scratch.heap, &option, *at);
        EXPECT_HOLDS(buffer_finish(scratch.heap, &helps).bytes, buffer_finish(scratch.heap, &option).bytes);
    }
    scratch_end(&scratch);
}
