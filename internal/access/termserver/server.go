// Package termserver serves a switch's CLI over SSH, telnet and serial lines,
// through one line editor.
package termserver

import (
	"context"
	"errors"
	"io"
	"iter"
	"log"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// loginTimeout is how long a connection may take to log in.
const loginTimeout = time.Minute

// Server serves the logins of one chassis.
type Server struct {
	// sftp serves that subsystem, and scp a command that begins with "scp ". They are nil without a file area.
	sftp, scp func(transfer) error

	ctx     context.Context
	loop    *loop.Loop
	chassis *chassis.Chassis
	cli     *cli.Switch
	dialect *cli.Dialect
	// limits are fields so that tests can reach them.
	limits      limits
	connections connections
	// loggedIn has the *screen of each login as a key.
	loggedIn sync.Map

	// Successor, if set, waits for the server that takes this one's place after a rewind. It returns nil if none does.
	Successor func(context.Context) *Server
	// The rest belongs to the model's goroutine.
	gates
	submitToLoader func(input.Source, chassis.LoaderCommand) loaderAnswer
}

// New returns a server whose logins all end with ctx. Call it outside the model's goroutine.
func New(ctx context.Context, model *loop.Loop, sw *chassis.Chassis, dialect *cli.Dialect) (*Server, error) {
	commands, err := cli.Attach(model, sw, dialect)
	if err != nil {
		return nil, err
	}
	s := &Server{ctx: ctx, loop: model, chassis: sw, cli: commands, dialect: dialect, limits: defaultLimits}
	files := &fileService{server: s, area: sw.Files()}
	if sw.Firmware().HasFiles {
		s.sftp, s.scp = files.serveSFTP, files.serveSCP
	}
	return s, model.Do(func() {
		files.submit = input.Handle(sw.Clock().Door, "file", sw.Name(), files.apply)
		s.review()
		s.openLoaderDoor()
		sw.LoaderChanged.Watch(func(struct{}) { s.review() })
		sw.MasterChanged.Watch(func(bool) { s.review() })
		sw.Refitted.Watch(func(*chassis.Slot) { s.review() })
		sw.Configured.Watch(func(chassis.Config) { s.review() })
		sw.Happened.Watch(func(event.Event) { s.review() })
	})
}

func (s *Server) Name() string { return s.chassis.Name() }

// CLI returns the command line, whose check of passwords every way in has to share.
func (s *Server) CLI() *cli.Switch { return s.cli }

// lives yields the server that is in this one's place now, and each that takes it later, until ctx ends.
// The caller goes on to the next once it has been told that the present one has stopped.
func (s *Server) lives(ctx context.Context) iter.Seq[*Server] {
	return func(yield func(*Server) bool) {
		for present := s; present != nil && ctx.Err() == nil; present = present.Successor(ctx) {
			if present.ctx.Err() == nil && !yield(present) || present.Successor == nil {
				return
			}
		}
	}
}

// LogOutAll ends every login, for a reason that the event log gives.
func (s *Server) LogOutAll(reason string) error { return s.cli.LogOutAll(reason) }

// Announce prints a line for everyone who is logged in, and returns when it has left or has had its time.
func (s *Server) Announce(line string) {
	var printing sync.WaitGroup
	for key := range s.loggedIn.Range {
		if to, is := key.(*screen); is {
			printing.Go(func() {
				to.freshLine()
				to.print(line + "\n")
			})
		}
	}
	ctx, printed := context.WithTimeout(context.Background(), shutdownGrace)
	defer printed()
	go func() {
		printing.Wait()
		printed()
	}()
	<-ctx.Done()
}

// gate is a way in that the hardware or the configuration can shut.
type gate struct {
	// open ends when the gate shuts, and shut when it opens.
	open, shut context.Context
	flip       context.CancelFunc
}

func (g *gate) isOpen() bool { return g.open != nil && g.open.Err() == nil }

func (g *gate) set(open bool) {
	if g.flip != nil && g.isOpen() == open {
		return
	}
	if g.flip != nil {
		g.flip()
	}
	over, end := context.WithCancel(context.Background())
	end()
	lasting, flip := context.WithCancel(context.Background())
	g.open, g.shut, g.flip = over, lasting, flip
	if open {
		g.open, g.shut = lasting, over
	}
}

// gates are the ways in. secured is open while no account has its factory password.
type gates struct{ console, loader, network, telnet, secured gate }

func (s *Server) review() {
	sw := s.chassis
	s.console.set(sw.Master() != nil && sw.HasSerialPort())
	s.loader.set(sw.InLoader())
	s.network.set(sw.Reachable())
	s.telnet.set(sw.Reachable() && sw.Config().Telnet)
	s.secured.set(!slices.ContainsFunc(sw.Config().Access.Accounts, chassis.Account.HasFactoryPassword))
}

// snapshot is what a login needs to know of the switch.
type snapshot struct {
	// greeting goes before the login prompt, which has the name.
	greeting, name string
	config         chassis.Config
	gates
}

func (s *Server) look() (snapshot, error) {
	return loop.Get(s.loop, func() (snapshot, error) {
		s.review()
		greeting := ""
		if s.dialect.Greeting != nil && s.chassis.Master() != nil {
			greeting = s.dialect.Greeting(s.chassis)
		}
		return snapshot{greeting, s.chassis.SystemName(), s.chassis.Config(), s.gates}, nil
	})
}

// Run runs lines on the console as a user, without a password, until one fails.
// failure is that command's error, which out has been told too.
func (s *Server) Run(ctx context.Context, user, origin string, lines []string, out io.Writer) (failure, err error) {
	state, err := s.look()
	if err != nil {
		return nil, err
	}
	if !state.console.isOpen() {
		return nil, errors.New(s.chassis.Name() + " does not answer: it needs power, a management card that has booted, and the board that has its serial port")
	}
	return s.cli.Run(ctx, user, origin, lines, out), nil
}

// recoverFrom, deferred, keeps a fault in one connection from ending the lab.
func recoverFrom(doing string, then func()) {
	if cause := recover(); cause != nil {
		log.Printf("panic while %s: %v\n%s", doing, cause, debug.Stack())
		then()
	}
}
