package subcommand

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// RepeatEvery calls do after each interval, on a goroutine of its own. stop waits for that, and may be called again.
func RepeatEvery(interval time.Duration, do func()) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(interval):
				do()
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}

// showWhileWorking keeps a line about slow work up to date each second, and stop wipes it.
// It writes only to a terminal, so that what scripts capture does not depend on the machine's speed.
func (e *Env) showWhileWorking(describe func() string) (stop func()) {
	file, isFile := e.Err.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	width := 0
	stopShowing := RepeatEvery(time.Second, func() {
		line := describe()
		width = max(width, len(line))
		fmt.Fprintf(file, "\r%-*s", width, line)
	})
	return func() {
		stopShowing()
		if width > 0 {
			fmt.Fprintf(file, "\r%*s\r", width, "")
		}
	}
}
