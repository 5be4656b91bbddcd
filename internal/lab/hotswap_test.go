package lab_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func light(t *testing.T, room labtest.Room, name string) boards.Light {
	t.Helper()
	for _, led := range room.AllChassis()[0].LEDs() {
		if led.Name == name {
			return led.State
		}
	}
	t.Fatalf("no LED %s", name)
	return ""
}

func wantRouted(t *testing.T, room labtest.Room, hosts int) {
	t.Helper()
	if active := room.ActiveHosts(); active != hosts {
		t.Fatalf("%d hosts are Active, want %d", active, hosts)
	}
	if err := labtest.Unreachable(room.Lab); err != nil {
		t.Fatal(err)
	}
}

func count(events []event.Event, kind event.Kind) (n int) {
	for _, e := range events {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

func TestCleanSwapOfALineBoard(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{})
	wantRouted(t, room, 288)
	log, lid := room.AllChassis()[0].Log(), room.Target("h49/1").Port.LID()
	mark := log.Last()

	room.Must(room.Press("sw1/line3/latch", 0))
	room.Settle()
	if light(t, room, "sw1/line3/hot-swap") != boards.Lit || light(t, room, "sw1/line3/power") != boards.Dark {
		t.Error("a released board must show its hot-swap LED and no power")
	}
	room.Must(room.Pull("sw1/line3"))
	room.Settle()
	wantRouted(t, room, 264)
	events := log.After(mark)
	if count(events, event.Trap) == 0 || count(events, event.Sweep) == 0 || count(events, event.Removed) != 1 || count(events, event.SurpriseRemoval) != 0 {
		t.Errorf("the log does not tell of traps, a sweep and a clean removal: %v", events)
	}

	room.Must(room.Insert("sw1/line3", lab.Insertion{}))
	var seen []string
	for port := room.Target("sw1/line3/1").Port; !room.Clock.Settled(); room.Clock.RunFor(10 * time.Millisecond) {
		seen = append(seen, port.PhysState().String()+"/"+port.State().String())
	}
	if got := strings.Join(slices.Compact(seen), " "); !strings.HasPrefix(got, "Disabled/Down Polling/Down Training/Down LinkUp/Init") {
		t.Errorf("the port went through %s", got)
	}
	wantRouted(t, room, 288)
	if again := room.Target("h49/1").Port.LID(); again != lid {
		t.Errorf("h49 came back with LID %d, had %d", again, lid)
	}
}

func TestWithoutSMPortsStayInInit(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{WithoutSM: true})
	room.Clock.RunFor(time.Hour)
	if port := room.Target("h7/1").Port; port.State() != mad.PortInit || port.LID() != 0 {
		t.Errorf("h7/1 is %v with LID %d", port.State(), port.LID())
	}
	if light(t, room, "sw1/line1/7/physical") != boards.Lit || light(t, room, "sw1/line1/7/logical") != boards.Dark {
		t.Error("want green and no amber")
	}
}

// shuffleParts pulls and inserts at random moments, then puts everything back.
func shuffleParts(room labtest.Room, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	slots := slices.DeleteFunc(room.AllChassis()[0].Slots(), func(s *chassis.Slot) bool { return s.Part() == nil })
	for range 40 {
		slot := slots[random.IntN(len(slots))]
		switch {
		case slot.Part() == nil:
			room.Must(room.Insert(slot.Name(), lab.Insertion{}))
		case slot.Part().Model.Latch && random.IntN(2) == 0:
			room.Must(room.Press(slot.Name()+"/latch", 0))
			room.Clock.RunFor(time.Second)
			fallthrough
		default:
			room.Must(room.Pull(slot.Name()))
		}
		// Often in the middle of a boot, a training or a sweep.
		room.Clock.RunFor(time.Duration(random.Int64N(int64(10*time.Second))) >> random.IntN(8))
	}
	for _, slot := range slots {
		if slot.Part() == nil {
			room.Must(room.Insert(slot.Name(), lab.Insertion{}))
		}
	}
	room.Settle()
}

func TestEveryPairRoutesAfterRandomSwaps(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			preset, hosts := "isr9096", 96
			if seed == 0 {
				preset, hosts = "isr9288", 288
			}
			room := labtest.Preset(t, preset, lab.Options{Seed: seed})
			shuffleParts(room, seed)
			// A lost trap is made up for by the next light sweep.
			room.Clock.RunFor(time.Minute)
			room.Settle()
			wantRouted(t, room, hosts)
			if alarms := room.AllChassis()[0].Alarms(); len(alarms) > 0 {
				t.Errorf("alarms are left: %v", alarms)
			}
		})
	}
}

func TestSameSeedSameJournal(t *testing.T) {
	run := func() []event.Event {
		room := labtest.Preset(t, "isr9096", lab.Options{Seed: 7})
		shuffleParts(room, 7)
		return room.Journal.After(0)
	}
	if first := run(); len(first) < 100 || !slices.Equal(first, run()) {
		t.Errorf("two runs differ, or %d events are too few to tell", len(first))
	}
}

func TestRefusalsNameTheCauseAndChangeNothing(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{})
	room.Must(room.Pull("SW1/Line3"))
	room.Settle()
	mark := room.Journal.Last()
	refused := func(want string) func(string, error) {
		return func(_ string, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}
	refused("sw1/line3 is empty")(room.Pull("sw1/line3"))
	refused("sw1/line3 is empty")(room.Press("sw1/line3/latch", 0))
	refused("did you mean sw1/line4")(room.Pull("sw1/lien4"))
	refused("is a part, not a button")(room.Press("sw1/line4", 0))
	refused("already holds")(room.Insert("sw1/line4", lab.Insertion{}))
	refused("does not fit")(room.Insert("sw1/line3", lab.Insertion{Model: "sFB-12"}))
	refused("already plugged")(room.Plug("h1/1", ""))
	refused("already has a cable")(room.Plug("h1/1", "h2/2"))
	refused("no cable")(room.Unplug("h1/2"))
	refused("no power cord")(room.Unplug("sw1/line4"))
	if room.Journal.Last() != mark || !room.Clock.Settled() {
		t.Errorf("refusals left traces: %v", room.Journal.After(mark))
	}
}

func TestACableKeepsItsIdentityWhenMoved(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{})
	link := room.Target("h1/1").Port.Link()
	room.Must(room.Unplug("sw1/line1/1"))
	room.Must(room.Unplug("sw1/line2/1"))
	room.Must(room.Plug("h1/1", "sw1/line2/1"))
	room.Must(room.Plug("sw1/line1/1", "h25/1"))
	room.Settle()
	wantRouted(t, room, 288)
	if port := room.Target("sw1/line2/1").Port; port.Link() != link || port.Peer() != room.Target("h1/1").Port {
		t.Error("h1's own cable should now end in sw1/line2/1")
	}
	if len(room.Cables()) != 288 {
		t.Errorf("%d cables, want 288", len(room.Cables()))
	}
}
