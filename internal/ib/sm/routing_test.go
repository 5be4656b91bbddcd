package sm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func (r subnetRoom) routeBy(engine routing.Engine) {
	r.t.Helper()
	r.configure("sw1", func(c *sm.Config) { c.Routing = engine })
}

// sound checks what each engine promises.
func (r subnetRoom) sound(engine routing.Engine) *audit {
	r.t.Helper()
	a := r.healthy()
	if engine != routing.MinHop && a.waitsFor.hasCreditLoop() {
		r.t.Fatalf("%s has a credit loop", engine)
	}
	return a
}

func everyLink(*fabric.Port) bool { return true }

func eachEngine(t *testing.T, test func(*testing.T, routing.Engine)) {
	for _, engine := range routing.Engines {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

func TestRoutesAreEvenOverTheMidplane(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine routing.Engine) {
		for _, preset := range []string{"isr9288", "isr9096"} {
			r := presetRoom(t, preset)
			r.routeBy(engine)
			even := func(when string) {
				a := r.sound(engine)
				fewest, most := a.spread(r.Lab, everyLink)
				// Each line chip has as many links up as hosts, and each host has this many partners beyond it.
				want := len(r.Hosts()) - 12
				same(t, preset+when+": fewest and most paths on a link", [2]int{fewest, most}, [2]int{want, want})
				same(t, "longest path", a.longest, 4)
			}
			even("")
			r.do(r.Pull("sw1/fabric2"))
			fewest, most := r.sound(engine).spread(r.Lab, inChips("line"))
			atMost(t, preset+" without a fabric board: most paths on a link up", most, fewest*4/3)
			r.do(r.Insert("sw1/fabric2", lab.Insertion{}))
			even(" with the board back")
		}
	})
}

func TestRoutesWithBoardsMissing(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine routing.Engine) {
		r := presetRoom(t, "isr9288")
		r.routeBy(engine)
		for _, board := range []string{"line1", "fabric1", "line7", "fabric4", "fabric2"} {
			r.do(r.Pull("sw1/" + board))
			same(t, "longest path without "+board, r.sound(engine).longest, 4)
			same(t, "engine", r.manager("sw1").Status().Engine, engine)
		}
	})
}

func inChips(fragment string) func(*fabric.Port) bool {
	return func(p *fabric.Port) bool { return strings.Contains(p.Node().Name, fragment) }
}

func TestRoutesInATreeOfDirectors(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine routing.Engine) {
		r := roomOf(t, treeSpec(t, labspec.FatTree{Spines: 2, SpineModel: "isr9096", Leaves: 96, LeafModel: "isr9024", Hosts: 192, Uplinks: 2}))
		r.routeBy(engine)
		same(t, "engine", r.manager("sw1").Status().Engine, engine)
		a := r.sound(engine)
		fewest, most := a.spread(r.Lab, inChips("leaf"))
		same(t, "fewest and most paths up from a leaf", [2]int{fewest, most}, [2]int{190, 190})
		fewest, most = a.spread(r.Lab, inChips("fabric"))
		if engine == routing.FatTree {
			same(t, "fewest and most paths down from a spine", [2]int{fewest, most}, [2]int{168, 168})
		}
		atMost(t, "most paths down from a spine", most, 4*168)
		r.do(r.Pull("sw2/line3"))
		r.do(r.Pull("sw2/fabric1"))
		r.sound(engine)
	})
}

// Each leaf here has several cables to each director, and shares different line chips with different leaves.
func TestFatTreeUsesAllUplinksOfAnIrregularTree(t *testing.T) {
	r := roomOf(t, treeSpec(t, labspec.FatTree{Spines: 2, SpineModel: "isr9096", Leaves: 16, LeafModel: "isr9024", Hosts: 192}))
	r.routeBy(routing.FatTree)
	a := r.healthy()
	same(t, "a credit loop between adapters", a.hostsWaitFor.hasCreditLoop(), false)
	fewest, most := a.spread(r.Lab, inChips("leaf"))
	// An even share is 180, which shortest paths alone cannot reach.
	if fewest < 120 || most > 300 {
		t.Errorf("%d to %d paths go up each link of a leaf", fewest, most)
	}
}

func TestARingLoopsOnlyUnderMinHop(t *testing.T) {
	models := append([]string{"isr9024-m"}, slices.Repeat([]string{"isr9024"}, 4)...)
	r := roomOf(t, edgeSwitches(models, 2, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 4}, [2]int{4, 5}, [2]int{5, 1}))
	same(t, "a credit loop under min-hop", r.healthy().hostsWaitFor.hasCreditLoop(), true)
	r.routeBy(routing.UpDown)
	r.sound(routing.UpDown)
	r.routeBy(routing.FatTree)
	r.sound(routing.FatTree)
	same(t, "engine", r.manager("sw1").Status().Engine, routing.UpDown)
	r.do(r.Unplug("h3/1"))
	r.wantLogged(1, "not a fat tree", event.Sweep)
}

func TestRoutesOnRandomFabrics(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		count := 2 + random.IntN(12)
		var links [][2]int
		for number := 2; number <= count; number++ {
			links = append(links, [2]int{1 + random.IntN(number-1), number})
		}
		for range random.IntN(count + 1) {
			links = append(links, [2]int{1 + random.IntN(count), 1 + random.IntN(count)})
		}
		spec := edgeSwitches(append([]string{"isr9024-m"}, slices.Repeat([]string{"isr9024"}, count-1)...), 2, links...)
		spec.Cables = slices.DeleteFunc(spec.Cables, func(c lab.CableSpec) bool { return c.To[0] == 'h' && random.IntN(3) > 0 })
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := roomOf(t, spec)
			r.sound(routing.MinHop)
			r.routeBy(routing.UpDown)
			r.sound(routing.UpDown)
			r.routeBy(routing.FatTree)
			same(t, "a credit loop between adapters", r.healthy().hostsWaitFor.hasCreditLoop(), false)
			same(t, "bad ports", len(r.manager("sw1").BadPorts()), 0)
		})
	}
}

func TestLMCGivesEachHostSeveralPaths(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine routing.Engine) {
		r := presetRoom(t, "isr9096")
		r.configure("sw1", func(c *sm.Config) { c.Routing, c.LMC = engine, 2 })
		fewest, most := r.sound(engine).spread(r.Lab, everyLink)
		same(t, "the spread of base LIDs", fewest, most)
		port, far := r.Target("h1/1").Port, r.Target("sw1/line4/chip1").Chip.Node()
		same(t, "LMC", port.LMC(), 2)
		spines := map[*fabric.Node]bool{}
		for offset := range mad.LID(4) {
			spines[far.Port(int(far.Route(port.LID()+offset))).Peer().Node()] = true
		}
		same(t, "spines used for one host", len(spines), 4)
		r.configure("sw1", func(c *sm.Config) { c.LMC = 0 })
		r.sound(engine)
	})
}

func TestTheCheckerSeesAWrongEntry(t *testing.T) {
	r := presetRoom(t, "isr9096")
	chip, lid := r.Target("sw1/line1/chip1").Chip.Node(), int(r.Target("h96/1").Port.LID())
	block := slices.Clone(chip.LinearBlock(lid / mad.LinearBlockSize))
	block[lid%mad.LinearBlockSize] = 24
	chip.SetLinearBlock(lid/mad.LinearBlockSize, block)
	same(t, "a pair is lost", auditOf(r.Lab).lost != nil, true)
}
