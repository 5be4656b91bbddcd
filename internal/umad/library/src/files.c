/*
 * The files of an InfiniBand host that programs open by name. The library is
 * preloaded, so these definitions stand before the C library's own. They carry
 * assembler names to stay clear of its headers.
 */
#include "isrsim.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

/* Each of these stands for a place in the host's folder. */
static const struct place {
	const char *path, *within_host;
	bool sysfs;
} places[] = {
	{"/sys/class/infiniband", "sys/infiniband", true},
	{"/sys/class/infiniband_mad", "sys/infiniband_mad", true},
	{"/var/log/opensm.log", "opensm.log", false},
	{"/var/cache/ibutils", "ibutils", false},
};

static const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static const char *redirect(const char *path, char *moved)
{
	for (const struct place *place = places; place < places + sizeof places / sizeof *places; place++) {
		const char *rest = after(path, place->path), *folder;
		if (!rest || (*rest && *rest != '/') || !(folder = getenv("ISRSIM_EXEC_FILES")))
			continue;
		if (place->sysfs)
			lab_ask(OP_REFRESH_SYSFS, (struct greeting){0}, NULL, 0);
		return snprintf(moved, PATH_MAX, "%s/%s%s", folder, place->within_host, rest) < PATH_MAX ? moved : path;
	}
	return path;
}

/* NEXT is the C library's definition of a function that is defined here as ours_NAME. */
#define NEXT(name) ({ \
	static void *found; \
	void *next = __atomic_load_n(&found, __ATOMIC_RELAXED); \
	if (!next) \
		__atomic_store_n(&found, next = dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
	(__typeof__(&ours_##name))next; \
})

#define DEFINE(type, name, parameters) \
	EXPORT type ours_##name parameters __asm__(#name); \
	type ours_##name parameters

#define PATH redirect(path, __builtin_alloca(PATH_MAX))
#define REDIRECT(type, name, parameters, ...) DEFINE(type, name, parameters) { return NEXT(name)(__VA_ARGS__); }

/* A port is a subnet manager's for as long as its issm device is open, and so is this connection. */
#define OPEN(name, parameters, mode, ...) DEFINE(int, name, parameters) { \
	const char *issm = after(path, ISSM_PATH); \
	if (issm) { \
		int fd = lab_connect(OP_BE_SM, (struct greeting){.port = atoi(issm) + 1}, NULL, 0); \
		return fd < 0 ? -1 : fd; \
	} \
	mode; \
	return NEXT(name)(__VA_ARGS__); \
}

#define TAKE_MODE \
	va_list more; \
	va_start(more, flags); \
	int permissions = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, int) : 0; \
	va_end(more)

OPEN(open, (const char *path, int flags, ...), TAKE_MODE, PATH, flags, permissions)
OPEN(open64, (const char *path, int flags, ...), TAKE_MODE, PATH, flags, permissions)
OPEN(openat, (int at, const char *path, int flags, ...), TAKE_MODE, at, PATH, flags, permissions)
OPEN(openat64, (int at, const char *path, int flags, ...), TAKE_MODE, at, PATH, flags, permissions)
OPEN(__open_2, (const char *path, int flags), , PATH, flags)
OPEN(__open64_2, (const char *path, int flags), , PATH, flags)
OPEN(__openat_2, (int at, const char *path, int flags), , at, PATH, flags)

REDIRECT(void *, fopen, (const char *path, const char *how), PATH, how)
REDIRECT(void *, fopen64, (const char *path, const char *how), PATH, how)
REDIRECT(void *, opendir, (const char *path), PATH)
REDIRECT(int, scandir, (const char *path, void *list, void *filter, void *order), PATH, list, filter, order)
REDIRECT(int, scandir64, (const char *path, void *list, void *filter, void *order), PATH, list, filter, order)
REDIRECT(int, chdir, (const char *path), PATH)
REDIRECT(int, mkdir, (const char *path, unsigned permissions), PATH, permissions)
REDIRECT(int, unlink, (const char *path), PATH)
REDIRECT(int, access, (const char *path, int how), PATH, how)
REDIRECT(int, eaccess, (const char *path, int how), PATH, how)
REDIRECT(int, faccessat, (int at, const char *path, int how, int flags), at, PATH, how, flags)
REDIRECT(int, stat, (const char *path, void *status), PATH, status)
REDIRECT(int, stat64, (const char *path, void *status), PATH, status)
REDIRECT(int, lstat, (const char *path, void *status), PATH, status)
REDIRECT(int, lstat64, (const char *path, void *status), PATH, status)
REDIRECT(int, fstatat, (int at, const char *path, void *status, int flags), at, PATH, status, flags)
REDIRECT(int, fstatat64, (int at, const char *path, void *status, int flags), at, PATH, status, flags)
REDIRECT(int, statx, (int at, const char *path, int flags, unsigned mask, void *status), at, PATH, flags, mask, status)
REDIRECT(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t room), PATH, name, value, room)
REDIRECT(ssize_t, lgetxattr, (const char *path, const char *name, void *value, size_t room), PATH, name, value, room)
/* Programs built against glibc before 2.33 reach stat through these. */
REDIRECT(int, __xstat, (int version, const char *path, void *status), version, PATH, status)
REDIRECT(int, __xstat64, (int version, const char *path, void *status), version, PATH, status)
REDIRECT(int, __lxstat, (int version, const char *path, void *status), version, PATH, status)
REDIRECT(int, __lxstat64, (int version, const char *path, void *status), version, PATH, status)

/* ibping and ibsysstat answer with this name. Other programs may need the real one to reach the network. */
DEFINE(int, gethostname, (char *name, size_t room))
{
	const char *host = getenv("ISRSIM_EXEC_HOST");
	if (!is_host_tool || !host)
		return NEXT(gethostname)(name, room);
	if ((size_t)snprintf(name, room, "%s", host) < room)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}

/* A lab's hosts are in no domain. */
DEFINE(int, getdomainname, (char *name, size_t room))
{
	if (!is_host_tool || room == 0)
		return NEXT(getdomainname)(name, room);
	*name = '\0';
	return 0;
}
