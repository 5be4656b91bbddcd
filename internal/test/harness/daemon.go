package harness

import (
	"os/exec"
	"sync"
)

// Daemon starts a program on a host. Unlike a Command it may outlast Patience:
// it runs until kill is called, or the test ends.
func (l *Lab) Daemon(host string, program ...string) (command *exec.Cmd, kill func()) {
	l.t.Helper()
	bounded := l.Command(append([]string{"exec", "--host", host, "--"}, program...)...)
	command = &exec.Cmd{Path: bounded.Path, Args: bounded.Args, Env: bounded.Env}
	if err := command.Start(); err != nil {
		l.t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_, _ = command.Process.Kill(), command.Wait() // it may have ended already
	})
	l.t.Cleanup(kill)
	return command, kill
}
