// Package app wires one lab to its folder and its listeners.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/rig"
	"github.com/isrsim/isrsim/internal/scenario"
	"github.com/isrsim/isrsim/internal/script"
	"github.com/isrsim/isrsim/internal/terminal"
)

// longestBoot is how much virtual time a start may take. A lab whose faults keep it busy for longer is handed over as it is.
const longestBoot = 15 * time.Minute

// Options say which lab to run, and how.
type Options struct {
	Spec lab.Spec
	Lab  lab.Options
	Dir  labdir.Dir
	Pace loop.Pace
	// Cold hands the lab over at power-on, so that the boot can be watched.
	Cold bool
	// Fresh discards the lab's flash first.
	Fresh bool
	// Listen is where the listeners bind; the zero value means 127.0.0.1.
	Listen netip.Addr
	Ports  Ports
	// StandardPorts gives each chassis a loopback address of its own, with the services' usual ports.
	StandardPorts bool
	// Serial puts consoles, by chassis name, on other lines than an unpaced pty.
	Serial map[string]terminal.Line
	// AllowFactoryPasswords lets SSH and telnet listen beyond loopback although the passwords are public.
	AllowFactoryPasswords bool
	// Ibsim, unless empty, is the IBSIM_SOCKNAME under which the lab also speaks ibsim's protocol.
	Ibsim string
	// ModernPMA turns that option of the spec on.
	ModernPMA bool
	Rig       RigLine
	// Sensors are those that follow files.
	Sensors []rig.Source
	// Exercise is set by UseExercise. Its steps are run by Commands.
	Exercise *scenario.Exercise
	Commands script.Runner
	// Replaceable says that the owner will start the lab's Successor.
	Replaceable bool
	// Stage, if set, is told of each stage of the start. describe says how far that has come, and may be called from any goroutine.
	Stage func(describe func() string)

	// inherited is the panel's socket of the lab that this one replaces.
	inherited *os.File
}

// App is a running lab.
type App struct {
	options Options
	lab     *lab.Lab
	loop    *loop.Loop
	server  *api.Server
	// site is the panel's listener.
	site       net.Listener
	askedPorts map[uint16]bool
	lastPorts  lastPorts
	// access is by chassis name, and belongs to the world once the start is over.
	access map[string]api.Access

	// ctx ends when the lab is asked to stop.
	ctx      context.Context
	shutdown context.CancelFunc
	// booted is closed before an exercise's setup, and ready after it.
	booted, ready chan struct{}
	closers       []func()
	closing       sync.Once
	next          atomic.Pointer[Options]
}

// Start builds the lab, opens its listeners and boots it. Cancelling ctx asks it to stop.
func Start(ctx context.Context, options Options) (*App, error) {
	if options.inherited != nil {
		defer options.inherited.Close() // the panel listens on a copy
	}
	if asked, err := netip.ParseAddr(options.Spec.Listen.Address); err == nil && !options.Listen.IsValid() {
		options.Listen = asked
	}
	if !options.Listen.IsValid() {
		options.Listen = loopback
	}
	if options.Pace != loop.Manual && options.Lab.Epoch.IsZero() {
		options.Lab.Epoch = time.Now().UTC().Truncate(time.Second)
	}
	options.Spec.ModernPMA = options.Spec.ModernPMA || options.ModernPMA
	a := &App{options: options, askedPorts: options.askedPorts(), access: map[string]api.Access{}, booted: make(chan struct{}), ready: make(chan struct{})}
	a.ctx, a.shutdown = context.WithCancel(ctx)
	// The loop runs from buildLab on, with its clock standing still until boot.
	for _, step := range []func() error{
		a.claimFolder,
		a.recallPorts,
		a.buildLab,
		a.serveTerminals,
		a.serveManagement,
		a.serveControl,
		a.serveHostTools,
		a.boot,
		a.keepRecords,
		a.serveRig,
		a.rememberPorts,
		a.openDoors,
		a.beginExercise,
	} {
		if err := step(); err != nil {
			a.Close()
			return nil, err
		}
	}
	close(a.ready)
	return a, nil
}

// Stopping is closed when the lab has been asked to stop. The owner then calls Close.
func (a *App) Stopping() <-chan struct{} { return a.ctx.Done() }

// Close ends the lab and frees its folder.
func (a *App) Close() {
	a.closing.Do(func() {
		a.shutdown()
		for _, closer := range slices.Backward(a.closers) {
			closer()
		}
	})
}

// onClose adds to what Close undoes, last first.
func (a *App) onClose(closer func()) { a.closers = append(a.closers, closer) }

func (a *App) buildLab() (err error) {
	building := fmt.Sprintf("building %d chassis and %d hosts", len(a.options.Spec.Chassis), len(a.options.Spec.Hosts))
	a.enterStage(func() string { return building })
	store := flash.OpenMirror(flash.Folder(FlashFolder(a.options.Dir, a.options.Spec.Name)))
	a.options.Lab.Flash = store
	a.onClose(func() { _ = store.Sync() }) // whoever made a change has been told of a failure
	if a.lab, err = lab.New(a.options.Spec, a.options.Lab); err != nil {
		return err
	}
	a.loop = loop.Start(a.lab.Clock, loop.Manual)
	a.onClose(a.loop.Stop)
	a.server = &api.Server{
		Lab: a.lab, Loop: a.loop, Shutdown: a.shutdown, Replace: a.Replace, Started: time.Now().UTC(),
		Access: func(chassis string) api.Access { return a.access[chassis] },
	}
	return nil
}

func (a *App) boot() error {
	if !a.options.Cold {
		a.enterStage(a.describeBoot)
		if err := a.loop.Settle(a.ctx, longestBoot); err != nil && !errors.Is(err, loop.ErrUnsettled) {
			return err
		}
	}
	return a.loop.Do(func() { a.loop.SetPace(a.options.Pace) })
}

// openDoors lets in the callers who have been waiting for the start to end.
func (a *App) openDoors() error {
	close(a.booted)
	return nil
}

func (a *App) enterStage(describe func() string) {
	if a.options.Stage != nil {
		a.options.Stage(describe)
	}
}

// describeBoot also counts the SMs' MADs, because no host is Active until the end of the first sweep.
func (a *App) describeBoot() string {
	description, _ := loop.Get(a.loop, func() (string, error) {
		description := fmt.Sprintf("%d of %d hosts Active", a.lab.ActiveHosts(), len(a.lab.Hosts()))
		var sent uint64
		for _, c := range a.lab.AllChassis() {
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

// afterBoot runs f on a goroutine of its own once the lab is handed over.
func (a *App) afterBoot(f func()) { a.after(a.booted, f) }

func (a *App) after(stage <-chan struct{}, f func()) {
	go func() {
		select {
		case <-stage:
			f()
		case <-a.ctx.Done():
		}
	}()
}

// Timers counts the lab's pending timers, which no other view shows.
func (a *App) Timers() (int, error) {
	return loop.Get(a.loop, func() (int, error) { return a.lab.Clock.Timers(), nil })
}
