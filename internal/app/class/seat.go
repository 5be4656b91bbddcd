package class

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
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

const (
	// webSocket stays while one lab takes another's place.
	webSocket = "seat-web.sock"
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
	ended := make(chan error, 1)
	owner, err := app.Own(ctx, options, func(err error) { ended <- err })
	if err != nil {
		return err
	}
	listener, err := labsocket.Listen(told.Dir, webSocket)
	if err != nil {
		stop()
		return errors.Join(err, <-ended)
	}
	server := &http.Server{Handler: byRole(owner), ReadHeaderTimeout: headerTimeout}
	go func() { _ = server.Serve(listener) }() // until the process ends
	fmt.Fprintln(out, "ready")
	return <-ended
}

func (o orders) options() (options app.Options, err error) {
	options = app.Options{Dir: o.Dir, Seat: o.Seat, Exercises: o.Exercises}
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

// byRole serves the present lab's panel to whoever the front door says is asking.
func byRole(owner *app.Owner) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		running, err := owner.Present()
		if err != nil {
			panic(http.ErrAbortHandler) // the front door then says that the seat is being started again
		}
		handler := running.Panel()
		if lab.Role(r.Header.Get(roleHeader)) != lab.Owner {
			handler = api.AsTrainee(handler)
		}
		handler.ServeHTTP(w, r)
	}
}
