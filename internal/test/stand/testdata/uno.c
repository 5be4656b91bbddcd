/*
 * An Arduino Uno in simavr. Its UART is descriptor 3. Standard input takes
 * "D2 0" and "A0 MILLIVOLTS". Every 50 ms of the chip's own time, standard
 * output gets a line with the levels of D9, D10, D11 and D13.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <avr_adc.h>
#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

enum { UART_FD = 3, HERTZ = 16000000, MILLIVOLTS = 5000, REPORT_MS = 50, SWITCHES = 1 << 2 | 1 << 3 };

static avr_t *avr;
static int uart_full;

static void sent(avr_irq_t *irq, uint32_t value, void *unused)
{
	char byte = value;

	if (write(UART_FD, &byte, 1) != 1)
		perror("UART");
}

static void flow(avr_irq_t *irq, uint32_t value, void *full)
{
	uart_full = full != NULL;
}

static avr_irq_t *uart(int which)
{
	return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), which);
}

/* A switch to ground wins over the chip's pull-up. */
static void set_switch(int pin, int level)
{
	static avr_ioport_external_t outside = {.name = 'D', .mask = SWITCHES, .value = SWITCHES};

	outside.value = (outside.value & ~(1 << pin)) | level << pin;
	avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &outside);
	avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), pin), level);
}

/* Returns 0 at the end of the input. */
static int take_commands(void)
{
	char line[32], kind;
	int pin, value;

	while (fgets(line, sizeof line, stdin) && sscanf(line, "%c%d %d", &kind, &pin, &value) == 3) {
		if (kind == 'A')
			avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + pin), value);
		else
			set_switch(pin, value);
	}
	int more = !feof(stdin);

	clearerr(stdin);
	return more;
}

int main(int argc, char **argv)
{
	static elf_firmware_t firmware;
	uint32_t no_console = 0;

	if (argc != 2 || elf_read_firmware(argv[1], &firmware) != 0)
		return 2;
	avr = avr_make_mcu_by_name("atmega328p");
	avr_init(avr);
	avr_load_firmware(avr, &firmware);
	avr->frequency = HERTZ;
	avr->vcc = avr->avcc = avr->aref = MILLIVOLTS;
	avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_console);
	avr_irq_register_notify(uart(UART_IRQ_OUTPUT), sent, NULL);
	avr_irq_register_notify(uart(UART_IRQ_OUT_XON), flow, NULL);
	avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), flow, &uart_full);
	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	fcntl(UART_FD, F_SETFL, O_NONBLOCK);

	for (long ms = 1; take_commands(); ms++) {
		unsigned char byte;
		avr_ioport_state_t port;

		while (!uart_full && read(UART_FD, &byte, 1) == 1)
			avr_raise_irq(uart(UART_IRQ_INPUT), byte);
		while (avr->cycle < (avr_cycle_count_t)ms * (HERTZ / 1000))
			if (avr_run(avr) == cpu_Crashed)
				return 1;
		if (ms % REPORT_MS == 0 && avr_ioctl(avr, AVR_IOCTL_IOPORT_GETSTATE('B'), &port) == 0) {
			int high = port.port & port.ddr;

			printf("D9=%d D10=%d D11=%d D13=%d\n", high >> 1 & 1, high >> 2 & 1, high >> 3 & 1, high >> 5 & 1);
			fflush(stdout);
		}
	}
	return 0;
}
