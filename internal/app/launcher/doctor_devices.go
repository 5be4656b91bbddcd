package launcher

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// comfortableOpenFiles leaves room for a lab of many switches, each with its listeners and pty.
const comfortableOpenFiles = 4096

// pluggedInPorts leaves out /dev/ttyS*, which Linux lists whether or not there is such a port.
var pluggedInPorts = []string{"/dev/ttyUSB*", "/dev/ttyACM*", "/dev/cu.usb*"}

func checkPTY() finding {
	near, far, err := pty.Open()
	if err != nil {
		return finding{checkWarning, "no pty for a serial console: " + err.Error(), "mount /dev/pts, or use SSH or `isrsim cli` instead"}
	}
	near.Close()
	far.Close()
	return fine("serial consoles can have a pty")
}

func checkOpenFiles() finding {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil || limit.Cur < comfortableOpenFiles {
		return finding{checkWarning, fmt.Sprintf("a limit of %d is low for many switches or logins", limit.Cur),
			fmt.Sprintf("raise the hard limit (`ulimit -Hn`) to %d or more", comfortableOpenFiles)}
	}
	return fine("up to %d", limit.Cur)
}

// checkSerial checks the devices that are named, or else those that are plugged in.
func checkSerial(devices []string) (checks []check) {
	trouble := checkFailed
	if len(devices) == 0 {
		trouble = checkWarning
		for _, pattern := range pluggedInPorts {
			matches, _ := filepath.Glob(pattern)
			devices = append(devices, matches...)
		}
	}
	if len(devices) == 0 {
		return []check{{"serial", fine("no USB serial device is plugged in; name any other to have it checked")}}
	}
	for _, path := range devices {
		checks = append(checks, check{"serial", checkDevice(path, trouble)})
	}
	return checks
}

// checkDevice does not open the device, because that raises DTR, which resets many boards.
func checkDevice(path string, trouble checkState) finding {
	info, err := os.Stat(path)
	if err != nil {
		return finding{trouble, fmt.Sprintf("%s: %v", path, errors.Unwrap(err)), "plug it in, and look for its name in /dev"}
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	if !known || info.Mode()&os.ModeCharDevice == 0 {
		return finding{trouble, path + " is not a device", "name a serial port, such as /dev/ttyUSB0"}
	}
	if err := unix.Access(path, unix.R_OK|unix.W_OK); err != nil {
		var joined []string
		if me, err := user.Current(); err == nil {
			joined, _ = me.GroupIds()
		}
		return finding{trouble, fmt.Sprintf("%s (mode %04o): %v", path, uint32(info.Mode().Perm()), err), accessRemedy(info.Mode(), strconv.Itoa(int(stat.Gid)), joined)}
	}
	return fine("you may read and write %s", path)
}

// accessRemedy is given the groups that the user has joined, which a login that began earlier lacks.
func accessRemedy(mode os.FileMode, groupID string, joined []string) string {
	const groupMayUse = 0o060
	group, err := user.LookupGroupId(groupID)
	switch {
	case err != nil, groupID == "0", mode&groupMayUse != groupMayUse:
		return "give it to a group of yours with mode 0660; on Linux, by a udev rule"
	case slices.Contains(joined, groupID):
		return "log in again: you joined the group " + group.Name + " after this login began"
	default:
		return "sudo usermod -aG " + group.Name + " $USER, and log in again"
	}
}
