/*
 * What user_mad.c, mad.c and rdma-core's umad.c do, checked through the libibumad that
 * the program finds. The argument is the LID of a host on which nothing listens.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define CHECK(condition) do { if (!(condition)) { printf("line %d: %s (errno %d)\n", __LINE__, #condition, errno); exit(1); } } while (0)

enum { PATIENCE_MS = 60000, NOWHERE = 4000, GET = 1, GET_TABLE = 0x12 };

static uint64_t buffer[1 << 14];
static uint8_t *const mad = (uint8_t *)buffer + 64;

static void ask(int class, int method, int tid, int lid)
{
	memset(buffer, 0, 64 + 256);
	memcpy(mad, (uint8_t[18]){1, class, class == 3 ? 2 : 1, method, [15] = tid, [17] = 0x11}, 18);
	umad_set_addr(buffer, lid, class != 1, 0, class == 1 ? 0 : 0x80010000);
}

/* ends returns the status with which a transaction ends, which must be the next to. */
static int ends(int fd, int tid)
{
	int length = sizeof buffer - 64;
	CHECK(umad_recv(fd, buffer, &length, PATIENCE_MS) >= 0 && mad[15] == tid);
	return umad_status(buffer);
}

static void check_files(void)
{
	glob_t found;
	CHECK(glob("/sys/class/infiniband/*/ports/*/state", 0, NULL, &found) == 0 && found.gl_pathc == 2);
	CHECK(strcmp(found.gl_pathv[0], "/sys/class/infiniband/mthca0/ports/1/state") == 0);
	char *real = realpath("/sys/class/infiniband/mthca0/device", NULL);
	CHECK(real && strcmp(real, "/sys/devices/pci15b3:00/15b3:00:02.0") == 0 && access(real, R_OK) == 0);
	CHECK(open(found.gl_pathv[0], O_WRONLY) < 0 && errno == EACCES && unlink(found.gl_pathv[0]) < 0 && errno == EPERM);
	char folder[] = "/sys/class/infiniband";
	CHECK(chdir(folder) == 0 && access("mthca0/fw_ver", R_OK) == 0 && strcmp(folder, "/sys/class/infiniband") == 0);
	CHECK(chdir("/sys/class/infiniband_mad") == 0 && access("abi_version", R_OK) == 0 && chdir("/") == 0);
	/* These paths are shorter than any that leads through /proc, whatever the process's number. */
	char near[] = "infiniband";
	CHECK(chdir("/dev/infiniband") == 0 && access("umad1", F_OK) == 0);
	CHECK(chdir("/dev") == 0 && access("infiniband/umad1", F_OK) == 0 && chdir(near) == 0 && access("umad1", F_OK) == 0);
	CHECK(strcmp(near, "infiniband") == 0 && chdir("/sys/class") == 0 && chdir(near) == 0 && chdir("mthca0") == 0 && access("fw_ver", R_OK) == 0);
	CHECK(chdir("/usr/bin") == 0 && chdir("./../../dev/infiniband") == 0 && access("issm0", F_OK) == 0 && chdir("/") == 0);
	CHECK(chdir("/dev/infiniband/none") < 0 && errno == ENOENT && chdir("infiniband") < 0 && errno == ENOENT);
	CHECK(statfs("/dev/infiniband", &(struct statfs){0}) == 0 && statvfs(found.gl_pathv[0], &(struct statvfs){0}) == 0);
	CHECK(listxattr(folder, NULL, 0) >= 0 && llistxattr("/dev/infiniband/umad0", NULL, 0) >= 0);
	CHECK(listxattr("/dev/infiniband/none", NULL, 0) < 0 && errno == ENOENT && getxattr("/dev/infiniband/none", "user.a", NULL, 0) < 0 && errno == ENOENT);
	struct stat status;
	CHECK(stat("/dev/infiniband/issm1", &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(231, 65));
	CHECK(open("/dev/infiniband/umad2", O_RDWR) < 0 && errno == ENOENT && open("/dev/infiniband/rdma_cm", O_RDWR) < 0 && errno == ENOENT);
}

/* Each way of holding a counter sees the packet that is sent meanwhile. */
static void check_held_files(int fd, int agent, int lid)
{
	int folder = open("/sys/class/infiniband/mthca0/ports/1/counters", O_DIRECTORY), held = openat(folder, "port_xmit_packets", O_RDONLY);
	FILE *stream = fopen("/sys/class/infiniband/mthca0/ports/1/counters/port_xmit_packets", "r");
	int before;
	CHECK(stream && fscanf(stream, "%d", &before) == 1);
	for (int way = 0; way < 4; way++) {
		ask(1, GET, 10 + way, lid);
		CHECK(umad_send(fd, agent, buffer, 256, PATIENCE_MS, 0) == 0 && ends(fd, 10 + way) == 0);
		char text[32] = "";
		if (way == 0)
			CHECK(pread(held, text, 31, 0) > 0);
		if (way == 1)
			CHECK(lseek(held, 0, SEEK_SET) == 0 && read(held, text, 31) > 0);
		if (way == 2)
			CHECK(read(openat(folder, "port_xmit_packets", O_RDONLY), text, 31) > 0);
		if (way == 3)
			CHECK((rewind(stream), fgets(text, 31, stream)));
		CHECK(atoi(text) == before + way + 1);
	}
}

static void check_registrations(void)
{
	int fd = umad_open_port(NULL, 0);
	long get[2] = {1 << GET};
	CHECK(umad_register(fd, 4, 1, 1, NULL) < 0 && errno == EINVAL && umad_register(fd, 0x81, 1, 1, NULL) < 0);
	CHECK(umad_register(fd, 3, 2, 2, NULL) < 0 && umad_register(fd, 0x60, 1, 0, NULL) < 0 && umad_register(fd, 9, 200, 0, NULL) < 0);
	CHECK(umad_register_oui(fd, 0x31, 0, (uint8_t[3]){0}, NULL) < 0 && umad_unregister(fd, 30) == -1);
	CHECK(umad_register(fd, 9, 0, 0, get) == 0 && umad_register(fd, 9, 1, 0, get) == 1);
	int status;
	if (fork() == 0)
		_exit(umad_register(fd, 1, 1, 0, NULL));
	CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 2);
	for (int agent = 3; agent < 32; agent++)
		CHECK(umad_register(fd, 4, 1, 0, NULL) == agent);
	CHECK(umad_register(fd, 4, 1, 0, NULL) < 0 && errno == ENOMEM);

	/* The child's agent works through a copy of the descriptor, after many other ports have come and gone. */
	int copy = dup(fd);
	umad_close_port(fd);
	for (int i = 0; i < 20; i++)
		CHECK(umad_close_port(open("/dev/infiniband/umad0", O_RDWR)) == 0);
	ask(1, GET, 1, NOWHERE);
	CHECK(umad_send(copy, 2, buffer, 256, 1, 0) == 0 && ends(copy, 1) == ETIMEDOUT);
}

int main(int count, char **arguments)
{
	umad_port_t port;
	CHECK(count == 2 && umad_init() == 0 && umad_get_port(NULL, 0, &port) == 0);
	int other = atoi(arguments[1]), fd = umad_open_port(NULL, 0), length = 256;
	struct stat status;
	CHECK(fcntl(fd, F_GETFL) & O_NONBLOCK && fcntl(fd, F_GETFD) == 0 && fstat(fd, &status) == 0 && status.st_rdev == makedev(231, 0));
	CHECK(umad_open_port(port.ca_name, 9) == -EINVAL && umad_recv(fd, buffer, &length, 0) == -EAGAIN);
	int sa = umad_register(fd, 3, 2, 1, NULL), smi = umad_register(fd, 1, 1, 0, NULL);
	struct pollfd readable = {fd, POLLIN};

	/* A message that does not fit stays, and keeps the descriptor readable. */
	ask(3, GET_TABLE, 1, port.sm_lid);
	CHECK(umad_send(fd, sa, buffer, 256, PATIENCE_MS, 0) == 0);
	CHECK(umad_recv(fd, buffer, &(int){100}, PATIENCE_MS) == -EINVAL && poll(&readable, 1, 0) == 1);
	length = 256;
	CHECK(umad_recv(fd, buffer, &length, 0) == -ENOSPC && length > 256 && poll(&readable, 1, PATIENCE_MS) == 1);
	CHECK(ends(fd, 1) == 0 && poll(&readable, 1, 0) == 0);

	/* A transaction's ID is in use until its end arrives, whether or not that has been read. */
	ask(1, GET, 2, NOWHERE);
	CHECK(umad_send(fd, smi, buffer, 256, 10 * PATIENCE_MS, 0) == 0 && umad_send(fd, smi, buffer, 256, 1, 0) == -EIO && errno == EINVAL);
	ask(1, GET, 3, other);
	CHECK(umad_send(fd, smi, buffer, 256, PATIENCE_MS, 0) == 0 && poll(&readable, 1, PATIENCE_MS) == 1);
	CHECK(umad_send(fd, smi, buffer, 256, PATIENCE_MS, 0) == 0 && ends(fd, 3) == 0 && ends(fd, 3) == 0);
	CHECK(umad_send(fd, 30, buffer, 256, 1, 0) == -EIO && umad_send(fd, smi, buffer, 257, 1, 0) == -EIO && umad_send(fd, smi, buffer, 35, 1, 0) == -EIO);

	/* A host answers only Get and Set for nobody, and only in base version 1. */
	ask(3, GET, 4, other);
	CHECK(umad_send(fd, sa, buffer, 256, PATIENCE_MS, 0) == 0 && ends(fd, 4) == 0 && mad[5] == 0x0c);
	ask(3, GET_TABLE, 5, other);
	CHECK(umad_send(fd, sa, buffer, 256, 2, 1) == 0 && ends(fd, 5) == ETIMEDOUT && ((ib_user_mad_t *)buffer)->retries == 1);
	ask(3, GET, 6, other);
	mad[0] = 2;
	CHECK(umad_send(fd, sa, buffer, 256, 2, 0) == 0 && ends(fd, 6) == ETIMEDOUT);

	ask(1, GET, 7, other);
	((ib_user_mad_t *)buffer)->agent_id = smi, ((ib_user_mad_t *)buffer)->timeout_ms = PATIENCE_MS;
	CHECK(write(fd, buffer, 320) == 320 && poll(&readable, 1, PATIENCE_MS) == 1 && read(fd, buffer, sizeof buffer) == 320 && mad[3] == 0x81);
	mad[3] = GET;
	umad_set_addr(buffer, other, 0, 0, 0);
	((ib_user_mad_t *)buffer)->timeout_ms = PATIENCE_MS;
	struct iovec whole = {buffer, 320};
	CHECK(writev(fd, &whole, 1) == 320 && poll(&readable, 1, PATIENCE_MS) == 1 && readv(fd, &whole, 1) == 320 && mad[3] == 0x81);

	check_files();
	check_held_files(fd, smi, other);
	check_registrations();
	/* A descriptor that was a device is an ordinary file once another has taken its number. */
	CHECK(dup2(open("/dev/zero", O_RDWR), fd) == fd && read(fd, buffer, 1000) == 1000 && write(fd, buffer, 1) == 1);
	puts("passed");
}
