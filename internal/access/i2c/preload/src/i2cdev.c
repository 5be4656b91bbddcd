/*
 * Stands in for Linux's i2c-dev. /dev/i2c-0 opens as a memory file that holds
 * the slave address, so that dup and fork share it as they would in the kernel.
 * Each transfer is one request to the lab, so an open bus outlasts a rewind.
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <linux/i2c.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 8192, MAX_ADDRESS = 0x7f, I2C_IOCTL_GROUP = 0x07, ANSWER_OVERHEAD = 2048 };

/* What the memory file holds. Its seals are a cheap first sign of it. */
static const char magic[] = "isrsim i2c-dev";
enum { ADDRESS_OFFSET = sizeof magic, SEALS = F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL };

/* NEXT is the function that this library hides. */
#define NEXT(name) ({ \
	static __typeof__(name) *found; \
	if (!found) \
		found = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
	found; \
})

static int fail(int error)
{
	errno = error;
	return -1;
}

/* Returns the slave address of a descriptor, or -1 if it is not the bus. */
static int address_of(int fd)
{
	char content[ADDRESS_OFFSET + 1];
	int saved = errno;
	int ours = fcntl(fd, F_GET_SEALS) == SEALS && NEXT(pread)(fd, content, sizeof content, 0) == sizeof content &&
		   memcmp(content, magic, sizeof magic) == 0;

	errno = saved;
	return ours ? content[ADDRESS_OFFSET] : -1;
}

static int set_address(int fd, char address)
{
	return NEXT(pwrite)(fd, &address, 1, ADDRESS_OFFSET) == 1 ? 0 : -1;
}

static int is_bus(const char *path)
{
	const char *volatile checked = path; /* the headers promise the compiler that it is never null */

	return checked && (strcmp(path, "/dev/i2c-0") == 0 || strcmp(path, "/dev/i2c/0") == 0);
}

static int open_bus(int flags)
{
	int fd = memfd_create("i2c-0", MFD_ALLOW_SEALING | (flags & O_CLOEXEC ? MFD_CLOEXEC : 0));

	if (fd >= 0 && (NEXT(pwrite)(fd, magic, sizeof magic, 0) < 0 || set_address(fd, 0) < 0 || fcntl(fd, F_ADD_SEALS, SEALS) < 0)) {
		close(fd);
		return fail(EIO);
	}
	/* What gets past this library, as the reads inside stdio do, must not find the file's content. */
	if (fd >= 0)
		NEXT(lseek)(fd, 0, SEEK_END);
	return fd;
}

/* Sends a body to the lab, and fills answer with the response as a string. */
static int ask_lab(const char *body, char *answer, size_t room)
{
	struct sockaddr_un lab = {.sun_family = AF_UNIX};
	char *request;
	int length = asprintf(&request, "POST /v1/i2c/transfer HTTP/1.0\r\nContent-Type: application/json\r\n"
					"Content-Length: %zu\r\n\r\n%s", strlen(body), body);
	if (length < 0)
		return -1;
	snprintf(lab.sun_path, sizeof lab.sun_path, "%s", getenv("ISRSIM_I2C_SOCKET") ?: "");

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	ssize_t step = fd < 0 ? -1 : TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&lab, sizeof lab));
	size_t got = 0;

	for (int sent = 0; step >= 0 && sent < length; sent += step)
		step = TEMP_FAILURE_RETRY(send(fd, request + sent, length - sent, MSG_NOSIGNAL));
	while (step > 0 && (step = TEMP_FAILURE_RETRY(recv(fd, answer + got, room - 1 - got, 0))) > 0)
		got += step;
	answer[got] = 0;
	free(request);
	if (fd >= 0)
		close(fd);
	return step < 0 ? -1 : 0;
}

/* Writes messages as the body of a request. The caller frees it. */
static char *describe(const struct i2c_msg *messages, unsigned count)
{
	char *body = NULL;
	size_t size;
	FILE *out = open_memstream(&body, &size);

	if (!out)
		return NULL;
	fprintf(out, "{\"chassis\":\"%s\",\"messages\":\"", getenv("ISRSIM_I2C_CHASSIS") ?: "");
	for (const struct i2c_msg *m = messages; m < messages + count; m++) {
		if (m->flags & I2C_M_RECV_LEN)
			fprintf(out, "r?@%u ", m->addr);
		else
			fprintf(out, "%c%u@%u ", m->flags & I2C_M_RD ? 'r' : 'w', m->len, m->addr);
		for (unsigned i = 0; !(m->flags & I2C_M_RD) && i < m->len; i++)
			fprintf(out, "%u ", m->buf[i]);
	}
	fputs("\"}", out);
	fclose(out);
	return body;
}

static int next_byte(const char **hex, __u8 *byte)
{
	char digits[3] = {(*hex)[0], (*hex)[0] ? (*hex)[1] : 0, 0}, *end;

	*byte = strtoul(digits, &end, 16);
	*hex += end - digits;
	return end == digits + 2;
}

/* Hands out what was read, and returns 0 or the error that a kernel driver would give. */
static int take_answer(const char *answer, struct i2c_msg *messages, unsigned count)
{
	static const char key[] = "\"data\":\"";
	const char *hex = strstr(answer, key);

	if (strstr(answer, "\"failure\":\"no-ack\""))
		return ENXIO;
	if (strstr(answer, "\"failure\":\"stuck\""))
		return EBUSY;
	if (strstr(answer, "\"failure\":\"bad-block\""))
		return EPROTO;
	if (strstr(answer, "\"failure\":"))
		return EIO;
	if (!hex)
		return ENODEV;
	hex += strlen(key);
	for (struct i2c_msg *m = messages; m < messages + count; m++) {
		unsigned length = m->flags & I2C_M_RD ? m->len : 0;

		for (unsigned i = 0; i < length; i++) {
			if (!next_byte(&hex, &m->buf[i]))
				return EIO;
			if (i == 0 && m->flags & I2C_M_RECV_LEN && (length = 1 + m->buf[0]) > m->len)
				return EPROTO;
		}
	}
	return 0;
}

static int transfer(struct i2c_msg *messages, unsigned count)
{
	size_t room = ANSWER_OVERHEAD;

	if (!messages || count == 0 || count > I2C_RDWR_IOCTL_MAX_MSGS)
		return fail(EINVAL);
	for (const struct i2c_msg *m = messages; m < messages + count; m++) {
		if (m->flags & ~(I2C_M_RD | I2C_M_RECV_LEN))
			return fail(EOPNOTSUPP);
		if (m->len > MAX_MESSAGE_BYTES || m->addr > MAX_ADDRESS)
			return fail(EINVAL);
		if (m->flags & I2C_M_RECV_LEN && (!(m->flags & I2C_M_RD) || m->len <= I2C_SMBUS_BLOCK_MAX))
			return fail(EINVAL);
		if (m->len > 0 && !m->buf)
			return fail(EFAULT);
		room += 2 * m->len;
	}
	char *body = describe(messages, count), *answer = malloc(room);
	int error = !body || !answer ? ENOMEM : ask_lab(body, answer, room) < 0 ? ENODEV : take_answer(answer, messages, count);

	free(body);
	free(answer);
	return error ? fail(error) : (int)count;
}

/* Makes an SMBus operation of plain messages, as the kernel does for an adapter that has only those. */
static int smbus(int address, const struct i2c_smbus_ioctl_data *call)
{
	if (!call)
		return fail(EFAULT);
	if (call->size > I2C_SMBUS_I2C_BLOCK_DATA || (call->read_write != I2C_SMBUS_READ && call->read_write != I2C_SMBUS_WRITE))
		return fail(EINVAL);

	union i2c_smbus_data *data = call->data;
	int reads = call->read_write == I2C_SMBUS_READ;
	__u8 out[I2C_SMBUS_BLOCK_MAX + 2] = {call->command}, word[2];
	struct i2c_msg command = {address, 0, 1, out}, payload = {address, I2C_M_RD, 0, NULL};

	if (call->size == I2C_SMBUS_QUICK)
		return transfer(&(struct i2c_msg){address, reads ? I2C_M_RD : 0, 0, out}, 1) < 0 ? -1 : 0;
	if (call->size == I2C_SMBUS_BYTE && !reads)
		return transfer(&command, 1) < 0 ? -1 : 0;
	if (!data)
		return fail(EINVAL);
	switch (call->size) {
	case I2C_SMBUS_BYTE:
		return transfer(&(struct i2c_msg){address, I2C_M_RD, 1, &data->byte}, 1) < 0 ? -1 : 0;
	case I2C_SMBUS_BYTE_DATA:
		payload.len = 1;
		payload.buf = &data->byte;
		break;
	case I2C_SMBUS_WORD_DATA:
		word[0] = data->word;
		word[1] = data->word >> 8;
		payload.len = 2;
		payload.buf = word;
		break;
	case I2C_SMBUS_BLOCK_DATA:
		payload.flags |= I2C_M_RECV_LEN;
		payload.len = 1 + (reads ? I2C_SMBUS_BLOCK_MAX : data->block[0]);
		payload.buf = data->block;
		break;
	case I2C_SMBUS_I2C_BLOCK_BROKEN:
		if (reads)
			data->block[0] = I2C_SMBUS_BLOCK_MAX;
		/* fall through */
	case I2C_SMBUS_I2C_BLOCK_DATA:
		payload.len = data->block[0];
		payload.buf = data->block + 1;
		break;
	default:
		return fail(EOPNOTSUPP);
	}
	if (payload.len > I2C_SMBUS_BLOCK_MAX + (call->size == I2C_SMBUS_BLOCK_DATA))
		return fail(EINVAL);
	if (!reads) {
		memcpy(out + 1, payload.buf, payload.len);
		command.len += payload.len;
	}
	if (transfer((struct i2c_msg[]){command, payload}, 1 + reads) < 0)
		return -1;
	if (call->size == I2C_SMBUS_WORD_DATA)
		data->word = word[0] | word[1] << 8;
	return 0;
}

/* The first byte of a block's buffer says how many come beside its data. More than its length would be a PEC. */
static int combined(const struct i2c_rdwr_ioctl_data *list)
{
	if (!list)
		return fail(EFAULT);
	for (unsigned i = 0; list->msgs && i < list->nmsgs && i < I2C_RDWR_IOCTL_MAX_MSGS; i++) {
		const struct i2c_msg *m = &list->msgs[i];

		if (!(m->flags & I2C_M_RECV_LEN) || m->len == 0 || !m->buf)
			continue;
		if (m->buf[0] < 1 || m->len < m->buf[0] + I2C_SMBUS_BLOCK_MAX)
			return fail(EINVAL);
		if (m->buf[0] > 1)
			return fail(EOPNOTSUPP);
	}
	return transfer(list->msgs, list->nmsgs);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list rest;

	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);

	int address = request >> 8 == I2C_IOCTL_GROUP ? address_of(fd) : -1;
	unsigned long number = (unsigned long)argument;

	if (address < 0)
		return NEXT(ioctl)(fd, request, argument);
	switch (request) {
	case I2C_SLAVE:
	case I2C_SLAVE_FORCE:
		return number > MAX_ADDRESS ? fail(EINVAL) : set_address(fd, number);
	case I2C_FUNCS:
		if (!argument)
			return fail(EFAULT);
		*(unsigned long *)argument = I2C_FUNC_I2C | I2C_FUNC_SMBUS_QUICK | I2C_FUNC_SMBUS_BYTE | I2C_FUNC_SMBUS_BYTE_DATA |
					     I2C_FUNC_SMBUS_WORD_DATA | I2C_FUNC_SMBUS_BLOCK_DATA | I2C_FUNC_SMBUS_I2C_BLOCK;
		return 0;
	case I2C_RDWR:
		return combined(argument);
	case I2C_SMBUS:
		return smbus(address, argument);
	case I2C_PEC:
	case I2C_TENBIT:
		return number ? fail(EOPNOTSUPP) : 0;
	case I2C_RETRIES:
	case I2C_TIMEOUT:
		return 0;
	}
	return fail(ENOTTY);
}

static ssize_t one_message(int address, int flags, void *buffer, size_t length)
{
	struct i2c_msg message = {address, flags, length < MAX_MESSAGE_BYTES ? length : MAX_MESSAGE_BYTES, buffer};

	return transfer(&message, 1) < 0 ? -1 : message.len;
}

ssize_t read(int fd, void *buffer, size_t length)
{
	int address = address_of(fd);

	return address < 0 ? NEXT(read)(fd, buffer, length) : one_message(address, I2C_M_RD, buffer, length);
}

/* What a program built with _FORTIFY_SOURCE calls instead. */
ssize_t __read_chk(int fd, void *buffer, size_t length, size_t room)
{
	return length > room ? NEXT(__read_chk)(fd, buffer, length, room) : read(fd, buffer, length);
}

ssize_t write(int fd, const void *buffer, size_t length)
{
	int address = address_of(fd);

	return address < 0 ? NEXT(write)(fd, buffer, length) : one_message(address, 0, (void *)buffer, length);
}

/* As in the kernel, each vector is a transfer of its own, and the first short or failed one is the last. */
static ssize_t each_vector(int address, int flags, const struct iovec *parts, int count)
{
	ssize_t total = 0;

	if (count < 0 || count > UIO_MAXIOV)
		return fail(EINVAL);
	for (const struct iovec *part = parts; part < parts + count; part++) {
		ssize_t moved = part->iov_len > 0 ? one_message(address, flags, part->iov_base, part->iov_len) : 0;

		if (moved < 0)
			return total > 0 ? total : -1;
		total += moved;
		if ((size_t)moved < part->iov_len)
			break;
	}
	return total;
}

/* ON_BUS defines a call that is one thing on the bus, and the C library's own on any other descriptor. */
#define ON_BUS(type, name, parameters, arguments, on_bus) \
	type name parameters \
	{ \
		int address = address_of(fd); \
		return address < 0 ? NEXT(name) arguments : on_bus; \
	}

ON_BUS(ssize_t, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count), each_vector(address, I2C_M_RD, parts, count))
ON_BUS(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count), each_vector(address, 0, parts, count))

/* The bus has no position: the kernel ignores an offset, and refuses to seek. */
#define POSITIONED(bits) \
	ON_BUS(ssize_t, pread##bits, (int fd, void *buffer, size_t length, off##bits##_t at), (fd, buffer, length, at), \
	       read(fd, buffer, length)) \
	ON_BUS(ssize_t, pwrite##bits, (int fd, const void *buffer, size_t length, off##bits##_t at), (fd, buffer, length, at), \
	       write(fd, buffer, length)) \
	ON_BUS(ssize_t, preadv##bits, (int fd, const struct iovec *parts, int count, off##bits##_t at), (fd, parts, count, at), \
	       readv(fd, parts, count)) \
	ON_BUS(ssize_t, pwritev##bits, (int fd, const struct iovec *parts, int count, off##bits##_t at), (fd, parts, count, at), \
	       writev(fd, parts, count)) \
	ON_BUS(off##bits##_t, lseek##bits, (int fd, off##bits##_t to, int from), (fd, to, from), fail(ESPIPE))

POSITIONED()
POSITIONED(64)

/* Python's os.preadv and os.pwritev call these. */
ON_BUS(ssize_t, preadv64v2, (int fd, const struct iovec *parts, int count, off64_t at, int flags), (fd, parts, count, at, flags),
       readv(fd, parts, count))
ON_BUS(ssize_t, pwritev64v2, (int fd, const struct iovec *parts, int count, off64_t at, int flags), (fd, parts, count, at, flags),
       writev(fd, parts, count))

#define MODE() ({ \
	va_list rest; \
	va_start(rest, flags); \
	mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0; \
	va_end(rest); \
	mode; \
})

/* The C library has each of these with and without 64 in its name. */
#define OPENERS(open, openat) \
	int open(const char *path, int flags, ...) \
	{ \
		return is_bus(path) ? open_bus(flags) : NEXT(open)(path, flags, MODE()); \
	} \
	int openat(int folder, const char *path, int flags, ...) \
	{ \
		return is_bus(path) ? open_bus(flags) : NEXT(openat)(folder, path, flags, MODE()); \
	} \
	int __##open##_2(const char *path, int flags) \
	{ \
		return is_bus(path) ? open_bus(flags) : NEXT(__##open##_2)(path, flags); \
	}

OPENERS(open, openat)
OPENERS(open64, openat64)
