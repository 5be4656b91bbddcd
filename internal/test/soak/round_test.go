package soak

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/access/syslog"
	"github.com/isrsim/isrsim/internal/base/outbox"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	shownActions = 60
	shownEvents  = 25
)

// round is one lab and one seed. The clock is manual and the test waits for
// each visit to the model, so between visits it may read the lab.
type round struct {
	t      *testing.T
	seed   uint64
	random *rand.Rand
	counts tally
	story  []string

	lab      *lab.Lab
	flash    *flash.Mirror
	world    *loop.Loop
	api      api.Client
	switches []*managed
	// receiver is the test's own socket: the only address that traps and syslog may be given.
	receiver string

	sound soundState
	// meddled says that a MAD may have changed a chip or an SM since the last repair.
	meddled bool
	// mend takes a step of a repair that no action can. It is an input, so that a replay takes it too.
	mend func(input.Source, repairStep) error

	recording *record.Recording
	recorder  *record.Recorder
}

// managed is a chassis with its ways in.
type managed struct {
	*chassis.Chassis
	cli      *cli.Switch
	agent    *snmp.Agent
	snmp     net.Addr
	commands []command
}

func newRound(t *testing.T, seed uint64, counts tally) *round {
	spec, err := labFor(seed)
	must(t, err)
	r := &round{t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), counts: counts, receiver: listen(t).LocalAddr().String()}
	r.flash = &flash.Mirror{}
	r.lab = labtest.New(t, spec, lab.Options{Seed: seed, Flash: r.flash}).Lab
	r.mend = input.Handle(r.lab.Clock.Door, "repair", "", r.takeRepairStep)
	r.recording = record.New(record.Origin{Cold: true, Release: "soak"}, nil, keyOf(t))
	r.recorder = record.NewRecorder(r.lab, r.recording, "soak")
	r.sound = noteSoundState(r.lab)
	r.world = loop.Start(r.lab.Clock, loop.Manual)
	t.Cleanup(r.world.Stop)
	server := &api.Server{Lab: r.lab, Loop: r.world, Access: func(string) api.Access { return api.Access{} }}
	r.api = api.Client{HTTP: &http.Client{Transport: inProcess{server}}}
	r.attachAgents()
	for _, sw := range r.switches {
		socket := listen(t)
		sw.snmp, sw.commands = socket.LocalAddr(), commandsOf(t, sw.Model().Model)
		r.inWorld(func() error { return putImages(sw.Chassis) })
		go sw.agent.Serve(socket)
	}
	return r
}

func (r *round) attachAgents() {
	// A closed outbox sends nothing, whatever a random command may configure.
	nowhere := outbox.New()
	nowhere.Close()
	for _, c := range r.lab.AllChassis() {
		if !c.Managed() {
			continue
		}
		commandLine, err := cli.Attach(r.world, c, firmware.Of(c).CLI)
		must(r.t, err)
		sw := &managed{Chassis: c, cli: commandLine}
		r.inWorld(func() error {
			sw.agent = snmp.Attach(r.world, c, nowhere, firmware.Of(c).MIB)
			syslog.Forward(c, nowhere, firmware.Of(c).Syslog)
			return nil
		})
		r.switches = append(r.switches, sw)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T) net.PacketConn {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	return socket
}

type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// tell notes what is about to be done.
func (r *round) tell(format string, args ...any) {
	line := r.lab.Clock.Date().Format("15:04:05.000 ") + fmt.Sprintf(format, args...)
	r.story = append(r.story, line)
	if *trace {
		fmt.Println(line)
	}
}

// check ends the round with all that it takes to understand and repeat a failure.
func (r *round) check(err error) {
	r.t.Helper()
	if err == nil {
		return
	}
	var events []string
	for _, e := range r.lab.Journal.After(r.lab.Journal.Last() - min(shownEvents, r.lab.Journal.Last())) {
		events = append(events, e.Time.Format("15:04:05.000 ")+e.Source+": "+e.Text)
	}
	r.t.Fatalf("%s: %v\nrepeat with: go test ./internal/test/soak -run RandomActions -actions 1 -seed %d -trace\nthe last actions:\n%s\nthe last events:\n%s",
		r.lab.Name, err, r.seed, strings.Join(r.story[max(0, len(r.story)-shownActions):], "\n"), strings.Join(events, "\n"))
}

// inWorld runs f on the lab's goroutine, and fails the round if it returns an error or panics.
func (r *round) inWorld(f func() error) {
	r.t.Helper()
	_, err := loop.Get(r.world, func() (_ bool, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		defer r.lab.Clock.RunFor(0)
		return true, f()
	})
	r.check(err)
}

func (r *round) oneIn(n int) bool { return r.random.IntN(n) == 0 }

// pick returns one of the choices, or the zero value if there is none.
func pick[T any](r *round, choices []T) (chosen T) {
	if len(choices) > 0 {
		chosen = choices[r.random.IntN(len(choices))]
	}
	return chosen
}

func oneOf[T any](r *round, choices ...T) T { return pick(r, choices) }
