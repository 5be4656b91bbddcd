// Package app wires one lab to its folder and its listeners.
package app

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/access/umad"
	"github.com/isrsim/isrsim/internal/base/heap"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// App is a running lab. It outlasts a rewind, which replaces only its run.
type App struct {
	options Options
	started time.Time
	// site is the panel's listener, and web its address with the token.
	site       net.Listener
	web        string
	hostTools  *umad.Server
	askedPorts map[uint16]bool
	lastPorts  lastPorts
	results    *scenario.Results
	// access says where each chassis is reached, by its name, and rig where the rig link is. Neither changes after the start.
	access map[string]api.Access
	rig    string
	// sockets has a copy of each chassis's listeners, so that the addresses stay while one run takes another's place.
	sockets  map[socketKey]*os.File
	lastRun  lastRun
	recalled recalled

	recording *record.Recording
	// foundEnd describes the end of a recording as it was opened.
	foundEnd       string
	budget         checkpointBudget
	toldOfWithheld sync.Once

	// changing is held for writing while one run takes another's place, and guards current.
	changing sync.RWMutex
	current  *run
	// replaying is the run that is catching up, if there is one.
	replaying atomic.Pointer[run]
	// rewinding lets one rewind go on at a time.
	rewinding sync.Mutex
	// hasMark says that the lab will be rewound to one point many times, and so keeps a spare.
	hasMark atomic.Bool
	spare   *spare

	// ctx ends when the lab is asked to stop.
	ctx      context.Context
	shutdown context.CancelFunc
	closers  closers
	closing  sync.Once
	// next is the lab that has been asked for in this one's place.
	next atomic.Pointer[Options]
}

// closers is what has to be undone, last first.
type closers []func()

func (c *closers) add(closer func()) { *c = append(*c, closer) }

func (c *closers) close() {
	for _, closer := range slices.Backward(*c) {
		closer()
	}
	*c = nil
}

// Start builds the lab, opens its listeners and boots it. Cancelling ctx asks it to stop.
func Start(ctx context.Context, options Options) (*App, error) {
	if options.inherited != nil {
		defer options.inherited.Close() // the panel listens on a copy
	}
	a := newApp(ctx, options)
	err := inTurn(a.claimFolder, a.openRecording)
	if err == nil {
		heap.Reserve(a.options.bytesToStart())
		err = inTurn(a.prepare, a.open)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func newApp(ctx context.Context, options Options) *App {
	a := &App{options: options, started: time.Now().UTC(), access: map[string]api.Access{}, sockets: map[socketKey]*os.File{}}
	a.budget.counted = processCPU()
	a.ctx, a.shutdown = context.WithCancel(ctx)
	a.current = a.newRun()
	return a
}

// prepare leaves a run whose loop is running, with its clock standing at power-on or at the end of its recording.
func (a *App) prepare() error {
	a.recallLastRun()
	a.recallPorts()
	a.options.settle()
	a.askedPorts = a.options.askedPorts()
	a.closers.add(func() { a.running().close() })
	return a.buildAndReplay()
}

func (a *App) open() error {
	r := a.current
	return inTurn(r.openConsoles, r.serveSwitches, a.serveControl, a.writeAddresses, a.serveHostTools, r.boot, r.serveRig, r.handOver)
}

// inTurn runs steps up to the first that fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the lab and frees its folder.
func (a *App) Close() {
	a.closing.Do(func() {
		a.shutdown()
		a.rewinding.Lock()
		defer a.rewinding.Unlock()
		a.concludeExercise()
		a.takeSpare(nil)
		a.closers.close()
	})
}

// running returns the present run, and during a rewind waits for the next.
func (a *App) running() *run {
	a.changing.RLock()
	defer a.changing.RUnlock()
	return a.current
}

func (a *App) say(format string, args ...any) {
	if a.options.Say != nil {
		a.options.Say(fmt.Sprintf(format, args...))
	} else {
		log.Printf(format, args...)
	}
}

func (a *App) enterStage(describe func() string) {
	if a.options.Stage != nil {
		a.options.Stage(describe)
	}
}

// Server returns the control API of the lab as it now is. A rewind makes another.
func (a *App) Server() *api.Server { return a.running().server }

// Borrow stops the lab, and lets the caller's own goroutine use it until release. A change is noted in the history, and outlasts a later rewind only through the checkpoint that follows it.
func (a *App) Borrow() (_ *lab.Lab, release func(), err error) {
	r := a.running()
	lent, returned, over := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(over)
		changed := false
		_ = r.loop.Do(func() {
			before := r.recorder.Take()
			close(lent)
			<-returned
			r.lab.Clock.RunFor(0)
			changed = r.recorder.Take().Differences(before) != nil
			if changed {
				input.Remark(r.lab.Clock.Door, input.Test, input.Digest, "a change made directly from Go", struct{}{})
			}
		})
		if changed {
			_ = r.checkpoint(func() {})
		}
	}()
	select {
	case <-lent:
		return r.lab, func() {
			close(returned)
			<-over
		}, nil
	case <-over:
		return nil, nil, loop.ErrStopped
	}
}
