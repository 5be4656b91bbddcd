package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/labdir"
)

const (
	// supervisorWord is the first argument of a supervisor. Its Orphans, its limit of processes, the lab, the host and the program follow.
	supervisorWord = "__supervise"
	// lifelineDescriptor is a socket to the parent. A byte or its end asks to stop, and a limit that was met goes back as text.
	lifelineDescriptor = 3
	censusInterval     = 200 * time.Millisecond
	// stopGrace is the time between SIGTERM and SIGKILL.
	stopGrace = time.Second
	stopPoll  = 5 * time.Millisecond
)

// A process that Start has started never gets past this. So it works where the lab is part of somebody's Go test too, and it is
// quick: Go initialises a package as soon as its imports are, and this one imports little. A trial starts thousands of them.
func init() {
	if len(os.Args) < 7 || os.Args[1] != supervisorWord {
		return
	}
	limit, _ := strconv.Atoi(os.Args[3])
	os.Exit(supervise(Orphans(os.Args[2]), limit, func(ctx context.Context) int {
		status, err := runOnHost(ctx, labdir.Dir(os.Args[4]), os.Args[5], os.Args[6:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "isrsim:", err)
			return 1
		}
		return status
	}))
}

func runOnHost(ctx context.Context, dir labdir.Dir, host string, program []string) (status int, err error) {
	path, environment, err := launch.Prepare(dir, host, program[0])
	if err != nil {
		return 0, err
	}
	child := launch.Child(ctx, path, program[1:], environment)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	return launch.Status(child.Run())
}

func supervise(orphans Orphans, maxProcesses int, run func(context.Context) int) (status int) {
	syscall.CloseOnExec(lifelineDescriptor)
	lifeline := os.NewFile(lifelineDescriptor, "lifeline")
	adoptOrphans()
	// A shell's `kill 0` reaches the supervisor too, which has to outlast it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = lifeline.Read(make([]byte, 1))
		stop()
	}()
	ended := make(chan int, 1)
	go func() { ended <- run(ctx) }()

	running, census := true, time.NewTicker(censusInterval)
	for ctx.Err() == nil && (running || orphans == Await && hasChildren()) {
		select {
		case status = <-ended:
			running = false
		case <-census.C:
			if len(descendants()) > maxProcesses {
				fmt.Fprintf(lifeline, "had more than %d processes at once", maxProcesses)
				stop()
			}
		case <-ctx.Done():
		}
	}
	if running {
		endDescendants()
		status = <-ended
	}
	if (orphans != Leave || ctx.Err() != nil) && hasChildren() {
		endDescendants()
		hasChildren()
	}
	return status
}

// hasChildren also reaps those that have ended, so it must not be called while run waits for one.
func hasChildren() bool {
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if pid <= 0 && !errors.Is(err, syscall.EINTR) {
			return err == nil
		}
	}
}

func endDescendants() {
	for _, pid := range descendants() {
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
	// One that runs as another user cannot be ended, so the wait has a limit.
	for began := time.Now(); time.Since(began) < supervisorGrace/2; time.Sleep(stopPoll) {
		left := descendants()
		if len(left) == 0 {
			return
		}
		if time.Since(began) > stopGrace {
			for _, pid := range left {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}
