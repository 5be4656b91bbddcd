package stand

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var kernel = flag.String("kernel", "", "run the console on the 8250 driver of this x86-64 Linux `image`, in QEMU")

// guestInit runs this test's own program as isrsim, with one lab on each of two UARTs.
const guestInit = `#!/busybox sh
/busybox mkdir -p /dev /proc /tmp
/busybox mount -t devtmpfs dev /dev
/busybox mount -t proc proc /proc
/busybox ip link set lo up
export ISRSIM_TEST_AS_PROGRAM=1 HOME=/tmp
/isrsim --dir /tmp/1 up --detach isr9024d-m --clock manual --serial sw1=/dev/ttyS1,38400,8N1
/isrsim --dir /tmp/2 up --detach isr9024d-m --clock manual --serial sw1=/dev/ttyS2,9600,7E2
echo both are up
/busybox sleep 600
`

// This puts two consoles on the UARTs of a QEMU guest, logs in on both, and checks the settings that the driver wrote
// to the UARTs. It needs qemu-system-x86, busybox-static and an x86-64 kernel.
func TestTheConsoleOnLinuxs8250Driver(t *testing.T) {
	if *kernel == "" {
		t.Skip("give -kernel /boot/vmlinuz-VERSION; it needs qemu-system-x86 and busybox-static")
	}
	qemu, dir := testenv.Program(t, "qemu-system-x86_64"), testenv.ShortDir(t)
	program, err := os.Executable()
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "init"), []byte(guestInit), 0o700))
	run(t, "sh", "-ec", `mkdir "$1/root"; cd "$1/root"; cp ../init .; cp "$2" isrsim; cp "$3" busybox
		for library in $(ldd isrsim | grep -o '/[^ ]*'); do cp -L --parents "$library" .; done
		find . | ./busybox cpio -o -H newc >../initrd`, "sh", dir, program, testenv.Program(t, "busybox"))

	args := []string{
		"-nodefaults", "-display", "none", "-nic", "none", "-no-reboot", "-m", "512", "-kernel", *kernel, "-initrd", dir + "/initrd",
		"-append", "console=ttyS0 quiet panic=-1", "-trace", "serial_update_parameters", "-D", dir + "/trace", "-serial", "stdio",
	}
	for _, uart := range []string{"ttyS1", "ttyS2"} {
		args = append(args, "-serial", fmt.Sprintf("unix:%s/%s,server=on,wait=off", dir, uart))
	}
	harness.StartTerminal(t, exec.CommandContext(t.Context(), qemu, args...)).Expect("both are up")
	for _, uart := range []string{"ttyS1", "ttyS2"} {
		console := dial(t, "unix", filepath.Join(dir, uart))
		console.logIn("guest", "voltaire", "> ")
		console.say("version show\r", "3.4.5")
	}
	// QEMU works these out from the registers that the driver has written.
	trace, err := os.ReadFile(dir + "/trace")
	check(t, err)
	harness.Contains(t, string(trace), "baudrate=38400 parity='N' data=8 stop=1", "baudrate=9600 parity='E' data=7 stop=2")
}
