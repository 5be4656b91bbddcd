/*
 * An open port: its agents, and the MADs that they send and receive.
 *
 * A port is one connection. The lab pads every message on it to at least a
 * header and one MAD, so a single read takes a whole ordinary message and never
 * a part of the next. Programs can therefore poll the descriptor themselves.
 */
#include "isrsim.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
	MAX_AGENTS = 32,
	HEADER_SIZE = sizeof(struct user_mad),
	SHORTEST_READ = HEADER_SIZE + MAD_SIZE,
	/* A MAD's common header and its RMPP header. */
	SHORTEST_MAD = 36,
	RMPP_FLAGS = 26,
	USER_RMPP = 1,
	OPENIB_OUI = 0x001405,
	/* How long to poll for a reply before sleeping, and how many waits to sit out at most when that fails. */
	SPIN_NS = 50000,
	LONGEST_REST = 256,
};

struct agent {
	/* id is the lab's name for the agent, never used twice. Its low bits are the program's. 0 is free. */
	uint32_t id;
	bool rmpp;
};

struct port {
	struct port *next;
	int fd;
	uint64_t session;

	pthread_mutex_t sending;
	struct agent agents[MAX_AGENTS];
	uint32_t registrations;
	unsigned awaited;

	pthread_mutex_t receiving;
	/* held has been read from the lab and not yet taken by the program. It is ordinary, or allocated. */
	struct user_mad *held;
	uint32_t ordinary[SHORTEST_READ / sizeof(uint32_t)];
	unsigned rest, resting;
	bool ended;
};

/* Ports are reused and never freed, because another thread may be about to find one closed. */
static struct port *ports;
static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;

static struct port *port_of(int fd)
{
	pthread_mutex_lock(&ports_lock);
	struct port *port = fd < 0 ? NULL : ports;
	while (port && port->fd != fd)
		port = port->next;
	pthread_mutex_unlock(&ports_lock);
	return port;
}

/* OpenSM cancels its threads. One must not end while it holds a lock. */
static int enter(pthread_mutex_t *lock)
{
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	pthread_mutex_lock(lock);
	return cancellation;
}

static void leave(pthread_mutex_t *lock, int cancellation)
{
	pthread_mutex_unlock(lock);
	pthread_setcancelstate(cancellation, NULL);
}

static void let_go(struct port *port)
{
	if ((void *)port->held != port->ordinary)
		free(port->held);
	port->held = NULL;
}

EXPORT int umad_open_port(const char *device, int number)
{
	struct wire_adapter adapter;
	uint64_t session;
	if ((number = find_port(device, number, &adapter)) < 0)
		return number;
	int fd = lab_connect(OP_OPEN_PORT, (struct greeting){.port = number}, &session, sizeof session);
	if (fd < 0)
		return fd;
	pthread_mutex_lock(&ports_lock);
	struct port *port = NULL;
	/* An entry still has this descriptor if the program closed it behind our back. */
	for (struct port *other = ports; other; other = other->next)
		if (other->fd == fd || (other->fd < 0 && !port))
			port = other;
	if (!port && (port = calloc(1, sizeof *port))) {
		port->next = ports;
		ports = port;
	}
	if (port) {
		let_go(port);
		*port = (struct port){
			.next = port->next, .fd = fd, .session = session,
			.sending = PTHREAD_MUTEX_INITIALIZER, .receiving = PTHREAD_MUTEX_INITIALIZER,
		};
	}
	pthread_mutex_unlock(&ports_lock);
	if (!port)
		close(fd);
	return port ? fd : fail(ENOMEM);
}

EXPORT int umad_open_smi_port(const char *device, int number) { return umad_open_port(device, number); }
EXPORT int umad_get_fd(int fd) { return fd; }

EXPORT int umad_close_port(int fd)
{
	struct port *port = port_of(fd);
	if (!port)
		return fail(EINVAL);
	pthread_mutex_lock(&ports_lock);
	port->fd = -1;
	pthread_mutex_unlock(&ports_lock);
	close(fd);
	return 0;
}

static int post(struct port *port, enum operation operation, void *head, size_t head_size, void *tail, size_t tail_size)
{
	struct frame frame = {operation, head_size + tail_size};
	return send_all(port->fd, (struct iovec[]){{&frame, sizeof frame}, {head, head_size}, {tail, tail_size}}, 3);
}

/* Only an agent that listens can be refused, so only that one waits for the lab's word. */
static int add_agent(int fd, struct registration wanted, const void *methods)
{
	struct port *port = port_of(fd);
	if (!port)
		return fail(EINVAL);
	if (methods)
		memcpy(wanted.methods, methods, sizeof wanted.methods);
	int cancellation = enter(&port->sending), slot = 0, result;
	while (slot < MAX_AGENTS && port->agents[slot].id)
		slot++;
	wanted.agent = ++port->registrations * MAX_AGENTS + slot;
	if (slot == MAX_AGENTS)
		result = fail(ENOMEM);
	else if (wanted.methods[0] || wanted.methods[1])
		result = lab_ask(OP_LISTEN, (struct greeting){.session = port->session, .registration = wanted}, NULL, 0);
	else
		result = post(port, OP_REGISTER, &wanted, sizeof wanted, NULL, 0);
	if (result == 0)
		port->agents[slot] = (struct agent){wanted.agent, wanted.rmpp};
	leave(&port->sending, cancellation);
	return result < 0 ? result : slot;
}

static bool names_vendor(int class) { return class >= 0x30 && class <= 0x4f; }

EXPORT int umad_register(int fd, int class, int version, uint8_t rmpp, long *methods)
{
	int agent = add_agent(fd, (struct registration){.class = class, .version = version, .rmpp = rmpp, .oui = OPENIB_OUI}, methods);
	return agent < 0 ? -EPERM : agent;
}

EXPORT int umad_register_oui(int fd, int class, uint8_t rmpp, uint8_t oui[3], long *methods)
{
	if (!names_vendor(class))
		return fail(EINVAL);
	struct registration wanted = {.class = class, .version = 1, .rmpp = rmpp, .oui = oui[0] << 16 | oui[1] << 8 | oui[2]};
	int agent = add_agent(fd, wanted, methods);
	return agent < 0 ? -EPERM : agent;
}

struct agent_attributes {
	uint8_t class, version;
	uint32_t flags;
	uint64_t methods[2];
	uint32_t oui;
	uint8_t rmpp;
};

/* This one returns a positive errno value, and on refusing flags says which there are. */
EXPORT int umad_register2(int fd, struct agent_attributes *wanted, uint32_t *id)
{
	if (!wanted || !id || (names_vendor(wanted->class) && (wanted->oui == 0 || wanted->oui >> 24)))
		return EINVAL;
	if (wanted->flags & ~USER_RMPP) {
		wanted->flags = USER_RMPP;
		return EINVAL;
	}
	struct registration registration = {
		.class = wanted->class, .version = wanted->version, .oui = wanted->oui, .rmpp = wanted->flags ? 0 : wanted->rmpp,
	};
	int agent = add_agent(fd, registration, wanted->methods);
	if (agent < 0)
		return -agent;
	*id = agent;
	return 0;
}

static struct agent *agent_of(struct port *port, int slot)
{
	return slot >= 0 && slot < MAX_AGENTS && port->agents[slot].id ? &port->agents[slot] : NULL;
}

EXPORT int umad_unregister(int fd, int slot)
{
	struct port *port = port_of(fd);
	if (!port)
		return fail(EINVAL);
	int cancellation = enter(&port->sending);
	struct agent *agent = agent_of(port, slot);
	int result = agent ? post(port, OP_UNREGISTER, &agent->id, sizeof agent->id, NULL, 0) : fail(EINVAL);
	if (agent)
		agent->id = 0;
	leave(&port->sending, cancellation);
	return result;
}

EXPORT int umad_send(int fd, int slot, struct user_mad *umad, int length, int timeout_ms, int retries)
{
	struct port *port = port_of(fd);
	if (!port || !umad || length < SHORTEST_MAD || length > MAX_MESSAGE)
		return fail(EINVAL);
	umad->agent = slot, umad->timeout_ms = timeout_ms, umad->retries = retries;
	if (debug_level > 1)
		umad_dump(umad);
	int cancellation = enter(&port->sending), result;
	struct agent *agent = agent_of(port, slot);
	if (!agent || (length > MAD_SIZE && !(agent->rmpp && umad->mad[RMPP_FLAGS] & 1))) {
		result = fail(EINVAL);
	} else {
		uint32_t header[HEADER_SIZE / sizeof(uint32_t)];
		memcpy(header, umad, HEADER_SIZE);
		header[0] = agent->id;
		if (timeout_ms)
			__atomic_add_fetch(&port->awaited, 1, __ATOMIC_RELAXED);
		result = post(port, OP_SEND, header, HEADER_SIZE, umad->mad, length);
	}
	leave(&port->sending, cancellation);
	return result;
}

static int64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * A reply usually comes sooner than a sleeping thread can be woken, so it pays
 * to poll for it. On a busy machine it does not, and the polling backs off.
 */
static ssize_t start_reading(struct port *port, bool may_spin)
{
	ssize_t got = recv(port->fd, port->ordinary, SHORTEST_READ, MSG_DONTWAIT);
	if (got >= 0 || !may_spin || !__atomic_load_n(&port->awaited, __ATOMIC_RELAXED))
		return got;
	if (port->resting > 0) {
		port->resting--;
		return got;
	}
	for (int64_t end = now_ns() + SPIN_NS; got < 0 && now_ns() < end;)
		got = recv(port->fd, port->ordinary, SHORTEST_READ, MSG_DONTWAIT);
	port->rest = got >= 0 ? port->rest / 2 : port->rest < LONGEST_REST ? 2 * port->rest + 1 : port->rest;
	port->resting = got >= 0 ? 0 : port->rest;
	return got;
}

/* hold_next makes sure that a message is held, unless none has begun to arrive. */
static int hold_next(struct port *port, bool may_spin)
{
	while (!port->held) {
		struct user_mad *umad = (struct user_mad *)port->ordinary;
		ssize_t got = start_reading(port, may_spin);
		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return fail(EAGAIN);
		if (got <= 0 || receive_all(port->fd, (char *)umad + got, SHORTEST_READ - got) < 0)
			return fail(EIO);
		if (umad->length > SHORTEST_READ) {
			struct user_mad *whole = malloc(umad->length);
			if (!whole || receive_all(port->fd, (char *)whole + SHORTEST_READ, umad->length - SHORTEST_READ) < 0) {
				free(whole);
				shutdown(port->fd, SHUT_RDWR);
				return fail(EIO);
			}
			umad = memcpy(whole, umad, SHORTEST_READ);
		}
		port->held = umad;
		if (__atomic_load_n(&port->awaited, __ATOMIC_RELAXED))
			__atomic_sub_fetch(&port->awaited, 1, __ATOMIC_RELAXED);
		umad->agent %= MAX_AGENTS;
	}
	return 0;
}

/* A message that does not fit stays held, and the caller learns how long it is. */
static int hand_over(struct port *port, struct user_mad *umad, int *length)
{
	int room = *length;
	*length = port->held->length - HEADER_SIZE;
	if (*length > room) {
		memcpy(umad, port->held, room < MAD_SIZE ? HEADER_SIZE : SHORTEST_READ);
		return fail(ENOSPC);
	}
	memcpy(umad, port->held, port->held->length);
	let_go(port);
	return umad->agent;
}

/*
 * Daemons retry a failed endless wait at once and for ever, so they are asked
 * to end, as they would be when their host shut down.
 */
static int lab_is_gone(struct port *port, int timeout_ms)
{
	if (!__atomic_exchange_n(&port->ended, true, __ATOMIC_RELAXED)) {
		fputs("isrsim: the lab has stopped, or has dropped this program for not reading its MADs\n", stderr);
		if (timeout_ms < 0)
			kill(getpid(), SIGTERM);
	}
	if (timeout_ms < 0)
		poll(NULL, 0, 1000);
	return fail(EIO);
}

EXPORT int umad_recv(int fd, struct user_mad *umad, int *length, int timeout_ms)
{
	struct port *port = port_of(fd);
	if (!port || !umad || !length || *length < 0)
		return fail(EINVAL);
	int64_t deadline = timeout_ms > 0 ? now_ns() + timeout_ms * 1000000LL : 0;
	for (bool first = true;; first = false) {
		pthread_testcancel();
		int cancellation = enter(&port->receiving);
		int result = hold_next(port, first && timeout_ms != 0);
		if (result == 0)
			result = hand_over(port, umad, length);
		leave(&port->receiving, cancellation);
		if (result == -EIO)
			return port_of(fd) == port ? lab_is_gone(port, timeout_ms) : fail(EINVAL);
		if (result != -EAGAIN || timeout_ms == 0) {
			errno = result < 0 ? -result : 0;
			return result;
		}
		int64_t left_ms = timeout_ms < 0 ? -1 : (deadline - now_ns() + 999999) / 1000000;
		int ready = timeout_ms > 0 && left_ms <= 0 ? 0 : poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, left_ms);
		if (ready <= 0)
			return ready == 0 ? fail(ETIMEDOUT) : -EIO;
	}
}

EXPORT int umad_poll(int fd, int timeout_ms)
{
	struct port *port = port_of(fd);
	if (!port)
		return fail(EINVAL);
	int ready = port->held ? 1 : poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms);
	return ready > 0 ? 0 : ready == 0 ? fail(ETIMEDOUT) : -EIO;
}
