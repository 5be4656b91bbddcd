package rig

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim"
)

// FuzzProtocol wants one line in answer to every line, and nothing to happen at one that is refused.
func FuzzProtocol(f *testing.F) {
	f.Add("watch sw1\npress sw1/reset 7000\npresent sw1/fan 0\nsensor sw1/temp 99\rsensor sw1/fan/fan1 0\n")
	f.Add("sensor sw1/fan/fan2 5\npresent sw1/fan 0\nsensor sw1/fan/fan2 model\nwatch sw1/fan/x\nwatch h1\nplugged h1/1 0\nunwatch\n")
	f.Add("button sw1/reset 1\nbutton sw1/reset 0\nplugged sw1/card/eth 0\nplugged sw1 0\n# note\n\x00\n")
	f.Fuzz(func(t *testing.T, input string) {
		room := labtest.Preset(t, "isr9024d-m", lab.Options{WithoutSM: true})
		ended, end := context.WithCancel(t.Context())
		end()
		s := &session{Link: Open(ended, room.Lab, nil), held: map[string]sim.Time{}}
		requests := make(chan string)
		go readLines(context.Background(), strings.NewReader(input), requests)
		for request := range requests {
			before := room.Journal.Last()
			answer := s.execute(request)
			known := slices.ContainsFunc(commands, func(c command) bool { return strings.EqualFold(c.name, strings.Fields(request)[0]) })
			if refused := strings.HasPrefix(answer, "error "); !known && !refused || refused && room.Journal.Last() != before {
				t.Errorf("%q was answered %q, and caused %d events", request, answer, room.Journal.Last()-before)
			}
			var sent strings.Builder
			if send(&sent, []string{answer}); strings.IndexAny(sent.String(), "\r\n") != sent.Len()-1 {
				t.Errorf("the answer to %q is not one line: %q", request, sent.String())
			}
			for _, line := range s.news(s.sample()) {
				if len(strings.Fields(line)) != 3 {
					t.Errorf("told %q", line)
				}
			}
			room.Clock.RunFor(sampleInterval * 1000)
		}
	})
}
