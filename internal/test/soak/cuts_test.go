package soak

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	archive "github.com/isrsim/isrsim/internal/sim/state"
)

// cutter cuts a round at random points. It loads a lab from a checkpoint there, and plays it on to the next cut.
type cutter struct {
	input.Recorder
	// loaded is the lab from the last cut, and since is what the round has done after that.
	loaded *round
	since  []step
}

// step is an input or a packet.
type step struct {
	input.Entry
	packet []byte
}

func (c *cutter) Record(entry input.Entry) {
	c.Recorder.Record(entry)
	if c.loaded != nil && !entry.IsRemark {
		c.since = append(c.since, step{Entry: entry})
	}
}

func (c *cutter) RecordPacket(at time.Duration, packet []byte, urgent bool) {
	c.Recorder.RecordPacket(at, packet, urgent)
	if c.loaded != nil {
		c.since = append(c.since, step{input.Entry{Time: at}, slices.Clone(packet)})
	}
}

// cut checks that the lab from the last cut has come to where the round is, and loads a new one.
func (c *cutter) cut(r *round) {
	checkpoint, err := loop.Get(r.world, r.checkpoint)
	if errors.Is(err, archive.ErrBusy) {
		r.counts.count("cut", false)
		return
	}
	r.check(err)
	if c.loaded != nil {
		r.tell("play on from the last cut")
		c.playOn(r)
		r.checkSame(c.loaded, checkpoint)
		c.loaded.world.Stop()
		c.loaded.lab.Clock.Close()
	}
	r.tell("cut")
	c.loaded, c.since = r.load(checkpoint), nil
	r.checkSame(c.loaded, checkpoint)
	r.counts.count("cut", true)
}

func (c *cutter) playOn(r *round) {
	clock := c.loaded.lab.Clock
	c.loaded.inWorld(func() error {
		for _, s := range c.since {
			clock.RunUntil(sim.Time(s.Time))
			var err error
			if s.packet != nil {
				err = clock.Door.ReplayPacket(s.packet)
			} else {
				err = clock.Door.Replay(s.Entry)
			}
			if err != nil {
				return err
			}
		}
		clock.RunUntil(r.lab.Clock.Now())
		return nil
	})
}

// load returns a round on the lab of a checkpoint, which takes the same inputs.
func (r *round) load(checkpoint []byte) *round {
	spec, err := labFor(r.seed)
	r.check(err)
	twin := &round{t: r.t, seed: r.seed, story: r.story}
	_, err = lab.Restore(spec, lab.Options{Seed: r.seed, Flash: flash.NewMirror("", r.flash.Files())}, checkpoint, func(l *lab.Lab, a *archive.Archive) {
		twin.lab, twin.sound, twin.world = l, r.sound.in(l), loop.Start(l.Clock, loop.Manual)
		input.Handle(l.Clock.Door, "repair", "", twin.takeRepairStep)
		twin.attachAgents()
		twin.persistLogins(a)
	})
	r.check(err)
	r.t.Cleanup(twin.lab.Clock.Close)
	r.t.Cleanup(twin.world.Stop)
	return twin
}

func (r *round) checkpoint() ([]byte, error) { return r.lab.Checkpoint(r.persistLogins) }

func (r *round) persistLogins(a *archive.Archive) {
	archive.Row(a, "switches", r.switches, func(sw **managed) { (*sw).cli.Persist(a) })
}

// checkSame compares another lab with the round's field by field, and then with the round's checkpoint.
func (r *round) checkSame(other *round, checkpoint []byte) {
	r.inWorld(func() error {
		if found := differences(r.lab, other.lab); found != nil {
			return fmt.Errorf("a lab from a checkpoint differs; persist these, or list them in notState:\n%s", strings.Join(found, "\n"))
		}
		again, err := other.checkpoint()
		if err == nil && !bytes.Equal(again, checkpoint) {
			return errors.New("a lab from a checkpoint writes another checkpoint")
		}
		return err
	})
}

// in returns the same places in another lab.
func (s soundState) in(l *lab.Lab) soundState {
	twinOf := func(slot *chassis.Slot) *chassis.Slot {
		c, _ := l.Chassis(slot.Chassis().Name())
		return c.Slot(slot.Spec().Name)
	}
	other := soundState{models: s.models, ambient: s.ambient}
	for _, slot := range s.slots {
		other.slots = append(other.slots, twinOf(slot))
	}
	for _, slot := range s.empty {
		other.empty = append(other.empty, twinOf(slot))
	}
	for _, ends := range s.cables {
		for end, socket := range ends {
			if socket.Slot != nil {
				ends[end].Slot = twinOf(socket.Slot)
			} else {
				ends[end].Host, _ = l.Host(socket.Host.Name)
			}
		}
		other.cables = append(other.cables, ends)
	}
	return other
}
