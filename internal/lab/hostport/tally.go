package hostport

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/sma"
)

// Tally is what the programs on a host have done to the fabric.
type Tally struct {
	Total uint64 `json:"total" doc:"MADs sent, retries included"`
	// ByClass is by class, and then by method.
	ByClass map[string]map[string]uint64 `json:"by_class" doc:"The same by class, and then by method"`
	Sets    uint64                       `json:"sets"`
	Resets  uint64                       `json:"resets" doc:"Sets that cleared port counters"`
	// Cleared is by the counter's name.
	Cleared  map[string]uint64 `json:"cleared" doc:"For each counter, how many of those Sets cleared it"`
	Timeouts uint64            `json:"timeouts" doc:"Requests that got no answer; each retry counts"`
	// Registers is left out while it is empty.
	Registers map[string]uint64 `json:"registers,omitempty" doc:"Requests for each of Mellanox's access registers"`
}

// Since returns what has been added since an earlier tally.
func (t Tally) Since(earlier Tally) Tally {
	return t.combine(earlier, func(now, then uint64) uint64 { return now - min(now, then) })
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally {
	return t.combine(other, func(a, b uint64) uint64 { return a + b })
}

func (t Tally) combine(other Tally, operate func(a, b uint64) uint64) Tally {
	each := func(a, b map[string]uint64) map[string]uint64 {
		combined := map[string]uint64{}
		maps.Copy(combined, a)
		for key, count := range b {
			combined[key] = operate(a[key], count)
			if combined[key] == 0 {
				delete(combined, key)
			}
		}
		return combined
	}
	byClass := map[string]map[string]uint64{}
	maps.Copy(byClass, t.ByClass)
	for class, methods := range other.ByClass {
		byClass[class] = each(t.ByClass[class], methods)
		if len(byClass[class]) == 0 {
			delete(byClass, class)
		}
	}
	return Tally{
		Total: operate(t.Total, other.Total), ByClass: byClass, Sets: operate(t.Sets, other.Sets),
		Resets: operate(t.Resets, other.Resets), Cleared: each(t.Cleared, other.Cleared), Timeouts: operate(t.Timeouts, other.Timeouts),
		Registers: each(t.Registers, other.Registers),
	}
}

type classAndMethod struct {
	class  mad.Class
	method mad.Method
}

// counterSet has a bit for each mad.Counter.
type counterSet uint32

// meter counts for one host.
type meter struct {
	sent                     map[classAndMethod]uint64
	total, requests, answers uint64
	resets                   uint64
	cleared                  [mad.CounterCount]uint64
	// registers counts requests by the access register's ID, and queries the Sets that only read.
	registers map[uint16]uint64
	queries   uint64
	// clearing is what the Set that is under way selects. Performance agents are in the model, and answer at once.
	clearing counterSet
	cues     []*cue
}

func (p *Ports) meterOf(host *room.Host) *meter {
	if p.meters[host] == nil {
		p.meters[host] = &meter{sent: map[classAndMethod]uint64{}}
	}
	return p.meters[host]
}

func (m *meter) countSent(message mad.MAD) {
	method := message.Method()
	m.total++
	m.sent[classAndMethod{message.Class(), method}]++
	if !method.Response() && method != mad.MethodSend && method != mad.MethodTrap {
		m.requests++
	}
	if method == mad.MethodSet && !message.Changes() {
		m.queries++
	}
	if id, asks := message.RegisterID(); asks && sma.RegisterName(id) != "" {
		if m.registers == nil {
			m.registers = map[uint16]uint64{}
		}
		m.registers[id]++
	}
	m.clearing = 0
	if method == mad.MethodSet && message.Class() == mad.ClassPerformance {
		m.clearing = selected(message)
	}
	if sma.ClearsPortCounters(message) {
		m.clearing = 1<<mad.CounterCount - 1
	}
}

func selected(set mad.MAD) (counters counterSet) {
	data := set.PerformanceData()
	for counter := range mad.CounterCount {
		if set.Attribute() == mad.AttrPortCounters && mad.PortCounters(data).Selects(counter) ||
			set.Attribute() == mad.AttrPortCountersExtended && mad.PortCountersExtended(data).Selects(counter.ExtendedField()) {
			counters |= 1 << counter
		}
	}
	return counters
}

func (m *meter) countReceived(message mad.MAD) {
	if !message.Method().Response() || message.Method() == mad.MethodTrapRepress {
		return
	}
	m.answers++
	if m.clearing == 0 || !grantsClearing(message) {
		return
	}
	m.resets++
	for counter := range mad.CounterCount {
		m.cleared[counter] += uint64(m.clearing >> counter & 1)
	}
	m.clearing = 0
}

// grantsClearing reports a response of a kind that can clear counters, and without an error.
func grantsClearing(response mad.MAD) bool {
	if response.Status() != mad.StatusOK {
		return false
	}
	if register := response.RegisterRequest(); register != nil {
		return register.Status() == mad.RegisterOK
	}
	return response.Class() == mad.ClassPerformance || response.RegisterBlock() != nil
}

var (
	classNames = map[mad.Class]string{
		mad.ClassSubnet: "subnet", mad.ClassSubnetDirected: "subnet-directed", mad.ClassSA: "sa", mad.ClassPerformance: "performance",
	}
	methodNames = map[mad.Method]string{
		mad.MethodGet: "Get", mad.MethodSet: "Set", mad.MethodSend: "Send", mad.MethodTrap: "Trap", mad.MethodReport: "Report",
		mad.MethodTrapRepress: "TrapRepress", mad.MethodGetResp: "GetResp", mad.MethodReportResp: "ReportResp",
		mad.MethodGetTable: "GetTable", mad.MethodGetTraceTable: "GetTraceTable", mad.MethodGetMulti: "GetMulti", mad.MethodDelete: "Delete",
	}
)

// Tally returns what the programs on a host have sent since the lab started.
func (p *Ports) Tally(host *room.Host) Tally {
	m := cmp.Or(p.meters[host], &meter{})
	t := Tally{
		Total: m.total, ByClass: map[string]map[string]uint64{}, Resets: m.resets, Cleared: map[string]uint64{}, Registers: map[string]uint64{},
		Timeouts: m.requests - min(m.requests, m.answers),
	}
	for key, count := range m.sent {
		class := cmp.Or(classNames[key.class], fmt.Sprintf("0x%02x", uint8(key.class)))
		if t.ByClass[class] == nil {
			t.ByClass[class] = map[string]uint64{}
		}
		t.ByClass[class][cmp.Or(methodNames[key.method], fmt.Sprintf("0x%02x", uint8(key.method)))] = count
		if key.method == mad.MethodSet {
			t.Sets += count
		}
	}
	t.Sets -= min(t.Sets, m.queries)
	for id, count := range m.registers {
		t.Registers[sma.RegisterName(id)] = count
	}
	for counter := range mad.CounterCount {
		if m.cleared[counter] > 0 {
			t.Cleared[counter.String()] = m.cleared[counter]
		}
	}
	return t
}
