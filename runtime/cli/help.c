#include "runtime/cli/command.h"

enum {
    HELP_COLUMN = 30
};

void help_print_overview(FILE *stream)
{
    fputs("modvm checks, builds and runs game scripts", stream);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        fprintf(stream, "%s%s", dialect == dialects ? ": " : ", ", tools_describe(*dialect).title);
    fputs(".\n\nUsage: modvm COMMAND [OPTION]... PATH...\n\n", stream);
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-7s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'modvm COMMAND --help' gives a command's options and an example; --version gives the version.\n"
          "Exit status: 0 success, 1 a fault in the scripts, 2 wrong usage or an unreadable path.\n",
          stream);
}

static void print_option(const Option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s", option->name);
    if (option->value != OPTION_SWITCH)
        width += printf(" %s", option->placeholder);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    Choices choices = option_choices(option->name);
    printf("%*s%s%s\n", HELP_COLUMN - width, "", option->help, choices.text);
}

static void print_library_options(const Command *command, const char *subject, const Option *table)
{
    bool has_heading = false;
    for (const Option *option = table; option && option->name; option++) {
        if (!command_takes(command, option) ||
            (table != common_options && option_among(common_options, option->name)))
            continue;
        if (!has_heading)
            printf("\nFor %s scripts:\n", subject);
        has_heading = true;
        print_option(option);
    }
}

void help_print_command(const Command *command)
{
    printf("Usage: modvm %s [OPTION]... %s\n%s.\n\nExample:\n  %s\n", command->name, command->operands,
           command->summary, command->example);
    for (const Dialect *const *dialect = dialects; command == &run_command && *dialect; dialect++)
        printf("  modvm run %s\n", tools_describe(*dialect).example);
    puts("\nOptions:");
    for (const Option *const *table = command->options; *table; table++)
        for (const Option *option = *table; option->name; option++)
            print_option(option);
    print_option(&(Option){.name = "help", .letter = 'h', .help = "show this page"});
    print_library_options(command, "all", common_options);
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        print_library_options(command, tools_describe(*dialect).name, tools_describe(*dialect).options);
}
