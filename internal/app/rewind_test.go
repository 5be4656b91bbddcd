package app

import (
	"cmp"
	"strings"
	"sync"
	"testing"

	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func startSmall(t *testing.T, throwaway bool) *App {
	options := Options{Dir: labdir.Dir(testenv.ShortDir(t)), Pace: loop.Manual, Seat: Seat{Name: "author"}, Throwaway: throwaway}
	if err := options.UseLab("isr9024d-m"); err != nil {
		t.Fatal(err)
	}
	a, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func TestAnUndoThatAnotherActionOvertakesTakesBackOnlyThatOne(t *testing.T) {
	a := startSmall(t, false)
	server := a.Server()
	unplug := func(target string) {
		if _, err := server.Do(t.Context(), lab.Unplug{Target: target}); err != nil {
			t.Error(err)
		}
	}
	unplug("h2/1")
	overtake := sync.OnceFunc(func() { unplug("h3/1") })
	done, err := a.rewind(func(history record.History) (record.Point, string, error) {
		overtake()
		return beforeLastAction(history)
	}, true)
	if lines := a.recording.History().Lines(); err != nil || !strings.HasPrefix(done.Message, "undid unplug h3/1") || len(lines) != 1 {
		t.Errorf("%q, %v; the history is %+v", done.Message, err, lines)
	}
}

func TestARewindKeepsTheCountOfAnEnginesStarts(t *testing.T) {
	const boots = "sw1/" + snmp.BootsFile
	for _, throwaway := range []bool{false, true} {
		a := startSmall(t, throwaway)
		rewind, err := a.Mark()
		if err := cmp.Or(err, a.running().flash.Write(boots, []byte("7")), rewind()); err != nil {
			t.Fatal(err)
		}
		if kept, err := a.running().flash.Read(boots); string(kept) != "7" {
			t.Errorf("throwaway %v: the count is %q: %v", throwaway, kept, err)
		}
		a.Close()
		if CanResume(a.options.Dir) == throwaway {
			t.Errorf("throwaway %v, and the folder has a recording: %v", throwaway, throwaway)
		}
	}
}
