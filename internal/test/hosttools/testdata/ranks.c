/* The ranks of an Open MPI job meet once. The declarations stand in for mpi.h, whose package is large. */
#include <stdio.h>

extern char ompi_mpi_comm_world[];
int MPI_Init(int *, char ***), MPI_Barrier(void *), MPI_Finalize(void);

int main(void)
{
	if (MPI_Init(NULL, NULL) != 0 || MPI_Barrier(ompi_mpi_comm_world) != 0)
		return 1;
	puts("met");
	return MPI_Finalize();
}
