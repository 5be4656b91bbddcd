package app

import (
	"cmp"
	"testing"

	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestARewindKeepsTheCountOfAnEnginesStarts(t *testing.T) {
	const boots = "sw1/" + snmp.BootsFile
	for _, throwaway := range []bool{false, true} {
		options := Options{Dir: labdir.Dir(testenv.ShortDir(t)), Pace: loop.Manual, Seat: Seat{Name: "author"}, Throwaway: throwaway}
		if err := options.UseLab("isr9024d-m"); err != nil {
			t.Fatal(err)
		}
		a, err := Start(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		rewind, err := a.Mark()
		if err := cmp.Or(err, a.running().flash.Write(boots, []byte("7")), rewind()); err != nil {
			t.Fatal(err)
		}
		if kept, err := a.running().flash.Read(boots); string(kept) != "7" {
			t.Errorf("throwaway %v: the count is %q: %v", throwaway, kept, err)
		}
		a.Close()
		if CanResume(options.Dir) == throwaway {
			t.Errorf("throwaway %v, and the folder has a recording: %v", throwaway, throwaway)
		}
	}
}
