package soak

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/isrsim/isrsim/internal/lab/fault"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
)

var (
	actionCount = flag.Int("actions", len(labs)*roundActions, "how many random actions to take, in rounds of a thousand")
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first round; each further one takes the next")
	cutEvery    = flag.Int("cut", 25, "after about how many actions to cut a round, and load it from a checkpoint")
	trace       = flag.Bool("trace", false, "print each action before it is taken")
)

const (
	roundActions = 1000
	// maxSpell is the most actions between two repairs.
	maxSpell = 150
)

// labs are taken in turn, by seed.
var labs = []func() (lab.Spec, error){
	ring, preset("isr9024d-m", 2), preset("isr9096", 8), preset("c7000-ddr", 1), preset("isr9024", 2),
	preset("isr9024-12x-m", 1), ring, preset("isr9024s-m", 4), preset("c7000-qdr", 4), laterRing,
}

// labFor gives a big director to one seed in fifty, because an action costs ten times as much there.
func labFor(seed uint64) (lab.Spec, error) {
	if seed%50 == 49 {
		return preset("isr9288-ddr", 24)()
	}
	return labs[seed%uint64(len(labs))]()
}

// preset keeps every nth of the cabled hosts, which leaves sockets free for new cables.
func preset(name string, nth int) func() (lab.Spec, error) {
	return func() (lab.Spec, error) {
		spec, err := labspec.OfPreset(hwprofiles.Builtin(), name)
		blades := len(spec.Hosts) - len(spec.Cables)
		hosts, cables := spec.Hosts[blades:], spec.Cables
		spec.Hosts, spec.Cables = slices.Clone(spec.Hosts[:blades]), nil
		for index := 0; index < len(cables); index += nth {
			spec.Hosts, spec.Cables = append(spec.Hosts, hosts[index]), append(spec.Cables, cables[index])
		}
		return spec, err
	}
}

// ring is four switches, three of them with an SM, and hosts that have one or both ports cabled.
func ring() (lab.Spec, error) {
	spec := lab.Spec{Name: "ring"}
	models := []string{"isr9024d-m", "isr9024-m", "isr9024d", "isr9024s-m"}
	for index, model := range models {
		name, next := fmt.Sprint("sw", index+1), fmt.Sprint("sw", (index+1)%len(models)+1)
		single, dual := fmt.Sprint("h", 2*index+1), fmt.Sprint("h", 2*index+2)
		spec.Chassis = append(spec.Chassis, lab.ChassisSpec{Name: name, Model: model})
		spec.Hosts = append(spec.Hosts, lab.HostSpec{Name: single, Adapter: "Mellanox-MemFree-DDR"}, lab.HostSpec{Name: dual, Adapter: "HCA-400"})
		spec.Cables = append(spec.Cables,
			lab.CableSpec{From: name + "/1", To: single + "/1"}, lab.CableSpec{From: name + "/2", To: dual + "/1"},
			lab.CableSpec{From: next + "/3", To: dual + "/2"}, lab.CableSpec{From: name + "/4", To: next + "/5"})
	}
	return spec, nil
}

// laterRing has switches with access registers, a plain director, and parts with an identity of their own.
func laterRing() (lab.Spec, error) {
	return labfile.Parse(nil, "later.yaml", []byte(`format: 1
chassis:
  sw1: gd4036
  sw2: {model: sb7790, part: MSB7700-ES2F, product: Scorpion, board_rise: 30, chip: {psid: MT_1870110032, ports: {1: {counters: {SymbolErrors: 9}}}}}
  sw3: qm8790
  sw4: director-2-8-edr
hosts:
  h[1-2]: ConnectX-QDR
  h[3-5]: {adapter: ConnectX-6-HDR, psid: MT_0000000223}
cables:
  sw1/[1-2]: h[1-2]
  sw2/1: {to: h3, serial: MT2104FT01234, kind: optical, meters: 30, vendor: Acme, part: AOC-30}
  sw3/[1-2]: h[4-5]
  sw2/2: h2/2
  sw1/3: sw2/3
  sw2/4: sw3/3
  sw3/4: sw4/board1/1
  sw4/board1/2: sw4/board2/2
  sw4/board2/1: sw1/4
`))
}

// move is one sort of action. It reports whether the lab took it.
type move struct {
	name   string
	weight int
	take   func(*round) bool
}

var moves = []move{
	{"advance", 14, (*round).advance},
	{"pull", 3, (*round).pull},
	{"insert", 5, (*round).insert},
	{"press", 2, (*round).press},
	{"unplug", 3, (*round).unplug},
	{"plug", 5, (*round).plug},
	{"replace", 2, (*round).replace},
	{"power", 3, (*round).power},
	{"ambient", 1, (*round).ambient},
	{"other verb", 1, (*round).otherVerb},
	{"fault", 8, (*round).addFault},
	{"clear", 4, (*round).clearFault},
	{"traffic", 2, (*round).traffic},
	{"command", 14, (*round).command},
	{"garbled command", 3, (*round).garbledCommand},
	{"get", 14, (*round).get},
	{"set", 10, (*round).set},
	{"garbled MAD", 5, (*round).garbledMAD},
	{"register", 3, (*round).register},
	{"access register", 4, (*round).accessRegister},
	{"look", 1, (*round).look},
}

// tally counts what was tried and what the lab took, so that a run which does nothing cannot pass.
type tally struct{ tried, taken map[string]int }

func (t tally) count(what string, taken bool) bool {
	t.tried[what]++
	if taken {
		t.taken[what]++
	}
	return taken
}

func TestRandomActions(t *testing.T) {
	// The labs are so small that collecting their garbage at the usual pace would take a third of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	counts, rounds := tally{map[string]int{}, map[string]int{}}, (*actionCount+roundActions-1)/roundActions
	for index := range uint64(rounds) {
		seed := *firstSeed + index
		// Not through t: a panic in the lab's own goroutine would lose it.
		fmt.Println("seed", seed)
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			r := newRound(t, seed, counts)
			r.checkReplays(r.play())
		})
	}
	actions := 0
	for _, m := range moves {
		actions += counts.tried[m.name]
	}
	t.Logf("%d actions in %d rounds", actions, rounds)
	for _, what := range slices.Sorted(maps.Keys(counts.tried)) {
		t.Logf("%8d of %8d  %s", counts.taken[what], counts.tried[what], what)
	}
	if rounds < len(labs) {
		return
	}
	expected := slices.Concat(surfaces, registrations, vendorAccesses, []string{"cut"})
	for _, m := range moves {
		expected = append(expected, m.name)
	}
	for _, kind := range fault.Kinds() {
		expected = append(expected, "fault "+kind.Name)
	}
	for _, what := range expected {
		if counts.taken[what] == 0 {
			t.Errorf("the lab never took: %s", what)
		}
	}
}

// play alternates spells of random actions with repairs. It returns one random moment on the way.
func (r *round) play() (midway moment) {
	cuts, cutting := &cutter{Recorder: r.recorder}, rand.New(rand.NewPCG(r.seed, 2))
	r.inWorld(func() error {
		r.lab.Clock.Door.Recorder = cuts
		return nil
	})
	// From a stream of its own, so that a seed's story does not depend on it.
	untilMidway := rand.New(rand.NewPCG(r.seed, 1)).IntN(roundActions)
	for left := roundActions; left > 0; {
		spell := min(left, 1+r.random.IntN(maxSpell))
		left -= spell
		// A spell of few sorts reaches states that the whole mixture would trample on.
		var deck []move
		for _, m := range moves {
			if r.oneIn(3) && m.name != "advance" {
				continue
			}
			deck = append(deck, slices.Repeat([]move{m}, m.weight)...)
		}
		for range spell {
			m := pick(r, deck)
			r.counts.count(m.name, m.take(r))
			r.inWorld(r.checkLinks)
			untilMidway--
			if untilMidway == -1 {
				midway = r.note()
			}
			if cutting.IntN(*cutEvery) == 0 {
				cuts.cut(r)
			}
			if r.oneIn(10) {
				r.compareSurfaces()
			}
		}
		if r.oneIn(4) {
			r.checkSaved()
		}
		r.repair()
		r.compareSurfaces()
	}
	return midway
}
