// Package event is the record of what happened, as the switch's log and the
// lab's journal both keep it.
package event

import (
	"slices"
	"time"
)

// Severity says how much an event matters.
type Severity string

// Severities, from least to most serious.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// AtLeast reports whether s is as serious as floor.
func (s Severity) AtLeast(floor Severity) bool {
	order := []Severity{Info, Warning, Critical}
	return slices.Index(order, s) >= slices.Index(order, floor)
}

// Kind says what happened, for programs. The text says it for people.
type Kind string

// Kinds of event.
const (
	Action          Kind = "action" // someone in the room did something
	Fault           Kind = "fault"  // an injected fault began or ended
	Inserted        Kind = "inserted"
	Removed         Kind = "removed"
	SurpriseRemoval Kind = "surprise-removal"
	HotSwap         Kind = "hot-swap"
	Power           Kind = "power"
	LinkUp          Kind = "link-up"
	LinkDown        Kind = "link-down"
	AlarmRaised     Kind = "alarm-raised"
	AlarmCleared    Kind = "alarm-cleared"
	Boot            Kind = "boot"
	Failover        Kind = "failover"
	SMState         Kind = "sm-state"
	Sweep           Kind = "sweep"
	Trap            Kind = "trap"
	Multicast       Kind = "multicast"
	Threshold       Kind = "threshold"
	BadPort         Kind = "bad-port"
	Login           Kind = "login"
	Config          Kind = "config"
	Firmware        Kind = "firmware"
	TestTrap        Kind = "test-trap"
	TestSyslog      Kind = "test-syslog"
)

// Event is one thing that happened.
type Event struct {
	Sequence uint64    `json:"seq"`
	Time     time.Time `json:"time"`
	Severity Severity  `json:"severity"`
	Kind     Kind      `json:"kind"`
	// Source names the part, port or host, such as sw1/line3.
	Source string `json:"source"`
	Text   string `json:"text"`
}
