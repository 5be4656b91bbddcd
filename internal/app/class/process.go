package class

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/base/wake"
)

const (
	// freshAfter is how many starts in a row may fail before a seat gives up the lab that it was resuming.
	freshAfter = 3
	// seatTimeout is how long a caller waits for a seat that is coming back.
	seatTimeout = 30 * time.Second
	seatLogName = "isrsim.log"
)

// seat is a place while the class runs.
type seat struct {
	Place
	orders    orders
	transport *http.Transport
	// requests holds a token for each that the trainee has open.
	requests chan struct{}
	keys     *termserver.HostKeys
	screen   screen
	up       atomic.Bool
	restarts atomic.Int64
}

// dial waits for a seat that is coming back.
func (s *seat) dial(ctx context.Context, socket string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, seatTimeout)
	defer cancel()
	for {
		if connection, err := labsocket.Dial(s.orders.Dir, socket); err == nil {
			return connection, nil
		}
		if !wake.After(ctx, 50*time.Millisecond) {
			return nil, fmt.Errorf("the lab of %s does not answer", s.Name)
		}
	}
}

// supervise runs the seat's process until ctx ends, and again whenever it ends sooner.
// started is told once: that the lab is up, or why not even a fresh one starts.
func (s *seat) supervise(ctx context.Context, started func(error)) {
	var once sync.Once
	defer once.Do(func() { started(ctx.Err()) })
	for failures := 0; ctx.Err() == nil; failures++ {
		told := s.orders
		told.Fresh = failures >= freshAfter
		err := s.run(ctx, told, func() {
			failures = -1
			s.up.Store(true)
			once.Do(func() { started(nil) })
		})
		s.up.Store(false)
		s.transport.CloseIdleConnections()
		if ctx.Err() != nil {
			return
		}
		s.restarts.Add(1)
		log.Printf("the lab of seat %d has ended (%v), and is started again; see %s", s.Number, err, told.Dir.Path(seatLogName))
		if told.Fresh && failures > 0 {
			once.Do(func() { started(fmt.Errorf("the lab of %s does not start: %s", s.Name, s.lastLogLine())) })
		}
		wake.After(ctx, min(50*time.Millisecond<<min(failures+1, 10), seatTimeout))
	}
}

func (s *seat) lastLogLine() string {
	logged, _ := os.ReadFile(s.orders.Dir.Path(seatLogName))
	lines := strings.Split(strings.TrimSpace(string(logged)), "\n")
	return strings.TrimPrefix(lines[len(lines)-1], "isrsim: ")
}

func (s *seat) run(ctx context.Context, told orders, ready func()) error {
	if err := os.MkdirAll(string(told.Dir), 0o700); err != nil {
		return err
	}
	logFile, err := os.OpenFile(told.Dir.Path(seatLogName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, program, "class", "seat") // which calls RunSeat
	// One core at most, so that the system shares the machine out evenly among busy seats.
	// A class has a hundred small heaps that are mostly at rest, so room for garbage costs more than collecting it.
	child.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=40")
	child.Stderr, child.WaitDelay = logFile, stopTimeout
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the class
	in, err := child.StdinPipe()
	if err != nil {
		return err
	}
	child.Cancel = in.Close
	out, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	if json.NewEncoder(in).Encode(told) == nil && bufio.NewScanner(out).Scan() {
		ready()
	}
	return child.Wait()
}
