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
)

const (
	// supervisorWord is the first argument of a supervisor. Its Orphans, its limit of processes and the command line follow.
	supervisorWord = "__supervise"
	// lifelineDescriptor is a socket to the parent. A byte or its end asks to stop, and a limit that was met goes back as text.
	lifelineDescriptor = 3
	censusInterval     = 200 * time.Millisecond
	// stopGrace is the time between SIGTERM and SIGKILL.
	stopGrace = time.Second
	stopPoll  = 5 * time.Millisecond
)

// SuperviseIfAsked does not return in a process that Start has started. run runs a command line, and ends its program when ctx ends.
func SuperviseIfAsked(run func(ctx context.Context, args []string) int) {
	if len(os.Args) < 5 || os.Args[1] != supervisorWord {
		return
	}
	limit, _ := strconv.Atoi(os.Args[3])
	os.Exit(supervise(Orphans(os.Args[2]), limit, func(ctx context.Context) int { return run(ctx, os.Args[4:]) }))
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
