/* The files of an InfiniBand host that programs open by name, or read again from their start. */
#include "isrsim.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each of these stands for a place in the host's folder. The lab keeps those that are live. */
static const struct place {
	const char *path, *within_host;
	bool live;
} places[] = {
	{"/sys/class/infiniband", "sys/class/infiniband", true},
	{"/sys/class/infiniband_mad", "sys/class/infiniband_mad", true},
	{"/sys/devices/pci15b3:00", "sys/devices/pci15b3:00", true},
	{"/dev/infiniband", "dev/infiniband", true},
	{"/var/log/opensm.log", "opensm.log", false},
	{"/var/cache/ibutils", "ibutils", false},
};

/* Only a program that has been to a live place can hold a descriptor there. */
static bool visited;
static enum { UNKNOWN, INSIDE, OUTSIDE } working_folder;

static const char *after(const char *text, const char *prefix)
{
	size_t length = prefix ? strlen(prefix) : 0;
	return text && prefix && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* shown returns the path by which a program knows a live file of the host's folder, or NULL for any other file. */
static const char *shown(const char *path)
{
	const char *rest = after(path, getenv("ISRSIM_EXEC_FILES"));
	return after(rest, "/sys/") || after(rest, "/dev/") ? rest : NULL;
}

/* path_of writes the path of an open file or of the working folder, or "", into PATH_MAX bytes. */
static void path_of(int fd, char *target)
{
	char link[32] = "/proc/self/cwd";
	if (fd != AT_FDCWD)
		snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	int saved = errno;
	ssize_t length = syscall(SYS_readlinkat, AT_FDCWD, link, target, PATH_MAX - 1);
	errno = saved;
	target[length < 0 ? 0 : length] = '\0';
}

static bool is_live(int fd)
{
	if (fd == AT_FDCWD ? working_folder != UNKNOWN : !visited)
		return fd == AT_FDCWD && working_folder == INSIDE;
	char target[PATH_MAX];
	path_of(fd, target);
	if (fd == AT_FDCWD)
		working_folder = shown(target) ? INSIDE : OUTSIDE;
	return shown(target);
}

static void refresh(void)
{
	int saved = errno;
	visited = true;
	lab_ask(OP_REFRESH_SYSFS, (struct greeting){0}, NULL, 0);
	errno = saved;
}

struct target {
	const char *path;
	bool live;
};

/*
 * from_root returns a relative path as an absolute one in PATH_MAX bytes of room, if it could lead into a place from
 * outside, as "infiniband" does from /dev. The folder has no links in it, so leading ".." can be worked out.
 */
static const char *from_root(int at, const char *path, char *room)
{
	if (!path || *path == '/' || !(strstr(path, "infiniband") || strstr(path, "pci15b3:00")))
		return path;
	path_of(at, room);
	if (*room != '/')
		return path;
	const char *rest = path;
	for (; after(rest, "./") || after(rest, "../"); rest = strchr(rest, '/') + 1)
		if (after(rest, "../") && *room)
			*strrchr(room, '/') = '\0';
	size_t length = strlen(room);
	return (size_t)snprintf(room + length, PATH_MAX - length, "/%s", rest) < PATH_MAX - length ? room : path;
}

/* find returns where a path leads, and has that refreshed if it is live. */
static struct target find(int at, const char *path, char *moved)
{
	struct target target = {path, path && *path != '/' ? *path && is_live(at) : shown(path) != NULL};
	char room[PATH_MAX];
	const char *rooted = target.live ? path : from_root(at, path, room), *folder;
	while (after(rooted, "//"))
		rooted++;
	for (const struct place *place = places; place < places + sizeof places / sizeof *places; place++) {
		const char *rest = after(rooted, place->path);
		if (rest && (!*rest || *rest == '/') && (folder = getenv("ISRSIM_EXEC_FILES")) &&
		    snprintf(moved, PATH_MAX, "%s/%s%s", folder, place->within_host, rest) < PATH_MAX)
			target = (struct target){moved, place->live};
	}
	if (target.live)
		refresh();
	return target;
}

#define FIND(at) find(at, path, __builtin_alloca(PATH_MAX))
#define PATH FIND(AT_FDCWD).path
#define PATH_AT FIND(at).path
#define REDIRECT(type, name, parameters, ...) DEFINE(type, name, parameters) { return NEXT(name)(__VA_ARGS__); }

/* minor_of returns -1 unless the path is a device's. */
static int minor_of(const char *path)
{
	const char *name = after(path, "/dev/infiniband/"), *umad = after(name, "umad"), *number = umad ? umad : after(name, "issm");
	if (!number || number[0] < '0' || number[0] > '9' || number[1])
		return -1;
	return (umad ? 0 : FIRST_ISSM_MINOR) + number[0] - '0';
}

/* A port is a subnet manager's for as long as its issm device is open, and so is this connection. */
static int open_device(int minor, int flags)
{
	struct wire_adapter adapter;
	unsigned number = minor % FIRST_ISSM_MINOR + 1;
	int fd = describe(NULL, &adapter) < 0 || number > adapter.port_count ? fail(ENOENT) :
		minor < FIRST_ISSM_MINOR ? port_open(number, flags, false) : lab_connect(OP_BE_SM, (struct greeting){.port = number}, NULL, 0);
	return fd < 0 ? -1 : fd;
}

/*
 * Not even root may write an attribute that only shows something, or make a file beside it. Opening one that is
 * not there fails with ENOENT, by which librdmacm tells that the machine has no connection manager.
 */
static bool refuses_writing(int at, struct target target, bool creates)
{
	const char *slash = target.live ? strrchr(target.path, '/') : NULL;
	if (!target.live || strcmp(slash ? slash + 1 : target.path, "node_desc") == 0)
		return false;
	if (creates || syscall(SYS_faccessat, at, target.path, F_OK) == 0)
		errno = EACCES;
	return true;
}

#define OPEN(name, parameters, at, mode, ...) DEFINE(int, name, parameters) { \
	if (minor_of(path) >= 0) \
		return open_device(minor_of(path), flags); \
	struct target target = FIND(at); \
	if (flags & (O_ACCMODE | O_TRUNC | O_CREAT) && refuses_writing(at, target, flags & O_CREAT)) \
		return -1; \
	mode; \
	return NEXT(name)(__VA_ARGS__); \
}

#define TAKE_MODE \
	va_list more; \
	va_start(more, flags); \
	int permissions = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, int) : 0; \
	va_end(more)

OPEN(open, (const char *path, int flags, ...), AT_FDCWD, TAKE_MODE, target.path, flags, permissions)
OPEN(open64, (const char *path, int flags, ...), AT_FDCWD, TAKE_MODE, target.path, flags, permissions)
OPEN(openat, (int at, const char *path, int flags, ...), at, TAKE_MODE, at, target.path, flags, permissions)
OPEN(openat64, (int at, const char *path, int flags, ...), at, TAKE_MODE, at, target.path, flags, permissions)
OPEN(__open_2, (const char *path, int flags), AT_FDCWD, , target.path, flags)
OPEN(__open64_2, (const char *path, int flags), AT_FDCWD, , target.path, flags)
OPEN(__openat_2, (int at, const char *path, int flags), at, , at, target.path, flags)
OPEN(__openat64_2, (int at, const char *path, int flags), at, , at, target.path, flags)

#define CHANGE(name, parameters, at, ...) DEFINE(int, name, parameters) { \
	struct target target = FIND(at); \
	return target.live ? refuse(EPERM) : NEXT(name)(__VA_ARGS__); \
}

CHANGE(mkdir, (const char *path, unsigned permissions), AT_FDCWD, target.path, permissions)
CHANGE(unlink, (const char *path), AT_FDCWD, target.path)
CHANGE(unlinkat, (int at, const char *path, int flags), at, at, target.path, flags)

#define STAT(name, parameters, ...) DEFINE(int, name, parameters) { \
	int result = NEXT(name)(__VA_ARGS__); \
	show_as_device(status, result == 0 ? minor_of(path) : -1); \
	return result; \
}

STAT(stat, (const char *path, void *status), PATH, status)
STAT(stat64, (const char *path, void *status), PATH, status)
STAT(lstat, (const char *path, void *status), PATH, status)
STAT(lstat64, (const char *path, void *status), PATH, status)
STAT(fstatat, (int at, const char *path, void *status, int flags), at, PATH_AT, status, flags)
STAT(fstatat64, (int at, const char *path, void *status, int flags), at, PATH_AT, status, flags)
/* Programs built against glibc before 2.33 reach stat through these. */
STAT(__xstat, (int version, const char *path, void *status), version, PATH, status)
STAT(__xstat64, (int version, const char *path, void *status), version, PATH, status)
STAT(__lxstat, (int version, const char *path, void *status), version, PATH, status)
STAT(__lxstat64, (int version, const char *path, void *status), version, PATH, status)

DEFINE(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *status))
{
	int result = NEXT(statx)(at, PATH_AT, flags, mask, status);
	if (result == 0 && minor_of(path) >= 0)
		status->stx_mode = S_IFCHR | 0666, status->stx_rdev_major = DEVICE_MAJOR, status->stx_rdev_minor = minor_of(path);
	return result;
}

REDIRECT(void *, opendir, (const char *path), PATH)
REDIRECT(int, scandir, (const char *path, void *list, void *filter, void *order), PATH, list, filter, order)
REDIRECT(int, scandir64, (const char *path, void *list, void *filter, void *order), PATH, list, filter, order)
REDIRECT(int, access, (const char *path, int how), PATH, how)
REDIRECT(int, eaccess, (const char *path, int how), PATH, how)
REDIRECT(int, euidaccess, (const char *path, int how), PATH, how)
REDIRECT(int, faccessat, (int at, const char *path, int how, int flags), at, PATH_AT, how, flags)
REDIRECT(ssize_t, readlink, (const char *path, char *target, size_t room), PATH, target, room)
REDIRECT(ssize_t, readlinkat, (int at, const char *path, char *target, size_t room), at, PATH_AT, target, room)
REDIRECT(ssize_t, __readlink_chk, (const char *path, char *target, size_t room, size_t size), PATH, target, room, size)
REDIRECT(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t room), PATH, name, value, room)
REDIRECT(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t room), PATH, name, value, room)
REDIRECT(ssize_t, listxattr, (const char *path, char *names, size_t room), PATH, names, room)
REDIRECT(ssize_t, llistxattr, (const char *path, char *names, size_t room), PATH, names, room)
REDIRECT(int, statfs, (const char *path, void *status), PATH, status)
REDIRECT(int, statfs64, (const char *path, void *status), PATH, status)
REDIRECT(int, statvfs, (const char *path, void *status), PATH, status)
REDIRECT(int, statvfs64, (const char *path, void *status), PATH, status)

#define MOVE(name, parameters, argument) DEFINE(int, name, parameters) { \
	int result = NEXT(name)(argument); \
	working_folder = UNKNOWN; \
	return result; \
}

MOVE(chdir, (const char *path), PATH)
MOVE(fchdir, (int fd), fd)

/* unmove turns a path in the host's folder back into the one that it stands for. */
static char *unmove(char *path)
{
	const char *rest = shown(path);
	return rest ? memmove(path, rest, strlen(rest) + 1) : path;
}

DEFINE(char *, realpath, (const char *path, char *resolved))
{
	struct target target = FIND(AT_FDCWD);
	resolved = NEXT(realpath)(target.path, resolved);
	return shown(path) ? resolved : unmove(resolved);
}

DEFINE(char *, __realpath_chk, (const char *path, char *resolved, size_t size))
{
	return size < PATH_MAX ? NEXT(__realpath_chk)(path, resolved, size) : ours_realpath(path, resolved);
}

DEFINE(char *, canonicalize_file_name, (const char *path)) { return ours_realpath(path, NULL); }

/* glob does not call the functions above unless it is handed them. */
#define GLOB(suffix) DEFINE(int, glob##suffix, (const char *pattern, int flags, void *failed, glob##suffix##_t *found)) { \
	if (flags & GLOB_ALTDIRFUNC || !strstr(pattern, "/infiniband")) \
		return NEXT(glob##suffix)(pattern, flags, failed, found); \
	found->gl_opendir = ours_opendir; \
	found->gl_readdir = dlsym(RTLD_DEFAULT, "readdir" #suffix); \
	found->gl_closedir = dlsym(RTLD_DEFAULT, "closedir"); \
	found->gl_stat = (void *)ours_stat##suffix; \
	found->gl_lstat = (void *)ours_lstat##suffix; \
	int result = NEXT(glob##suffix)(pattern, flags | GLOB_ALTDIRFUNC, failed, found); \
	found->gl_flags &= ~GLOB_ALTDIRFUNC; \
	return result; \
}

GLOB()
GLOB(64)

/* Linux works out an attribute afresh when it is read from its start. A stream must forget what it has buffered. */
static void reread(int fd, FILE *stream)
{
	if (!visited || !is_live(stream ? fileno(stream) : fd))
		return;
	refresh();
	if (stream)
		fflush(stream);
}

bool lacks_pma(int fd, const void *buffer, ssize_t got)
{
	static const char no_pma[] = "N/A (no PMA)\n";
	/* A program may read a byte at a time, and no counter's value begins with a letter. */
	if (got <= 0 || (size_t)got >= sizeof no_pma || memcmp(buffer, no_pma, got) != 0 || !visited)
		return false;
	char path[PATH_MAX];
	path_of(fd, path);
	return shown(path) && strstr(path, "/counters/");
}

#define REREAD(type, name, parameters, at_start, fd, stream, ...) DEFINE(type, name, parameters) { \
	if (at_start) \
		reread(fd, stream); \
	return NEXT(name)(__VA_ARGS__); \
}

REREAD(long, lseek, (int fd, long to, int from), !to && from == SEEK_SET, fd, NULL, fd, to, from)
REREAD(int64_t, lseek64, (int fd, int64_t to, int from), !to && from == SEEK_SET, fd, NULL, fd, to, from)
REREAD(int, fseek, (FILE *stream, long to, int from), !to && from == SEEK_SET, -1, stream, stream, to, from)
REREAD(int, fseeko, (FILE *stream, long to, int from), !to && from == SEEK_SET, -1, stream, stream, to, from)
REREAD(int, fseeko64, (FILE *stream, int64_t to, int from), !to && from == SEEK_SET, -1, stream, stream, to, from)
REREAD(void, rewind, (FILE *stream), true, -1, stream, stream)

#define PREAD(name, parameters, ...) DEFINE(ssize_t, name, parameters) { \
	if (!at) \
		reread(fd, NULL); \
	ssize_t got = NEXT(name)(fd, buffer, room, __VA_ARGS__); \
	return lacks_pma(fd, buffer, got) ? refuse(EINVAL) : got; \
}

PREAD(pread, (int fd, void *buffer, size_t room, long at), at)
PREAD(pread64, (int fd, void *buffer, size_t room, int64_t at), at)
PREAD(__pread_chk, (int fd, void *buffer, size_t room, long at, size_t size), at, size)
PREAD(__pread64_chk, (int fd, void *buffer, size_t room, int64_t at, size_t size), at, size)

static bool is_unreadable(int fd)
{
	char first;
	return is_live(fd) && lacks_pma(fd, &first, NEXT(pread)(fd, &first, 1, 0));
}

/* Linux copies nothing from /sys to another file system in this way, so that cat and cp go on to read. */
DEFINE(ssize_t, copy_file_range, (int from, void *from_at, int to, void *to_at, size_t size, unsigned flags))
{
	return is_live(from) ? refuse(EXDEV) : NEXT(copy_file_range)(from, from_at, to, to_at, size, flags);
}

static ssize_t read_stream(void *stream, char *buffer, size_t room) { return read(fileno(stream), buffer, room); }
static int close_stream(void *stream) { return fclose(stream); }

static int seek_stream(void *stream, off64_t *to, int from)
{
	*to = ours_lseek64(fileno(stream), *to, from);
	return *to < 0 ? -1 : 0;
}

/* A stream reads by a call within the C library. One whose reads have to fail gets ours, and keeps its descriptor. */
static FILE *with_our_reads(FILE *stream)
{
	if (!stream || !is_unreadable(fileno(stream)))
		return stream;
	FILE *ours = fopencookie(stream, "r", (cookie_io_functions_t){.read = read_stream, .seek = seek_stream, .close = close_stream});
	if (!ours)
		return stream;
	ours->_fileno = fileno(stream);
	return ours;
}

#define FOPEN(name) DEFINE(void *, name, (const char *path, const char *how)) { \
	struct target target = FIND(AT_FDCWD); \
	if (!target.live) \
		return NEXT(name)(target.path, how); \
	return strpbrk(how, "wa+") && refuses_writing(AT_FDCWD, target, *how != 'r') ? NULL : with_our_reads(NEXT(name)(target.path, how)); \
}

FOPEN(fopen)
FOPEN(fopen64)

/* ibping and ibsysstat answer with this name. Other programs may need the real one to reach the network. */
DEFINE(int, gethostname, (char *name, size_t room))
{
	const char *host = getenv("ISRSIM_EXEC_HOST");
	if (!is_host_tool || !host)
		return NEXT(gethostname)(name, room);
	return (size_t)snprintf(name, room, "%s", host) < room ? 0 : refuse(ENAMETOOLONG);
}

/* A lab's hosts are in no domain. */
DEFINE(int, getdomainname, (char *name, size_t room))
{
	if (!is_host_tool || room == 0)
		return NEXT(getdomainname)(name, room);
	*name = '\0';
	return 0;
}
