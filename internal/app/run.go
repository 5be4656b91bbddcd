package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/access/syslog"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/app/web"
	"github.com/isrsim/isrsim/internal/base/outbox"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// maxBoot is how much virtual time a start may take. A lab whose faults keep it busy for longer is handed over as it is.
const maxBoot = 15 * time.Minute

// run is one life of the lab's world, with all that is attached to it.
type run struct {
	app     *App
	options *Options
	lab     *lab.Lab
	loop    *loop.Loop
	server  *api.Server
	// panel is server with the front panel before it.
	panel          http.Handler
	flash          *flash.Mirror
	outbox         *outbox.Outbox
	agents         map[*chassis.Chassis]*snmp.Agent
	rig            *rig.Link
	exercise       *scenario.Session
	exerciseRoutes []api.Route
	// access is by chassis name, and belongs to the world once the start is over.
	access map[string]api.Access

	recording
	// inherited is what the run before this one has left, and sockets what this one can leave.
	inherited keptEndpoints
	sockets   map[socketKey]fileSocket

	ctx  context.Context
	stop context.CancelFunc
	// booted is closed before an exercise's setup, and ready after it.
	booted, ready chan struct{}
	closers       closers
}

func (a *App) newRun() *run {
	r := &run{
		app: a, options: &a.options, access: map[string]api.Access{}, agents: map[*chassis.Chassis]*snmp.Agent{},
		sockets: map[socketKey]fileSocket{}, booted: make(chan struct{}), ready: make(chan struct{}),
	}
	r.ctx, r.stop = context.WithCancel(a.ctx)
	return r
}

// onClose adds to what close undoes, last first.
func (r *run) onClose(closer func()) { r.closers.add(closer) }

func (r *run) close() {
	r.stop()
	r.closers.close()
}

// build makes the lab with all that takes inputs or watches it, since a replay needs those.
func (r *run) build() (err error) {
	options := r.options
	building := fmt.Sprintf("building %d chassis and %d hosts", len(options.Spec.Chassis), len(options.Spec.Hosts))
	r.app.enterStage(func() string { return building })
	if err := r.openFlash(); err != nil {
		return err
	}
	settings, stored := options.Lab, r.flash.Files()
	settings.Flash = r.flash
	r.lab, err = lab.New(options.Spec, settings)
	if err != nil {
		return err
	}
	r.startRecording(stored)
	r.loop = loop.Start(r.lab.Clock, loop.Manual)
	r.onClose(r.loop.Stop)
	r.onClose(r.endRecording)
	r.outbox = outbox.New()
	r.outbox.Muted.Store(r.source != nil || options.Seat.isSet())
	r.onClose(r.outbox.Close)
	r.server = &api.Server{
		Lab: r.lab, Loop: r.loop, Shutdown: r.app.shutdown, Started: time.Now().UTC(), Web: r.app.web,
		Access:    func(chassis string) api.Access { return r.access[chassis] },
		Terminals: map[*chassis.Chassis]*termserver.Server{}, Agents: r.agents,
	}
	r.panel = web.Handler(r.server, options.Dir)
	for _, c := range r.managedChassis() {
		r.server.Terminals[c], err = termserver.New(r.ctx, r.loop, c, firmware.Of(c).CLI)
		if err != nil {
			return err
		}
	}
	return r.loop.Do(func() {
		for _, c := range r.managedChassis() {
			r.agents[c] = snmp.Attach(r.loop, c, r.outbox, firmware.Of(c).MIB)
			syslog.Forward(c, r.outbox, firmware.Of(c).Syslog)
		}
		r.rig = rig.Open(r.ctx, r.lab, r.loop)
		r.server.Stand = r.rig
		r.attachExercise()
		r.server.More = r.app.routes(r.exerciseRoutes)
	})
}

// Routes returns what a lab serves beside the routes of package api. They describe, and must not be called.
func Routes() []api.Route {
	return new(App).routes(append(scenario.Routes(nil, scenario.Desk{}), scenario.AllowPlanting(nil, nil)))
}

func (a *App) routes(ofExercises []api.Route) []api.Route {
	return slices.Concat(ofExercises, a.historyRoutes())
}

func (r *run) boot() error {
	if !r.options.Cold && !r.played.Ready {
		r.app.enterStage(r.describeBoot)
		if err := r.loop.Settle(r.ctx, maxBoot); err != nil && !errors.Is(err, loop.ErrUnsettled) {
			return err
		}
	}
	return nil
}

// handOver lets in the callers who have been waiting for the start to end, and starts the clock.
func (r *run) handOver() error {
	close(r.booted)
	if err := r.openExercise(); err != nil {
		return err
	}
	if err := r.loop.Do(func() {
		door := r.lab.Clock.Door
		if !r.played.Ready {
			input.Remark(door, input.Lab, input.Ready, "", struct{}{})
		}
		r.loop.SetPace(r.options.Pace)
		input.Remark(door, input.Lab, input.Pace, "", r.options.Pace.String())
	}); err != nil {
		return err
	}
	r.publishRecording()
	close(r.ready)
	return nil
}

// describeBoot also counts the SMs' MADs, because no host is Active until the end of the first sweep.
func (r *run) describeBoot() string {
	description, _ := loop.Get(r.loop, func() (string, error) {
		description := fmt.Sprintf("%d of %d hosts Active", r.lab.ActiveHosts(), len(r.lab.Hosts()))
		var sent uint64
		for _, c := range r.lab.AllChassis() {
			if manager := c.SM(); manager != nil {
				sent += manager.Status().MADsSent
			}
		}
		if sent > 0 {
			description += fmt.Sprintf(", %d MADs sent", sent)
		}
		return description, nil
	})
	return cmp.Or(description, "stopping")
}

// afterBoot runs f on a goroutine of its own once the lab has booted.
func (r *run) afterBoot(f func()) { r.after(r.booted, f) }

func (r *run) after(stage <-chan struct{}, f func()) {
	go func() {
		select {
		case <-stage:
			f()
		case <-r.ctx.Done():
		}
	}()
}
