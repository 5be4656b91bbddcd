package recording_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

const format1 = "testdata/format1"

// work is what a user has made of a lab. No correction of the model may take any of it away.
type work struct {
	// Name is that of the snapshot at which it was seen, if it was.
	Name        string
	Lab         string
	ActiveHosts int `json:"active_hosts"`
	History     []string
	Faults      []string
	Flows       int
	// Settings and Files are by the name of the switch.
	Settings, Files map[string][]string
	Cables          []string
}

// shown is what the release that wrote a frozen folder showed of it.
type shown struct {
	End       work
	Snapshots []work
	Seats     map[string]work
	Exercise  *struct {
		Name            string
		Seed            uint64
		Hints, Attempts int
	}
}

func readShown(t *testing.T, folder string) (s shown) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, "shown.json"))
	if err := cmp.Or(err, json.Unmarshal(data, &s)); err != nil {
		t.Fatal(err)
	}
	return s
}

// thaw returns a copy of a frozen lab's folder.
func thaw(t *testing.T, folder string) *harness.Lab {
	t.Helper()
	l := harness.New(t)
	if err := os.CopyFS(l.Dir, os.DirFS(filepath.Join(folder, "lab"))); err != nil {
		t.Fatal(err)
	}
	return l
}

// rows returns lines without what depends on the widths of columns, and cut to at most so many words.
func rows(text string, maxWords int) (all []string) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		all = append(all, strings.Join(words[:min(len(words), maxWords)], " "))
	}
	return all
}

func cablesOf(t *testing.T, l *harness.Lab) (cables []string) {
	t.Helper()
	table, err := csv.NewReader(strings.NewReader(l.Run("export", "--format", "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range table[1:] {
		var words []string
		for _, column := range []string{"from", "to", "state", "width"} {
			words = append(words, row[slices.Index(table[0], column)])
		}
		cables = append(cables, strings.TrimSpace(strings.Join(words, " ")))
	}
	return cables
}

// checkWhole fails for any of the work that the lab lacks. A later model may show more.
func checkWhole(t *testing.T, l *harness.Lab, want work) {
	t.Helper()
	has := func(what string, got, want []string) {
		t.Helper()
		for _, row := range want {
			if !slices.Contains(got, row) {
				t.Errorf("%s has lost %q", what, row)
			}
		}
	}
	where := cmp.Or(want.Name, "the end")
	l.Try("wait")
	if status := l.Status(); status.Lab != want.Lab || status.ActiveHosts != want.ActiveHosts {
		t.Errorf("at %s, %s has %d hosts Active, and %s had %d", where, status.Lab, status.ActiveHosts, want.Lab, want.ActiveHosts)
	}
	var history, faults []string
	for _, in := range harness.JSON[[]api.Input](l, "history") {
		if !strings.Contains(in.Text, "running-config show") { // an exercise lists this test's own reading
			history = append(history, in.Text)
		}
	}
	if !slices.Equal(history, want.History) {
		t.Errorf("at %s the history is\n%q, and was\n%q", where, history, want.History)
	}
	for _, fault := range harness.JSON[[]struct{ Kind, Target string }](l, "fault", "list") {
		faults = append(faults, fault.Kind+" "+fault.Target)
	}
	if flows := len(harness.JSON[[]struct{}](l, "traffic", "list")); !slices.Equal(faults, want.Faults) || flows != want.Flows {
		t.Errorf("at %s there are %d flows and the faults %q, and were %d and %q", where, flows, faults, want.Flows, want.Faults)
	}
	has("at "+where+" the cabling", cablesOf(t, l), want.Cables)
	for name, settings := range want.Settings {
		views := l.Run("cli", name, "running-config show commands secrets", "file show")
		has("at "+where+" "+name, rows(views, len(views)), settings)
		has("at "+where+" the file area of "+name, rows(views, 2), want.Files[name])
	}
}

// upWhole starts a lab from a recording, none of whose inputs or checkpoints may be refused, and returns what it said of that.
func upWhole(t *testing.T, l *harness.Lab, args ...string) string {
	t.Helper()
	result := l.Try(append([]string{"up", "--detach"}, args...)...)
	for _, loss := range []string{"refused", "takes no input", "damaged", "not used", "cannot", "could not", "differs"} {
		if result.Status != 0 || strings.Contains(result.Stderr, loss) {
			t.Fatalf("up %v: %+v", args, result)
		}
	}
	return result.Stderr
}

// putStandIns makes work what a saved recording has of it.
func putStandIns(seen ...work) {
	standIns := strings.NewReplacer("ftp-secret", redact.StandIn, "auth-secret", redact.StandIn, "privacy-secret", redact.StandIn)
	for _, one := range seen {
		for _, settings := range one.Settings {
			for index := range settings {
				settings[index] = standIns.Replace(settings[index])
			}
		}
	}
}

func TestFoldersOfFormat1ResumeWhole(t *testing.T) {
	for _, name := range []string{"director", "blades", "twin", "exercise", "drill"} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(format1, name)
			l, was := thaw(t, folder), readShown(t, folder)
			// The second time, the lab starts from what this release has made of the recording.
			for range 2 {
				l.Try("down")
				upWhole(t, l, "--resume")
				checkWhole(t, l, was.End)
			}
			for _, snapshot := range was.Snapshots {
				l.Run("rewind", snapshot.Name)
				checkWhole(t, l, snapshot)
			}
			if want := was.Exercise; want != nil {
				ticket := harness.JSON[scenario.Ticket](l, "scenario", "ticket")
				attempts := harness.JSON[[]struct{}](l, "scenario", "results")
				if ticket.Name != want.Name || ticket.Seed != want.Seed || len(ticket.Hints) != want.Hints || len(attempts) != want.Attempts {
					t.Errorf("%d attempts and the ticket %+v, and were %+v", len(attempts), ticket, want)
				}
				if name == "exercise" {
					// The instructor's hidden fault is not part of the worked solution, and has outlasted the rewind.
					harness.Contains(t, l.Try("scenario", "solve").Stdout, "Not solved")
					l.Run("power", "cycle", "h2")
				}
				harness.Contains(t, l.Run("scenario", "solve"), "Solved")
			}
		})
	}
}

func TestSavedRecordingsOfFormat1OpenWhole(t *testing.T) {
	for _, name := range []string{"director", "blades", "twin", "exercise", "drill"} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(format1, name)
			l, want := harness.New(t), readShown(t, folder).End
			putStandIns(want)
			upWhole(t, l, filepath.Join(folder, "saved.isrsim"))
			checkWhole(t, l, want)
		})
	}
}

// Each of these has `ibportstate` set port 6 to SDR and port 7 to 1X, without a reset, and then a snapshot.
func TestLinksOfFormat1KeepTheRatesThatTheyHad(t *testing.T) {
	for file, want := range map[string][2]string{"narrowed": {"4X SDR", "1X DDR"}, "wait-for-reset": {"4X DDR", "4X DDR"}} {
		l := harness.New(t)
		upWhole(t, l, filepath.Join(format1, file+".isrsim"))
		for range 2 {
			harness.Contains(t, l.Run("port", "sw1/6"), want[0])
			harness.Contains(t, l.Run("port", "sw1/7"), want[1])
			l.Run("rewind", "set")
		}
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func TestAClassOfFormat1GoesOn(t *testing.T) {
	folder := filepath.Join(format1, "class")
	room := thaw(t, folder)
	t.Cleanup(func() { room.Try("class", "stop") })
	room.Run("class", "start", "--detach", "--web-port", freePort(t), "--ssh-port", "19310")
	for number, want := range readShown(t, folder).Seats {
		seat := room.For(t)
		seat.Dir = filepath.Join(room.Dir, "seats", number)
		checkWhole(t, seat, want)
	}
	type attempt struct {
		Seat, Exercise string
		Hints          int `json:"hints_used"`
	}
	if results := harness.JSON[[]attempt](room, "class", "results"); !slices.Equal(results, []attempt{{"seat-a", "swap-psu", 1}}) {
		t.Errorf("the results are %+v", results)
	}
}

func TestTheFrozenRecordingsHoldEveryKindOfInput(t *testing.T) {
	paths, _ := filepath.Glob(format1 + "/*/saved.isrsim")
	kinds := map[input.Kind]bool{}
	for _, path := range paths {
		eachEntry(t, path, func(e *record.Entry) {
			if !e.IsRemark {
				kinds[e.Kind] = true
			}
		})
	}
	if len(kinds) != 33 {
		t.Errorf("%d kinds: %q", len(kinds), slices.Sorted(maps.Keys(kinds)))
	}
}
