package launch

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// shutdownGrace is how long a program gets to end after it has been asked to.
const shutdownGrace = 5 * time.Second

// Child returns a program to run as a child of this process, which gets SIGTERM when ctx ends.
func Child(ctx context.Context, path string, args, environment []string) *exec.Cmd {
	child := exec.CommandContext(ctx, path, args...)
	child.Env, child.WaitDelay = environment, shutdownGrace
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	return child
}

// Status turns the end of a program into what a shell would report. Any other error is returned as it is.
func Status(err error) (int, error) {
	exited, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		return 0, err
	}
	if status, known := exited.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exited.ExitCode(), nil
}
