package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
)

const testRelease = "test"

// recorded is a small lab with its recording.
type recorded struct {
	labtest.Room
	recording *Recording
	recorder  *Recorder
	path      string
}

func attach(t testing.TB, recording *Recording) *recorded {
	r := &recorded{Room: labtest.Preset(t, "isr9024d-m", lab.Options{}), recording: recording}
	r.recorder = NewRecorder(r.Lab, recording, testRelease)
	t.Cleanup(func() { recording.Close() })
	return r
}

func start(t testing.TB, key Key) *recorded {
	r := attach(t, New(Origin{Lab: "isr9024d-m", Release: testRelease}, nil, key))
	r.Clock.Door.Recorder, r.path = r.recorder, filepath.Join(t.TempDir(), FileName)
	input.Remark(r.Clock.Door, input.Lab, input.Ready, "", struct{}{})
	r.recording.Publish(r.path)
	return r
}

func (r *recorded) poll() {
	channel := r.Programs.Open(r.Hosts()[0], 1, func(*mad.Packet) {})
	for tid := range uint64(20) {
		request := make(mad.MAD, mad.Size)
		request.Init(mad.ClassSubnet, mad.MethodGet, mad.AttrNodeInfo, 0)
		request.SetTID(tid)
		channel.Send(&mad.Packet{DLID: mad.LID(tid), MAD: request, Outside: true})
	}
	channel.Close()
}

// story takes some actions, and has a host send MADs between them.
func story(t testing.TB, key Key) *recorded {
	r := start(t, key)
	for _, action := range []lab.Action{
		lab.Unplug{Target: "h2/1"}, lab.AddFault{Kind: "bad-cable", Target: "h3/1"}, lab.Power{Action: lab.PowerCycle, Target: "h4"},
		lab.PutFile{Name: "saved.json", Data: []byte(`{"password": "open sesame"}`)},
	} {
		if _, err := r.Do(input.Command, action); err != nil {
			t.Fatal(err)
		}
		r.poll()
		r.Clock.RunFor(time.Minute)
	}
	r.Clock.Door.TimePassed()
	return r
}

func (r *recorded) file(t testing.TB) []byte {
	r.recording.Flush()
	file, err := os.ReadFile(r.path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func read(file []byte, key Key) (*Recording, error) {
	recording := newRecording(key)
	return recording, recording.read(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

// replay lets change alter the model first.
func replay(t testing.TB, file []byte, key Key, change ...func(*recorded)) (*recorded, Outcome) {
	t.Helper()
	recording, err := read(file, key)
	if err != nil {
		t.Fatal(err)
	}
	twin := attach(t, recording)
	for _, alter := range change {
		alter(twin)
	}
	from, _, err := recording.Load(func(*Checkpoint) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := twin.recorder.Play(t.Context(), from, new(atomic.Int64))
	if err != nil {
		t.Fatal(err)
	}
	return twin, outcome
}

func newKey(t testing.TB) Key { return Key{filepath.Join(t.TempDir(), "key")} }

func TestAReplayArrivesAtTheSameState(t *testing.T) {
	key := newKey(t)
	first := story(t, key)
	twin, outcome := replay(t, first.file(t), key)
	if outcome != (Outcome{Listed: 4}) || twin.recording.HasStandIns || twin.recording.Problem != nil {
		t.Fatalf("%+v, %v", outcome, twin.recording.Problem)
	}
	if parts := twin.recorder.Take().Differences(first.recorder.Take()); parts != nil || twin.Clock.Now() != first.Clock.Now() {
		t.Fatalf("these differ: %v; it is %v", parts, twin.Clock.Now())
	}
	if lines := twin.recording.History().Lines(); len(lines) != 8 || lines[1].Text != "h1 sent 20 MADs" {
		t.Errorf("the history is %+v", lines)
	}
}

func TestAPasswordIsKeptOnlyUnderTheFoldersKey(t *testing.T) {
	key := newKey(t)
	r := story(t, key)
	saved := flash.Files{"sw1/config.json": []byte(`{"password": "open sesame"}`)}
	inputsOnly := r.file(t)
	var portable, withCheckpoint bytes.Buffer
	exportErr := r.recording.Export(&portable)
	err := r.recording.AddCheckpoint(r.recorder.Checkpoint(nil, saved))
	if err := cmp.Or(exportErr, err, r.recording.Export(&withCheckpoint)); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		inputs, checkpoint []byte
		key                Key
		want               string
	}{
		"at home": {inputsOnly, r.file(t), key, "open sesame"}, "copied": {inputsOnly, r.file(t), newKey(t), redact.StandIn},
		"exported": {portable.Bytes(), withCheckpoint.Bytes(), key, redact.StandIn},
	} {
		twin, outcome := replay(t, c.inputs, c.key)
		stored, _ := twin.AllChassis()[0].Files().Read("saved.json")
		if outcome.Differs != "" || !strings.Contains(string(stored), c.want) || twin.recording.HasStandIns != (c.want == redact.StandIn) {
			t.Errorf("%s, the file holds %s; %+v", name, stored, outcome)
		}
		recording, _ := read(c.checkpoint, c.key)
		newest, _, err := recording.Load(func(*Checkpoint) error { return nil })
		if err != nil || !strings.Contains(string(newest.Flash["sw1/config.json"]), c.want) || bytes.Contains(c.checkpoint, []byte("sesame")) {
			t.Errorf("%s, the checkpoint is %+v; %v", name, newest, err)
		}
	}
}

func TestEveryCutAndEveryWrongByteIsNoticed(t *testing.T) {
	first, err := os.ReadFile("../../test/recording/testdata/format1/first.isrsim")
	if err != nil {
		t.Fatal(err)
	}
	for format, file := range map[int][]byte{1: first, 2: story(t, newKey(t)).file(t)} {
		for at := range file {
			changed := bytes.Clone(file)
			changed[at] ^= 0x10
			for how, file := range map[string][]byte{"a change of": changed, "a cut at": file[:at]} {
				if recording, err := read(file, Key{}); err == nil && recording.Problem == nil {
					t.Fatalf("in format %d, %s byte %d goes unnoticed", format, how, at)
				}
			}
		}
	}
}

func TestProgressStartsAtTheLabsTime(t *testing.T) {
	recording, err := read(start(t, Key{}).file(t), Key{})
	if err != nil {
		t.Fatal(err)
	}
	from, _, err := recording.Load(func(*Checkpoint) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	twin := attach(t, recording)
	twin.Clock.RunFor(time.Minute) // as a checkpoint leaves it
	var progress atomic.Int64
	if _, err := twin.recorder.Play(t.Context(), from, &progress); err != nil || sim.Time(progress.Load()) != twin.Clock.Now() {
		t.Errorf("it is %v, and the progress is %v: %v", twin.Clock.Now(), progress.Load(), err)
	}
}

func TestACutInTheLabsFilesIsNamedAsTheCause(t *testing.T) {
	r := attach(t, New(Origin{Lab: "site.topo", Files: map[string][]byte{"site.topo": []byte("Switch 24")}}, nil, Key{}))
	r.path = filepath.Join(t.TempDir(), FileName)
	r.recording.Publish(r.path)
	file := r.file(t)
	for at := len(firstLine); at < len(file); at++ {
		if _, err := read(file[:at], Key{}); err != nil && !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("a cut at byte %d: %v", at, err)
		}
	}
}

func TestADamagedRecordingPlaysUpToTheDamage(t *testing.T) {
	key := newKey(t)
	file := story(t, key).file(t)
	file[bytes.Index(file, []byte("power cycle"))] = 0
	twin, outcome := replay(t, file, key)
	_, damaged := errors.AsType[*DamageError](twin.recording.Problem)
	if !damaged || outcome.Listed != 2 || len(twin.Faults()) != 1 || len(twin.recording.History().Lines()) != 4 {
		t.Errorf("%+v, %v", outcome, twin.recording.Problem)
	}
}

func TestOnlySomebodyElsesRecordingIsBoundInWhatItUnpacksTo(t *testing.T) {
	const limit = 1 << 20
	r := start(t, Key{})
	for range 3 {
		if _, err := r.Do(input.Command, lab.PutFile{Name: "zeros", Data: make([]byte, limit/2)}); err != nil {
			t.Fatal(err)
		}
	}
	files := map[string][]byte{"inputs": r.file(t)}
	zeros := make([]byte, limit/2)
	if err := r.recording.AddCheckpoint(r.recorder.Checkpoint(nil, flash.Files{"a": zeros, "b": zeros, "c": zeros})); err != nil {
		t.Fatal(err)
	}
	files["flash"] = r.file(t)
	for what, file := range files {
		for _, imported := range []bool{false, true} {
			recording, err := read(file, Key{})
			if err != nil {
				t.Fatal(err)
			}
			recording.unpackLimit, recording.Origin.Imported = limit, imported
			from, passedOver, err := recording.Load(func(*Checkpoint) error { return nil })
			if err == nil {
				_, err = attach(t, recording).recorder.Play(t.Context(), from, new(atomic.Int64))
			}
			if err := cmp.Or(passedOver, err); imported != strings.Contains(fmt.Sprint(err), "more than 1 MiB of "+what) || !imported && err != nil {
				t.Errorf("%s, imported %v: %v", what, imported, err)
			}
		}
	}
}

func TestTheSameReleaseIsToldFromWhichInputItDiffers(t *testing.T) {
	key := newKey(t)
	r := start(t, key)
	for range 3 {
		r.Clock.RunFor(time.Minute)
		input.Remark(r.Clock.Door, input.Test, input.Digest, fmt.Sprint("at ", r.Clock.Elapsed()), struct{}{})
	}
	countMore := func(twin *recorded) {
		twin.Clock.After(sim.Background, 90*time.Second, func() { twin.Hosts()[7].Chip().Node().Port(1).Count(mad.SymbolErrors, 1) })
	}
	want := fmt.Sprintf("from the input %q on: its counters are not as recorded", r.recording.History().Lines()[1].Text)
	if _, outcome := replay(t, r.file(t), key, countMore); outcome.Differs != want {
		t.Errorf("%+v", outcome)
	}
	// A corrected model may well count otherwise.
	if _, outcome := replay(t, r.file(t), key, countMore, func(twin *recorded) { twin.recorder.release = "later" }); outcome != (Outcome{Listed: 3, Release: testRelease}) {
		t.Errorf("%+v", outcome)
	}
}

func TestARefusedInputIsNamedUntilItIsDealtWith(t *testing.T) {
	key := newKey(t)
	file := story(t, key).file(t)
	withoutCables := func(twin *recorded) {
		for _, end := range []string{"h2/1", "h3/1"} {
			if _, err := twin.Unplug(end); err != nil {
				t.Fatal(err)
			}
		}
	}
	open := func(r *recorded) (texts []string) {
		for _, refusal := range r.recorder.Refused() {
			if !refusal.DealtWith {
				texts = append(texts, refusal.Text)
			}
		}
		return texts
	}
	for name, deal := range map[string]func(*recorded){
		"dismissed": func(r *recorded) { r.recorder.Dismiss(input.Command) },
		"repeated": func(r *recorded) {
			_, _ = r.Do(input.Command, lab.Plug{Target: "h2/1"})
			_, _ = r.Do(input.Command, lab.Unplug{Target: "h2/1"})
		},
	} {
		twin, outcome := replay(t, file, key, withoutCables)
		if texts := open(twin); len(texts) == 0 || texts[0] != "unplug h2/1" || outcome.Listed != 4 {
			t.Fatalf("%q are refused; %+v", texts, outcome)
		}
		deal(twin)
		var again bytes.Buffer
		if err := twin.recording.Export(&again); err != nil {
			t.Fatal(err)
		}
		next, _ := replay(t, again.Bytes(), key, withoutCables)
		if texts := append(open(twin), open(next)...); strings.Contains(fmt.Sprint(texts), "unplug") {
			t.Errorf("once %s, %q are still named", name, texts)
		}
	}
}

func TestWhatIsNoRecordingOfOursIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"format: 1\n": "not a recording", "isrsim-recording 3\n": `format is "3"`, "isrsim-recording 2\r\n": "copied as text",
		"isrsim-recording 1\n": "cut short", "isrsim-recording 2\n": "cut short",
	} {
		if _, err := read([]byte(file), Key{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v", file, err)
		}
	}
	for _, name := range []string{"../../x", "/etc/x", "sw1/../../x", ".", ""} {
		_, _, err := New(Origin{}, flash.Files{name: []byte("x")}, Key{}).Load(func(*Checkpoint) error { return nil })
		if err == nil || !strings.Contains(err.Error(), "outside the lab's flash") {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestAScriptRepeatsOnlyActionsAndKeepsTextAsText(t *testing.T) {
	recording := New(Origin{}, nil, Key{})
	recording.addEntry(&Entry{Entry: input.Entry{Kind: input.Ready}})
	for _, command := range [][]string{
		{"cli", "sw1", `port description set 1 "a: #b"`}, {"exec", "--", "id"}, {"pull", "x", "--dir=/other"}, {"cli", "sw1", "${ISRSIM_TOKEN}"},
	} {
		recording.addEntry(&Entry{Entry: input.Entry{Time: time.Minute, Note: input.Note{Text: "pull\n  - exec: id", Action: true, Command: command}}})
	}
	recording.gather(Item{Time: time.Hour})
	script := recording.History().Script()
	var read struct{ Steps []map[string]string }
	if err := yaml.Unmarshal([]byte(script), &read); err != nil {
		t.Fatal(err)
	}
	const want = `[map[do:advance --total 1m0s] map[do:cli sw1 'port description set 1 "a: #b"'] map[do:cli sw1 '${ISRSIM_TOKEN}' literal:true] ` +
		`map[do:advance --total 1h0m0s] map[do:status]]`
	if fmt.Sprint(read.Steps) != want {
		t.Errorf("the script is\n%s", script)
	}
}
