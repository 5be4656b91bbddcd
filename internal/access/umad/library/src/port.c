/* libibumad's calls on an open port, with the results that rdma-core's give. */
#include "isrsim.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

EXPORT int umad_open_port(const char *device, int number)
{
	struct wire_adapter adapter;
	if ((number = find_port(device, number, &adapter)) < 0)
		return number;
	return port_open(number, O_NONBLOCK, true);
}

EXPORT int umad_open_smi_port(const char *device, int number) { return umad_open_port(device, number); }
EXPORT int umad_get_fd(int fd) { return fd; }

EXPORT int umad_close_port(int fd)
{
	if (port_of(fd))
		close(fd);
	return 0;
}

static int control(int fd, uint32_t request, void *argument)
{
	struct port *port = port_of(fd);
	return port ? port_ioctl(port, request, argument) : fail(EBADF);
}

static bool names_vendor(int class) { return class >= 0x30 && class <= 0x4f; }
static int queue_for(int class) { return class != 0x01 && class != 0x81; }

static int add_agent(int fd, int class, int version, uint8_t rmpp, const uint8_t oui[3], const long *methods)
{
	struct {
		uint32_t id, methods[4];
		uint8_t queue, class, version, oui[3], rmpp;
	} wanted = {.queue = queue_for(class), .class = class, .version = version, .oui = {oui[0], oui[1], oui[2]}, .rmpp = rmpp};
	if (methods)
		memcpy(wanted.methods, methods, sizeof wanted.methods);
	return control(fd, REGISTER_AGENT, &wanted) < 0 ? -EPERM : (int)wanted.id;
}

EXPORT int umad_register(int fd, int class, int version, uint8_t rmpp, long *methods)
{
	static const uint8_t openib[] = {0x00, 0x14, 0x05};
	return add_agent(fd, class, version, rmpp, openib, methods);
}

EXPORT int umad_register_oui(int fd, int class, uint8_t rmpp, uint8_t oui[3], long *methods)
{
	return names_vendor(class) ? add_agent(fd, class, 1, rmpp, oui, methods) : fail(EINVAL);
}

struct agent_attributes {
	uint8_t class, version;
	uint32_t flags;
	uint64_t methods[2];
	uint32_t oui;
	uint8_t rmpp;
};

/* This one returns a positive errno value, and on refusing flags says which there are. */
EXPORT int umad_register2(int fd, struct agent_attributes *attributes, uint32_t *id)
{
	if (!attributes || !id)
		return EINVAL;
	struct {
		uint32_t id, queue;
		uint8_t class, version;
		uint32_t flags;
		uint64_t methods[2];
		uint32_t oui;
		uint8_t rmpp;
	} wanted = {
		.queue = queue_for(attributes->class), .class = attributes->class, .version = attributes->version, .flags = attributes->flags,
		.methods = {attributes->methods[0], attributes->methods[1]}, .oui = names_vendor(attributes->class) ? attributes->oui : 0,
		.rmpp = attributes->rmpp,
	};
	int result = control(fd, REGISTER_AGENT2, &wanted);
	attributes->flags = wanted.flags;
	if (result == 0)
		*id = wanted.id;
	return -result;
}

EXPORT int umad_unregister(int fd, int agent) { return control(fd, UNREGISTER_AGENT, &agent) < 0 ? -1 : 0; }

/* Whatever errno says, a failure gives -EIO. */
EXPORT int umad_send(int fd, int agent, struct user_mad *umad, int length, int timeout_ms, int retries)
{
	struct port *port = port_of(fd);
	errno = !port ? EBADF : !umad || length < 0 ? EINVAL : 0;
	if (errno)
		return -EIO;
	umad->agent = agent, umad->timeout_ms = timeout_ms, umad->retries = retries;
	if (debug_level > 1)
		umad_dump(umad);
	return port_write(port, fd, umad, HEADER_SIZE + (size_t)length) < 0 ? -EIO : 0;
}

/*
 * Daemons retry a failed endless wait at once and for ever, so they are asked
 * to end, as they would be when their host shut down.
 */
static int lab_is_gone(int timeout_ms)
{
	static bool told;
	if (!__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) {
		fputs("isrsim: the lab has stopped, or has dropped this program for not reading its MADs\n", stderr);
		if (timeout_ms < 0)
			kill(getpid(), SIGTERM);
	}
	if (timeout_ms < 0)
		poll(NULL, 0, 1000);
	return fail(EIO);
}

static int64_t now_ms(void) { return now_ns() / 1000000; }

EXPORT int umad_poll(int fd, int timeout_ms)
{
	int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms);
	return ready > 0 ? 0 : ready == 0 ? fail(ETIMEDOUT) : -EIO;
}

EXPORT int umad_recv(int fd, struct user_mad *umad, int *length, int timeout_ms)
{
	if (!umad || !length || *length < 0)
		return fail(EINVAL);
	int64_t deadline = timeout_ms > 0 ? now_ms() + timeout_ms + 1 : 0;
	for (bool first = true;; first = false) {
		pthread_testcancel();
		struct port *port = port_of(fd);
		if (!port)
			return fail(EBADF);
		ssize_t result = port_read(port, fd, umad, HEADER_SIZE + (size_t)*length, first && timeout_ms != 0);
		if (result >= 0 || result == -ENOSPC)
			*length = umad->length - HEADER_SIZE;
		if (result >= 0) {
			errno = 0;
			return umad->agent;
		}
		if (result == -EIO)
			return port_of(fd) == port ? lab_is_gone(timeout_ms) : fail(EBADF);
		if (result != -EAGAIN || timeout_ms == 0)
			return result;
		int64_t left_ms = timeout_ms < 0 ? -1 : deadline - now_ms();
		if ((result = timeout_ms > 0 && left_ms <= 0 ? fail(ETIMEDOUT) : umad_poll(fd, left_ms)) < 0)
			return result;
	}
}
