/* The part of system.h that writes files. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for O_TMPFILE and syncfs() */
#include "runtime/system/system.h"

#include "ir/base/map.h"
#include "ir/base/text/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define STAMP_ATTRIBUTE "user.modvm"

enum {
    MOST_LINKS = 40
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

const char *system_follow_link(Heap *heap, const char *path)
{
    char target[PATH_MAX];
    for (uint32_t followed = 0; followed < MOST_LINKS; followed++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length < 0)
            return path;
        path = path_join(heap, path_folder(slice_of(path)), (Slice){target, (size_t)length});
    }
    errno = ELOOP;
    return NULL;
}

/* The descriptor of our standard output or error, if that is this file; else 0. */
static int own_descriptor(const struct stat *file)
{
    struct stat own;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &own) == 0 && own.st_dev == file->st_dev && own.st_ino == file->st_ino)
            return descriptor;
    return 0;
}

bool system_is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || own_descriptor(&status));
}

FILE *system_open_stream(const char *path)
{
    struct stat status;
    int own = stat(path, &status) == 0 ? own_descriptor(&status) : 0;
    return own ? fdopen(dup(own), "wb") : fopen(path, "wb");
}

bool system_hold_signals(bool hold)
{
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaddset(&signals, ending_signals[i]);
    pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, &before);
    return sigismember(&before, SIGTERM) == 1;
}

bool system_signal_waits(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        /* Under nohup, a signal waits though it will be ignored. */
        if (sigismember(&pending, ending_signals[i]) == 1 &&
            sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

bool system_begin_draft(Heap *heap, const char *path, SystemDraft *draft)
{
    Slice name = path_name(slice_of(path));
    const char *folder = path_join(heap, path_folder(slice_of(path)), SLICE("."));
    Slice temporary =
        slice_format(heap, "%s/.modvm-%016" PRIx64, folder, hash_bytes(name.bytes, name.length));
    int file = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    *draft =
        (SystemDraft){.path = path, .folder = folder, .temporary = temporary.bytes, .is_nameless = file >= 0};
    /* Some file systems have no nameless files. */
    for (uint32_t serial = 0; file < 0 && (serial == 0 || errno == EEXIST); serial++) {
        draft->temporary = slice_format(heap, "%s-%u", temporary.bytes, serial).bytes;
        file = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    draft->stream = file < 0 ? NULL : fdopen(file, "wb");
    return draft->stream != NULL;
}

static bool link_draft(const SystemDraft *draft, const char *path)
{
    char own[32];
    snprintf(own, sizeof own, "/proc/self/fd/%d", fileno(draft->stream));
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* A nameless file cannot take a name that is in use, so it goes by way of another. Only whole drafts of this
 * file ever have that one. So where another process has left its own there, perhaps by dying, finishing its
 * work is right. */
static bool name_draft(const SystemDraft *draft)
{
    while (!link_draft(draft, draft->temporary))
        if (errno != EEXIST || (rename(draft->temporary, draft->path) != 0 && errno != ENOENT))
            return false;
    if (rename(draft->temporary, draft->path) == 0 || errno == ENOENT)
        return true;
    int cause = errno;
    unlink(draft->temporary);
    errno = cause;
    return false;
}

static bool flush_folder(const char *path, int (*flush)(int))
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return true;
    bool good = flush(folder) == 0 || errno == EINVAL;
    close(folder);
    return good;
}

bool system_flush_disk(const char *folder)
{
    return flush_folder(folder, syncfs);
}

bool system_commit_draft(SystemDraft *draft, uint64_t stamp, bool flush)
{
    int file = fileno(draft->stream);
    struct stat earlier;
    bool replaces = !draft->is_first && stat(draft->path, &earlier) == 0;
    if (stamp)
        fsetxattr(file, STAMP_ATTRIBUTE, &stamp, sizeof stamp, 0);
    if (replaces)
        fchmod(file, earlier.st_mode & 0777);
    bool good = fflush(draft->stream) == 0 && !ferror(draft->stream) && (!flush || fsync(file) == 0);
    /* No signal can come between the steps where there is but one. */
    bool is_named = good && draft->is_nameless && !replaces && link_draft(draft, draft->path);
    bool were_held = is_named || system_hold_signals(true);
    good = is_named ||
           (good && (draft->is_nameless ? name_draft(draft) : rename(draft->temporary, draft->path) == 0));
    draft->is_nameless |= good;
    system_drop_draft(draft);
    if (!were_held)
        system_hold_signals(false);
    return good && (!flush || flush_folder(draft->folder, fsync));
}

void system_drop_draft(SystemDraft *draft)
{
    int cause = errno;
    fclose(draft->stream);
    if (!draft->is_nameless)
        unlink(draft->temporary);
    errno = cause;
}

uint64_t system_read_stamp(const char *path)
{
    uint64_t stamp;
    return getxattr(path, STAMP_ATTRIBUTE, &stamp, sizeof stamp) == sizeof stamp ? stamp : 0;
}

bool system_touch_file(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}
