/*
 * A libibumad whose adapter is a host of an isrsim lab. The structures of the
 * first part are fixed by the library's binary interface; those of the second
 * mirror internal/umad/wire and internal/umad/protocol.go.
 */
#ifndef ISRSIM_H
#define ISRSIM_H

#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { NAME_SIZE = 20, MAX_PORTS = 9, MAX_PKEYS = 128, MAD_SIZE = 256 };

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

enum { PROTOCOL_VERSION = 1, MAX_MESSAGE = 64 << 20 };

enum operation {
	/* These start a connection, and are answered. */
	OP_DESCRIBE = 1,
	OP_OPEN_PORT,
	OP_LISTEN,
	OP_BE_SM,
	OP_REFRESH_SYSFS,
	/* These follow OP_OPEN_PORT, and are not. */
	OP_REGISTER,
	OP_UNREGISTER,
	OP_SEND,
};

/* In an answer, code is an errno value; unless it is 0 the body explains it. */
struct frame {
	uint32_t code, size;
};

struct registration {
	uint64_t methods[2];
	uint32_t agent, oui;
	uint8_t class, version, rmpp, unused[5];
};

/* The host's name follows it. */
struct greeting {
	uint32_t version, port;
	uint64_t session;
	struct registration registration;
};

struct wire_port {
	uint64_t prefix, guid;
	uint32_t lid, lmc, sm_lid, sm_sl, state, phys_state, gbps, capabilities, pkey_count, unused;
	uint16_t pkeys[MAX_PKEYS];
};

struct wire_adapter {
	uint64_t node_guid, system_guid;
	uint32_t node_type, port_count;
	char device[NAME_SIZE], firmware[20], model[40], revision[20], unused[4];
	struct wire_port ports[MAX_PORTS];
};

/* What an issm path starts with. The number after it is the port's less one. */
#define ISSM_PATH "/dev/infiniband/issm"

/* Unless it says otherwise, a function that fails returns a negative errno value, and sets errno. */
static inline int fail(int code)
{
	errno = code;
	return -code;
}

/* lab.c */
struct iovec;
int send_all(int fd, struct iovec *parts, int count);
int receive_all(int fd, void *buffer, size_t size);
int lab_connect(enum operation operation, struct greeting greeting, void *answer, size_t size);
int lab_ask(enum operation operation, struct greeting greeting, void *answer, size_t size);

/* adapter.c */
extern bool is_host_tool;
int find_port(const char *device, int number, struct wire_adapter *adapter);

/* message.c */
extern int debug_level;
void umad_dump(void *umad);

#endif
