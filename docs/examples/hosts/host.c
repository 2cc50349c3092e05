/* Four dialects share one variable. Build it with:  cc host.c $(pkg-config --cflags --libs modvm) */
#include <modvm.h>
#include <stdio.h>

static const char *const sources[][2] = {
    {"mine.erm", "ZVSE2\n!?PI;\n!!VRv1:+100;\n!!IF:M^ERM mines: %V1^;\n"},
    {"tavern.qsps", "# tavern\ngold -= 30\n*pl 'QSP drinks: <<gold>>'\n---\n"},
    {"wager.wolf", "■変数操作: V0[gold] *= 2 + 0\n■文章:WOLF wagers: \\v[0]\n"},
    {"guard.bos", "static-var gold;\nToll(price) { gold = gold - price; return gold; }\n"}};
static const ModvmSetting links[] = {
    {"link", "erm:v1=qsp:gold"}, {"link", "erm:v1=wolf:V0"}, {"link", "erm:v1=cob:gold"}};

static void print(void *stream, const char *text, size_t length)
{
    fwrite(text, 1, length, (FILE *)stream);
}

static void report(void *user, const ModvmDiagnostic *diagnostic)
{
    (void)user;
    fprintf(stderr, "%s:%u: %s\n", diagnostic->file, diagnostic->line, diagnostic->message);
}

int main(void)
{
    ModvmHost host = {stdout, links, 3, NULL, NULL, report, print, NULL};
    ModvmScript scripts[4];
    for (int i = 0; i < 4; i++) {
        ModvmScript script = {sources[i][0], sources[i][1], strlen(sources[i][1])};
        scripts[i] = script;
    }
    ModvmModule *module = NULL;
    ModvmProgram *program = NULL;
    ModvmVm *vm = NULL;
    ModvmHandle toll;
    ModvmValue purse = modvm_integer(5), price = modvm_integer(15);
    /* MODVM_OK is 0, so the first failure, which report() has described, ends the chain. */
    int failed = modvm_compile(&host, scripts, 4, &module) || modvm_link(&host, &module, 1, &program) ||
                 modvm_vm_new(&host, program, &vm) || modvm_set(vm, "qsp:gold", &purse) || modvm_start(vm) ||
                 modvm_advance(vm, 1) || modvm_find_routine(vm, "cob:Toll", &toll) ||
                 modvm_call(vm, toll, &price, 1) || modvm_request(vm, "finish", "") ||
                 modvm_get(vm, "erm:v1", &purse);
    if (!failed)
        printf("After BOS takes its toll: %d\n", purse.integer);
    modvm_vm_free(vm);
    modvm_program_free(program);
    modvm_module_free(module);
    return failed;
}
