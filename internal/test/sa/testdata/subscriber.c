/* Subscribes to notices 64 to 67 through libibumad, and prints each report as
 * "NUMBER GID". It shares no code with the SA that it listens to. */
#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAD_SIZE = 256, PATIENCE_MS = 60000 };

static void check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "%s failed: %d\n", what, result);
		exit(1);
	}
}

int main(void)
{
	umad_port_t own;
	long methods[16 / sizeof(long)] = {1L << UMAD_METHOD_REPORT};
	check(umad_get_port(NULL, 0, &own), "umad_get_port");
	int port = umad_open_port(NULL, 0);
	check(port, "umad_open_port");
	int agent = umad_register(port, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, methods);
	check(agent, "umad_register");
	void *buffer = calloc(1, umad_size() + MAD_SIZE);
	struct umad_sa_packet *sa = umad_get_mad(buffer);
	setlinebuf(stdout);

	for (int trap = 64; trap <= 67; trap++) {
		const uint8_t inform[36] = {
			[16] = 0xff, 0xff,                   /* any LID */
			[22] = 1, 1, 0xff, 0xff, 0, trap,    /* generic, subscribe, any type */
			[33] = 0, 0, 4,                      /* from a class manager */
		};
		sa->mad_hdr = (struct umad_hdr){
			.base_version = UMAD_BASE_VERSION, .mgmt_class = UMAD_CLASS_SUBN_ADM,
			.class_version = UMAD_SA_CLASS_VERSION, .method = UMAD_METHOD_SET,
			.tid = htobe64(trap), .attr_id = htobe16(UMAD_ATTR_INFORM_INFO),
		};
		memcpy(sa->data, inform, sizeof inform);
		umad_set_addr(buffer, own.sm_lid, 1, 0, UMAD_QKEY);
		check(umad_send(port, agent, buffer, MAD_SIZE, PATIENCE_MS, 0), "subscribing");
	}
	for (;;) {
		int length = MAD_SIZE;
		char gid[INET6_ADDRSTRLEN];
		check(umad_recv(port, buffer, &length, PATIENCE_MS), "umad_recv");
		check(-(umad_status(buffer) | sa->mad_hdr.status), "the subscription");
		if (sa->mad_hdr.method != UMAD_METHOD_REPORT) {
			printf("subscribed to %d\n", sa->data[27]);
			continue;
		}
		printf("%d %s\n", sa->data[4] << 8 | sa->data[5], inet_ntop(AF_INET6, sa->data + 16, gid, sizeof gid));
		sa->mad_hdr.method = UMAD_METHOD_REPORT_RESP;
		umad_set_addr(buffer, own.sm_lid, 1, 0, UMAD_QKEY);
		check(umad_send(port, agent, buffer, MAD_SIZE, 0, 0), "answering");
	}
}
