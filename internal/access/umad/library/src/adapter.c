/* What a program can learn of its adapter without sending a MAD. */
#include "isrsim.h"

#include <endian.h>
#include <stdio.h>

enum { STATE_ACTIVE = 4, PHYS_DISABLED = 3, PHYS_LINK_UP = 5 };

/* is_host_tool tells programs that use the library from those that it was merely preloaded into. */
bool is_host_tool;

int describe(const char *device, struct wire_adapter *adapter)
{
	int result = lab_ask(OP_DESCRIBE, (struct greeting){0}, adapter, sizeof *adapter);
	if (result == 0 && device && strcmp(device, adapter->device) != 0)
		return fail(ENODEV);
	return result;
}

static int usefulness(const struct wire_port *port)
{
	return (port->state == STATE_ACTIVE) + (port->phys_state == PHYS_LINK_UP) + (port->phys_state != PHYS_DISABLED);
}

/* find_port returns the number of the port that is meant. 0 asks for the most useful one. */
int find_port(const char *device, int number, struct wire_adapter *adapter)
{
	int result = describe(device, adapter);
	if (result < 0)
		return result;
	if (number < 0 || number > (int)adapter->port_count)
		return fail(device ? EINVAL : ENODEV);
	if (number > 0)
		return number;
	unsigned best = 0;
	for (unsigned i = 1; i < adapter->port_count; i++)
		if (usefulness(&adapter->ports[i]) > usefulness(&adapter->ports[best]))
			best = i;
	return best + 1;
}

static int fill_port(const struct wire_adapter *adapter, int number, struct port_status *status)
{
	const struct wire_port *port = &adapter->ports[number - 1];
	*status = (struct port_status){
		.number = number, .lid = port->lid, .lmc = port->lmc, .sm_lid = port->sm_lid, .sm_sl = port->sm_sl,
		.state = port->state, .phys_state = port->phys_state, .gbps = port->gbps,
		.capabilities_be = htobe32(port->capabilities),
		.prefix_be = htobe64(port->prefix), .guid_be = htobe64(port->guid),
		.pkey_count = port->pkey_count, .pkeys = malloc(sizeof port->pkeys), .link_layer = "InfiniBand",
	};
	if (!status->pkeys)
		return fail(ENOMEM);
	memcpy(status->device, adapter->device, NAME_SIZE);
	memcpy(status->pkeys, port->pkeys, sizeof port->pkeys);
	return 0;
}

EXPORT int umad_init(void)
{
	is_host_tool = true;
	return 0;
}

EXPORT int umad_done(void) { return 0; }

EXPORT int umad_get_port(const char *device, int number, struct port_status *status)
{
	struct wire_adapter adapter;
	number = find_port(device, number, &adapter);
	return number == -EINVAL ? fail(EIO) : number < 0 ? number : fill_port(&adapter, number, status);
}

EXPORT int umad_release_port(struct port_status *status)
{
	if (!status)
		return fail(ENODEV);
	free(status->pkeys);
	status->pkeys = NULL;
	status->pkey_count = 0;
	return 0;
}

EXPORT int umad_release_ca(struct device_status *status)
{
	if (!status)
		return fail(ENODEV);
	for (int number = 1; number <= status->port_count; number++) {
		if (status->ports[number])
			umad_release_port(status->ports[number]);
		free(status->ports[number]);
		status->ports[number] = NULL;
	}
	return 0;
}

EXPORT int umad_get_ca(const char *device, struct device_status *status)
{
	struct wire_adapter adapter;
	int result = describe(device, &adapter);
	if (result < 0)
		return result;
	*status = (struct device_status){
		.node_type = adapter.node_type, .port_count = adapter.port_count,
		.node_guid_be = htobe64(adapter.node_guid), .system_guid_be = htobe64(adapter.system_guid),
	};
	memcpy(status->device, adapter.device, sizeof status->device);
	memcpy(status->firmware, adapter.firmware, sizeof status->firmware);
	memcpy(status->model, adapter.model, sizeof status->model);
	memcpy(status->revision, adapter.revision, sizeof status->revision);
	for (int number = 1; number <= status->port_count; number++) {
		status->ports[number] = malloc(sizeof(struct port_status));
		if (!status->ports[number] || fill_port(&adapter, number, status->ports[number]) < 0) {
			umad_release_ca(status);
			return fail(ENOMEM);
		}
	}
	return 0;
}

EXPORT int umad_get_cas_names(char names[][NAME_SIZE], int room)
{
	struct wire_adapter adapter;
	if (room < 1 || describe(NULL, &adapter) < 0)
		return 0;
	memcpy(names[0], adapter.device, NAME_SIZE);
	return 1;
}

/* The list is indexed by port number, so an adapter's starts with a zero. */
EXPORT int umad_get_ca_portguids(const char *device, uint64_t *guids_be, int room)
{
	struct wire_adapter adapter;
	int result = describe(device, &adapter);
	if (result < 0 || !guids_be)
		return result;
	if (room <= (int)adapter.port_count)
		return fail(ENOMEM);
	guids_be[0] = 0;
	for (unsigned i = 0; i < adapter.port_count; i++)
		guids_be[i + 1] = htobe64(adapter.ports[i].guid);
	return adapter.port_count + 1;
}

EXPORT int umad_get_issm_path(const char *device, int number, char path[], int room)
{
	struct wire_adapter adapter;
	if ((number = find_port(device, number, &adapter)) < 0)
		return number;
	snprintf(path, room, "/dev/infiniband/issm%d", number - 1);
	return 0;
}

struct device_list {
	struct device_list *next;
	const char *name;
};

EXPORT struct device_list *umad_get_ca_device_list(void)
{
	struct wire_adapter adapter;
	struct device_list *list;
	if (describe(NULL, &adapter) < 0 || !(list = malloc(sizeof *list + NAME_SIZE)))
		return NULL;
	*list = (struct device_list){.name = memcpy(list + 1, adapter.device, NAME_SIZE)};
	return list;
}

/* A host has one adapter, so its list is one node, and in order. */
EXPORT void umad_free_ca_device_list(struct device_list *list) { free(list); }
EXPORT int umad_sort_ca_device_list(struct device_list **list, size_t length) { return 0; }

/* Newer adapters serve subnet management and general services on two devices. Ours is both. */
struct device_pair {
	struct {
		char device[NAME_SIZE];
		uint32_t port;
	} roles[2];
};

EXPORT int umad_get_smi_gsi_pair_by_ca_name(const char *device, uint8_t number, struct device_pair *pair, unsigned needs_smi)
{
	struct wire_adapter adapter;
	int found = find_port(device, number, &adapter);
	if (found < 0 || !pair)
		return fail(ENODEV);
	for (int role = 0; role < 2; role++) {
		memcpy(pair->roles[role].device, adapter.device, NAME_SIZE);
		pair->roles[role].port = found;
	}
	return 0;
}

EXPORT int umad_get_smi_gsi_pairs(struct device_pair pairs[], size_t room)
{
	memset(pairs, 0, room * sizeof *pairs);
	return room > 0 && umad_get_smi_gsi_pair_by_ca_name(NULL, 0, pairs, 0) == 0;
}
