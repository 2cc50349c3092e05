/* The part of system.h that handles files. */
#include "runtime/system/system_windows.h"

#include "ir/base/text/path.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    RENAME_ATTEMPTS = 8
};

static const uint64_t TICKS_A_DAY = 24ULL * 60 * 60 * 10000000;

wchar_t *windows_widen(Heap *heap, const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = HEAP_ARRAY(heap, wchar_t, (size_t)count + 1);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *windows_narrow(Heap *heap, const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = HEAP_ARRAY(heap, char, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

bool windows_fail(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_NOT_READY:
        return fail_with(ENOENT);
    case ERROR_DIRECTORY:
        return fail_with(ENOTDIR);
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return fail_with(EACCES);
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return fail_with(EBUSY);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return fail_with(EEXIST);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return fail_with(ENOSPC);
    case ERROR_FILENAME_EXCED_RANGE:
        return fail_with(ENAMETOOLONG);
    default:
        return fail_with(EIO);
    }
}

/* ---- Paths ---- */

static bool is_slash(wchar_t letter)
{
    return letter == L'\\' || letter == L'/';
}

typedef wchar_t WidePath[LONGEST_WIDE_PATH];

static bool make_absolute(const char *path, WidePath full)
{
    WidePath given;
    if (!path[0] || !MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, LONGEST_WIDE_PATH))
        return fail_with(ENOENT);
    DWORD room = LONGEST_WIDE_PATH - MAX_PATH;
    DWORD length = GetFullPathNameW(given, room, full, NULL);
    return length ? length < room || fail_with(ENAMETOOLONG) : windows_fail();
}

/* The \\?\ form, which has no limit of 260 characters. It refuses a device, such as CON or COM1. */
static bool widen_path(const char *path, WidePath wide)
{
    WidePath full;
    if (!make_absolute(path, full))
        return false;
    bool is_remote = is_slash(full[0]);
    if (is_remote && wcsspn(full + 2, L".?") >= wcscspn(full + 2, L"\\/"))
        return fail_with(EACCES);
    wcscpy(wide, is_remote ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide, full + is_remote);
    return true;
}

/* Only a drive's root keeps it. */
static void drop_final_slash(wchar_t *path)
{
    size_t length = wcslen(path);
    if (is_slash(path[length - 1]) && path[length - 2] != L':')
        path[length - 1] = L'\0';
}

const char *windows_narrow_path(Heap *heap, const wchar_t *wide)
{
    char *path = windows_narrow(heap, wide);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (strncmp(path, "//?/UNC/", 8) != 0)
        return strncmp(path, "//?/", 4) == 0 ? path + 4 : path;
    path[6] = '/';
    return path + 6;
}

/* ---- Reading ---- */

/* Opens a file or a folder, or returns NULL. */
static HANDLE open_wide(const wchar_t *path, DWORD access, DWORD disposition, DWORD flags)
{
    HANDLE file =
        CreateFileW(path, access, SHARE_ALL, NULL, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file != INVALID_HANDLE_VALUE)
        return file;
    windows_fail();
    return NULL;
}

static HANDLE open_path(const char *path, DWORD access, DWORD flags)
{
    WidePath wide;
    return widen_path(path, wide) ? open_wide(wide, access, OPEN_EXISTING, flags) : NULL;
}

/* Of whatever a link leads to. */
static bool describe(const char *path, BY_HANDLE_FILE_INFORMATION *status)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, 0);
    bool good = file && (GetFileInformationByHandle(file, status) || windows_fail());
    if (file)
        CloseHandle(file);
    return good;
}

/* Links and junctions name another place. Other reparse points, such as OneDrive's, are ordinary. */
static EntryKind kind_of(DWORD attributes, DWORD tag)
{
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(tag))
        return ENTRY_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? ENTRY_FOLDER : ENTRY_FILE;
}

EntryKind system_entry_kind(const char *path)
{
    WidePath full;
    if (make_absolute(path, full) && wcsncmp(full, L"\\\\.\\", 4) == 0)
        return ENTRY_OTHER;
    BY_HANDLE_FILE_INFORMATION status;
    return describe(path, &status) ? kind_of(status.dwFileAttributes, 0) : ENTRY_MISSING;
}

static bool is_link(const wchar_t *path)
{
    DWORD attributes = GetFileAttributesW(path);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(path, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return true;
    FindClose(search);
    return kind_of(attributes, entry.dwReserved0) == ENTRY_LINK;
}

static bool resolve(wchar_t *path, WidePath real);

/* For where the system cannot say, as on some RAM disks: what is no link lies in its own folder. */
static bool resolve_by_folder(wchar_t *path, WidePath real)
{
    wchar_t *name = wcsrchr(path, L'\\') + 1;
    if (!*name)
        return wcscpy(real, path) != NULL;
    if (is_link(path))
        return fail_with(EIO);
    wchar_t *end = name[-2] == L':' ? name : name - 1;
    wchar_t cut = *end;
    *end = L'\0';
    bool good = resolve(path, real);
    *end = cut;
    if (!good || wcslen(real) + wcslen(name) >= LONGEST_WIDE_PATH - MAX_PATH)
        return good && fail_with(ENAMETOOLONG);
    wcscat(real, name - !is_slash(real[wcslen(real) - 1]));
    return true;
}

static bool resolve(wchar_t *path, WidePath real)
{
    HANDLE file = open_wide(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    if (!file)
        return false;
    DWORD room = LONGEST_WIDE_PATH - MAX_PATH;
    DWORD length = GetFinalPathNameByHandleW(file, real, room, FILE_NAME_NORMALIZED);
    CloseHandle(file);
    return length ? length < room || fail_with(ENAMETOOLONG) : resolve_by_folder(path, real);
}

static bool find_real_path(const char *path, WidePath real)
{
    WidePath wide;
    if (!widen_path(path, wide))
        return false;
    drop_final_slash(wide);
    if (!resolve(wide, real))
        return false;
    drop_final_slash(real);
    return true;
}

const char *system_real_path(Heap *heap, const char *path)
{
    WidePath real;
    return find_real_path(path, real) ? windows_narrow_path(heap, real) : NULL;
}

bool system_list_folder(Heap *heap, const char *path, FolderEntries *entries)
{
    WidePath pattern;
    if (!widen_path(path, pattern))
        return false;
    wcscat(pattern, is_slash(pattern[wcslen(pattern) - 1]) ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    if (search == INVALID_HANDLE_VALUE) /* an empty drive has not even "." */
        return GetLastError() == ERROR_FILE_NOT_FOUND || windows_fail();
    bool has_room;
    do {
        char name[3 * MAX_PATH + 1] = "";
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        has_room = system_add_entry(heap, entries,
                                    (FolderEntry){name, kind_of(entry.dwFileAttributes, entry.dwReserved0)});
    } while (has_room && FindNextFileW(search, &entry));
    bool good = GetLastError() == ERROR_NO_MORE_FILES || windows_fail();
    FindClose(search);
    if (!has_room)
        heap_exhaust(heap);
    return good;
}

static ReadResult read_open_file(HANDLE file, uint64_t limit, Buffer *contents, size_t *lacking)
{
    BY_HANDLE_FILE_INFORMATION status;
    if (!(GetFileInformationByHandle(file, &status) || windows_fail()))
        return READ_FAILED;
    if (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
        errno = EISDIR;
        return READ_FAILED;
    }
    DWORD size = status.nFileSizeLow;
    if (status.nFileSizeHigh || size > limit || size >= INT32_MAX) {
        errno = EFBIG;
        return READ_TOO_LARGE;
    }
    *lacking = size < contents->capacity ? 0 : (size_t)size + 1;
    if (*lacking || !(ReadFile(file, contents->items, size, &size, NULL) || windows_fail()))
        return READ_FAILED;
    contents->count = size;
    return READ_DONE;
}

ReadResult system_read_file(Heap *heap, const char *path, uint64_t limit, Buffer *contents)
{
    contents->count = 0;
    WidePath wide;
    if (widen_path(path, wide) && is_link(wide))
        return READ_LINK;
    HANDLE file = open_path(path, GENERIC_READ, 0);
    if (!file)
        return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG ? READ_MISSING : READ_FAILED;
    size_t lacking = 0;
    ReadResult result = read_open_file(file, limit, contents, &lacking);
    CloseHandle(file);
    /* Memory may run out, so it is not asked for while the file is open. */
    VECTOR_RESERVE(heap, contents, lacking);
    return lacking ? system_read_file(heap, path, limit, contents) : result;
}

size_t system_read_head(const char *path, char *head, size_t size)
{
    HANDLE file = open_path(path, GENERIC_READ, 0);
    if (!file)
        return 0;
    DWORD count;
    bool good = ReadFile(file, head, (DWORD)size, &count, NULL);
    CloseHandle(file);
    return good ? count : 0;
}

/* ---- Writing ---- */

FileFacts system_describe(const char *path)
{
    WidePath wide;
    BY_HANDLE_FILE_INFORMATION status;
    if (widen_path(path, wide) && is_link(wide))
        return (FileFacts){ENTRY_LINK, 1};
    if (!describe(path, &status))
        return (FileFacts){ENTRY_MISSING, 0};
    return (FileFacts){kind_of(status.dwFileAttributes, 0), status.nNumberOfLinks};
}

const char *system_follow_link(Heap *heap, const char *path)
{
    return system_real_path(heap, path);
}

bool system_is_stream(const char *path)
{
    return system_entry_kind(path) == ENTRY_OTHER;
}

static FILE *stream_of(HANDLE file)
{
    int descriptor = file ? _open_osfhandle((intptr_t)file, _O_WRONLY | _O_BINARY) : -1;
    return descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
}

FILE *system_open_stream(const char *path)
{
    WidePath wide;
    return make_absolute(path, wide) ? stream_of(open_wide(wide, GENERIC_WRITE, OPEN_EXISTING, 0)) : NULL;
}

/* A doomed file goes when its handle is closed, however the process ends. */
static bool set_doomed(HANDLE file, bool doomed)
{
    FILE_DISPOSITION_INFO disposition = {doomed};
    return SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition) ||
           windows_fail();
}

bool system_begin_draft(Heap *heap, const char *path, SystemDraft *draft)
{
    *draft = (SystemDraft){.path = path, .folder = path_join(heap, path_folder(slice_of(path)), SLICE("."))};
    HANDLE file = NULL;
    for (uint32_t serial = 0; !file && (serial == 0 || errno == EEXIST); serial++) {
        WidePath wide;
        draft->temporary =
            slice_format(heap, "%s/.modvm-%lu-%u", draft->folder, GetCurrentThreadId(), serial).bytes;
        file = widen_path(draft->temporary, wide) ? open_wide(wide, GENERIC_WRITE | DELETE, CREATE_NEW, 0)
                                                  : NULL;
    }
    if (file)
        set_doomed(file, true);
    draft->stream = stream_of(file);
    return draft->stream != NULL;
}

/* A virus scanner or an indexer holds a new file open for a moment. */
static bool rename_over(const wchar_t *from, const wchar_t *to)
{
    for (uint32_t attempt = 0; attempt < RENAME_ATTEMPTS; attempt++) {
        if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return true;
        windows_fail();
        if (errno != EACCES && errno != EBUSY)
            break;
        Sleep(1U << attempt);
    }
    return false;
}

/* The stamp lies in a stream of the file's own, which NTFS has. */
static void transfer_stamp(const char *path, uint64_t *stamp, bool writes)
{
    WidePath wide;
    DWORD count;
    HANDLE file = widen_path(path, wide)
                      ? open_wide(wcscat(wide, L":modvm"), writes ? GENERIC_WRITE : GENERIC_READ,
                                  writes ? CREATE_ALWAYS : OPEN_EXISTING, 0)
                      : NULL;
    if (!file)
        return;
    if (writes)
        WriteFile(file, stamp, sizeof *stamp, &count, NULL);
    else
        ReadFile(file, stamp, sizeof *stamp, &count, NULL);
    CloseHandle(file);
}

/* Only an administrator can flush a whole disk, so each file is flushed. */
bool system_commit_draft(SystemDraft *draft, uint64_t stamp, bool flush)
{
    (void)flush;
    HANDLE file = (HANDLE)_get_osfhandle(_fileno(draft->stream));
    WidePath temporary, path;
    bool good = widen_path(draft->temporary, temporary) && widen_path(draft->path, path) &&
                fflush(draft->stream) == 0 && !ferror(draft->stream) &&
                (FlushFileBuffers(file) || windows_fail()) && set_doomed(file, false);
    system_drop_draft(draft);
    if (!good)
        return false;
    if (stamp)
        transfer_stamp(draft->temporary, &stamp, true);
    if (rename_over(temporary, path))
        return true;
    DeleteFileW(temporary);
    return false;
}

void system_drop_draft(SystemDraft *draft)
{
    int cause = errno;
    fclose(draft->stream);
    errno = cause;
}

uint64_t system_read_stamp(const char *path)
{
    uint64_t stamp = 0;
    transfer_stamp(path, &stamp, false);
    return stamp;
}

bool system_flush_disk(const char *folder)
{
    (void)folder;
    return true;
}

bool system_hold_signals(bool hold)
{
    (void)hold;
    return false;
}

bool system_signal_waits(void)
{
    return false;
}

bool system_touch_file(const char *path)
{
    HANDLE file = open_path(path, FILE_WRITE_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (!file)
        return false;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    bool good = SetFileTime(file, NULL, &now, &now) || windows_fail();
    CloseHandle(file);
    return good;
}

bool system_make_folders(Heap *heap, const char *path)
{
    (void)heap;
    EntryKind kind = system_entry_kind(path);
    if (kind != ENTRY_MISSING)
        return kind == ENTRY_FOLDER || fail_with(ENOTDIR);
    WidePath wide;
    if (!widen_path(path, wide))
        return false;
    for (wchar_t *slash = wide; (slash = wcschr(slash + 1, L'\\'));) {
        *slash = L'\0';
        CreateDirectoryW(wide, NULL);
        *slash = L'\\';
    }
    return CreateDirectoryW(wide, NULL) || GetLastError() == ERROR_ALREADY_EXISTS || windows_fail();
}

void system_remove_if_older(const char *path, uint32_t days)
{
    WidePath wide;
    WIN32_FILE_ATTRIBUTE_DATA status;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (widen_path(path, wide) && GetFileAttributesExW(wide, GetFileExInfoStandard, &status) &&
        ticks_of(status.ftLastWriteTime) + days * TICKS_A_DAY < ticks_of(now))
        DeleteFileW(wide);
}

const char *system_cache_folder(Heap *heap)
{
    const wchar_t *folder = _wgetenv(L"LOCALAPPDATA");
    return folder && folder[0] ? windows_narrow_path(heap, folder) : NULL;
}

/* ---- This program's own file ---- */

const char *system_executable_path(Heap *heap)
{
    WidePath path;
    DWORD length = GetModuleFileNameW(NULL, path, LONGEST_WIDE_PATH);
    return length && length < LONGEST_WIDE_PATH ? windows_narrow_path(heap, path) : "modvm";
}

uint64_t system_executable_stamp(void)
{
    WidePath path;
    WIN32_FILE_ATTRIBUTE_DATA status;
    DWORD length = GetModuleFileNameW(NULL, path, LONGEST_WIDE_PATH);
    if (!length || length == LONGEST_WIDE_PATH || !GetFileAttributesExW(path, GetFileExInfoStandard, &status))
        return 0;
    return ticks_of(status.ftLastWriteTime) ^ (uint64_t)status.nFileSizeLow << 32;
}
