package class

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// A seat's process serves the class on two Unix sockets, which stay while one lab takes another's place.
const (
	webSocket = "seat-web.sock"
	sshSocket = "seat-ssh.sock"
	// roleHeader is how the front door tells a seat who is asking.
	roleHeader = "Isrsim-Role"
	// stopTimeout is how long a seat gets to end.
	stopTimeout   = 30 * time.Second
	headerTimeout = 10 * time.Second
)

// orders is what a seat's process reads from its standard input.
type orders struct {
	Dir labdir.Dir
	app.Seat
	Clock     string
	Exercises scenario.Library
	// Fresh gives up the lab that the folder has recorded.
	Fresh bool
}

// RunSeat is a seat's process. It writes a line when its lab is up, and ends with its input, and so with the class.
func RunSeat(ctx context.Context, in io.Reader, out io.Writer) error {
	var told orders
	if err := json.NewDecoder(in).Decode(&told); err != nil {
		return fmt.Errorf("only `isrsim class start` runs this command: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		stop()
	}()
	options, err := told.options()
	if err != nil {
		return err
	}
	// The seat of a class that was killed may still be ending.
	if err := told.Dir.AwaitFree(stopTimeout); err != nil {
		return err
	}
	running, err := app.Start(ctx, options)
	if err != nil {
		return err
	}
	h := &holder{lab: running, replaced: make(chan struct{})}
	if err := h.serve(told.Dir); err != nil {
		running.Close()
		return err
	}
	fmt.Fprintln(out, "ready")
	for {
		<-running.Stopping()
		running.Close()
		next := running.Successor()
		if next == nil || ctx.Err() != nil {
			return nil
		}
		running, err = app.Start(ctx, *next)
		if err != nil {
			return err
		}
		h.hold(running)
	}
}

func (o orders) options() (options app.Options, err error) {
	options = app.Options{Dir: o.Dir, Seat: o.Seat, Exercises: o.Exercises, Replaceable: true}
	options.Lab.Seed = room.DefaultSeed
	options.Pace, err = loop.ParsePace(o.Clock)
	if err != nil {
		return options, err
	}
	options.Resume = !o.Fresh && app.CanResume(o.Dir)
	if options.Resume {
		return options, nil
	}
	return options, options.UseLab(o.Lab)
}

// holder has a seat's present lab.
type holder struct {
	mu  sync.Mutex
	lab *app.App
	// replaced is closed when another has taken its place.
	replaced chan struct{}
}

func (h *holder) hold(next *app.App) {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.replaced)
	h.lab, h.replaced = next, make(chan struct{})
}

// present waits while one lab takes another's place.
func (h *holder) present() *app.App {
	for {
		h.mu.Lock()
		running, replaced := h.lab, h.replaced
		h.mu.Unlock()
		select {
		case <-running.Stopping():
			<-replaced // or else the process ends
		default:
			return running
		}
	}
}

// serve goes on until the process ends.
func (h *holder) serve(dir labdir.Dir) error {
	web, err := labsocket.Listen(dir, webSocket)
	if err != nil {
		return err
	}
	logins, err := labsocket.Listen(dir, sshSocket)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: h, ReadHeaderTimeout: headerTimeout}
	go func() { _ = server.Serve(web) }()
	go serveEach(logins, func(client net.Conn) {
		if far, err := h.present().DialSSH(); err == nil {
			splice(client, far)
		}
	})
	return nil
}

func (h *holder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	running := h.present()
	handler := running.Panel()
	if lab.Role(r.Header.Get(roleHeader)) != lab.Owner {
		handler = api.AsTrainee(handler)
	}
	handler.ServeHTTP(w, r)
}
