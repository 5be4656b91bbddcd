#include "isrsim.h"

/*
 * CrdLoopCleanup(IBFabric *) of ibutils 1.5.7 runs once the credit loop check has
 * its verdict, and does nothing. But it lacks a return statement, and Debian's
 * compiler made a crash of that, which takes the report of `ibdiagnet -r` with it.
 */
EXPORT int credit_loop_cleanup(void *fabric) __asm__("_Z14CrdLoopCleanupP8IBFabric");
int credit_loop_cleanup(void *fabric)
{
	(void)fabric;
	return 0;
}
