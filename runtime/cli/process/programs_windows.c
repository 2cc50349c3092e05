/* The part of process.h that handles Ctrl-C, other programs and native libraries. */
#include "runtime/cli/process/process.h"
#include "runtime/system/system_windows.h"

#include <errno.h>
#include <psapi.h>

enum {
    NANOSECONDS_A_TICK = 100,
    MOST_OUTPUT = 64 << 20
};

/* The handler runs on a thread of its own, and the lock keeps its context alive until it is done. */
static SRWLOCK interruption_lock;
static void (*interruption)(void *context);
static void *interruption_context;

static BOOL WINAPI handle_interrupt(DWORD event)
{
    AcquireSRWLockExclusive(&interruption_lock);
    bool handled = event == CTRL_C_EVENT && interruption;
    if (handled)
        interruption(interruption_context);
    /* A second Ctrl-C ends the process, in case the first is not noticed. */
    interruption = NULL;
    ReleaseSRWLockExclusive(&interruption_lock);
    return handled;
}

void system_on_interrupt(void (*handler)(void *context), void *context)
{
    static bool registered;
    AcquireSRWLockExclusive(&interruption_lock);
    interruption = handler;
    interruption_context = context;
    ReleaseSRWLockExclusive(&interruption_lock);
    if (!registered)
        registered = SetConsoleCtrlHandler(handle_interrupt, TRUE);
}

/* ---- Other programs ---- */

static uint64_t cpu_nanoseconds_of(HANDLE process)
{
    FILETIME start, end, kernel, user;
    if (!GetProcessTimes(process, &start, &end, &kernel, &user))
        return 0;
    return (ticks_of(kernel) + ticks_of(user)) * NANOSECONDS_A_TICK;
}

uint64_t system_cpu_nanoseconds(void)
{
    return cpu_nanoseconds_of(GetCurrentProcess());
}

static const char *registry_text(Heap *heap, const wchar_t *key, const wchar_t *name)
{
    wchar_t text[200];
    DWORD size = sizeof text;
    return RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, NULL, text, &size) == ERROR_SUCCESS
               ? windows_narrow(heap, text)
               : "unknown";
}

Machine system_machine(Heap *heap)
{
    const char *build =
        registry_text(heap, L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion", L"CurrentBuildNumber");
    return (Machine){
        slice_format(heap, "Windows, build %s", build).bytes,
        registry_text(heap, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", L"ProcessorNameString")};
}

/* A program splits its own command line. Backslashes are plain there, except before a quote. */
static void append_quoted(Heap *heap, Buffer *line, const char *word)
{
    if (word[0] && !strpbrk(word, " \t\n\"")) {
        buffer_format(heap, line, "%s ", word);
        return;
    }
    VECTOR_PUSH(heap, line, '"');
    for (; *word; word++) {
        char after_backslashes = word[strspn(word, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0')
            VECTOR_PUSH(heap, line, '\\');
        VECTOR_PUSH(heap, line, *word);
    }
    buffer_append(heap, line, SLICE("\" "));
}

static HANDLE open_for_child(const wchar_t *path, DWORD flags)
{
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                       OPEN_EXISTING, flags, NULL);
}

static HANDLE open_scratch_file(void)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!GetTempPathW(MAX_PATH + 1, folder) || !GetTempFileNameW(folder, L"mvm", 0, path))
        return INVALID_HANDLE_VALUE;
    return open_for_child(path, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

/* Without the carriage returns that most programs here put before each line end. */
static Slice read_back(Heap *heap, HANDLE file)
{
    Buffer contents = {0};
    char block[4096];
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    for (DWORD count;
         contents.count < MOST_OUTPUT && ReadFile(file, block, sizeof block, &count, NULL) && count;) {
        for (DWORD i = 0; i < count; i++) {
            contents.count -= block[i] == '\n' && contents.count && VECTOR_LAST(&contents) == '\r';
            VECTOR_PUSH(heap, &contents, block[i]);
        }
    }
    return buffer_finish(heap, &contents);
}

/* The child is still suspended, so all that it starts will be in the job, and ends when that is closed. */
static HANDLE start_in_job(const PROCESS_INFORMATION *child)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, child->hProcess);
    ResumeThread(child->hThread);
    return job;
}

static void await(HANDLE child, uint32_t seconds, ProgramRun *run)
{
    DWORD limit = seconds && seconds < INFINITE / 1000 ? seconds * 1000 : INFINITE;
    run->timed_out = WaitForSingleObject(child, limit) == WAIT_TIMEOUT;
    if (run->timed_out && TerminateProcess(child, 1))
        WaitForSingleObject(child, INFINITE);
    DWORD status = 1;
    PROCESS_MEMORY_COUNTERS memory = {0};
    GetExitCodeProcess(child, &status);
    GetProcessMemoryInfo(child, &memory, sizeof memory);
    run->exit = (int)status;
    run->cpu_nanoseconds = cpu_nanoseconds_of(child);
    run->peak_bytes = memory.PeakWorkingSetSize;
}

static void run_child(Heap *heap, const char *const *words, uint32_t seconds, STARTUPINFOW *streams,
                      ProgramRun *run)
{
    Buffer line = {0};
    for (const char *const *word = words; *word; word++)
        append_quoted(heap, &line, *word);
    PROCESS_INFORMATION child;
    if (!CreateProcessW(NULL, windows_widen(heap, buffer_finish(heap, &line).bytes), NULL, NULL, TRUE,
                        CREATE_SUSPENDED, NULL, NULL, streams, &child)) {
        windows_fail();
        run->exit = errno == ENOENT ? 127 : 126;
        run->output = SLICE("");
        run->errors = slice_format(heap, "cannot run '%s': %s\n", words[0], strerror(errno));
        return;
    }
    HANDLE job = start_in_job(&child);
    await(child.hProcess, seconds, run);
    CloseHandle(job);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    run->output = read_back(heap, streams->hStdOutput);
    run->errors = read_back(heap, streams->hStdError);
}

/* A child takes our environment, so each variable is ours while it runs. */
static void run_in_environment(Heap *heap, const char *const *words, uint32_t seconds, STARTUPINFOW *streams,
                               ProgramRun *run)
{
    if (!system_is_assignment(*words)) {
        run_child(heap, words, seconds, streams, run);
        return;
    }
    wchar_t *name = windows_widen(heap, *words);
    wchar_t *value = wcschr(name, L'=');
    *value++ = L'\0';
    DWORD size = GetEnvironmentVariableW(name, NULL, 0);
    wchar_t *before = size ? HEAP_ARRAY(heap, wchar_t, size) : NULL;
    GetEnvironmentVariableW(name, before, size);
    SetEnvironmentVariableW(name, value);
    run_in_environment(heap, words + 1, seconds, streams, run);
    SetEnvironmentVariableW(name, before);
}

bool system_run_program(Heap *heap, const char *const *words, uint32_t seconds, ProgramRun *run)
{
    *run = (ProgramRun){0};
    HANDLE files[] = {open_for_child(L"NUL", 0), open_scratch_file(), open_scratch_file()};
    bool ready = true;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ready = ready && (files[i] != INVALID_HANDLE_VALUE || windows_fail());
    STARTUPINFOW streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = files[0],
                            .hStdOutput = files[1],
                            .hStdError = files[2]};
    if (ready)
        run_in_environment(heap, words, seconds, &streams, run);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] != INVALID_HANDLE_VALUE)
            CloseHandle(files[i]);
    return ready;
}

/* ---- Native libraries ---- */

SystemFunction system_find_function(const char *library, const char *symbol, const char **problem)
{
    wchar_t path[LONGEST_WIDE_PATH] = {0};
    MultiByteToWideChar(CP_UTF8, 0, library, -1, path, LONGEST_WIDE_PATH - 1);
    for (wchar_t *slash = path; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    /* A bare name is not looked for in the working folder, which is a mod's and may hold anything. */
    SetDllDirectoryW(L"");
    HMODULE handle = LoadLibraryW(path);
    FARPROC address = handle ? GetProcAddress(handle, symbol) : NULL;
    if (handle)
        *problem = "the library has no such symbol";
    else if (GetLastError() == ERROR_BAD_EXE_FORMAT)
        *problem = sizeof handle == 4 ? "it is not a 32-bit library" : "it is not a 64-bit library";
    else
        *problem = "the library, or one that it needs, cannot be loaded";
    return (SystemFunction)address;
}
