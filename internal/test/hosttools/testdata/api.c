/*
 * Uses what Debian's tools do not of libibumad's interface, through rdma-core's
 * own header. Port 1 talks to itself, and lights the LED of its switch.
 */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <infiniband/umad_str.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) do { if (!(condition)) { printf("line %d: %s\n", __LINE__, #condition); exit(1); } } while (0)

enum { CLASS = 0x35, LONG = 500000, PATIENCE_MS = 60000 };

static int is_sm(void)
{
	umad_port_t port;
	CHECK(umad_get_port(NULL, 0, &port) == 0);
	umad_release_port(&port);
	return be32toh(port.capmask) & 2;
}

static void *receive_for_ever(void *fd)
{
	int length = 256;
	void *in = umad_alloc(1, umad_size() + length);
	while (umad_recv(*(int *)fd, in, &length, -1) >= 0)
		length = 256;
	return NULL;
}

int main(void)
{
	umad_port_t port;
	CHECK(umad_init() == 0 && umad_get_port("mthca0", 0, &port) == 0);
	CHECK(port.portnum == 1 && port.pkeys_size == 64 && port.pkeys[0] == 0xffff);
	CHECK(umad_open_port("mlx5_0", 1) == -ENODEV && umad_open_port(NULL, 3) == -ENODEV);
	CHECK(strcmp(umad_attribute_str(0x81, htobe16(0x15)), "PortInfo") == 0 && strcmp(umad_method_str(3, 0x92), "GetTableResp") == 0);

	char issm[256];
	CHECK(umad_get_issm_path(NULL, 0, issm, sizeof issm) == 0 && !is_sm());
	int held = open(issm, O_NONBLOCK);
	CHECK(held >= 0 && is_sm());
	CHECK(open(issm, O_NONBLOCK) == -1 && errno == EAGAIN);
	close(held);
	while (is_sm())
		usleep(1000);

	int fd = umad_open_port(NULL, 0);
	uint32_t server, twin;
	struct umad_reg_attr wanted = {.mgmt_class = CLASS, .mgmt_class_version = 1, .method_mask = {1 << 1}, .oui = 0x123456, .rmpp_version = 1};
	CHECK(umad_register2(fd, &wanted, &server) == 0 && umad_register2(fd, &wanted, &twin) != 0);
	CHECK(umad_unregister(fd, server) == 0 && umad_unregister(fd, server) < 0 && umad_register2(fd, &wanted, &server) == 0);
	int asker = umad_register_oui(fd, CLASS, 1, (uint8_t[]){0x12, 0x34, 0x56}, NULL);

	void *out = umad_alloc(1, umad_size() + LONG), *in = umad_alloc(1, umad_size() + LONG);
	uint8_t *sent = umad_get_mad(out), *got = umad_get_mad(in);
	for (int i = 40; i < LONG; i++)
		sent[i] = i % 251;
	memcpy(sent, (uint8_t[40]){1, CLASS, 1, 1, [15] = 9, [37] = 0x12, 0x34, 0x56}, 40);
	umad_set_addr(out, port.base_lid, 1, 5, 0x80010000);
	CHECK(umad_send(fd, asker, out, LONG, PATIENCE_MS, 0) < 0); /* too long without RMPP */
	int length = 256;
	CHECK(umad_recv(fd, in, &length, 0) == -EAGAIN && umad_recv(fd, in, &length, 1) == -ETIMEDOUT && umad_poll(fd, 1) == -ETIMEDOUT);
	sent[26] = 1;
	CHECK(umad_send(fd, asker, out, LONG, PATIENCE_MS, 0) == 0);
	CHECK(umad_recv(fd, in, &length, PATIENCE_MS) == -ENOSPC && errno == ENOSPC && length == LONG && umad_poll(fd, 0) == 0);
	CHECK(umad_recv(fd, in, &length, 0) == (int)server && length == LONG && umad_get_mad_addr(in)->sl == 5);
	got[3] = 0x81;
	CHECK(umad_send(fd, server, in, LONG, 0, 0) == 0);
	memset(got, 0, LONG);
	CHECK(umad_recv(fd, in, &length, PATIENCE_MS) == asker && got[15] == 9 && memcmp(got + 40, sent + 40, LONG - 40) == 0);

	/* Each of several responses makes the descriptor readable. */
	int directed = umad_register(fd, 0x81, 1, 0, NULL);
	memcpy(sent, (uint8_t[256]){1, 0x81, 1, 2, [7] = 1, [17] = 0x31, [32] = 0xff, 0xff, 0xff, 0xff, [64] = 0x80, [129] = 1}, 256);
	umad_set_addr(out, 0xffff, 0, 0, 0);
	for (sent[15] = 0; sent[15] < 3; sent[15]++)
		CHECK(umad_send(fd, directed, out, 256, PATIENCE_MS, 0) == 0);
	for (int i = 0; i < 3; i++) {
		CHECK(poll(&(struct pollfd){umad_get_fd(fd), POLLIN}, 1, PATIENCE_MS) == 1);
		CHECK(umad_recv(fd, in, &length, 0) == directed && length == 256 && got[15] == i && got[64] == 0x80);
	}
	sent[129] = 2; /* not this port's */
	CHECK(umad_send(fd, directed, out, 256, 5, 2) == 0);
	CHECK(umad_recv(fd, in, &length, -1) == directed && umad_status(in) == ETIMEDOUT && got[15] == 3);

	/* A thread whose port is closed under it gets an error, and does not take the lab for stopped. */
	pthread_t receiver;
	CHECK(umad_send(fd, directed, out, 256, 200, 0) == 0); /* its time-out wakes the thread */
	CHECK(pthread_create(&receiver, NULL, receive_for_ever, &fd) == 0);
	usleep(50000);
	CHECK(umad_close_port(fd) == 0 && pthread_join(receiver, NULL) == 0);
	puts("passed");
}
