/* A link check with a planted bug, which needs a narrow link and a missing fabric board at once. */
#include <stdio.h>
#include <string.h>

enum { SPINES = 4 };

int main(void)
{
	char line[512], *spines[SPINES] = {0};
	int count = 0, narrow = 0;
	FILE *dump = popen("ibnetdiscover -t 300 2>/dev/null", "r");

	while (dump && fgets(line, sizeof line, dump)) {
		if (!strncmp(line, "Switch", 6) && strstr(line, "sFB-4") && count < SPINES)
			spines[count++] = strdup(line);
		narrow |= line[0] == '[' && strstr(line, " lmc ") && strstr(line, " 1xSDR");
	}
	/* The bug: only this message takes the last spine for granted. */
	if (narrow)
		printf("a link is narrow; its traffic can go by %s\n", strchr(spines[SPINES - 1], '#'));
	return narrow || count < SPINES;
}
