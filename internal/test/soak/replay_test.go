package soak

import (
	"cmp"
	"fmt"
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

func (r *round) note() (m moment) {
	m.state = r.state()
	r.inWorld(func() error {
		r.lab.Clock.Door.TimePassed()
		m.point = r.recording.End()
		return nil
	})
	return m
}

// replayed builds the round's lab anew, and plays a copy of its recording there.
func (r *round) replayed(until *record.Point) *round {
	twin := newRound(r.t, r.seed, tally{map[string]int{}, map[string]int{}})
	path := filepath.Join(r.t.TempDir(), "copy")
	r.check(r.recording.PrepareCopy(record.Point{})(path))
	recording, err := record.Open(path, keyOf(r.t))
	r.check(err)
	r.t.Cleanup(func() { recording.Close() })
	if until != nil {
		r.check(recording.Cut(*until))
	}
	start, _, err := recording.Load(func(*record.Checkpoint) error { return nil })
	r.check(cmp.Or(err, recording.Problem))
	twin.inWorld(func() error {
		twin.recorder = record.NewRecorder(twin.lab, recording, "soak")
		outcome, err := twin.recorder.Play(r.t.Context(), start, new(atomic.Int64))
		if outcome.Differs != "" || outcome.Waited > 0 || twin.recorder.Refused() != nil {
			return fmt.Errorf("the replay is not the same: %+v, %+v", outcome, twin.recorder.Refused())
		}
		return err
	})
	return twin
}

// checkReplays plays the whole round again. It also rewinds it to a moment, and from there gives it the remaining inputs anew.
func (r *round) checkReplays(midway moment) {
	end := r.note()
	r.tell("replay")
	r.check(r.replayed(nil).state().differences(end.state))

	r.tell("rewind to step %d", midway.point.Steps)
	rewound := r.replayed(&midway.point)
	r.check(rewound.state().differences(midway.state))
	clock := rewound.lab.Clock
	r.check(r.recording.EachItem(midway.point, func(item record.Item) error {
		rewound.inWorld(func() error {
			clock.RunUntil(sim.Time(item.Time))
			if item.Entry == nil {
				return clock.Door.ReplayPacket(item.Packet)
			}
			entry, _ := keyOf(r.t).Restore(item.Entry)
			if entry.IsRemark {
				return nil
			}
			return clock.Door.Replay(entry)
		})
		return nil
	}))
	rewound.inWorld(func() error {
		clock.RunUntil(sim.Time(end.point.Time))
		return nil
	})
	r.check(rewound.state().differences(end.state))
	r.counts.count("replayed", true)
}
