/* Connections to the lab. */
#include "isrsim.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

/* The program owns the descriptor too, and may have made it non-blocking. */
static bool may_try_again(int fd, short events)
{
	if (errno == EAGAIN) {
		poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1);
		return true;
	}
	return errno == EINTR;
}

int send_all(int fd, struct iovec *parts, int count)
{
	while (count > 0) {
		ssize_t sent = sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count}, MSG_NOSIGNAL);
		if (sent < 0) {
			if (may_try_again(fd, POLLOUT))
				continue;
			return fail(EIO);
		}
		for (; count > 0 && (size_t)sent >= parts->iov_len; parts++, count--)
			sent -= parts->iov_len;
		if (count > 0) {
			parts->iov_base = (char *)parts->iov_base + sent;
			parts->iov_len -= sent;
		}
	}
	return 0;
}

int receive_all(int fd, void *buffer, size_t size)
{
	for (size_t have = 0; have < size;) {
		ssize_t got = recv(fd, (char *)buffer + have, size - have, 0);
		if (got > 0)
			have += got;
		else if (got == 0 || !may_try_again(fd, POLLIN))
			return fail(EIO);
	}
	return 0;
}

static int dial(const char *path)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	while (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) < 0) {
		if (errno != EINTR) {
			close(fd);
			fd = -1;
		}
	}
	return fd;
}

/* lab_connect returns a connection on which the lab has granted an operation. */
int lab_connect(enum operation operation, struct greeting greeting, void *answer, size_t size)
{
	const char *lab = getenv("ISRSIM_EXEC_SOCKET"), *host = getenv("ISRSIM_EXEC_HOST");
	if (!lab || !host) {
		fputs("isrsim: this libibumad needs a lab; start the program with `isrsim exec`\n", stderr);
		return fail(ENODEV);
	}
	int fd = dial(lab);
	if (fd < 0) {
		fprintf(stderr, "isrsim: no lab answers at %s; start one with `isrsim up`\n", lab);
		return fail(ENODEV);
	}
	greeting.version = PROTOCOL_VERSION;
	struct frame frame = {operation, sizeof greeting + strlen(host)};
	struct iovec parts[] = {{&frame, sizeof frame}, {&greeting, sizeof greeting}, {(char *)host, strlen(host)}};
	char reason[1024];
	int code = EIO;
	if (send_all(fd, parts, 3) == 0 && receive_all(fd, &frame, sizeof frame) == 0) {
		if (frame.code == 0 && frame.size == size && receive_all(fd, answer, size) == 0)
			return fd;
		if (frame.code != 0 && frame.size <= sizeof reason && receive_all(fd, reason, frame.size) == 0) {
			if (frame.size > 0)
				fprintf(stderr, "isrsim: %.*s\n", (int)frame.size, reason);
			code = frame.code;
		}
	}
	close(fd);
	return fail(code);
}

/* lab_ask is for the operations that end with their answer. */
int lab_ask(enum operation operation, struct greeting greeting, void *answer, size_t size)
{
	int fd = lab_connect(operation, greeting, answer, size);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}
