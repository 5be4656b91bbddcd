/* The header that goes before each MAD, and names for what is in a MAD. */
#include "isrsim.h"

#include <arpa/inet.h>
#include <stdio.h>

int debug_level;

EXPORT size_t umad_size(void) { return sizeof(struct user_mad); }
EXPORT void *umad_get_mad(struct user_mad *umad) { return umad->mad; }
EXPORT struct mad_address *umad_get_mad_addr(struct user_mad *umad) { return &umad->address; }
EXPORT int umad_status(struct user_mad *umad) { return umad->status; }
EXPORT int umad_get_pkey(struct user_mad *umad) { return umad->address.pkey_index; }

EXPORT int umad_set_pkey(struct user_mad *umad, int index)
{
	umad->address.pkey_index = index;
	return 0;
}

EXPORT int umad_set_addr_net(struct user_mad *umad, uint16_t lid_be, uint32_t qp_be, int sl, uint32_t qkey_be)
{
	struct mad_address *to = &umad->address;
	to->lid_be = lid_be, to->qp_be = qp_be, to->sl = sl, to->qkey_be = qkey_be;
	return 0;
}

EXPORT int umad_set_addr(struct user_mad *umad, int lid, int qp, int sl, int qkey)
{
	return umad_set_addr_net(umad, htons(lid), htonl(qp), sl, htonl(qkey));
}

/* The caller gives the flow label in host order. */
EXPORT int umad_set_grh(struct user_mad *umad, const struct mad_address *route)
{
	struct mad_address *to = &umad->address;
	to->has_grh = route != NULL;
	if (route) {
		memmove(to->gid, route->gid, sizeof to->gid);
		to->flow_label_be = htonl(route->flow_label_be);
		to->hop_limit = route->hop_limit, to->traffic_class = route->traffic_class;
	}
	return 0;
}

EXPORT int umad_debug(int level) { return level < 0 ? debug_level : (debug_level = level); }

EXPORT void umad_addr_dump(struct mad_address *address)
{
	char gid[INET6_ADDRSTRLEN];
	fprintf(stderr, "umad: lid %u, qp %u, qkey 0x%x, sl %u, pkey index %u, gid %s\n",
		ntohs(address->lid_be), ntohl(address->qp_be), ntohl(address->qkey_be), address->sl, address->pkey_index,
		address->has_grh ? inet_ntop(AF_INET6, address->gid, gid, sizeof gid) : "none");
}

EXPORT void umad_dump(void *buffer)
{
	struct user_mad *umad = buffer;
	fprintf(stderr, "umad: agent %u, status %u, timeout %u ms, %u retries\n", umad->agent, umad->status, umad->timeout_ms, umad->retries);
	umad_addr_dump(&umad->address);
}

enum { SUBNET = 0x01, SA = 0x03, PERFORMANCE = 0x04, DIRECTED = 0x81 };

#define NAME(table, index) ((size_t)(index) < sizeof table / sizeof *table && table[index] ? table[index] : "<unknown>")

EXPORT const char *umad_class_str(uint8_t class)
{
	static const char *const names[] = {NULL, "Subn", NULL, "SubnAdm", "Perf", "BM", "DevMgt", "ComMgt", "SNMP"};
	if ((class >= 0x09 && class <= 0x0f) || (class >= 0x30 && class <= 0x4f))
		return "Vendor";
	return NAME(names, class == DIRECTED ? SUBNET : class);
}

EXPORT const char *umad_method_str(uint8_t class, uint8_t method)
{
	static const char *const requests[] = {
		[1] = "Get", "Set", "Send", [5] = "Trap", "Report", "TrapRepress",
		[0x12] = "GetTable", "GetTraceTable", "GetMulti", "Delete",
	};
	static const char *const responses[] = {
		[1] = "GetResp", [6] = "ReportResp", [0x12] = "GetTableResp", [0x14] = "GetMultiResp", "DeleteResp",
	};
	int index = (method & 0x10) && class != SA ? 0 : method & 0x7f;
	return method & 0x80 ? NAME(responses, index) : NAME(requests, index);
}

EXPORT const char *umad_attribute_str(uint8_t class, uint16_t attribute_be)
{
	static const char *const common[] = {NULL, "ClassPortInfo", "Notice", "InformInfo"};
	static const char *const subnet[] = {
		[0x10] = "NodeDescription", "NodeInfo", "SwitchInfo", [0x14] = "GUIDInfo", "PortInfo", "P_KeyTable",
		"SLtoVLMappingTable", "VLArbitrationTable", "LinearForwardingTable", "RandomForwardingTable",
		"MulticastForwardingTable", [0x20] = "SMInfo", [0x30] = "VendorDiag", "LedInfo",
	};
	static const char *const sa[] = {
		[0x11] = "NodeRecord", "PortInfoRecord", "SLtoVLMappingTableRecord", "SwitchInfoRecord",
		"LinearForwardingTableRecord", "RandomForwardingTableRecord", "MulticastForwardingTableRecord", "SMInfoRecord",
		[0x20] = "LinkRecord", [0x30] = "GuidInfoRecord", "ServiceRecord", [0x33] = "P_KeyTableRecord",
		[0x35] = "PathRecord", "VLArbitrationTableRecord", [0x38] = "MCMemberRecord", "TraceRecord", "MultiPathRecord",
	};
	static const char *const performance[] = {
		[0x10] = "PortSamplesControl", "PortSamplesResult", "PortCounters", [0x1d] = "PortCountersExtended",
	};
	uint16_t attribute = ntohs(attribute_be);
	if (attribute >= 0x10 && (class == SUBNET || class == DIRECTED))
		return NAME(subnet, attribute);
	if (attribute >= 0x10 && class == SA)
		return NAME(sa, attribute);
	if (attribute >= 0x10 && class == PERFORMANCE)
		return NAME(performance, attribute);
	return NAME(common, attribute);
}

EXPORT const char *umad_common_mad_status_str(uint16_t status_be)
{
	static const char *const invalid[] = {
		"Success", "Unsupported version", "Unsupported method", "Unsupported method and attribute", [7] = "Invalid field",
	};
	uint16_t status = ntohs(status_be);
	return status & 1 ? "Busy" : status & 2 ? "Redirected" : NAME(invalid, status >> 2 & 7);
}

EXPORT const char *umad_sa_mad_status_str(uint16_t status_be)
{
	static const char *const names[] = {
		"Success", "No resources", "Invalid request", "No records", "Too many records", "Invalid GID",
		"Insufficient components", "Request denied", "Priority suggested",
	};
	return NAME(names, ntohs(status_be) >> 8);
}
