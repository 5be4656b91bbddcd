package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Line is one line of a lab's history.
type Line struct {
	Source input.Source
	input.Note
	// Before is the lab just before it, and After just after.
	Before, After Point
	// Snapshot is the name that it gives to that moment, if it does.
	Snapshot string
}

// History is what a recording has to tell. The setup of an exercise is left out.
type History struct {
	Origin Origin
	// Start is where the lab was handed over.
	Start Point
	Lines []Line
}

// lister makes lines of items.
type lister struct {
	lines  []Line
	inputs int
	start  *Point
	// hosts has the host of each open channel, and runs the line that counts each host's MADs since the last other line.
	hosts map[uint32]string
	runs  map[string]*madRun
}

type madRun struct{ line, count, sets int }

func (l *lister) add(item Item) {
	if item.Entry == nil && item.Packet == nil {
		return
	}
	before, after := Point{l.inputs, item.Time}, Point{l.inputs + 1, item.Time}
	l.inputs++
	e := item.Entry
	switch {
	case e == nil:
		l.addPacket(hostport.Summarize(item.Packet), before, after)
	case e.Kind == hostport.Kind:
		l.followChannel(e)
	case e.Kind == input.Ready && l.start == nil:
		l.start = &after
	// What an exercise only looks at would give its goals away.
	case l.start != nil && e.Text != "" && (e.Source != input.Exercise || e.Action):
		l.endRuns()
		line := Line{Source: e.Source, Note: e.Note, Before: before, After: after}
		if e.Kind == input.Snapshot {
			_ = json.Unmarshal(e.Value, &line.Snapshot) // or else it names nothing
		}
		l.lines = append(l.lines, line)
	}
}

func (l *lister) followChannel(e *Entry) {
	var change hostport.Change
	switch {
	case json.Unmarshal(e.Value, &change) != nil:
	case change.Close:
		delete(l.hosts, change.Channel)
	case change.Host != "" && l.hosts == nil:
		l.hosts = map[uint32]string{change.Channel: change.Host}
	case change.Host != "":
		l.hosts[change.Channel] = change.Host
	}
}

func (l *lister) addPacket(packet hostport.Summary, before, after Point) {
	if l.start == nil {
		return
	}
	host := l.hosts[packet.Channel]
	run := l.runs[host]
	if run == nil {
		run = (&madRun{line: len(l.lines)})
		if l.runs == nil {
			l.runs = map[string]*madRun{}
		}
		l.runs[host] = run
		l.lines = append(l.lines, Line{Source: input.Host, Note: input.Note{Text: host + " sent MADs"}, Before: before})
	}
	run.count++
	if packet.IsSet {
		run.sets++
	}
	l.lines[run.line].After = after
}

func (l *lister) endRuns() {
	for host, run := range l.runs {
		line := &l.lines[run.line]
		line.Text = host + " sent " + text.Count(run.count, "MAD")
		if run.sets > 0 {
			line.Text += fmt.Sprintf(", with %s", text.Count(run.sets, "Set"))
		}
	}
	clear(l.runs)
}

// ReadHistory reads the rest of a recording, up to any damage.
func (r *Recording) ReadHistory() History {
	var l lister
	for item, err := r.reader.Next(); err == nil; item, err = r.reader.Next() {
		l.add(item)
	}
	l.endRuns()
	return History{r.Origin, *cmp.Or(l.start, &Point{}), l.lines}
}

// IsIdle reports whether the rest of a recording is sound, and has no line for a history.
func (r *Recording) IsIdle() bool {
	for l := (lister{}); len(l.lines) == 0; {
		item, err := r.reader.Next()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		l.add(item)
	}
	return false
}

// LastAction returns the newest line that can be undone, or nil.
func (h History) LastAction() *Line {
	for _, line := range slices.Backward(h.Lines) {
		if line.Action {
			return &line
		}
	}
	return nil
}

// Snapshot returns the point that was last given a name.
func (h History) Snapshot(name string) (Point, error) {
	var known []string
	for _, line := range slices.Backward(h.Lines) {
		if line.Snapshot != "" {
			known = append(known, line.Snapshot)
			if strings.EqualFold(line.Snapshot, name) {
				return line.After, nil
			}
		}
	}
	if known == nil {
		return Point{}, fmt.Errorf("%.40q is neither a time such as 5m nor a snapshot; none has been taken", name)
	}
	return Point{}, suggest.Unknown("snapshot", name, slices.Values(known))
}

// At returns the lab as it was at a time, with the inputs of that instant.
func (h History) At(at time.Duration) Point {
	return Point{math.MaxInt, at}
}

// Export writes the rest of a recording for someone else: packed, without sealed passwords, and without the path of its lab.
func (r *Recording) Export(to io.WriterAt, end time.Duration) (err error) {
	w := NewWriter(to, math.MaxInt64, func(cause error) { err = cause })
	origin := r.Origin
	origin.Folder = ""
	first := origin.entry()
	concealed := r.HasStandIns || first.Public != nil
	if first.Public != nil {
		first.Value = first.Public
	}
	w.Add(Item{Entry: &Entry{Entry: first, Concealed: concealed}})
	for item, err := r.reader.Next(); err == nil; item, err = r.reader.Next() {
		if item.Entry != nil {
			item.Entry.Sealed = nil
		}
		w.Add(item)
	}
	w.Add(Item{Time: end})
	w.Close()
	return err
}
