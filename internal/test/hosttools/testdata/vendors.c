/* Hands the adapter to each vendor's library, and to the calls that libibverbs' header defines inline. */
#include <errno.h>
#include <infiniband/efadv.h>
#include <infiniband/mlx4dv.h>
#include <infiniband/mlx5dv.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) do { if (!(condition)) { printf("line %d: %s (errno %d)\n", __LINE__, #condition, errno); exit(1); } } while (0)

int main(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	CHECK(list && list[0]);
	struct ibv_context *context = ibv_open_device(list[0]);
	CHECK(context);

	struct efadv_device_attr efa;
	CHECK(efadv_query_device(context, &efa, sizeof efa) == EOPNOTSUPP);
	CHECK(!mlx5dv_is_supported(list[0]) && !mlx5dv_open_device(list[0], &(struct mlx5dv_context_attr){0}));
	CHECK(mlx5dv_query_device(context, &(struct mlx5dv_context){0}) == EOPNOTSUPP);
	struct mlx4dv_context mlx4 = {0};
	CHECK(mlx4dv_query_device(context, &mlx4) != 0 || mlx4.max_inl_recv_sz == 0);

	struct ibv_device_attr_ex device;
	struct ibv_port_attr port;
	CHECK(ibv_query_device_ex(context, NULL, &device) == 0 && device.orig_attr.phys_port_cnt == 1);
	CHECK(ibv_query_port(context, 1, &port) == 0 && port.state == IBV_PORT_ACTIVE);
	CHECK(!ibv_create_cq_ex(context, &(struct ibv_cq_init_attr_ex){.cqe = 1}) && errno == EOPNOTSUPP);
	CHECK(!ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){.length = 1}) && errno == EOPNOTSUPP);
	CHECK(ibv_close_device(context) == 0);
	puts("passed");
}
