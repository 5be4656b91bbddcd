package lab_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab/param"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/lab/traffic"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// A 4X DDR link carries 16 Gb/s, and 1 Gb/s is this many of the counters' words a second.
const (
	linkGbps     = 16.0
	wordsPerGbit = 1e9 / 32
)

func flowSpec(line string) lab.FlowSpec {
	words, params := wordsAndParams(line)
	return lab.FlowSpec{Pattern: words[0], Hosts: words[1:], Params: params}
}

func (r faultRoom) flow(line string) lab.FlowStatus {
	r.t.Helper()
	status, err := r.StartFlow(flowSpec(line))
	if err != nil {
		r.t.Fatal(err)
	}
	return status
}

func (r faultRoom) reach(from, to []string) lab.Reachability {
	r.t.Helper()
	result, err := r.Reach(from, to, 0)
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

// busy returns the ports that send traffic.
func (r faultRoom) busy() (names []string) {
	for target := range r.Targets() {
		if target.Port != nil && target.Port.Rate(mad.XmitData) > 0 {
			names = append(names, target.Name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func (r faultRoom) path(from, to string) []string {
	return r.reach([]string{from}, []string{to}).Path
}

func TestAFlowMovesTheCountersOfItsPathAndNoOthers(t *testing.T) {
	r := newFaultRoom(t)
	r.flow("pair h1 h96 rate=2 size=1000 for=10s")
	path := r.path("h1", "h96")
	expect(r.t, "the ends of the path", []string{path[0], path[3]}, []string{"h1/1", "sw1/line4/24"})
	expect(r.t, "busy ports", r.busy(), slices.Sorted(slices.Values(path)))
	port := r.Target("h96/1").Port
	words, packets := port.Total(mad.RcvData), port.Total(mad.RcvPackets)
	r.Clock.RunFor(time.Minute)
	// Management packets add a little.
	expect(r.t, "gigabits received", math.Round(float64(port.Total(mad.RcvData)-words)/wordsPerGbit), 20.0)
	expect(r.t, "thousands of packets", (port.Total(mad.RcvPackets)-packets)/1000, uint64(2500))
	expect(r.t, "flows and busy ports afterwards", len(r.Flows())+len(r.busy()), 0)
}

func TestTrafficFollowsTheNewTablesAfterAFailure(t *testing.T) {
	r := newFaultRoom(t)
	r.flow("pair h1 h96")
	spine, _, _ := strings.Cut(r.path("h1", "h96")[2], "/chip")
	r.Must(r.Pull(spine))
	r.Clock.RunFor(20 * time.Millisecond)
	expect(r.t, "blocked before the sweep", r.Flows()[0].BlockedPairs, 1)
	r.pass(time.Minute)
	expect(r.t, "delivered after the sweep", r.Flows()[0].DeliveredGbps, 1.0)
	expect(r.t, "busy ports", r.busy(), slices.Sorted(slices.Values(r.path("h1", "h96"))))
	expect(r.t, "some was discarded", r.discards("sw1/line1/chip1") > 0, true)
}

func (r faultRoom) discards(chip string) (sum uint64) {
	for port := range r.Target(chip).Chip.Node().Ports {
		sum += port.Total(mad.XmitDiscards)
	}
	return sum
}

func TestADeadEndDiscardsTrafficAndReachNamesIt(t *testing.T) {
	r := newFaultRoom(t)
	expect(r.t, "unreachable at first", r.reach(nil, nil).Unreachable, 0)
	r.Must(r.Power("h50", lab.PowerOff))
	r.Settle()
	r.flow("pair h1 h96 size=1000")
	r.add("lost-table sw1/line4/chip2")
	r.Settle()
	flow := r.Flows()[0]
	expect(r.t, "sent and delivered", []float64{flow.SentGbps, flow.DeliveredGbps}, []float64{1, 0})
	expect(r.t, "discarded a second", r.Target(r.path("h1", "h96")[2]).Port.Peer().Rate(mad.RcvSwitchRelayErrors), 125000.0)

	result := r.reach(nil, nil)
	expect(r.t, "pairs", result.Pairs, 96*95)
	// Only the pairs among the 83 hosts that are neither off nor on that chip are left.
	expect(r.t, "unreachable", result.Unreachable, 96*95-83*82)
	expect(r.t, "down", result.Down, []traffic.DownHost{{Host: "h50", Reason: "its adapter is not running"}})
	listed := 2 * 95
	for _, found := range result.Breaks {
		expect(r.t, "the place", found.At, "sw1/line4/chip2")
		listed += len(found.From) * len(found.To)
	}
	expect(r.t, "pairs accounted for", listed, result.Unreachable)
}

func TestLinksLimitTrafficAndAreSharedFairly(t *testing.T) {
	r := newFaultRoom(t)
	r.add("dead-lanes h1")
	r.Settle()
	r.flow("pair h1 h3 rate=max")
	expect(r.t, "over a 1X link", r.Flows()[0].DeliveredGbps, linkGbps/4)
	r.flow("pair h2 h4 rate=max")
	r.flow("many-to-one h5 h6 h19 h4 rate=max")
	flows := r.Flows()
	expect(r.t, "one and three of four senders", []float64{flows[1].DeliveredGbps, flows[2].DeliveredGbps}, []float64{4, 12})
	expect(r.t, "a sender waits", r.Target("h2/1").Port.Rate(mad.XmitWait) > 0, true)

	r.StopFlows()
	r.flow("all-to-all rate=max")
	r.flow("random rate=max")
	for target := range r.Targets() {
		if port := target.Port; port != nil && port.Rate(mad.XmitData) > port.Speed().DataGbps(port.Width())*wordsPerGbit+1 {
			t.Errorf("%s sends %g words a second", target.Name, port.Rate(mad.XmitData))
		}
	}
}

func TestSwitchesPassOnAllThatTheyReceive(t *testing.T) {
	r := newFaultRoom(t, func(spec *lab.Spec) { spec.Traffic = []lab.FlowSpec{flowSpec("all-to-all"), flowSpec("random rate=2")} })
	expect(r.t, "delivered", r.Flows()[0].DeliveredGbps+r.Flows()[1].DeliveredGbps, 3*96.0)
	for target := range r.Targets("chip") {
		var balance float64
		for port := range target.Chip.Node().Ports {
			balance += port.Rate(mad.RcvData) - port.Rate(mad.XmitData)
		}
		expect(r.t, "words kept by "+target.Name, math.Abs(balance) < 1, true)
	}
}

func TestTrafficStaysWithinItsPartition(t *testing.T) {
	r := newFaultRoom(t)
	r.Target("h1/1").Port.SetPKey(1, 0x8005)
	r.Target("h2/1").Port.SetPKey(1, 0x0005)
	r.Target("h3/1").Port.SetPKey(1, 0x0005)
	for _, label := range []string{"1", "2", "3", "4"} {
		r.Target("sw1/line1/"+label).Port.SetEnforcement(false, false)
	}
	for pair, blocked := range map[string]int{"h1 h2": 0, "h2 h1": 0, "h2 h3": 1, "h1 h4": 1, "h4 h1": 1} {
		expect(r.t, "blocked from "+pair, r.flow("pair pkey=0x8005 "+pair).BlockedPairs, blocked)
	}
}

func TestBadFlowsAreRefused(t *testing.T) {
	r := newFaultRoom(t)
	for line, want := range map[string]string{
		"pair h1": "in twos", "pair h1 h1": "itself", "random h1": "two hosts", "all-to-all h1 h2 H1": "twice",
		"pair h1 h900": "no host", "ring": "no traffic pattern", "random rate=0": "Gb/s", "random pkey=0": "P_Key",
		"pair h1 h2 draw=3": "only for random",
	} {
		if _, err := r.StartFlow(flowSpec(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	for _, line := range []string{"pair h1", "pair h1 h1", "all-to-all h1 h2 H1"} {
		_, err := r.StartFlow(flowSpec(line))
		_, never := errors.AsType[*param.SettingError](err)
		expect(r.t, line+" is never right", never, true)
	}
	expect(r.t, "flows", len(r.Flows()), 0)
}

func BenchmarkAllToAllOf288Hosts(b *testing.B) {
	room := labtest.Preset(b, "isr9288", lab.Options{})
	for b.Loop() {
		if _, err := room.StartFlow(flowSpec("all-to-all rate=max")); err != nil {
			b.Fatal(err)
		}
		room.StopFlows()
	}
}

func BenchmarkReachOf288Hosts(b *testing.B) {
	room := labtest.Preset(b, "isr9288", lab.Options{})
	for b.Loop() {
		if _, err := room.Reach(nil, nil, 0); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTrafficBlinksTheActivityLEDsOfItsHosts(t *testing.T) {
	r := newFaultRoom(t)
	blinking := func() (names []string) {
		for _, host := range r.Hosts() {
			for _, led := range host.LEDs() {
				if led.State == "blink" {
					names = append(names, led.Name)
				}
			}
		}
		return names
	}
	r.flow("pair h1 h96")
	expect(r.t, "with traffic", blinking(), []string{"h1/1/logical", "h96/1/logical"})
	r.StopFlows()
	expect(r.t, "without", len(blinking()), 0)
}

func TestUnreachablePairsAreCountedPastTheLimitOfOneCheck(t *testing.T) {
	spec, err := labspec.FatTree{Spines: 3, SpineModel: "isr9288", Leaves: 210, LeafModel: "isr9024", Hosts: 4001}.Spec(hwprofiles.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	room, err := lab.New(spec, lab.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer room.Clock.Close()
	if reach, err := room.Reach(nil, nil, 0); err != nil || reach.Unreachable != 4001*4000 {
		t.Errorf("before the boot, %d pairs are unreachable (%v)", reach.Unreachable, err)
	}
}
