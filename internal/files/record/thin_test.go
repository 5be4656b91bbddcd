package record

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

const smallLimit = 256 << 10

// longLife is a recording with made-up checkpoints, and what a test knows of it without asking it.
type longLife struct {
	*recorded
	t      *testing.T
	random *rand.ChaCha8
	flash  flash.Files
	// actions are the texts of the history but for its counts of MADs, which add up to mads.
	actions   []string
	mads      int
	snapshots map[string]Point
}

func (l *longLife) noise(size int) []byte {
	data := make([]byte, size)
	_, _ = l.random.Read(data)
	return data
}

func (l *longLife) checkpoint() {
	if err := l.recording.AddCheckpoint(l.recorder.Checkpoint(l.noise(2<<10), l.flash)); err != nil {
		l.t.Fatal(err)
	}
}

func (l *longLife) live(minutes int) {
	choose := rand.New(l.random).IntN
	for minute := range minutes {
		l.poll()
		l.mads += 20
		l.Clock.RunFor(time.Minute)
		switch choice := choose(400); {
		case choice < 8:
			action := lab.Ambient{Celsius: lab.Celsius(20 + len(l.actions)%2 + minute%9*2)}
			if _, err := l.Do(input.Command, action); err == nil {
				l.actions = append(l.actions, lab.CommandLine(lab.Command(action)))
			}
		case choice == 8:
			name := fmt.Sprint("s", choose(4))
			input.Remark(l.Clock.Door, input.Command, input.Snapshot, "snapshot "+name, name)
			l.actions, l.snapshots[name] = append(l.actions, "snapshot "+name), l.recording.End()
		case choice == 9:
			l.flash = flash.Files{"sw1/files/image": l.noise(8 << 10)}
		case choice < 50:
			l.checkpoint()
			l.recording.Maintain()
		}
	}
}

func (l *longLife) check(recording *Recording) {
	l.t.Helper()
	history := recording.History()
	var actions []string
	mads := 0
	for _, line := range history.Lines() {
		var count int
		if _, err := fmt.Sscanf(strings.ReplaceAll(line.Text, ",", ""), "h1 sent %d MADs", &count); err != nil {
			actions = append(actions, line.Text)
		}
		mads += count
	}
	if !reflect.DeepEqual(actions, l.actions) || mads != l.mads {
		l.t.Errorf("the history has %d MADs and %q, and should have %d and %q", mads, actions, l.mads, l.actions)
	}
	for name, want := range l.snapshots {
		if at, err := history.Snapshot(name); err != nil || at != want {
			l.t.Errorf("%s is at %v, and was at %v: %v", name, at, want, err)
		}
	}
	if _, _, err := history.BeforeLastAction(); err != nil {
		l.t.Error(err)
	}
	// Whatever moment a rewind is led to has a checkpoint with its files, and every step from there.
	for at := time.Duration(0); at < history.End.Time; at += 97 * time.Minute {
		point := history.Nearest(at)
		place := history.index.checkpointBefore(point)
		from := history.index.marks[place]
		steps := history.index.between(from.at, point)
		if _, err := recording.readCheckpoint(&history.index, from); err != nil || len(steps) != point.Steps-from.at.Steps {
			l.t.Fatalf("a rewind to %v leads to %v, with %d steps from %v: %v", at, point, len(steps), from.at, err)
		}
		for _, step := range steps {
			if err := recording.eachItem(step, func(Item) error { return nil }); err != nil || step.bodySize == 0 {
				l.t.Fatalf("step %v is lacking: %v", step.at, err)
			}
		}
		if reach := history.Reach(); at >= reach.WholeFrom && point.Time != at || at-point.Time > reach.Widest {
			l.t.Fatalf("a rewind to %v leads to %v, and the history says %+v", at, point, reach)
		}
	}
}

func newLongLife(t *testing.T, seed byte) *longLife {
	l := &longLife{recorded: start(t, Key{}), t: t, random: rand.NewChaCha8([32]byte{seed}), snapshots: map[string]Point{}}
	l.recording.limit = smallLimit
	return l
}

func TestALongRecordingStaysWithinItsSizeAndKeepsActionsAndSnapshots(t *testing.T) {
	l := newLongLife(t, 1)
	for range 4 {
		l.live(1000)
		l.check(l.recording)
		file := l.file(t)
		reopened, err := read(file, Key{})
		if err != nil || reopened.Problem != nil || len(file) > smallLimit*5/4 {
			t.Fatalf("%d bytes: %v, %v", len(file), err, reopened.Problem)
		}
		l.check(reopened)
	}
	history := l.recording.History()
	reach := history.Reach()
	if reach.Earlier < 5 || history.End.Time-reach.WholeFrom < time.Hour || reach.WholeFrom < history.End.Time/2 {
		t.Errorf("after %v, what is kept is %+v", history.End.Time, reach)
	}

	// A rewind to a lone checkpoint makes that the present, from where the recording goes on.
	point := history.Nearest(history.End.Time / 2)
	if err := l.recording.Cut(point); err != nil {
		t.Fatal(err)
	}
	l.recording.Publish(l.path)
	l.recording.addEntry(&Entry{Entry: input.Entry{Time: point.Time + time.Hour, Note: input.Note{Text: "anew", Action: true}}})
	reopened, err := read(l.file(t), Key{})
	if err != nil {
		t.Fatal(err)
	}
	before, line, err := reopened.History().BeforeLastAction()
	if err != nil || line.Text != "anew" || before != (Point{point.Steps, point.Time + time.Hour}) {
		t.Errorf("after a rewind to %v, an undo leads to %v and takes back %+v: %v", point, before, line, err)
	}
}

func TestWhatTheDiskRefusesStaysInMemoryAndIsWrittenLater(t *testing.T) {
	l := newLongLife(t, 2)
	l.live(100)
	// A file that is open only for reading takes nothing, and a folder in the draft's place keeps another from being made.
	readOnly, err := os.Open(l.path)
	if err != nil || os.MkdirAll(draftOf(l.path)+"/in-the-way", 0o700) != nil {
		t.Fatal(err)
	}
	l.recording.mutex.Lock()
	l.recording.file = readOnly
	l.recording.mutex.Unlock()
	l.live(1500)
	if l.recording.Unsaved() == nil || l.recording.unwrittenBytes > smallLimit {
		t.Errorf("%d bytes wait for the disk, which says %v", l.recording.unwrittenBytes, l.recording.Unsaved())
	}
	var exported bytes.Buffer
	if err := l.recording.Export(&exported); err != nil {
		t.Fatal(err)
	}
	portable, err := read(exported.Bytes(), Key{})
	if err != nil {
		t.Fatal(err)
	}
	l.check(portable)

	if err := os.RemoveAll(draftOf(l.path)); err != nil {
		t.Fatal(err)
	}
	l.recording.catchUp()
	reopened, err := read(l.file(t), Key{})
	if err != nil || reopened.Problem != nil || l.recording.Unsaved() != nil {
		t.Fatalf("%v, %v, %v", err, reopened.Problem, l.recording.Unsaved())
	}
	l.check(reopened)
}

func TestAnUndoIntoAThinnedStretchTakesBackNoOtherAction(t *testing.T) {
	l := newLongLife(t, 3)
	act := func(celsius lab.Celsius) {
		l.poll()
		l.Clock.RunFor(time.Minute)
		if _, err := l.Do(input.Command, lab.Ambient{Celsius: celsius}); err != nil {
			t.Fatal(err)
		}
	}
	act(30)
	act(31)
	input.Remark(l.Clock.Door, input.Command, input.Snapshot, "snapshot kept", "kept")
	l.checkpoint()
	kept := l.recording.End()
	for _, celsius := range []lab.Celsius{32, 33} {
		act(celsius)
		for range 3 {
			l.Clock.RunFor(time.Minute)
			l.checkpoint()
		}
	}
	x := l.recording.snapshot()
	l.recording.rewrite(x.thinned(0, x.end))

	undo := func() (Point, error) {
		point, _, err := l.recording.History().BeforeLastAction()
		if err == nil {
			err = l.recording.Cut(point)
		}
		return point, err
	}
	if _, err := undo(); err != nil {
		t.Fatal(err)
	}
	if point, err := undo(); err != nil || point != kept {
		t.Fatalf("the undo of 32 leads to %v, and not to %v: %v", point, kept, err)
	}
	if _, err := undo(); err == nil || !strings.Contains(err.Error(), "`rewind 2m0s`") {
		t.Errorf("the undo of 31 would take 30 back too, and says: %v", err)
	}
}
