/* The C library's calls on a descriptor that may be a umad device. They cost nothing until a program has opened one. */
#include "isrsim.h"

#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static ssize_t read_device(struct port *port, int fd, void *buffer, size_t room)
{
	ssize_t result;
	while ((result = port_read(port, fd, buffer, room, false)) == -EAGAIN && !(fcntl(fd, F_GETFL) & O_NONBLOCK))
		if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1) < 0)
			return -1;
	return result < 0 ? -1 : result;
}

/* checked returns the result of a file's read, unless Linux would have failed it. */
static ssize_t checked(int fd, const void *buffer, ssize_t got)
{
	if (!lacks_pma(fd, buffer, got))
		return got;
	lseek(fd, -got, SEEK_CUR);
	return refuse(EINVAL);
}

DEFINE(ssize_t, read, (int fd, void *buffer, size_t room))
{
	struct port *port = port_of(fd);
	return port ? read_device(port, fd, buffer, room) : checked(fd, buffer, NEXT(read)(fd, buffer, room));
}

DEFINE(ssize_t, __read_chk, (int fd, void *buffer, size_t room, size_t size))
{
	struct port *port = room <= size ? port_of(fd) : NULL;
	return port ? read_device(port, fd, buffer, room) : checked(fd, buffer, NEXT(__read_chk)(fd, buffer, room, size));
}

DEFINE(ssize_t, write, (int fd, const void *buffer, size_t size))
{
	struct port *port = port_of(fd);
	if (!port)
		return NEXT(write)(fd, buffer, size);
	return port_write(port, fd, buffer, size) < 0 ? -1 : (ssize_t)size;
}

/* The kernel takes each vector for a call of its own, and may stop after any. */
DEFINE(ssize_t, readv, (int fd, const struct iovec *parts, int count))
{
	if (count > 0 && port_of(fd))
		return ours_read(fd, parts->iov_base, parts->iov_len);
	ssize_t got = NEXT(readv)(fd, parts, count);
	return got > 0 && (size_t)got <= parts->iov_len ? checked(fd, parts->iov_base, got) : got;
}

DEFINE(ssize_t, writev, (int fd, const struct iovec *parts, int count))
{
	return count > 0 && port_of(fd) ? ours_write(fd, parts->iov_base, parts->iov_len) : NEXT(writev)(fd, parts, count);
}

DEFINE(int, ioctl, (int fd, unsigned long request, ...))
{
	enum { RDMA_IOCTLS = 0x1b };
	va_list more;
	va_start(more, request);
	void *argument = va_arg(more, void *);
	va_end(more);
	struct port *port = (request >> 8 & 0xff) == RDMA_IOCTLS ? port_of(fd) : NULL;
	if (!port)
		return NEXT(ioctl)(fd, request, argument);
	return port_ioctl(port, request, argument) < 0 ? -1 : 0;
}

/* Signal handlers may read and write, and must not be the first to look these up. */
__attribute__((constructor)) static void look_up_early(void)
{
	int saved = errno;
	ours_read(-1, NULL, 0), ours_write(-1, NULL, 0);
	ours_readv(-1, NULL, 0), ours_writev(-1, NULL, 0);
	errno = saved;
}

void show_as_device(void *status, int minor)
{
	if (minor < 0 || sizeof(long) != 8) /* elsewhere there are several layouts */
		return;
	struct stat *of = status;
	of->st_mode = S_IFCHR | 0666, of->st_rdev = makedev(DEVICE_MAJOR, minor);
}

#define FSTAT(name) DEFINE(int, name, (int fd, void *status)) { \
	int result = NEXT(name)(fd, status); \
	struct port *port = result == 0 ? port_of(fd) : NULL; \
	show_as_device(status, port ? port_minor(port) : -1); \
	return result; \
}

FSTAT(fstat)
FSTAT(fstat64)

ino_t socket_inode(int fd)
{
	struct statx status;
	int saved = errno;
	bool known = fd >= 0 && syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_TYPE | STATX_INO, &status) == 0;
	errno = saved;
	return known && S_ISSOCK(status.stx_mode) ? status.stx_ino : 0;
}
