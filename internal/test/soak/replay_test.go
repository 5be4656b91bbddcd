package soak

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim"
)

// keyOf returns one key for all the labs of a test.
func keyOf(t *testing.T) record.Key {
	if keys[t] == (record.Key{}) {
		keys[t] = record.Key{Path: filepath.Join(t.TempDir(), "key")}
		t.Cleanup(func() { delete(keys, t) })
	}
	return keys[t]
}

var keys = map[*testing.T]record.Key{}

// moment is a point in a round's recording, and the lab as it was there.
type moment struct {
	point record.Point
	state state
}

// state has the recording's own digest, and in full what that leaves out.
type state struct {
	digest record.Digest
	whole  map[string]string
}

func (r *round) state() (s state) {
	r.inWorld(func() error {
		s = state{r.recorder.Take(), map[string]string{}}
		s.whole["time"], s.whole["journal"] = r.lab.Clock.Date().String(), fmt.Sprint(r.lab.Journal.After(0))
		s.whole["faults"], s.whole["flows"] = fmt.Sprint(r.lab.Faults()), fmt.Sprint(r.lab.Flows())
		for _, c := range r.lab.AllChassis() {
			s.whole[c.Name()+" sensors"], s.whole[c.Name()+" log"] = fmt.Sprint(c.Sensors()), fmt.Sprint(c.Log().After(0))
			for _, folder := range []string{".", "files"} {
				entries, _ := c.Flash().List(folder)
				for _, entry := range entries {
					content, err := c.Flash().Read(path.Join(folder, entry.Name))
					s.whole[c.Name()+" flash "+entry.Name] = string(content)
					if err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	return s
}

func (s state) differences(other state) error {
	parts := s.digest.Differences(other.digest)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(s.whole)), slices.Collect(maps.Keys(other.whole))) {
		if s.whole[name] != other.whole[name] && !slices.Contains(parts, name) {
			parts = append(parts, name)
		}
	}
	if parts != nil {
		return fmt.Errorf("these differ: %q", parts)
	}
	return nil
}

// items reads the round's recording, without its origin.
func (r *round) items(yield func(record.Item) bool) {
	r.inWorld(func() error {
		r.lab.Clock.Door.TimePassed()
		return nil
	})
	reader, err := record.NewReader(bytes.NewReader(r.recording))
	r.check(err)
	_, err = reader.Next()
	for err == nil {
		var item record.Item
		item, err = reader.Next()
		if err == nil && (item.Entry != nil || item.Packet != nil) && !yield(item) {
			return
		}
	}
	if !errors.Is(err, io.EOF) {
		r.check(err)
	}
}

func (r *round) note() moment {
	m := moment{record.Point{Time: r.lab.Clock.Elapsed()}, r.state()}
	for range r.items {
		m.point.Inputs++
	}
	return m
}

// replayed builds the round's lab anew, and plays its recording there.
func (r *round) replayed(until *record.Point) *round {
	twin := newRound(r.t, r.seed, tally{map[string]int{}, map[string]int{}})
	recording, err := record.Open(bytes.NewReader(r.recording), keyOf(r.t))
	r.check(err)
	twin.inWorld(func() error {
		outcome, err := recording.Play(r.t.Context(), twin.recorder, until, new(atomic.Int64))
		if outcome.Differs != "" {
			return errors.New("the replay differs " + outcome.Differs)
		}
		return cmp.Or(err, outcome.Incomplete)
	})
	return twin
}

// checkReplays plays the whole round again. It also rewinds it to a moment, and from there gives it the remaining inputs anew.
func (r *round) checkReplays(midway moment) {
	end := r.note()
	r.tell("replay")
	r.check(r.replayed(nil).state().differences(end.state))

	r.tell("rewind to input %d", midway.point.Inputs)
	rewound := r.replayed(&midway.point)
	r.check(rewound.state().differences(midway.state))
	clock, count := rewound.lab.Clock, 0
	for item := range r.items {
		count++
		if count <= midway.point.Inputs {
			continue
		}
		rewound.inWorld(func() error {
			clock.RunUntil(sim.Time(item.Time))
			if item.Entry == nil {
				return clock.Door.ReplayPacket(item.Packet)
			}
			entry, _ := keyOf(r.t).Restore(item.Entry)
			return clock.Door.Replay(entry)
		})
	}
	rewound.inWorld(func() error {
		clock.RunUntil(sim.Time(end.point.Time))
		return nil
	})
	r.check(rewound.state().differences(end.state))
	r.counts.count("replayed", true)
}
