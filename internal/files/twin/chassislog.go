package twin

import (
	"cmp"
	"encoding/json"
	"net"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// chassisLog is what one login's show commands say of a switch or an enclosure.
type chassisLog struct {
	at          place
	isEnclosure bool
	// guids are those of its chips, or of its blades' ports, and module is the switch that an enclosure has been found by.
	guids  []mad.GUID
	module *topofile.Node

	serial, address string
	celsius         *float64
	parts           map[string]*loggedPart
	faults          []loggedFault

	settings   []loggedSetting
	meantEmpty []string
	smEnabled  *bool
	partitions []*loggedPartition
}

type partState uint8

const (
	running partState = iota
	absent
	failed
	unpowered
	unseated
	switchedOff
)

var stateNamed = map[string]partState{"running": running, "empty": absent, "failed": failed, "unpowered": unpowered, "badly-seated": unseated, "disabled": switchedOff}

type loggedPart struct {
	at                    place
	model, serial, server string
	// states has each that some line shows.
	states map[partState]place
}

// loggedFault has no kind if it is an alarm that names no cause.
type loggedFault struct {
	at                 place
	seen, kind, target string
}

type loggedSetting struct {
	at    place
	path  string
	value json.RawMessage
}

type loggedPartition struct {
	sm.Partition
	at place
	// named is how many members it has, of which the log may show none.
	named int
}

// logOf returns the log that a section is part of. In one file, the prompts tell the switches apart.
func (e *evidence) logOf(s *section, isEnclosure bool) *chassisLog {
	for _, log := range e.logs {
		if log.at.file == s.file && log.at.device == s.device && log.isEnclosure == isEnclosure {
			s.continues = true
			return log
		}
	}
	e.logs = append(e.logs, &chassisLog{at: s.start(), isEnclosure: isEnclosure, parts: map[string]*loggedPart{}})
	return e.logs[len(e.logs)-1]
}

func (log *chassisLog) part(at place, slot string) *loggedPart {
	if log.parts[slot] == nil {
		log.parts[slot] = &loggedPart{at: at, states: map[partState]place{}}
	}
	return log.parts[slot]
}

func (p *loggedPart) seen(at place, state partState, model string) {
	p.states[state], p.model = cmp.Or(p.states[state], at), cmp.Or(strings.Trim(model, "-"), p.model)
}

func (p *loggedPart) is(state partState) bool { return p.states[state].section != nil }

func (log *chassisLog) fault(at place, seen, kind, target string) {
	log.faults = append(log.faults, loggedFault{at, seen, kind, target})
}

func (log *chassisLog) symptom(at place, seen string) { log.fault(at, seen, "", "") }

var textSetting = text.Pattern(`^(?:name|contact|location|port_descriptions\..*|enclosure\.(?:name|rack|asset_tag|second_name))$`)

func (log *chassisLog) set(at place, path, written string) {
	value, _ := json.Marshal(written) // any string can be
	switch number, err := strconv.ParseUint(written, 0, 64); {
	case textSetting().MatchString(path):
	case err == nil:
		value = strconv.AppendUint(nil, number, 10)
	case written == "true" || written == "false":
		value = json.RawMessage(written)
	case strings.HasSuffix(path, ".enabled"):
		value = strconv.AppendBool(nil, written == "enable")
	}
	log.settings = append(log.settings, loggedSetting{at, path, value})
}

// setAddress leaves it to the model to refuse what is no netmask.
func (log *chassisLog) setAddress(at place, netmask string) {
	if ones, bits := net.IPMask(net.ParseIP(netmask).To4()).Size(); bits != 0 {
		netmask = strconv.Itoa(ones)
	}
	log.set(at, "network.address", log.address+"/"+netmask)
}

func (log *chassisLog) newPartition(at place) *loggedPartition {
	log.partitions = append(log.partitions, &loggedPartition{Partition: sm.NewPartition("", 0), at: at})
	return log.partitions[len(log.partitions)-1]
}
