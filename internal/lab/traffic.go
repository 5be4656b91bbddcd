package lab

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/suggest"
)

const (
	// mostFlows is how many flows a lab can have at once.
	mostFlows = 4096
	// mostStreams is how many pairs of hosts all flows together can have.
	mostStreams = 1_000_000
	// rerouteLag gathers the many table writes of a sweep into few recalculations.
	rerouteLag = 10 * time.Millisecond
)

// FlowSpec asks for steady traffic among hosts.
type FlowSpec struct {
	Line    int
	Pattern string
	// Hosts is empty for all of them.
	Hosts  []string
	Params map[string]string
}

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
	hosts    []*Host
	// pairs are indexes of hosts: the sender's, then the receiver's.
	pairs [][2]int32
	// lids are the hosts' last known addresses, to which senders keep sending.
	lids  []mad.LID
	timer *sim.Timer
	ends  sim.Time
}

type trafficState struct {
	flows  []*flow
	lastID int
	review *sim.Timer
	// moved has the counters that traffic is moving.
	moved map[portCounter]float64
}

type portCounter struct {
	port    *fabric.Port
	counter mad.Counter
}

// startTraffic starts a Spec's flows when the lab has booted.
func (l *Lab) startTraffic(spec *Spec) error {
	l.traffic.review = l.Clock.NewTimer(l.carryTraffic)
	l.fabric.Rerouted.Watch(func(struct{}) {
		if len(l.traffic.moved)+len(l.traffic.flows) > 0 && !l.traffic.review.Pending() && l.booted() {
			l.traffic.review.Start(sim.Work, rerouteLag)
		}
	})
	for _, flowSpec := range spec.Traffic {
		f, err := l.newFlow(flowSpec)
		if err != nil {
			return spec.Locate(flowSpec.Line, err)
		}
		l.afterBoot(func() {
			l.beginFlow(f)
			l.traffic.review.Start(sim.Work, 0)
		})
	}
	return nil
}

// StartFlow starts traffic, or refuses it and changes nothing.
func (l *Lab) StartFlow(spec FlowSpec) (FlowStatus, error) {
	f, err := l.newFlow(spec)
	if err != nil {
		return FlowStatus{}, err
	}
	l.beginFlow(f)
	l.carryTraffic()
	return f.describe(), nil
}

func (l *Lab) newFlow(spec FlowSpec) (*flow, error) {
	pattern := strings.ToLower(spec.Pattern)
	if !slices.Contains(FlowPatterns(), pattern) {
		return nil, fmt.Errorf("there is no traffic pattern %.40q; use %s", spec.Pattern, suggest.Or(FlowPatterns()))
	}
	f := &flow{status: FlowStatus{Pattern: pattern, Hosts: []string{}}}
	var err error
	if f.settings, f.status.Params, err = readSettings("a flow", flowSettingList, spec.Params); err != nil {
		return nil, err
	}
	if _, drawn := spec.Params["draw"]; drawn && pattern != randomTraffic {
		return nil, &SettingError{fmt.Errorf("draw is only for random traffic; leave it out of %s", pattern)}
	}
	if f.hosts, err = l.hostsNamed(spec.Hosts); err != nil {
		return nil, err
	}
	for _, host := range f.hosts[:len(spec.Hosts)] {
		f.status.Hosts = append(f.status.Hosts, host.Name)
	}
	count, streams := len(f.hosts), len(f.hosts)
	if pattern == allToAllTraffic {
		streams *= count - 1
	}
	for _, other := range l.traffic.flows {
		streams += len(other.pairs)
	}
	switch {
	case pattern == pairTraffic && (len(spec.Hosts) == 0 || count%2 != 0):
		return nil, &SettingError{errors.New("pair traffic takes hosts in twos: a sender, then its receiver")}
	case count < 2:
		return nil, errors.New("traffic needs two hosts at least")
	case pattern != pairTraffic && len(distinct(f.hosts)) < count:
		return nil, &SettingError{errors.New("a host is named twice")}
	case len(l.traffic.flows) >= mostFlows:
		return nil, fmt.Errorf("a lab can have %d flows at most; stop some first", mostFlows)
	case streams > mostStreams:
		return nil, fmt.Errorf("that makes %d pairs of hosts, and a lab carries %d at most; name fewer hosts, or use random", streams, mostStreams)
	}
	f.pairs, f.lids = l.pairUp(pattern, int32(count), f.settings.draw), make([]mad.LID, count)
	for _, pair := range f.pairs {
		if host := f.hosts[pair[0]]; host == f.hosts[pair[1]] {
			return nil, &SettingError{fmt.Errorf("%s cannot send to itself", host.Name)}
		}
	}
	l.traffic.lastID++
	f.status.ID, f.status.Pairs = l.traffic.lastID, len(f.pairs)
	f.timer = l.Clock.NewTimer(func() { l.stopFlows("ended: its time is up", func(other *flow) bool { return other == f }) })
	l.traffic.flows = append(l.traffic.flows, f)
	return f, nil
}

func (l *Lab) beginFlow(f *flow) {
	if !slices.Contains(l.traffic.flows, f) {
		return // stopped during the boot
	}
	if f.settings.lasts > 0 {
		f.ends = l.Clock.Now().Add(f.settings.lasts)
		f.timer.Start(sim.Background, f.settings.lasts)
	}
	l.noteFlow(f, "began")
}

func (l *Lab) noteFlow(f *flow, text string) {
	l.record(event.Info, event.Action, "traffic", fmt.Sprintf("flow %d (%s) %s", f.status.ID, f.status.Pattern, text))
}

func (f *flow) describe() FlowStatus {
	status := f.status
	status.Hosts, status.Params = slices.Clone(status.Hosts), maps.Clone(status.Params)
	// Sums of many shares carry rounding errors that mean nothing.
	status.SentGbps, status.DeliveredGbps = math.Round(status.SentGbps*1e6)/1e6, math.Round(status.DeliveredGbps*1e6)/1e6
	return status
}

// Flows lists the running flows, oldest first.
func (l *Lab) Flows() []FlowStatus {
	list := []FlowStatus{}
	for _, f := range l.traffic.flows {
		list = append(list, f.describe())
	}
	return list
}

// StopFlow stops one flow, and returns what it was.
func (l *Lab) StopFlow(id int) (FlowStatus, error) {
	stopped := l.stopFlows("stopped", func(f *flow) bool { return f.status.ID == id })
	if len(stopped) == 0 {
		return FlowStatus{}, fmt.Errorf("there is no flow %d; `traffic list` shows those there are", id)
	}
	return stopped[0], nil
}

// StopFlows stops all traffic, and returns what there was.
func (l *Lab) StopFlows() []FlowStatus {
	return l.stopFlows("stopped", func(*flow) bool { return true })
}

func (l *Lab) stopFlows(text string, chosen func(*flow) bool) []FlowStatus {
	stopped := []FlowStatus{}
	for _, f := range l.traffic.flows {
		if chosen(f) {
			f.timer.Stop()
			l.noteFlow(f, text)
			stopped = append(stopped, f.describe())
		}
	}
	if len(stopped) > 0 {
		l.traffic.flows = slices.DeleteFunc(l.traffic.flows, chosen)
		l.carryTraffic()
	}
	return stopped
}
