package launcher

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

// A detached lab is this program run again with the same arguments. It shares
// its parent's standard error until it is up, so its errors need no relay.
const (
	detachedVariable = "ISRSIM_DETACHED"
	readyDescriptor  = 3
)

// detach starts the lab in a session of its own, and returns when it is up or has failed.
func (e *env) detach() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	ready, readyInChild, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	child := exec.Command(program, os.Args[1:]...)
	child.Env = append(os.Environ(), detachedVariable+"=1")
	child.Stdin, child.Stderr, child.ExtraFiles = os.Stdin, os.Stderr, []*os.File{readyInChild}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = child.Start()
	readyInChild.Close()
	if err != nil {
		return err
	}
	if word, _ := io.ReadAll(ready); len(word) > 0 {
		return child.Process.Release()
	}
	err = child.Wait()
	if status := child.ProcessState.ExitCode(); status > 0 {
		return subcommand.ExitStatus(status)
	}
	return errors.Join(errors.New("the lab ended while it was starting"), err)
}

// waitingParent returns the pipe to the process that detached this one, or nil.
func waitingParent() *os.File {
	if os.Getenv(detachedVariable) == "" {
		return nil
	}
	os.Unsetenv(detachedVariable)
	syscall.CloseOnExec(readyDescriptor)
	return os.NewFile(readyDescriptor, "parent")
}

// leaveParent lets go of the parent's streams, in favour of a log in the lab's folder, and tells it that the lab is up.
func leaveParent(parent *os.File, dir labdir.Dir) error {
	defer parent.Close()
	for descriptor, path := range map[int]string{unix.Stdin: os.DevNull, unix.Stderr: dir.Path("isrsim.log")} {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(unix.Dup2(int(file.Fd()), descriptor), file.Close()); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(parent, "up")
	return err
}
