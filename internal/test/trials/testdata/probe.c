/* Prints what MADs of one class show of a fabric: probe subnet|performance. It shares nothing with the lab but libibumad. */
#include <infiniband/umad.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { DIRECTED = 0x81, PERFORMANCE = 4, NODE_INFO = 0x11, SWITCH_INFO = 0x12, PORT_INFO = 0x15, LFT = 0x19, SM_INFO = 0x20, COUNTERS = 0x12 };
enum { TIMEOUT_MS = 100, PROBES = 10, MAX_NODES = 1024 };

static int device, agents[256], subnet, own_lid, known;
static uint64_t guids[MAX_NODES], buffer[128];
static uint8_t route[64];

static unsigned be16(const uint8_t *at) { return at[0] << 8 | at[1]; }

/* get returns the answer's data, or NULL. to is a count of hops along route, or a LID. */
static uint8_t *get(int class, int to, int attribute, int modifier)
{
	static uint32_t serial;
	memset(buffer, 0, sizeof buffer);
	uint8_t *mad = umad_get_mad(buffer);
	mad[0] = mad[2] = mad[3] = 1, mad[1] = class, mad[17] = attribute;
	serial++;
	memcpy(mad + 12, &serial, 4);
	if (class == DIRECTED) {
		mad[7] = to, mad[22] = modifier >> 8, mad[23] = modifier;
		memset(mad + 32, 0xff, 4);
		memcpy(mad + 128, route, sizeof route);
		umad_set_addr(buffer, 0xffff, 0, 0, 0);
	} else {
		mad[65] = modifier;
		umad_set_addr(buffer, to, 1, 0, 0x80010000);
	}
	int length = 256;
	if (umad_send(device, agents[class], buffer, 256, TIMEOUT_MS, 0) < 0 || umad_recv(device, buffer, &length, -1) < 0 || umad_status(buffer))
		return NULL;
	return mad + 64;
}

static int answers_all(int class, int to, int attribute, int modifier)
{
	for (int probe = 0; probe < PROBES; probe++)
		if (!get(class, to, attribute, modifier))
			return 0;
	return 1;
}

static void show_counters(unsigned long long guid, int lid, int first, int last)
{
	static const uint8_t zeros[20];
	if (!lid || !answers_all(PERFORMANCE, lid, COUNTERS, first)) {
		printf("%llx does not answer\n", guid);
		return;
	}
	for (int port = first; port <= last; port++) {
		uint8_t *counters = get(PERFORMANCE, lid, COUNTERS, port);
		if (!counters || memcmp(counters + 4, zeros, sizeof zeros))
			printf("%llx port %d has errors\n", guid, port);
	}
}

static void show_tables(unsigned long long guid, int hops)
{
	uint8_t *data = get(DIRECTED, hops, SWITCH_INFO, 0);
	printf("%llx top %s\n", guid, data && be16(data + 6) < 0xc000 ? "valid" : "wrong");
	data = get(DIRECTED, hops, LFT, own_lid / 64);
	printf("%llx route %s\n", guid, data && data[own_lid % 64] != 0xff ? "there" : "missing");
}

static void visit(int hops)
{
	uint8_t *data = get(DIRECTED, hops, NODE_INFO, 0);
	if (!data) {
		printf("a node %d hops away does not answer\n", hops);
		return;
	}
	uint64_t guid;
	memcpy(&guid, data + 12, 8);
	int is_switch = data[2] == 2, first = is_switch ? 1 : data[36], last = is_switch ? data[3] : first;
	for (int index = 0; index < known; index++)
		if (guids[index] == guid)
			return;
	guids[known++] = guid;
	if (subnet && !answers_all(DIRECTED, hops, NODE_INFO, 0) || !(data = get(DIRECTED, hops, PORT_INFO, is_switch ? 0 : first))) {
		printf("%llx loses MADs\n", (unsigned long long)guid);
		return;
	}
	int lid = be16(data + 16), is_sm = data[23] & 2;
	if (!hops)
		own_lid = lid;
	if (!subnet)
		show_counters(guid, lid, first, last);
	if (subnet && is_sm && (data = get(DIRECTED, hops, SM_INFO, 0)) && (data[20] & 15) == 3)
		printf("a subnet manager is master\n");
	if (subnet && is_switch)
		show_tables(guid, hops);
	for (int port = first; port <= last && (data = get(DIRECTED, hops, PORT_INFO, port)); port++) {
		int state = data[32] & 15;
		if (subnet && state > 1)
			printf("%llx port %d state %d width %d speed %d\n", (unsigned long long)guid, port, state, data[31], data[35] >> 4);
		if (state > 1 && (is_switch || !hops) && hops < 63 && known < MAX_NODES) {
			route[hops + 1] = port;
			visit(hops + 1);
		}
	}
}

int main(int count, char **arguments)
{
	subnet = count > 1 && strcmp(arguments[1], "subnet") == 0;
	if ((device = umad_open_port(NULL, 0)) < 0) {
		puts("no port");
		return 0;
	}
	agents[DIRECTED] = umad_register(device, DIRECTED, 1, 0, NULL);
	agents[PERFORMANCE] = umad_register(device, PERFORMANCE, 1, 0, NULL);
	visit(0);
	return 0;
}
