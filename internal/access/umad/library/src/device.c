/*
 * An open umad device, which is one connection. The lab pads every message on it to
 * at least a header and one MAD, so a single read takes a whole ordinary message and
 * never a part of the next. Programs can therefore poll the descriptor themselves.
 *
 * The lab has the kernel's rules. What is kept here only tells the writes that are
 * certain to be taken, which need not wait for its word. It lies in shared memory and
 * is found by the socket's inode, so that it follows the descriptor through dup and fork.
 */
#include "isrsim.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
	SHORTEST_READ = HEADER_SIZE + MAD_SIZE,
	TRANSACTION_SLOTS = 1 << 14,
	/* How many entries there may be before those of closed descriptors are looked for. */
	FEW_PORTS = 16,
	/* How long to poll for a reply before sleeping, and how many waits to sit out at most when that fails. */
	SPIN_NS = 50000,
	LONGEST_REST = 256,
};

struct port {
	uint64_t session;
	int number;
	uint32_t header_size;

	pthread_mutex_t sending;
	uint32_t agents;
	uint64_t sent;
	unsigned awaited;

	pthread_mutex_t receiving;
	/* If held, first is the beginning of a message. The rest of a long one waits in the socket, which so stays readable. */
	bool held;
	uint32_t first[SHORTEST_READ / sizeof(uint32_t)];
	unsigned rest, resting;

	/* Requests whose end the program has not read, by the low bits of their transaction. */
	uint16_t open[TRANSACTION_SLOTS];
};

/* Entries are reused and never freed, so the list is read without a lock. */
static struct entry {
	struct entry *next;
	ino_t inode;
	struct port *port;
} *entries;
static pthread_mutex_t entries_lock = PTHREAD_MUTEX_INITIALIZER;

struct port *port_of(int fd)
{
	struct entry *entry = __atomic_load_n(&entries, __ATOMIC_ACQUIRE);
	ino_t inode = entry ? socket_inode(fd) : 0;
	for (; inode && entry; entry = entry->next)
		if (__atomic_load_n(&entry->inode, __ATOMIC_ACQUIRE) == inode)
			return entry->port;
	return NULL;
}

static bool still_open(ino_t inode)
{
	DIR *descriptors = opendir("/proc/self/fd");
	bool found = !descriptors;
	for (struct dirent *name; !found && (name = readdir(descriptors));)
		found = socket_inode(atoi(name->d_name)) == inode;
	if (descriptors)
		closedir(descriptors);
	return found;
}

static struct entry *spare_entry(void)
{
	int count = 0;
	for (struct entry *entry = entries; entry; entry = entry->next)
		count++;
	for (struct entry *entry = entries; entry && count >= FEW_PORTS; entry = entry->next)
		if (!still_open(entry->inode))
			return entry;
	struct entry *fresh = calloc(1, sizeof *fresh);
	if (fresh) {
		fresh->next = entries;
		__atomic_store_n(&entries, fresh, __ATOMIC_RELEASE);
	}
	return fresh;
}

/* Another process may still use an old entry's memory, so new memory takes its place. */
static bool renew(struct entry *entry)
{
	void *fresh = mmap(entry->port, sizeof(struct port), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | (entry->port ? MAP_FIXED : 0), -1, 0);
	entry->port = fresh == MAP_FAILED ? NULL : fresh;
	if (!entry->port)
		return false;
	pthread_mutexattr_t shared;
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&entry->port->sending, &shared);
	pthread_mutex_init(&entry->port->receiving, &shared);
	return true;
}

int port_open(int number, int flags, bool pkey_indexes)
{
	uint64_t session;
	int fd = lab_connect(OP_OPEN_PORT, (struct greeting){.port = number, .request = pkey_indexes ? ENABLE_PKEY : 0}, &session, sizeof session);
	if (fd < 0)
		return fd;
	pthread_mutex_lock(&entries_lock);
	struct entry *entry = spare_entry();
	bool made = entry && renew(entry);
	if (made) {
		entry->port->session = session, entry->port->number = number;
		entry->port->header_size = pkey_indexes ? HEADER_SIZE : OLD_HEADER_SIZE;
		__atomic_store_n(&entry->inode, socket_inode(fd), __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&entries_lock);
	if (!made) {
		close(fd);
		return fail(ENOMEM);
	}
	fcntl(fd, F_SETFL, flags & O_NONBLOCK);
	fcntl(fd, F_SETFD, flags & O_CLOEXEC ? FD_CLOEXEC : 0);
	return fd;
}

int port_minor(const struct port *port) { return port->number - 1; }

/* OpenSM cancels its threads. One must not end while it holds a lock. */
static int enter(pthread_mutex_t *lock)
{
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	if (pthread_mutex_lock(lock) == EOWNERDEAD)
		pthread_mutex_consistent(lock);
	return cancellation;
}

static void leave(pthread_mutex_t *lock, int cancellation)
{
	pthread_mutex_unlock(lock);
	pthread_setcancelstate(cancellation, NULL);
}

int port_ioctl(struct port *port, uint32_t request, void *argument)
{
	struct greeting greeting = {.session = port->session, .request = request};
	struct outcome outcome;
	if (request == REGISTER_AGENT || request == REGISTER_AGENT2 || request == UNREGISTER_AGENT) {
		if (!argument)
			return fail(EFAULT);
		memcpy(greeting.argument, argument, request >> 16 & 0xff);
	}
	int cancellation = enter(&port->sending);
	greeting.sent = port->sent;
	int result = lab_ask(OP_IOCTL, greeting, &outcome, sizeof outcome);
	if (result == 0)
		port->agents = outcome.agents, port->header_size = outcome.header_size;
	leave(&port->sending, cancellation);
	if (result < 0)
		return fail(EPIPE);
	if (outcome.stores)
		memcpy((char *)argument + outcome.offset, &outcome.value, sizeof outcome.value);
	if (outcome.advice[0])
		fprintf(stderr, "isrsim: %s\n", outcome.advice);
	return outcome.error ? fail(outcome.error) : 0;
}

static uint16_t *open_count(struct port *port, const uint8_t *mad) { return &port->open[(mad[14] << 8 | mad[15]) % TRANSACTION_SLOTS]; }
static bool is_response(const uint8_t *mad) { return mad[3] & 0x80 || mad[3] == 7; }

ssize_t port_write(struct port *port, int fd, const void *buffer, size_t size)
{
	size_t header_size = port->header_size, length = size - header_size;
	if (size < header_size + SHORTEST_MAD || length > MAX_MESSAGE)
		return fail(EINVAL);
	const uint8_t *mad = (const uint8_t *)buffer + header_size;
	struct user_mad header = {0};
	memcpy(&header, buffer, header_size);
	uint16_t *open = is_response(mad) ? NULL : open_count(port, mad);

	int cancellation = enter(&port->sending), result = 0;
	bool plain = header.agent < 32 && port->agents >> header.agent & 1 && length <= MAD_SIZE && header.address.gid_index == 0;
	if (!plain || (open && __atomic_load_n(open, __ATOMIC_RELAXED))) {
		struct greeting greeting = {.session = port->session, .sent = port->sent, .length = length};
		memcpy(mempcpy(greeting.argument, &header, HEADER_SIZE), mad, SHORTEST_MAD);
		result = lab_ask(OP_CHECK_SEND, greeting, NULL, 0);
	}
	if (result == 0) {
		if (open && header.timeout_ms) {
			__atomic_add_fetch(open, 1, __ATOMIC_RELAXED);
			__atomic_add_fetch(&port->awaited, 1, __ATOMIC_RELAXED);
		}
		struct frame frame = {OP_SEND, HEADER_SIZE + length};
		result = send_all(fd, (struct iovec[]){{&frame, sizeof frame}, {&header, HEADER_SIZE}, {(void *)mad, length}}, 3);
		port->sent++;
	}
	leave(&port->sending, cancellation);
	return result < 0 ? fail(-result) : (ssize_t)size;
}

int64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * A reply usually comes sooner than a sleeping thread can be woken, so it pays
 * to poll for it. On a busy machine it does not, and the polling backs off.
 */
static ssize_t start_reading(struct port *port, int fd, bool may_spin)
{
	ssize_t got = recv(fd, port->first, SHORTEST_READ, MSG_DONTWAIT);
	if (got >= 0 || !may_spin || !__atomic_load_n(&port->awaited, __ATOMIC_RELAXED))
		return got;
	if (port->resting > 0) {
		port->resting--;
		return got;
	}
	for (int64_t end = now_ns() + SPIN_NS; got < 0 && now_ns() < end;)
		got = recv(fd, port->first, SHORTEST_READ, MSG_DONTWAIT);
	port->rest = got >= 0 ? port->rest / 2 : port->rest < LONGEST_REST ? 2 * port->rest + 1 : port->rest;
	port->resting = got >= 0 ? 0 : port->rest;
	return got;
}

/* hold_next reads the beginning of a message, unless room, which is for its MAD, is too little even for that. */
static int hold_next(struct port *port, int fd, size_t room, bool may_spin)
{
	struct user_mad *first = (struct user_mad *)port->first;
	if (room < MAD_SIZE) {
		ssize_t seen = port->held ? HEADER_SIZE : recv(fd, first, HEADER_SIZE, MSG_DONTWAIT | MSG_PEEK);
		if (seen != 0 && seen < HEADER_SIZE)
			return fail(EAGAIN);
		if (seen != 0 && first->length > HEADER_SIZE + room)
			return fail(EINVAL);
	}
	if (port->held)
		return 0;
	ssize_t got = start_reading(port, fd, may_spin);
	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return fail(EAGAIN);
	if (got <= 0 || receive_all(fd, (char *)first + got, SHORTEST_READ - got) < 0)
		return fail(EIO);
	port->held = true;
	uint16_t *open = open_count(port, first->mad);
	if ((first->status || is_response(first->mad)) && __atomic_load_n(open, __ATOMIC_RELAXED)) {
		__atomic_sub_fetch(open, 1, __ATOMIC_RELAXED);
		__atomic_sub_fetch(&port->awaited, 1, __ATOMIC_RELAXED);
	}
	return 0;
}

/* A message that does not fit stays, and the caller learns its length from the header. */
static ssize_t hand_over(struct port *port, int fd, char *buffer, size_t room)
{
	const struct user_mad *first = (const struct user_mad *)port->first;
	size_t length = first->length - HEADER_SIZE;
	struct user_mad header;
	memcpy(&header, first, HEADER_SIZE);
	header.length = port->header_size + length;
	char *rest = mempcpy(mempcpy(buffer, &header, port->header_size), first->mad, length < MAD_SIZE ? length : MAD_SIZE);
	if (length > room)
		return fail(ENOSPC);
	port->held = false;
	if (length > MAD_SIZE && receive_all(fd, rest, length - MAD_SIZE) < 0)
		return fail(EIO);
	return header.length;
}

/* port_read never waits for a message to begin. */
ssize_t port_read(struct port *port, int fd, void *buffer, size_t room, bool may_spin)
{
	if (room < port->header_size)
		return fail(EINVAL);
	room -= port->header_size;
	int cancellation = enter(&port->receiving);
	ssize_t result = hold_next(port, fd, room, may_spin);
	if (result == 0)
		result = hand_over(port, fd, buffer, room);
	leave(&port->receiving, cancellation);
	return result < 0 ? fail(-result) : result;
}
