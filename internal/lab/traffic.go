package lab

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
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

// The patterns of a flow.
const (
	// pairTraffic goes from the first host to the second, from the third to the fourth, and so on.
	pairTraffic = "pair"
	// allToAllTraffic goes from each host to every other.
	allToAllTraffic = "all-to-all"
	// randomTraffic goes from each host to one other, so that each also receives from one.
	randomTraffic = "random"
	// manyToOneTraffic goes from all hosts to the last.
	manyToOneTraffic = "many-to-one"
)

// FlowPatterns lists the patterns.
func FlowPatterns() []string {
	return []string{pairTraffic, allToAllTraffic, randomTraffic, manyToOneTraffic}
}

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

type flowSettings struct {
	gbps        float64
	packetBytes int
	partition   mad.PKey
	lasts       time.Duration
	draw        int
}

var flowSettingList = []setting[flowSettings]{
	newSetting("rate", "1", "what each sending host offers, in Gb/s, or max",
		func(s *flowSettings) *float64 { return &s.gbps }, parseGbps),
	newSetting("size", "2048", "bytes in a packet, with its headers",
		func(s *flowSettings) *int { return &s.packetBytes }, wholeWithin(32, 4222)),
	newSetting("pkey", "", "the partition; usually the default one",
		func(s *flowSettings) *mad.PKey { return &s.partition }, ParsePartition),
	newSetting("for", "", "stop after this time",
		func(s *flowSettings) *time.Duration { return &s.lasts }, spanFrom(time.Millisecond)),
	newSetting("draw", "", "for random: another number pairs the hosts differently",
		func(s *flowSettings) *int { return &s.draw }, wholeWithin(0, math.MaxInt32)),
}

// FlowParams describes the settings of a flow.
func FlowParams() []Param { return describeSettings(flowSettingList) }

func parseGbps(text string) (float64, error) {
	if strings.EqualFold(text, "max") {
		return math.Inf(1), nil
	}
	gbps, err := numberWithin(1e-6, 10000)(text)
	if err != nil {
		err = fmt.Errorf("%w, in Gb/s, or max", err)
	}
	return gbps, err
}

// ParsePartition reads a P_Key. Its membership bit does not matter.
func ParsePartition(text string) (mad.PKey, error) {
	key, err := strconv.ParseUint(text, 0, 16)
	if err != nil || mad.PKey(key)&^mad.FullMember == 0 {
		return 0, errors.New("give a P_Key such as 0x8001")
	}
	return mad.PKey(key), nil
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

// hostsNamed finds hosts by name. No names means all.
func (l *Lab) hostsNamed(names []string) ([]*Host, error) {
	if len(names) == 0 {
		return l.hosts, nil
	}
	hosts := make([]*Host, len(names))
	for i, name := range names {
		target, err := l.Resolve(name, HostItem)
		if err != nil {
			return nil, err
		}
		hosts[i] = target.Host
	}
	return hosts, nil
}

func distinct(hosts []*Host) []*Host {
	seen := map[*Host]bool{}
	return slices.DeleteFunc(slices.Clone(hosts), func(host *Host) bool {
		again := seen[host]
		seen[host] = true
		return again
	})
}

func (l *Lab) pairUp(pattern string, count int32, draw int) (pairs [][2]int32) {
	switch pattern {
	case pairTraffic:
		for from := int32(0); from < count; from += 2 {
			pairs = append(pairs, [2]int32{from, from + 1})
		}
	case manyToOneTraffic:
		for from := range count - 1 {
			pairs = append(pairs, [2]int32{from, count - 1})
		}
	case randomTraffic:
		ring := l.Clock.Rand("traffic " + strconv.Itoa(draw)).Perm(int(count))
		for i, from := range ring {
			pairs = append(pairs, [2]int32{int32(from), int32(ring[(i+1)%len(ring)])})
		}
	default:
		for from := range count {
			for to := range count {
				if from != to {
					pairs = append(pairs, [2]int32{from, to})
				}
			}
		}
	}
	return pairs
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

// FlowSpecs returns what brings the flows back in a saved lab, with the time that they have left.
func (l *Lab) FlowSpecs() []FlowSpec {
	var specs []FlowSpec
	for _, f := range l.traffic.flows {
		status := f.describe()
		if f.timer.Pending() {
			status.Params["for"] = timeLeft(l.Clock.Now(), f.ends)
		}
		specs = append(specs, FlowSpec{Pattern: status.Pattern, Hosts: status.Hosts, Params: status.Params})
	}
	return specs
}
