/* Two defects of ibutils that would be blamed on the lab. */
#include "isrsim.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

/*
 * CrdLoopCleanup(IBFabric *) of ibutils 1.5.7 runs once the credit loop check has
 * its verdict, and does nothing. But it lacks a return statement, and Debian's
 * compiler made a crash of that, which takes the report of `ibdiagnet -r` with it.
 */
EXPORT int credit_loop_cleanup(void *fabric) __asm__("_Z14CrdLoopCleanupP8IBFabric");
int credit_loop_cleanup(void *fabric)
{
	return 0;
}

enum { SIGNAL_DUE_US = 10000000, PROMPT_ANSWER_NS = 5000000 };

static int (*complib_wait)(void *event, uint32_t wait_us, int interruptible);

static int note_complib(struct dl_phdr_info *object, size_t size, void *path)
{
	if (!strstr(object->dlpi_name, "libosmcomp.so"))
		return 0;
	*(const char **)path = object->dlpi_name;
	return 1;
}

/* RTLD_NEXT does not see what an interpreter has loaded for one of its modules. */
static void find_complib(void)
{
	const char *path = NULL;
	dl_iterate_phdr(note_complib, &path);
	void *complib = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	complib_wait = dlsym(complib ? complib : RTLD_NEXT, "cl_event_wait_on");
}

/* lab_was_behind waits for the lab to answer, and reports whether that took long. */
static bool lab_was_behind(void)
{
	struct wire_adapter adapter;
	int64_t asked = now_ns();
	return describe(NULL, &adapter) == 0 && now_ns() - asked > PROMPT_ANSWER_NS;
}

/*
 * ibis, the engine of ibdiagnet, waits one time-out for each MAD that is still
 * out, and counts those without its lock. An answer as quick as the lab's can be
 * counted and not yet signalled, so it waits for no time, and ibdiagnet goes on
 * with the data of the MAD before. The signal is then certain to come.
 * It goes on in the same way if its 100 ms pass while the lab is kept from running,
 * which says nothing of the fabric. So that wait is begun again.
 */
EXPORT int cl_event_wait_on(void *event, uint32_t wait_us, int interruptible)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, find_complib);
	if (strcmp(program_invocation_short_name, "ibis") != 0)
		return complib_wait(event, wait_us, interruptible);
	int status;
	do
		status = complib_wait(event, wait_us ? wait_us : SIGNAL_DUE_US, interruptible);
	while (status != 0 && lab_was_behind());
	return status;
}
