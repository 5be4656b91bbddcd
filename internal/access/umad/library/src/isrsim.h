/*
 * A libibumad whose adapter is a host of an isrsim lab. The structures of the
 * first part are fixed by the library's binary interface; those of the second
 * mirror internal/access/umad/wire and internal/access/umad/protocol.go.
 */
#ifndef ISRSIM_H
#define ISRSIM_H

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define EXPORT __attribute__((visibility("default")))

/*
 * The library is preloaded, so what it defines stands before the C library's own.
 * Such a definition carries an assembler name, to stay clear of the headers.
 */
#define DEFINE(type, name, parameters) \
	EXPORT type ours_##name parameters __asm__(#name); \
	type ours_##name parameters

/* NEXT is the C library's definition of a function that is defined here as ours_NAME. */
#define NEXT(name) ({ \
	static void *found; \
	void *next = __atomic_load_n(&found, __ATOMIC_RELAXED); \
	if (!next) \
		__atomic_store_n(&found, next = dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
	(__typeof__(&ours_##name))next; \
})

enum { NAME_SIZE = 20, MAX_PORTS = 9, MAX_PKEYS = 128, MAX_GIDS = 32, MAD_SIZE = 256 };

/* Fields that end in _be are in network order. */
struct mad_address {
	uint32_t qp_be, qkey_be;
	uint16_t lid_be;
	uint8_t sl, path_bits, has_grh, gid_index, hop_limit, traffic_class, gid[16];
	uint32_t flow_label_be;
	uint16_t pkey_index;
	uint8_t reserved[6];
};

struct user_mad {
	uint32_t agent, status, timeout_ms, retries, length;
	struct mad_address address;
	uint8_t mad[];
};

struct port_status {
	char device[NAME_SIZE];
	int number;
	unsigned lid, lmc, sm_lid, sm_sl, state, phys_state, gbps;
	uint32_t capabilities_be;
	uint64_t prefix_be, guid_be;
	unsigned pkey_count;
	uint16_t *pkeys;
	char link_layer[NAME_SIZE];
};

struct device_status {
	char device[NAME_SIZE];
	unsigned node_type;
	int port_count;
	char firmware[20], model[40], revision[20];
	uint64_t node_guid_be, system_guid_be;
	struct port_status *ports[MAX_PORTS + 1];
};

enum {
	PROTOCOL_VERSION = 3,
	MAX_MESSAGE = 64 << 20,
	HEADER_SIZE = sizeof(struct user_mad),
	OLD_HEADER_SIZE = 56,
	/* A MAD's common header and its RMPP header. */
	SHORTEST_MAD = 36,
	DEVICE_MAJOR = 231,
	FIRST_ISSM_MINOR = 64,
};

#define REGISTER_AGENT 0xc01c1b01u
#define UNREGISTER_AGENT 0x40041b02u
#define ENABLE_PKEY 0x1b03u
#define REGISTER_AGENT2 0xc0281b04u

enum operation {
	/* These start a connection, and are answered. */
	OP_DESCRIBE = 1,
	OP_OPEN_PORT,
	OP_IOCTL,
	OP_BE_SM,
	OP_REFRESH_SYSFS,
	OP_CHECK_SEND,
	/* This follows OP_OPEN_PORT, and is not. */
	OP_SEND = 8,
};

/* In an answer, code is an errno value; unless it is 0 the body explains it. */
struct frame {
	uint32_t code, size;
};

struct outcome {
	uint32_t error, header_size, agents, stores, offset, value;
	char advice[232];
};

/* The host's name follows it. */
struct greeting {
	uint32_t version, port;
	uint64_t session, sent;
	uint32_t request, length;
	uint8_t argument[104];
};

struct wire_port {
	uint64_t prefix, guid;
	uint32_t lid, lmc, sm_lid, sm_sl, state, phys_state, gbps, capabilities, pkey_count;
	uint8_t max_mtu, active_mtu, width, speed, vl_cap, subnet_timeout;
	uint16_t capabilities2, pkey_violations, qkey_violations;
	uint16_t pkeys[MAX_PKEYS];
	uint64_t guids[MAX_GIDS];
};

struct wire_adapter {
	uint64_t node_guid, system_guid;
	uint32_t node_type, port_count;
	char device[NAME_SIZE], firmware[20], model[40], revision[20];
	uint32_t vendor_id, device_id, hardware_version;
	struct wire_port ports[MAX_PORTS];
};

/* Unless it says otherwise, a function that fails returns a negative errno value, and sets errno. */
static inline int fail(int code)
{
	errno = code;
	return -code;
}

/* refuse fails as the C library's calls do. */
static inline int refuse(int code)
{
	errno = code;
	return -1;
}

/* lab.c */
struct iovec;
int send_all(int fd, struct iovec *parts, int count);
int receive_all(int fd, void *buffer, size_t size);
int lab_connect(enum operation operation, struct greeting greeting, void *answer, size_t size);
int lab_ask(enum operation operation, struct greeting greeting, void *answer, size_t size);

/* device.c */
struct port;
struct port *port_of(int fd);
int port_open(int number, int flags, bool pkey_indexes);
int port_ioctl(struct port *port, uint32_t request, void *argument);
ssize_t port_write(struct port *port, int fd, const void *buffer, size_t size);
ssize_t port_read(struct port *port, int fd, void *buffer, size_t room, bool may_spin);
int port_minor(const struct port *port);
int64_t now_ns(void);

/* descriptors.c */
void show_as_device(void *status, int minor);
/* socket_inode returns 0 for any other kind of file. */
ino_t socket_inode(int fd);

/* files.c */
/* lacks_pma reports whether a read has returned the text of a counter that the PMA does not give, and so must fail. */
bool lacks_pma(int fd, const void *buffer, ssize_t got);

/* adapter.c */
int describe(const char *device, struct wire_adapter *adapter);
extern bool is_host_tool;
int find_port(const char *device, int number, struct wire_adapter *adapter);

/* message.c */
extern int debug_level;
void umad_dump(void *umad);

#endif
