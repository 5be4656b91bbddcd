/* Waits for no time on an event of OpenSM's complib. With an argument, the event is signalled a little later. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

int cl_event_init(void *event, int manual_reset);
int cl_event_signal(void *event);
int cl_event_wait_on(void *event, unsigned wait_us, int interruptible);

static long event[64];

static void *signal_later(void *unused)
{
	usleep(50000);
	cl_event_signal(event);
	return unused;
}

int main(int count, char **arguments)
{
	pthread_t thread;
	cl_event_init(event, 0);
	if (count > 1)
		pthread_create(&thread, NULL, signal_later, arguments);
	puts(cl_event_wait_on(event, 0, 1) == 0 ? "signalled" : "timed out");
}
