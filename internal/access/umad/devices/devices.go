// Package devices gives any program a host's /sys and /dev/infiniband, whatever its
// language or linking. A seccomp filter hands the program's system calls to a
// supervisor, which answers those that concern the adapter and lets the others pass.
//
// There are three processes. The one that the user started passes on signals and the
// exit status. Its child, the supervisor, lasts until the program's last descendant has
// ended, and is their ancestor so that Yama lets it read their memory. Both are this
// executable, which this package takes over before main begins.
package devices

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// orderVariable tells this executable what to be.
const orderVariable = "ISRSIM_EXEC_DEVICES"

// Order is a program to run with a host's devices.
type Order struct {
	Lab, Host string
	// Files is the host's folder, with no symbolic link in it.
	Files string
	// Path is the program's, and Name its argument 0.
	Path, Name string
	// Optional runs the program without the devices, after a warning, where the system refuses them.
	Optional bool
	// Control is the supervisor's descriptor for its parent. The parent has none.
	control int
}

// Command returns the executable and the environment that carry out the order. The program's arguments go with them unchanged.
func (o Order) Command(environment []string) (path string, extended []string, err error) {
	path, err = os.Executable()
	return path, append(environment, o.variable()), err
}

const orderFormat = "%q %q %q %q %q %t %d"

func (o Order) variable() string {
	return orderVariable + "=" + fmt.Sprintf(orderFormat, o.Lab, o.Host, o.Files, o.Path, o.Name, o.Optional, o.control)
}

// takeOrder removes the order from the environment, and reports whether there was one.
func takeOrder() (o Order, given bool) {
	text, given := os.LookupEnv(orderVariable)
	if given {
		os.Unsetenv(orderVariable)
		_, err := fmt.Fscanf(strings.NewReader(text), orderFormat, &o.Lab, &o.Host, &o.Files, &o.Path, &o.Name, &o.Optional, &o.control)
		given = err == nil
	}
	return o, given
}

func init() {
	if order, given := takeOrder(); given {
		os.Exit(order.run())
	}
}

func (o Order) arguments() []string { return append([]string{o.Name}, os.Args[1:]...) }

// refused says why there are no devices, and what still works.
func (o Order) refused(cause error) int {
	fmt.Fprintf(os.Stderr, "isrsim: cannot serve /sys and /dev/infiniband to %s: %v.\n"+
		"Without --devices, dynamically linked C programs still have both. For others, `isrsim sysfs` keeps a folder current.\n", o.Name, cause)
	if o.Optional {
		fmt.Fprintf(os.Stderr, "isrsim: cannot run %s: %v\n", o.Path, syscall.Exec(o.Path, o.arguments(), os.Environ()))
	}
	return 1
}
