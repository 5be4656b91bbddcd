package lab_test

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestEveryNameResolvesToItself(t *testing.T) {
	for _, preset := range []string{"isr9096", "isr9024d-m", "c7000-qdr"} {
		room := labtest.Preset(t, preset, lab.Options{WithoutSM: true})
		for want := range room.Targets() {
			if got, err := room.Resolve(strings.ToUpper(want.Name), want.Kind); err != nil || got != want {
				t.Errorf("%s: %s %s gives %q, %v", preset, want.Kind, want.Name, got.Name, err)
			}
		}
	}
}
