// Package syslog sends a switch's event log to the receivers that its settings name, in the form of RFC 3164.
package syslog

import (
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/outbox"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
)

const (
	maxMessageBytes = 1024
	local0          = 16
)

var severityCodes = map[event.Severity]int{event.Critical: 2, event.Warning: 4, event.Info: 6}

// Wording returns the tag and the text of an event's message. It is called on the model's goroutine.
type Wording func(*chassis.Chassis, event.Event) (tag, text string)

// Forward sends each new entry of the switch's log. Call it on the model's goroutine.
func Forward(sw *chassis.Chassis, out *outbox.Outbox, wording Wording) {
	sw.Log().Added.Watch(func(e event.Event) {
		config := sw.Config()
		for _, receiver := range config.Syslog.Receivers {
			if (e.Severity.AtLeast(receiver.Severity) || e.Kind == event.TestSyslog) && sw.CheckRoute(receiver.Address.Addr()) == nil {
				host := sw.SystemName()
				tag, content := wording(sw, e)
				out.Post(receiver.Address, func() ([]byte, error) { return message(config.Syslog.Facility, host, e, tag, content), nil })
			}
		}
	})
}

func message(facility, host string, e event.Event, tag, content string) []byte {
	priority := (local0+int(facility[len("local")]-'0'))*8 + severityCodes[e.Severity]
	line := text.Printable(fmt.Sprintf("<%d>%s %s %s: %s", priority, e.Time.Format(time.Stamp), host, tag, content))
	return []byte(strings.ToValidUTF8(line[:min(len(line), maxMessageBytes)], ""))
}
