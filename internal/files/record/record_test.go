package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
	"go.yaml.in/yaml/v3"
)

// recorded is a small lab that is being recorded.
type recorded struct {
	labtest.Room
	file     Buffer
	writer   *Writer
	recorder *Recorder
	stops    []error
}

func start(t testing.TB, key Key, limit int64) *recorded {
	r := &recorded{Room: labtest.Preset(t, "isr9024d-m", lab.Options{})}
	r.writer = NewWriter(&r.file, limit, func(cause error) { r.stops = append(r.stops, cause) })
	t.Cleanup(r.writer.Close)
	r.recorder = NewRecorder(r.Lab, Origin{Lab: "isr9024d-m"}, r.writer, key)
	return r
}

// story takes some actions, and has a host send MADs between them.
func story(t testing.TB, key Key, limit int64) *recorded {
	r := start(t, key, limit)
	r.Clock.Door.Recorder = r.recorder
	input.Remark(r.Clock.Door, input.Lab, input.Ready, "", struct{}{})
	for _, action := range []lab.Action{
		lab.Unplug{Target: "h2/1"}, lab.AddFault{Kind: "bad-cable", Target: "h3/1"}, lab.Power{Action: lab.PowerCycle, Target: "h4"},
		lab.PutFile{Name: "saved.json", Data: []byte(`{"password": "open sesame"}`)},
	} {
		if _, err := r.Do(input.Command, action); err != nil {
			t.Fatal(err)
		}
		channel := r.Programs.Open(r.Hosts()[0], 1, func(*mad.Packet) {})
		for tid := range uint64(20) {
			request := make(mad.MAD, mad.Size)
			request.Init(mad.ClassSubnet, mad.MethodGet, mad.AttrNodeInfo, 0)
			request.SetTID(tid)
			channel.Send(&mad.Packet{DLID: mad.LID(tid), MAD: request, Outside: true})
		}
		channel.Close()
		r.Clock.RunFor(time.Minute)
	}
	r.Clock.Door.TimePassed()
	return r
}

func replay(t testing.TB, file []byte, key Key) (*recorded, *Recording, Outcome, error) {
	opened, err := Open(bytes.NewReader(file), key)
	if err != nil {
		return nil, nil, Outcome{}, err
	}
	twin := start(t, key, MaxBytes)
	outcome, err := opened.Play(t.Context(), twin.recorder, nil, new(atomic.Int64))
	return twin, opened, outcome, err
}

func newKey(t testing.TB) Key { return Key{filepath.Join(t.TempDir(), "key")} }

func TestAReplayArrivesAtTheSameStateAndCopiesTheRecording(t *testing.T) {
	key := newKey(t)
	first := story(t, key, MaxBytes)
	for range 2 {
		twin, opened, outcome, err := replay(t, first.file, key)
		if err != nil || outcome != (Outcome{Ready: true, Listed: 8}) || opened.HasStandIns {
			t.Fatalf("%+v, %v", outcome, err)
		}
		if parts := twin.recorder.Take().Differences(first.recorder.Take()); parts != nil || twin.Clock.Now() != first.Clock.Now() {
			t.Fatalf("these differ: %v; it is %v", parts, twin.Clock.Now())
		}
		twin.writer.Flush()
		first = twin
	}
}

func TestAPasswordIsKeptOnlyUnderTheFoldersKey(t *testing.T) {
	key := newKey(t)
	own := story(t, key, MaxBytes).file
	opened, err := Open(bytes.NewReader(own), key)
	var portable Buffer
	if err != nil || opened.Export(&portable, 5*time.Hour) != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		file []byte
		key  Key
		want string
	}{"at home": {own, key, "open sesame"}, "copied": {own, newKey(t), redact.StandIn}, "exported": {portable, key, redact.StandIn}} {
		twin, opened, outcome, err := replay(t, c.file, c.key)
		if err != nil || outcome.Differs != "" {
			t.Fatalf("%s: %+v, %v", name, outcome, err)
		}
		if stored, _ := twin.AllChassis()[0].Files().Read("saved.json"); !strings.Contains(string(stored), c.want) || opened.HasStandIns != (c.want == redact.StandIn) {
			t.Errorf("%s, the file holds %s", name, stored)
		}
	}
}

func TestEveryCutAndEveryWrongByteIsNoticed(t *testing.T) {
	file := story(t, newKey(t), MaxBytes).file
	count := func(file []byte) (items int, err error) {
		reader, err := NewReader(bytes.NewReader(file))
		for ; err == nil; items++ {
			_, err = reader.Next()
		}
		return items, err
	}
	all, _ := count(file)
	before := 0
	for at := range file {
		changed := bytes.Clone(file)
		changed[at] ^= 0x10
		if _, err := count(changed); errors.Is(err, io.EOF) {
			t.Fatalf("byte %d can change unnoticed", at)
		}
		items, _ := count(file[:at])
		if items < before || items >= all {
			t.Fatalf("cut at %d it has %d items, after %d and of %d", at, items, before, all)
		}
		before = items
	}
}

func TestADamagedRecordingPlaysUpToTheDamage(t *testing.T) {
	key := newKey(t)
	file := story(t, key, MaxBytes).file
	file[bytes.Index(file, []byte("power cycle"))] = 0
	twin, _, outcome, err := replay(t, file, key)
	if _, damaged := errors.AsType[*DamageError](outcome.Incomplete); err != nil || !damaged || outcome.Listed != 4 || len(twin.Faults()) != 1 {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestAModelThatArrivesElsewhereIsToldFromWhichInput(t *testing.T) {
	key := newKey(t)
	opened, err := Open(bytes.NewReader(story(t, key, MaxBytes).file), key)
	if err != nil {
		t.Fatal(err)
	}
	// In this model a cable's errors do something more.
	twin := start(t, key, MaxBytes)
	twin.Clock.After(sim.Background, 90*time.Second, func() { twin.Hosts()[7].Chip().Node().Port(1).Count(mad.SymbolErrors, 1) })
	outcome, err := opened.Play(t.Context(), twin.recorder, nil, new(atomic.Int64))
	if want := "from input 5 (power cycle h4) on: its counters are not as recorded"; err != nil || outcome.Differs != want || outcome.Listed != 8 {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestAtItsLimitARecordingStopsOnceAndStaysSound(t *testing.T) {
	key := newKey(t)
	const limit = 2000
	r := story(t, key, limit)
	_, _, outcome, err := replay(t, r.file, key)
	if len(r.stops) != 1 || len(r.file) > limit || err != nil || !errors.Is(outcome.Incomplete, ErrStopped) || outcome.Listed == 0 || outcome.Differs != "" {
		t.Errorf("%d bytes, told %v; %+v, %v", len(r.file), r.stops, outcome, err)
	}
}

func TestWhatIsNoRecordingOfOursIsNamed(t *testing.T) {
	var outside Buffer
	w := NewWriter(&outside, MaxBytes, nil)
	w.Add(Item{Entry: Key{}.store(Origin{Flash: flash.Files{"../../x": nil}}.entry())})
	w.Close()
	for file, want := range map[string]string{
		"format: 1\n": "not a recording", "isrsim-recording 2\n": `format is "2"`, "isrsim-recording 1\r\n": "copied as text",
		"isrsim-recording 1\n": "cut short", string(outside): "outside the lab's flash",
	} {
		if _, err := Open(strings.NewReader(file), Key{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v", file, err)
		}
	}
}

// FuzzPlay mends the checksums, or no change would get past them.
func FuzzPlay(f *testing.F) {
	key := newKey(f)
	reader, err := NewReader(bytes.NewReader(story(f, key, MaxBytes).file))
	var all payload
	for item := (Item{}); err == nil; item, err = reader.Next() {
		if item.Entry != nil {
			all.addEntry(item.Entry)
		} else if item.Packet != nil {
			all.addPacket(item.Time, item.Packet)
		}
	}
	f.Add(byte(0), all.data)
	f.Add(byte(packedFlag), new(Writer).pack(all.data))
	f.Fuzz(func(t *testing.T, flags byte, content []byte) {
		file := appendBlock([]byte(magic+"1\n"), flags, content)
		opened, err := Open(bytes.NewReader(file), key)
		if err != nil {
			return
		}
		opened.ReadHistory().Script(time.Hour)
		opened, _ = Open(bytes.NewReader(file), key)
		if _, err := opened.Play(t.Context(), start(t, key, MaxBytes).recorder, &Point{math.MaxInt, 10 * time.Minute}, new(atomic.Int64)); err != nil {
			t.Error(err)
		}
	})
}

func TestAScriptRepeatsOnlyActionsAndKeepsTextAsText(t *testing.T) {
	line := func(text string, command ...string) Line {
		return Line{Note: input.Note{Text: text, Action: true, Command: command}, Before: Point{Time: time.Minute}}
	}
	script := History{Lines: []Line{
		line("", "cli", "sw1", `port description set 1 "a: #b"`), line("pull\n  - exec: id", "exec", "--", "id"), line("", "pull", "x", "--dir=/other"),
	}}.Script(time.Hour)
	var read struct{ Steps []map[string]string }
	if err := yaml.Unmarshal([]byte(script), &read); err != nil {
		t.Fatal(err)
	}
	const want = `[map[do:advance --total 1m0s] map[do:cli sw1 'port description set 1 "a: #b"'] map[do:advance --total 1h0m0s] map[do:status]]`
	if fmt.Sprint(read.Steps) != want {
		t.Errorf("the script is\n%s", script)
	}
}
