package traffic_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// These tests hold the short cuts of reach and traffic against one real walk for each pair of hosts.

func tree(t testing.TB, shape spec.FatTree) labtest.Room {
	t.Helper()
	wanted, err := shape.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, wanted, lab.Options{})
}

func smallTree(t testing.TB) labtest.Room {
	return tree(t, spec.FatTree{Spines: 2, SpineModel: "isr9024d-m", Leaves: 4, LeafModel: "isr9024", Hosts: 14, Uplinks: 2})
}

func allPorts(r labtest.Room) (ports []*fabric.Port) {
	for target := range r.Targets() {
		if target.Port != nil {
			ports = append(ports, target.Port)
		}
	}
	return ports
}

// spoil does one kind of harm behind the SM's back.
func spoil(r labtest.Room, random *rand.Rand) {
	ports := slices.DeleteFunc(allPorts(r), func(p *fabric.Port) bool { return p.Peer() == nil })
	port := ports[random.IntN(len(ports))]
	host := r.Hosts()[random.IntN(len(r.Hosts()))].Chip().Node().Port(1)
	switch node := port.Node(); random.IntN(12) {
	case 0:
		port.Restart(mad.PhysDisabled)
	case 1:
		port.SetEnforcement(random.IntN(2) == 0, random.IntN(2) == 0)
		port.SetPKey(0, 0x8005)
	case 2:
		host.SetPKey(0, mad.DefaultPKey&^mad.FullMember)
	case 3:
		host.SetAddress(port.EndPort().LID(), uint8(random.IntN(2)))
	case 4:
		port.Enter(mad.PortArmed - mad.PortState(random.IntN(2)))
	default:
		if !node.IsSwitch() {
			node = port.Peer().Node()
		}
		choices := []uint8{0, mad.NoRoute, 24}
		for out := range node.Ports {
			if out.Peer() != nil {
				choices = append(choices, out.Number())
			}
		}
		block := slices.Clone(node.LinearBlock(0))
		for range 4 {
			block[random.IntN(22)] = choices[random.IntN(len(choices))]
		}
		node.SetLinearBlock(0, block)
	}
}

func portAndKey(host *lab.Host) (*fabric.Port, mad.PKey) {
	port := host.Chip().Node().Port(1)
	if port.State() != mad.PortActive {
		return nil, 0
	}
	if index := port.MatchPKey(mad.DefaultPKey); index >= 0 {
		return port, port.PKey(index)
	}
	return port, 0
}

// walk says where and why the packet of one pair stops.
func walk(from, to *lab.Host) (*fabric.Port, fabric.Stop) {
	source, key := portAndKey(from)
	target, targetKey := portAndKey(to)
	if key == 0 {
		return source, fabric.WrongPartition
	}
	switch end := source.Walk(fabric.Header{DLID: target.LID(), PKey: key}, func(*fabric.Port) {}); {
	case end.Stop == fabric.NoRoute || end.Stop == fabric.Looping:
		return end.Port.EndPort(), end.Stop
	case end.Stop != fabric.Arrived || end.Port == target && targetKey.Admits(key):
		return end.Port, end.Stop
	case end.Port != target:
		return end.Port, "another port has the same LID"
	case targetKey == 0:
		return end.Port, fabric.WrongPartition
	default:
		return end.Port, "both ports are limited members of the partition"
	}
}

func breaksPairByPair(r labtest.Room) (breaks []traffic.Break, unreachable int) {
	breaks = []traffic.Break{}
	for _, to := range r.Hosts() {
		var own []traffic.Break
		for _, from := range r.Hosts() {
			if from == to {
				continue
			}
			if !from.Active() || !to.Active() {
				unreachable++
			} else if port, why := walk(from, to); why != fabric.Arrived {
				unreachable++
				found := traffic.Break{At: r.NameOfPort(port), Reason: string(why)}
				index := slices.IndexFunc(own, func(b traffic.Break) bool { return b.At == found.At && b.Reason == found.Reason })
				if index < 0 {
					index, own = len(own), append(own, found)
				}
				own[index].From = append(own[index].From, from.Name)
			}
		}
		for _, found := range own {
			index := slices.IndexFunc(breaks, func(b traffic.Break) bool {
				return b.At == found.At && b.Reason == found.Reason && slices.Equal(b.From, found.From)
			})
			if index < 0 {
				index, breaks = len(breaks), append(breaks, found)
			}
			breaks[index].To = append(breaks[index].To, to.Name)
		}
	}
	return breaks, unreachable
}

func TestReachFindsWhatAWalkForEachPairFinds(t *testing.T) {
	reasons := map[string]bool{}
	for seed := range uint64(30) {
		r, random := smallTree(t), rand.New(rand.NewPCG(seed, 1))
		for step := range 15 {
			spoil(r, random)
			want, unreachable := breaksPairByPair(r)
			got, err := r.Reach(nil, nil, 0)
			counted := observe.Look(r.Lab).UnreachablePairs()
			if err != nil || got.Pairs != 14*13 || got.Unreachable != unreachable || counted != unreachable || !reflect.DeepEqual(got.Breaks, want) {
				t.Fatalf("seed %d, step %d: got %+v and a count of %d (%v), want %d and %+v", seed, step, got, counted, err, unreachable, want)
			}
			for _, found := range want {
				reasons[found.Reason] = true
			}
		}
	}
	if len(reasons) != 7 {
		t.Errorf("of the 7 reasons only these came up: %v", reasons)
	}
}

func TestAReachCheckKeepsToItsInstantWhileTheLabGoesOn(t *testing.T) {
	r := smallTree(t)
	check, err := r.PlanReach(nil, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	lose := func(leaf string) { r.Target(leaf + "/1").Port.Node().TableLoss(func() {}).Begin() }
	lose("leaf1")
	done := make(chan error)
	go func() { done <- check.Run(context.Background()) }()
	lose("leaf2")
	r.Clock.RunFor(time.Minute)
	if err := <-done; err != nil || !check.NamePlaces() || check.Result().Unreachable != 0 {
		t.Errorf("got %+v, %v", check.Result(), err)
	}
}

func TestALargeCheckCountsWhatItCannotList(t *testing.T) {
	r := tree(t, spec.FatTree{Spines: 3, SpineModel: "isr9288", Leaves: 210, LeafModel: "isr9024", Hosts: 4001})
	// No host is in this partition, so each pair fails at its own sender.
	got, err := r.Reach(nil, nil, 0x8123)
	listed := 0
	for _, found := range got.Breaks {
		listed += len(found.From) * len(found.To)
	}
	if err != nil || got.Unreachable != 4001*4000 || listed+got.Unlisted != got.Unreachable || listed == 0 || listed > 1_100_000 {
		t.Errorf("%d unreachable, %d listed and %d not (%v)", got.Unreachable, listed, got.Unlisted, err)
	}
}

func start(t testing.TB, r labtest.Room, pattern string, rate float64, hosts ...string) lab.FlowStatus {
	t.Helper()
	status, err := r.StartFlow(lab.FlowSpec{Pattern: pattern, Hosts: hosts, Params: map[string]string{"rate": fmt.Sprint(rate)}})
	if err != nil {
		t.Fatal(err)
	}
	return status
}

func rates(r labtest.Room) (all []float64) {
	for _, port := range allPorts(r) {
		for counter := range mad.CounterCount {
			all = append(all, port.Rate(counter))
		}
	}
	return all
}

func wantRates(t *testing.T, when string, r labtest.Room, got, want []float64) {
	t.Helper()
	for index := range want {
		if math.Abs(got[index]-want[index]) > 1e-6*want[index]+1e-3 {
			port := allPorts(r)[index/int(mad.CounterCount)]
			t.Fatalf("%s: %v of %s moves at %g, want %g", when, mad.Counter(index%int(mad.CounterCount)), r.NameOfPort(port), got[index], want[index])
		}
	}
}

func TestAllToAllMovesTheCountersAsItsSinglePairsDo(t *testing.T) {
	for seed := range uint64(12) {
		r, random := smallTree(t), rand.New(rand.NewPCG(seed, 2))
		if _, err := r.AddFault(lab.FaultSpec{Kind: "bad-port", Target: "h2/1"}); err != nil {
			t.Fatal(err)
		}
		var pairs []string
		for _, from := range r.Hosts() {
			for _, to := range r.Hosts() {
				if from != to {
					pairs = append(pairs, from.Name, to.Name)
				}
			}
		}
		for step := range 10 {
			rate := []float64{1, 7}[step%2] // the second fills the uplinks
			bundled := start(t, r, "all-to-all", rate)
			got := rates(r)
			r.StopFlows()
			single := start(t, r, "pair", rate/13, pairs...)
			when := fmt.Sprintf("seed %d, step %d", seed, step)
			wantRates(t, when, r, got, rates(r))
			if bundled.BlockedPairs != single.BlockedPairs || math.Abs(bundled.DeliveredGbps-single.DeliveredGbps) > 1e-4 {
				t.Fatalf("%s: got %+v, want %d blocked and %g Gb/s", when, bundled, single.BlockedPairs, single.DeliveredGbps)
			}
			r.StopFlows()
			spoil(r, random)
			spoil(r, random)
		}
	}
}

func TestFlowsStartedOneByOneEndUpAsIfRoutedTogether(t *testing.T) {
	r := smallTree(t)
	for _, line := range []string{"all-to-all", "pair h1 h9", "random", "pair h1 h2 h1 h14", "all-to-all", "many-to-one"} {
		words := strings.Fields(line)
		start(t, r, words[0], 3, words[1:]...)
		got := rates(r)
		// The end of a flow has all others routed anew.
		if _, err := r.StopFlow(start(t, r, "pair", 1, "h3", "h4").ID); err != nil {
			t.Fatal(err)
		}
		wantRates(t, "after "+line, r, got, rates(r))
	}
}

func TestPathsKeptThroughTableChangesGiveExactlyTheRatesOfFreshOnes(t *testing.T) {
	for seed := range uint64(30) {
		r, random := smallTree(t), rand.New(rand.NewPCG(seed, 3))
		start(t, r, "all-to-all", []float64{1, 7}[seed%2])
		start(t, r, "random", 0.7)
		start(t, r, "all-to-all", 0.3, "h1", "h2", "h9")
		for step := range 20 {
			spoil(r, random)
			r.Clock.RunFor(11 * time.Millisecond)
			got, flows := rates(r), r.Flows()
			if _, err := r.StopFlow(start(t, r, "pair", 1, "h3", "h4").ID); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, rates(r)) || !reflect.DeepEqual(flows, r.Flows()) {
				t.Fatalf("seed %d, step %d: got %+v, want %+v, or the counters' rates differ", seed, step, flows, r.Flows())
			}
		}
	}
}

func TestTheLimitOnPairsCountsPairs(t *testing.T) {
	r := tree(t, spec.FatTree{Spines: 1, SpineModel: "isr9288", Leaves: 50, LeafModel: "isr9024", Hosts: 1000})
	start(t, r, "all-to-all", 1)
	start(t, r, "pair", 1, slices.Repeat([]string{"h1", "h2"}, 1000)...)
	_, err := r.StartFlow(lab.FlowSpec{Pattern: "many-to-one"})
	if err == nil || !strings.Contains(err.Error(), "1000999 pairs") {
		t.Errorf("got %v", err)
	}
}

var (
	hosts3456  = spec.FatTree{Spines: 12, SpineModel: "isr9288", Leaves: 288, LeafModel: "isr9024", Hosts: 3456}
	hosts12960 = spec.FatTree{Spines: 9, SpineModel: "isr9288", Leaves: 648, LeafModel: "isr9024", Hosts: 12960}
)

// underTraffic times work without traffic, with a flow among all hosts, and with the largest all-to-all.
func underTraffic(b *testing.B, r labtest.Room, work func()) {
	var thousand []string
	for index := range 1000 {
		thousand = append(thousand, r.Hosts()[index*len(r.Hosts())/1000].Name)
	}
	for _, wanted := range []lab.FlowSpec{{}, {Pattern: "random"}, {Pattern: "all-to-all", Hosts: thousand}} {
		b.Run(cmp.Or(wanted.Pattern, "none"), func(b *testing.B) {
			r.StopFlows()
			if wanted.Pattern != "" {
				start(b, r, wanted.Pattern, 1, wanted.Hosts...)
			}
			for b.Loop() {
				work()
			}
		})
	}
}

func BenchmarkABoardPulledAndPutBackAt12960Hosts(b *testing.B) {
	r := tree(b, hosts12960)
	underTraffic(b, r, func() {
		for _, action := range []lab.Action{lab.Pull{Target: "sw2/fabric2"}, lab.Insert{Target: "sw2/fabric2"}} {
			if _, err := r.Do("", action); err != nil {
				b.Fatal(err)
			}
			r.Clock.RunFor(20 * time.Second)
		}
	})
}

func BenchmarkAMinuteOfAFlappingHostAt3456Hosts(b *testing.B) {
	r := tree(b, hosts3456)
	if _, err := r.AddFault(lab.FaultSpec{Kind: "flapping-link", Target: "h4/1"}); err != nil {
		b.Fatal(err)
	}
	underTraffic(b, r, func() { r.Clock.RunFor(time.Minute) })
}

func BenchmarkReachOf12960Hosts(b *testing.B) {
	r := tree(b, hosts12960)
	b.Run("on the model's goroutine", func(b *testing.B) {
		for b.Loop() {
			if _, err := r.PlanReach(nil, nil, 0); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("all", func(b *testing.B) {
		for b.Loop() {
			if got, err := r.Reach(nil, nil, 0); err != nil || got.Unreachable > 0 {
				b.Fatal(got.Unreachable, err)
			}
		}
	})
}

func BenchmarkFiveMinutesOfTrafficWithAFlappingLink(b *testing.B) {
	r := labtest.Preset(b, "fabric-721", lab.Options{})
	start(b, r, "all-to-all", 1)
	if _, err := r.AddFault(lab.FaultSpec{Kind: "flapping-link", Target: "sw1/line1/1"}); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r.Clock.RunFor(5 * time.Minute)
	}
}

func Benchmark4096FlowsOneByOne(b *testing.B) {
	r := labtest.Preset(b, "isr9288", lab.Options{})
	for b.Loop() {
		for flow := range 4096 {
			start(b, r, "pair", 1, r.Hosts()[flow%288].Name, r.Hosts()[(flow+1+flow/288*19)%288].Name)
		}
		r.StopFlows()
	}
}

func Benchmark4096FlowsThatEndTogether(b *testing.B) {
	r := labtest.Preset(b, "isr9288", lab.Options{})
	for b.Loop() {
		b.StopTimer()
		for flow := range 4096 {
			hosts := []string{r.Hosts()[flow%288].Name, r.Hosts()[(flow+1+flow/288*19)%288].Name}
			if _, err := r.StartFlow(lab.FlowSpec{Pattern: "pair", Hosts: hosts, Params: map[string]string{"for": "1s"}}); err != nil {
				b.Fatal(err)
			}
		}
		b.StartTimer()
		r.Clock.RunFor(time.Second)
	}
}
