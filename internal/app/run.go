package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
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
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// maxBoot is how much virtual time a start may take. A lab whose faults keep it busy for longer is handed over as it is.
const maxBoot = 15 * time.Minute

// run is one life of the lab's model, with all that is attached to it.
type run struct {
	app     *App
	options *Options
	lab     *lab.Lab
	// managed are the chassis that have a management card.
	managed []*chassis.Chassis
	loop    *loop.Loop
	server  *api.Server
	// panel is server with the front panel before it.
	panel    *web.Panel
	outbox   *outbox.Outbox
	agents   map[*chassis.Chassis]*snmp.Agent
	rig      *rig.Link
	exercise *scenario.Session

	recorder *record.Recorder
	replaying
	checkpoints
	flashState
	// isHandedOver says that the lab had been so before the recording ended.
	isHandedOver bool
	// isPublished says that the folder's recording and flash are this run's.
	isPublished bool

	ctx  context.Context
	stop context.CancelFunc
	// booted is closed before an exercise's setup, and ready after it.
	booted, ready chan struct{}
	closers       closers
	// replaced is closed once another run has taken this one's place.
	replaced chan struct{}
}

func (a *App) newRun() *run {
	r := &run{app: a, options: &a.options, booted: make(chan struct{}), ready: make(chan struct{}), replaced: make(chan struct{})}
	r.ctx, r.stop = context.WithCancel(a.ctx)
	return r
}

func (r *run) close() {
	r.stop()
	r.closers.close()
}

func (r *run) checkStarted() error {
	select {
	case <-r.ready:
		return nil
	default:
		return errors.New("the lab has no history until it has started")
	}
}

// build makes the lab with all that takes inputs or watches it, since a replay needs those.
func (r *run) build() (err error) {
	options := r.options
	building := fmt.Sprintf("building %d chassis and %d hosts", len(options.Spec.Chassis), len(options.Spec.Hosts))
	r.app.enterStage(func() string { return building })
	if r.app.recording != nil {
		err = r.buildFromRecording()
	} else {
		err = r.buildNew()
	}
	if err != nil {
		return err
	}
	r.flash.AlsoSync = func() { _ = r.app.recording.Sync() } // the lab itself tells of a full disk
	r.closers.add(func() {
		r.taking.Lock()
		defer r.taking.Unlock()
		r.stopRecording(r.isPublished)
	})
	return r.loop.Do(func() {
		r.recorder = record.NewRecorder(r.lab, r.app.recording, release())
		if r.from == nil {
			r.lab.Clock.Door.Recorder = r.recorder
		}
	})
}

func (r *run) buildNew() error {
	if r.options.Fresh {
		if err := os.RemoveAll(string(r.flashFolder())); err != nil {
			return err
		}
		_ = os.Remove(r.importedMark()) // mostly there is none
	}
	r.flash = flash.OpenMirror(r.flashFolder())
	if r.options.Throwaway {
		_ = r.flash.Leave() // nothing has been written that could fail
	}
	stored := r.flash.Files()
	if err := r.buildModel(nil, nil); err != nil {
		return err
	}
	return r.loop.Do(func() {
		for _, problem := range r.lab.FlashProblems() {
			log.Print(problem)
		}
		r.startRecording(stored)
	})
}

// attach gives a lab that has just been made its loop, and all that takes inputs or watches it.
func (r *run) attach() (err error) {
	options := r.options
	r.managed = slices.DeleteFunc(slices.Clone(r.lab.AllChassis()), func(c *chassis.Chassis) bool { return !c.Managed() })
	r.agents = map[*chassis.Chassis]*snmp.Agent{}
	r.closers.add(func() { r.isFlashBehind = r.flash.Leave() != nil || r.isFlashBehind })
	r.loop = loop.Prepare(r.lab.Clock, loop.Manual)
	r.closers.add(r.loop.Stop)
	r.outbox = outbox.New()
	r.outbox.Muted.Store(r.app.recording != nil || options.Seat.isSet())
	if r.withholdsDatagrams() {
		r.outbox.Withheld = r.app.tellOfWithheld
	}
	r.closers.add(r.outbox.Close)
	r.server = &api.Server{
		Lab: r.lab, Loop: r.loop, Shutdown: r.app.shutdown, Started: r.app.started, Web: r.app.web, Seat: options.Seat.Name,
		Access:    func(chassis string) api.Access { return r.app.access[chassis] },
		Terminals: map[*chassis.Chassis]*termserver.Server{}, Agents: r.agents,
		Successor: successorOf(r, func(next *run) *api.Server { return next.server }),
	}
	r.panel = web.Handler(r.server, options.Dir)
	for nth, c := range r.managed {
		r.server.Terminals[c], err = termserver.New(r.ctx, r.loop, c, firmware.Of(c).CLI)
		if err != nil {
			return err
		}
		r.server.Terminals[c].Successor = successorOf(r, func(next *run) *termserver.Server {
			return next.server.Terminals[next.managed[nth]]
		})
	}
	return r.loop.Do(func() {
		r.submitNewer = input.Handle(r.lab.Clock.Door, "newer flash", "", r.takeNewerFlash)
		for _, c := range r.managed {
			r.agents[c] = snmp.Attach(r.loop, c, r.outbox, firmware.Of(c).MIB)
			r.server.Terminals[c].CLI().Withholds = r.whyNotSent
			syslog.Forward(c, r.outbox, firmware.Of(c).Syslog)
		}
		r.rig = rig.Open(r.ctx, r.lab, r.loop)
		r.rig.Successor = successorOf(r, func(next *run) *rig.Link { return next.rig })
		r.server.Stand = r.rig
		r.server.More = append(r.server.More, r.routes(r.attachExercise())...)
	})
}

// Routes returns what a lab serves beside the routes of package api. They describe, and must not be called.
func Routes() []api.Route { return new(run).routes(scenario.Desk{}) }

func (r *run) routes(desk scenario.Desk) []api.Route {
	return slices.Concat(scenario.Routes(r.exercise, desk), scenario.AllowPlanting(r.server, r.exercise), r.app.historyRoutes())
}

func (r *run) boot() error {
	if r.options.Cold || r.isHandedOver {
		return nil
	}
	r.app.enterStage(r.describeBoot)
	if err := r.loop.Settle(r.ctx, maxBoot); !errors.Is(err, loop.ErrUnsettled) {
		return err
	}
	return nil
}

// handOver lets in the callers who have been waiting for the start to end, and starts the clock.
func (r *run) handOver() error {
	// A new lab's flash is the folder's from the start, and the setup of an exercise already writes to its log.
	if r.from == nil && !r.options.Throwaway {
		if err := r.keepRecords(); err != nil {
			return err
		}
	}
	close(r.booted)
	if err := r.openExercise(); err != nil {
		return err
	}
	if err := r.loop.Do(func() {
		door := r.lab.Clock.Door
		if !r.isHandedOver {
			input.Remark(door, input.Lab, input.Ready, "", struct{}{})
		}
		r.loop.SetPace(r.options.Pace)
		input.Remark(door, input.Lab, input.Pace, "", r.options.Pace.String())
	}); err != nil {
		return err
	}
	if !r.options.Throwaway {
		if err := r.takeOverFolder(); err != nil {
			return err
		}
	}
	go r.attendRecording()
	close(r.ready)
	return nil
}

// takeOverFolder makes the folder's recording and flash the run's. That comes before the run is ready, since from then on a rewind may change the options.
func (r *run) takeOverFolder() error {
	if err := r.markImportedFlash(); err != nil {
		return err
	}
	r.publishRecording()
	if !r.rewound {
		r.app.rememberPorts()
		r.app.rememberRun()
	}
	if r.from == nil {
		return nil
	}
	return inTurn(r.followFlash, r.keepRecords)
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
