package rig

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim"
)

// FuzzProtocol wants one line in answer to every line, and nothing to happen at one that is refused.
func FuzzProtocol(f *testing.F) {
	f.Add("watch sw1\npress sw1/reset 7000\npresent sw1/fan 0\nsensor sw1/temp 99\rsensor sw1/fan/fan1 0\n")
	f.Add("sensor sw1/fan/fan2 5\npresent sw1/fan 0\nsensor sw1/fan/fan2 model\nwatch sw1/fan/x\nwatch h1\nplugged h1/1 0\nunwatch\n")
	f.Add("button sw1/reset 1\nbutton sw1/reset 0\nplugged sw1/card/eth 0\nplugged sw1 0\n# note\n\x00\n")
	f.Add("power sw1/psu1 0\npower sw1\nambient 40\nsensor sw1/inlet 30\nreadings sw1\nread sw1/temp\npresent sw1/fan 0\npace 8 1\n")
	f.Add("fault stuck-i2c sw1 for=1s\ni2c sw1 w1@0x50 0 r8\nclear all\ni2c sw1 w1@0x70 4\ni2c sw1 w1@0x58 0x9a r?\n")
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
			var out outgoing
			out.say(answer)
			if sent := string(out.take(time.Time{})); strings.IndexAny(sent, "\r\n") != len(sent)-1 {
				t.Errorf("the answer to %q is not one line: %q", request, sent)
			}
			out.tell(s.news(s.sample()))
			for line := range strings.Lines(string(out.take(time.Time{}))) {
				if words := strings.Fields(line); len(words) != 3 && (words[0] != readingKind || len(words) != 5) {
					t.Errorf("told %q", line)
				}
			}
			room.Clock.RunFor(sampleInterval * 1000)
		}
	})
}
