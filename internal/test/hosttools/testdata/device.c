/*
 * Asks the neighbouring switch for its description with nothing but the kernel's interface, and
 * in its oldest form. It then waits in read for a signal, and with an argument for the lab's end.
 */
#include <errno.h>
#include <fcntl.h>
#include <rdma/ib_user_mad.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#define CHECK(condition) do { if (!(condition)) { printf("line %d: %s (errno %d)\n", __LINE__, #condition, errno); exit(1); } } while (0)

static void ignore(int signal) {}

int main(int count, char **arguments)
{
	int fd = open("/dev/infiniband/umad0", O_RDWR);
	struct ib_user_mad_reg_req agent = {.id = 99, .mgmt_class = 0x81, .mgmt_class_version = 1};
	CHECK(fd >= 0 && ioctl(fd, IB_USER_MAD_REGISTER_AGENT, &agent) == 0 && agent.id == 0);
	CHECK(ioctl(fd, IB_USER_MAD_ENABLE_PKEY) < 0 && errno == EINVAL && ioctl(fd, _IO(0x1b, 99)) < 0 && errno == ENOTTY);
	CHECK(ioctl(fd, IB_USER_MAD_REGISTER_AGENT, NULL) < 0 && errno == EFAULT);
	struct {
		struct ib_user_mad_hdr_old header;
		unsigned char mad[256];
	} message = {{.timeout_ms = 60000, .lid = 0xffff}, {1, 0x81, 1, 1, [7] = 1, [17] = 0x10, [32] = 0xff, 0xff, 0xff, 0xff, [129] = 1}};
	CHECK(write(fd, &message, sizeof message) == sizeof message && read(fd, &message, sizeof message) == sizeof message);
	CHECK(message.header.status == 0 && message.header.length == sizeof message);

	sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
	CHECK(read(fd, &message, sizeof message) < 0 && errno == EINTR);
	alarm(0);
	printf("%.64s\n", message.mad + 64);
	fflush(stdout);
	if (count > 1) {
		CHECK(read(fd, &message, sizeof message) < 0 && errno == EIO && access("/etc/passwd", F_OK) == 0);
		puts("outlived the lab");
	}
}
