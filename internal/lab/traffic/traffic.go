// Package traffic carries steady flows between a room's hosts, and finds which hosts can reach which.
package traffic

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	// maxFlows is how many flows a lab can have at once.
	maxFlows = 4096
	// maxStreams is how many pairs of hosts all flows together can have.
	maxStreams = 1_000_000
	// rerouteLag gathers the many table writes of a sweep into few recalculations.
	rerouteLag = 10 * time.Millisecond
)

// FlowStatus describes a flow as it runs. Rates are sums over its pairs.
type FlowStatus struct {
	ID      int    `json:"id"`
	Pattern string `json:"pattern"`
	// Hosts is empty for all of them.
	Hosts  []string          `json:"hosts"`
	Params map[string]string `json:"params"`
	Pairs  int               `json:"pairs"`
	// BlockedPairs counts those of which nothing arrives.
	BlockedPairs  int     `json:"blocked_pairs"`
	SentGbps      float64 `json:"sent_gbps"`
	DeliveredGbps float64 `json:"delivered_gbps"`
}

type flow struct {
	status   FlowStatus
	settings flowSettings
	hosts    []*room.Host
	// pairs are indexes of hosts: the sender's, then the receiver's. All-to-all lists none.
	pairs [][2]int32
	ports []dataEnd
	// lids are the hosts' last known addresses, to which senders keep sending.
	lids  []mad.LID
	timer *sim.Timer
	ends  sim.Time
}

// Traffic is the flows of one room.
type Traffic struct {
	room   *room.Room
	flows  []*flow
	lastID int
	review *sim.Timer
	load   load
	// routed says that load has the paths of all flows, and that nothing has changed since but the tables in load.rewritten.
	routed bool
}

type portCounter struct {
	port    *fabric.Port
	counter mad.Counter
}

// New has the flows that a room was specified with start when it has booted.
func New(r *room.Room) (*Traffic, error) {
	t, wanted := idle(r), r.Origin()
	for _, flowSpec := range wanted.Traffic {
		f, err := t.newFlow(flowSpec)
		if err != nil {
			return nil, wanted.Locate(flowSpec.Line, err)
		}
		t.room.AfterBoot(func() {
			t.beginFlow(f)
			t.review.Start(sim.Work, 0)
		})
	}
	return t, nil
}

func idle(r *room.Room) *Traffic {
	t := &Traffic{room: r}
	t.review = t.room.Clock.NewTimer(t.followChanges)
	t.room.Fabric().Rerouted.Watch(func(rewritten *fabric.Node) {
		t.routed = t.routed && rewritten != nil && len(t.flows) > 0
		if t.routed {
			t.load.rewritten[rewritten] = true
		}
		if len(t.flows) > 0 && !t.review.Pending() && t.room.Booted() {
			t.review.Start(sim.Work, rerouteLag)
		}
	})
	return t
}

// StartFlow starts traffic, or refuses it and changes nothing.
func (t *Traffic) StartFlow(wanted spec.Flow) (FlowStatus, error) {
	f, err := t.newFlow(wanted)
	if err != nil {
		return FlowStatus{}, err
	}
	t.beginFlow(f)
	t.carryNewFlow(f)
	return f.describe(), nil
}

func (t *Traffic) newFlow(wanted spec.Flow) (*flow, error) {
	hosts, err := t.room.HostsNamed(wanted.Hosts)
	if err != nil {
		return nil, err
	}
	return t.newFlowAmong(hosts, wanted)
}

func (t *Traffic) newFlowAmong(hosts []*room.Host, wanted spec.Flow) (*flow, error) {
	pattern := strings.ToLower(wanted.Pattern)
	if !slices.Contains(FlowPatterns(), pattern) {
		return nil, fmt.Errorf("there is no traffic pattern %.40q; use %s", wanted.Pattern, suggest.Or(FlowPatterns()))
	}
	f := &flow{hosts: hosts, status: FlowStatus{Pattern: pattern, Hosts: []string{}}}
	var err error
	f.status.Params, err = param.Read("a flow", f.settings.list(), wanted.Params)
	if err != nil {
		return nil, err
	}
	if _, drawn := wanted.Params["draw"]; drawn && pattern != randomTraffic {
		return nil, param.Invalid(fmt.Errorf("draw is only for random traffic; leave it out of %s", pattern))
	}
	for _, host := range f.hosts[:len(wanted.Hosts)] {
		f.status.Hosts = append(f.status.Hosts, host.Name)
	}
	count := len(f.hosts)
	f.status.Pairs = countPairs(pattern, count)
	streams := f.status.Pairs
	for _, other := range t.flows {
		streams += other.status.Pairs
	}
	switch {
	case pattern == pairTraffic && (len(wanted.Hosts) == 0 || count%2 != 0):
		return nil, param.Invalid(errors.New("pair traffic takes hosts in twos: a sender, then its receiver"))
	case count < 2:
		return nil, errors.New("traffic needs two hosts at least")
	case pattern != pairTraffic && len(room.Distinct(f.hosts)) < count:
		return nil, param.Invalid(errors.New("a host is named twice"))
	case len(t.flows) >= maxFlows:
		return nil, fmt.Errorf("a lab can have %d flows at most; stop some first", maxFlows)
	case streams > maxStreams:
		return nil, fmt.Errorf("that makes %d pairs of hosts, and a lab carries %d at most; name fewer hosts, or use random", streams, maxStreams)
	}
	f.pairs, f.lids, f.ports = t.pairUp(pattern, int32(count), f.settings.draw), make([]mad.LID, count), make([]dataEnd, count)
	for _, pair := range f.pairs {
		if host := f.hosts[pair[0]]; host == f.hosts[pair[1]] {
			return nil, param.Invalid(fmt.Errorf("%s cannot send to itself", host.Name))
		}
	}
	t.lastID++
	f.status.ID = t.lastID
	f.timer = t.room.Clock.NewTimer(func() { t.endFlow(f) })
	t.flows = append(t.flows, f)
	return f, nil
}

func (t *Traffic) beginFlow(f *flow) {
	if !slices.Contains(t.flows, f) {
		return // stopped during the boot
	}
	if f.settings.lasts > 0 {
		f.ends = t.room.Clock.Now().Add(f.settings.lasts)
		f.timer.Start(sim.Background, f.settings.lasts)
	}
	t.noteFlow(f, "began")
}

// endFlow leaves the rates to the review, so that flows that end together cost one calculation.
func (t *Traffic) endFlow(f *flow) {
	t.noteFlow(f, "ended: its time is up")
	t.flows = slices.DeleteFunc(t.flows, func(other *flow) bool { return other == f })
	t.routed = false
	t.review.Start(sim.Work, 0)
}

func (t *Traffic) noteFlow(f *flow, text string) {
	t.room.Record(event.Info, event.Action, "traffic", fmt.Sprintf("flow %d (%s) %s", f.status.ID, f.status.Pattern, text))
}

func (f *flow) describe() FlowStatus {
	status := f.status
	status.Hosts, status.Params = slices.Clone(status.Hosts), maps.Clone(status.Params)
	// Sums of many shares carry rounding errors that mean nothing.
	status.SentGbps, status.DeliveredGbps = math.Round(status.SentGbps*1e6)/1e6, math.Round(status.DeliveredGbps*1e6)/1e6
	return status
}

// Flows lists the running flows, oldest first.
func (t *Traffic) Flows() []FlowStatus {
	list := []FlowStatus{}
	for _, f := range t.flows {
		list = append(list, f.describe())
	}
	return list
}

// StopFlow stops one flow, and returns what it was.
func (t *Traffic) StopFlow(id int) (FlowStatus, error) {
	stopped := t.stopFlows(func(f *flow) bool { return f.status.ID == id })
	if len(stopped) == 0 {
		return FlowStatus{}, fmt.Errorf("there is no flow %d; `traffic list` shows those there are", id)
	}
	return stopped[0], nil
}

// StopFlows stops all traffic, and returns what there was.
func (t *Traffic) StopFlows() []FlowStatus {
	return t.stopFlows(func(*flow) bool { return true })
}

func (t *Traffic) stopFlows(chosen func(*flow) bool) []FlowStatus {
	stopped := []FlowStatus{}
	for _, f := range t.flows {
		if chosen(f) {
			f.timer.Stop()
			t.noteFlow(f, "stopped")
			stopped = append(stopped, f.describe())
		}
	}
	if len(stopped) > 0 {
		t.flows = slices.DeleteFunc(t.flows, chosen)
		t.carryTraffic()
	}
	return stopped
}

// FlowSpecs returns what brings the flows back in a saved lab, with the time that they have left.
func (t *Traffic) FlowSpecs() []spec.Flow {
	var specs []spec.Flow
	for _, f := range t.flows {
		status := f.describe()
		if f.timer.Pending() {
			status.Params["for"] = param.TimeLeft(t.room.Clock.Now(), f.ends)
		}
		specs = append(specs, spec.Flow{Pattern: status.Pattern, Hosts: status.Hosts, Params: status.Params})
	}
	return specs
}
