// A host tool that stays running. For each byte of input it asks its switch
// for NodeInfo, and prints the node type as one digit.
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>
#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_MS = 10000, NODE_TYPE_OFFSET = 2, PERMISSIVE_LID = 0xffff };

static void fail(const char *what)
{
	fprintf(stderr, "%s\n", what);
	exit(1);
}

int main(void)
{
	int port = umad_open_port(NULL, 0);
	int agent = port < 0 ? -1 : umad_register(port, UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, 0, NULL);
	void *message = calloc(1, umad_size() + sizeof(struct umad_smp));
	if (agent < 0 || !message)
		fail("cannot open the port");
	struct umad_smp *smp = umad_get_mad(message);
	for (uint64_t transaction = 1; getchar() != EOF; transaction++) {
		*smp = (struct umad_smp){
			.base_version = UMAD_BASE_VERSION, .mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE, .class_version = 1,
			.method = UMAD_METHOD_GET, .attr_id = htobe16(UMAD_SM_ATTR_NODE_INFO), .tid = htobe64(transaction),
			.dr_slid = PERMISSIVE_LID, .dr_dlid = PERMISSIVE_LID, .hop_cnt = 1, .initial_path = {0, 1},
		};
		int length = sizeof *smp;
		umad_set_addr(message, PERMISSIVE_LID, 0, 0, 0);
		if (umad_send(port, agent, message, length, TIMEOUT_MS, 0) < 0 || umad_recv(port, message, &length, -1) < 0 || umad_status(message))
			fail("no answer");
		putchar('0' + smp->data[NODE_TYPE_OFFSET]);
		fflush(stdout);
	}
}
