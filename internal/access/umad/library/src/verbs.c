/*
 * The queries of libibverbs. The structures are fixed by that library's binary interface.
 * The context has no operations, so the calls that its header defines inline refuse by themselves.
 */
#include "isrsim.h"

#include <endian.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct verbs_device {
	void *operations[2];
	int node_type, transport;
	char name[64], verbs_name[64], verbs_path[256], path[256];
	/* libibverbs' private part. A vendor's library looks here for its own operations, and finds none. */
	void *provider[32];
};

struct verbs_context {
	struct verbs_device *device;
	void *operations[32];
	int command_fd, event_fd, completion_vectors;
	pthread_mutex_t lock;
	void *extension;
};

/*
 * Vendors' libraries take every context for an extended one, if only to report that it is not theirs. The extension
 * lies before the context and grows downwards with each release; a vendor's own fields lie behind. Both are all zero.
 */
struct extended_context {
	void *operations[255];
	size_t size;
	struct verbs_context context;
	char provider[4096];
};

#define IS_EXTENDED ((void *)UINTPTR_MAX)

struct device_attributes {
	char firmware[64];
	uint64_t node_guid_be, system_guid_be, largest_region, page_sizes;
	uint32_t vendor_id, device_id, hardware_version;
	/* How many queue pairs, regions and so on there can be: none. */
	int limits[29];
	uint16_t pkey_count;
	uint8_t ack_delay, port_count;
};

/* Callers may have room for no more than this. */
struct port_attributes {
	int state, max_mtu, active_mtu, gid_count;
	uint32_t capabilities, longest_message, pkey_violations, qkey_violations;
	uint16_t pkey_count, lid, sm_lid;
	uint8_t lmc, vl_cap, sm_sl, subnet_timeout, init_type_reply, width, speed, phys_state, link_layer, flags;
};

struct gid_entry {
	uint64_t gid_be[2];
	uint32_t index, port, type, interface;
};

enum { LINK_LAYER_INFINIBAND = 1 };

/* A context outlives the list that its device came in, so there is one device for good. */
static struct verbs_device the_device = {.node_type = 1, .verbs_name = "uverbs0", .verbs_path = "/sys/class/infiniband_verbs/uverbs0"};

EXPORT struct verbs_device **ibv_get_device_list(int *count)
{
	struct wire_adapter adapter;
	struct verbs_device **list = calloc(2, sizeof *list);
	if (list && describe(NULL, &adapter) == 0) {
		memcpy(the_device.name, adapter.device, NAME_SIZE);
		snprintf(the_device.path, sizeof the_device.path, "/sys/class/infiniband/%s", adapter.device);
		list[0] = &the_device;
	}
	if (count)
		*count = list && list[0];
	return list;
}

EXPORT void ibv_free_device_list(struct verbs_device **list) { free(list); }
EXPORT const char *ibv_get_device_name(struct verbs_device *device) { return device->name; }
EXPORT int ibv_get_device_index(struct verbs_device *device) { return 0; }

EXPORT uint64_t ibv_get_device_guid(struct verbs_device *device)
{
	struct wire_adapter adapter;
	return describe(device->name, &adapter) < 0 ? 0 : htobe64(adapter.node_guid);
}

EXPORT struct verbs_context *ibv_open_device(struct verbs_device *device)
{
	struct extended_context *whole = calloc(1, sizeof *whole);
	if (!whole)
		return NULL;
	whole->size = offsetof(struct extended_context, provider);
	whole->context = (struct verbs_context){
		.device = device, .command_fd = -1, .event_fd = eventfd(0, EFD_CLOEXEC), .completion_vectors = 1,
		.lock = PTHREAD_MUTEX_INITIALIZER, .extension = IS_EXTENDED,
	};
	return &whole->context;
}

EXPORT int ibv_close_device(struct verbs_context *context)
{
	close(context->event_fd);
	free((char *)context - offsetof(struct extended_context, context));
	return 0;
}

EXPORT int ibv_query_device(struct verbs_context *context, struct device_attributes *attributes)
{
	struct wire_adapter adapter;
	if (describe(context->device->name, &adapter) < 0)
		return errno;
	*attributes = (struct device_attributes){
		.node_guid_be = htobe64(adapter.node_guid), .system_guid_be = htobe64(adapter.system_guid),
		.vendor_id = adapter.vendor_id, .device_id = adapter.device_id, .hardware_version = adapter.hardware_version,
		.pkey_count = adapter.ports[0].pkey_count, .port_count = adapter.port_count,
	};
	memcpy(attributes->firmware, adapter.firmware, sizeof adapter.firmware);
	return 0;
}

/* read_port returns a positive errno value, as these calls do. */
static int read_port(struct verbs_context *context, uint32_t number, struct wire_port *port)
{
	struct wire_adapter adapter;
	if (describe(context->device->name, &adapter) < 0)
		return errno;
	if (number < 1 || number > adapter.port_count)
		return errno = EINVAL;
	*port = adapter.ports[number - 1];
	return 0;
}

EXPORT int ibv_query_port(struct verbs_context *context, uint8_t number, struct port_attributes *attributes)
{
	struct wire_port port;
	if (read_port(context, number, &port))
		return errno;
	*attributes = (struct port_attributes){
		.state = port.state, .max_mtu = port.max_mtu, .active_mtu = port.active_mtu, .gid_count = MAX_GIDS,
		.capabilities = port.capabilities, .longest_message = 1u << 31,
		.pkey_violations = port.pkey_violations, .qkey_violations = port.qkey_violations,
		.pkey_count = port.pkey_count, .lid = port.lid, .sm_lid = port.sm_lid, .lmc = port.lmc, .vl_cap = port.vl_cap,
		.sm_sl = port.sm_sl, .subnet_timeout = port.subnet_timeout, .width = port.width, .speed = port.speed,
		.phys_state = port.phys_state, .link_layer = LINK_LAYER_INFINIBAND,
	};
	return 0;
}

EXPORT int _ibv_query_gid_ex(struct verbs_context *context, uint32_t number, uint32_t index, struct gid_entry *entry, uint32_t flags, size_t size)
{
	struct wire_port port;
	if (flags || index >= MAX_GIDS || size < sizeof *entry)
		return errno = EINVAL;
	if (read_port(context, number, &port))
		return errno;
	if (!port.guids[index])
		return errno = ENODATA;
	*entry = (struct gid_entry){.gid_be = {htobe64(port.prefix), htobe64(port.guids[index])}, .index = index, .port = number};
	return 0;
}

EXPORT ssize_t _ibv_query_gid_table(struct verbs_context *context, char *entries, size_t room, uint32_t flags, size_t size)
{
	struct device_attributes device;
	if (ibv_query_device(context, &device))
		return -errno;
	size_t count = 0;
	for (uint32_t i = 0; i < device.port_count * MAX_GIDS; i++) {
		struct gid_entry entry;
		int result = _ibv_query_gid_ex(context, i / MAX_GIDS + 1, i % MAX_GIDS, &entry, flags, size);
		if (result == ENODATA)
			continue;
		if (result || count == room)
			return fail(result ? result : EINVAL);
		memcpy(entries + size * count++, &entry, sizeof entry);
	}
	return count;
}

EXPORT int ibv_query_gid(struct verbs_context *context, uint8_t number, int index, void *gid)
{
	struct gid_entry entry = {0};
	int result = _ibv_query_gid_ex(context, number, index, &entry, 0, sizeof entry);
	memcpy(gid, entry.gid_be, sizeof entry.gid_be);
	return result == 0 || result == ENODATA ? 0 : -1;
}

EXPORT int ibv_query_gid_type(struct verbs_context *context, uint8_t number, unsigned index, int *type)
{
	*type = 0; /* InfiniBand */
	return 0;
}

EXPORT int ibv_query_pkey(struct verbs_context *context, uint8_t number, int index, uint16_t *key_be)
{
	struct wire_port port;
	if (read_port(context, number, &port) || (unsigned)index >= port.pkey_count)
		return -1;
	*key_be = htobe16(port.pkeys[index]);
	return 0;
}

EXPORT int ibv_get_pkey_index(struct verbs_context *context, uint8_t number, uint16_t key_be)
{
	struct wire_port port = {0};
	read_port(context, number, &port);
	for (unsigned index = 0; index < port.pkey_count; index++)
		if (htobe16(port.pkeys[index]) == key_be)
			return index;
	return -1;
}

/* Whatever moves data begins with one of these. */
#define UNSUPPORTED(name) EXPORT void *name(void) { errno = EOPNOTSUPP; return NULL; }

UNSUPPORTED(ibv_alloc_pd)
UNSUPPORTED(ibv_import_pd)
UNSUPPORTED(ibv_import_dm)
UNSUPPORTED(ibv_create_comp_channel)
UNSUPPORTED(ibv_create_cq)
UNSUPPORTED(ibv_create_qp)
