package labfile

import (
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/mad"
)

func TestSavedThresholdsComeBack(t *testing.T) {
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	sw := room.AllChassis()[0]
	if err := sw.Configure(func(config *chassis.Config) error {
		config.SM.Performance.Thresholds[mad.SymbolErrors] = 77
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	again := start(t, string(must(Capture(room.Lab).YAML()))).AllChassis()[0]
	if got, want := again.Config().SM.Performance, sw.Config().SM.Performance; got != want {
		t.Errorf("saved %v, and read %v", want, got)
	}
}
