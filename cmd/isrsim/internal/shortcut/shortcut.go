// Package shortcut starts the program of an `isrsim exec` before the rest of
// isrsim has been initialised, which is about half of what exec would cost. Go
// initialises a package as soon as its imports are, so this one must import little.
package shortcut

import (
	"flag"
	"io"
	"os"
	"syscall"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/labdir"
)

// Whatever fails here fails again in the ordinary command, which explains it.
func init() {
	folder, host, command := parse(os.Args[1:])
	if len(command) == 0 {
		return
	}
	dir, err := labdir.Find(folder)
	if err != nil {
		return
	}
	if path, environment, err := launch.Prepare(dir, host, command[0]); err == nil {
		_ = syscall.Exec(path, command, environment)
	}
}

// parse returns no command unless the line is a plain exec.
func parse(args []string) (folder, host string, command []string) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&folder, "dir", "", "")
	if flags.Parse(args) != nil || flags.Arg(0) != "exec" {
		return "", "", nil
	}
	flags.StringVar(&host, "host", "", "")
	if flags.Parse(flags.Args()[1:]) != nil {
		return "", "", nil
	}
	return folder, host, flags.Args()
}
