package rig

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/i2c"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// sampleInterval is how soon a rig hears of a change that it did not cause itself.
const sampleInterval = 4 * time.Millisecond

// session is one connected rig. Outputs are sampled and compared, not queued,
// so a slow rig gets the latest state and holds nothing up.
type session struct {
	*Link
	held    map[string]sim.Time
	watches []watched
	// told is the last sample, and spare the memory of the one before.
	told, spare []output
	out         outgoing
}

// Link is what the rigs of one lab share.
type Link struct {
	// Successor, if set, waits for the link that takes this one's place after a rewind. It returns nil if none does.
	Successor func(context.Context) *Link

	ctx     context.Context
	lab     *lab.Lab
	loop    *loop.Loop
	sensors drivenSensors
	buses   map[*chassis.Chassis]*i2c.Bus
	// lost is how things are now, so a replay leaves it empty.
	lost           []Equipment
	submitPresence func(input.Source, presence) struct{}
}

// sensorSilence is how long a driven sensor may go without a value, by the wall clock, before it reads as failed.
const sensorSilence = 5 * time.Second

// Open returns a link that lasts until ctx ends. Call it on the model's goroutine.
func Open(ctx context.Context, l *lab.Lab, model *loop.Loop) *Link {
	link := &Link{ctx: ctx, lab: l, loop: model, sensors: drivenSensors{lab: l}, buses: map[*chassis.Chassis]*i2c.Bus{}}
	for _, c := range l.AllChassis() {
		link.buses[c] = i2c.Attach(c)
	}
	link.sensors.submit = input.Handle(l.Clock.Door, "sensor", "", link.sensors.apply)
	link.submitPresence = input.Handle(l.Clock.Door, "equipment", "", link.journalPresence)
	link.sensors.startExpiry = sync.OnceFunc(func() {
		go wake.Every(ctx, sensorSilence/10, func() { _ = model.Do(func() { link.sensors.expire(sensorSilence) }) })
	})
	return link
}

// Serve talks to one rig until the line or ctx ends, and closes the line.
func (l *Link) Serve(ctx context.Context, line io.ReadWriteCloser) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { line.Close() })
	requests := make(chan string)
	go readLines(ctx, line, requests)

	s := &session{Link: l, held: map[string]sim.Time{}}
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	s.out.say(greeting)
	for {
		if due := s.out.take(time.Now()); len(due) > 0 {
			if _, err := line.Write(due); err != nil {
				return
			}
		}
		var tick <-chan time.Time
		if len(s.watches) > 0 || !s.out.isEmpty() {
			tick = ticker.C
		}
		heard := requests
		if len(s.out.unsent) > maxUnsentBytes {
			heard = nil
		}
		request, open := "", true
		select {
		case request, open = <-heard:
		case <-tick:
		case <-ctx.Done():
			return
		}
		if !open {
			return
		}
		for s.turn(request) != nil {
			if !s.followRewind(ctx) {
				return
			}
		}
	}
}

// followRewind moves the session to the lab that has taken the place of one that has stopped, and reports
// whether there is one. The rig keeps its watches, and is told of the outputs that are different there.
func (s *session) followRewind(ctx context.Context) bool {
	if s.Successor == nil {
		return false
	}
	next := s.Successor(ctx)
	if next == nil {
		return false
	}
	s.Link = next
	// If this lab has stopped too, the next turn finds that.
	_ = s.loop.Do(func() {
		for index, w := range s.watches {
			s.watches[index], _ = s.locate(w.name, w.readings, lab.ChassisItem, lab.HostItem) // every lab of a recording has the same names
		}
		for button := range s.held {
			s.held[button] = s.lab.Clock.Now()
		}
	})
	return true
}

// turn answers a request, if there is one, and adds what has changed. It does neither if the lab has stopped.
func (s *session) turn(request string) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	var now []output
	err := s.loop.Visit(func() {
		if len(request) > maxLineBytes {
			s.out.say(fmt.Sprintf("error a line has at most %d bytes", maxLineBytes))
		} else if request != "" {
			s.out.say(s.execute(request))
		}
		now = s.sample()
	})
	if err == nil {
		s.out.tell(s.news(now))
	}
	return err
}

// readLines takes CR or LF as an end, and keeps only enough of a long line to show that it is.
func readLines(ctx context.Context, line io.Reader, requests chan<- string) {
	defer close(requests)
	var pending []byte
	for reader := bufio.NewReader(line); ; {
		next, err := reader.ReadByte()
		switch {
		case err != nil:
			return
		case next != '\n' && next != '\r':
			if len(pending) <= maxLineBytes {
				pending = append(pending, next)
			}
			continue
		}
		trimmed := strings.TrimSpace(string(pending))
		if strings.HasPrefix(trimmed, "POST /") {
			return // any web page can send this, with lines of its choice as the body
		}
		if trimmed != "" && trimmed[0] != '#' {
			select {
			case requests <- string(pending):
			case <-ctx.Done():
				return
			}
		}
		pending = pending[:0]
	}
}
