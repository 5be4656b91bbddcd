package suggest

import (
	"slices"
	"testing"
)

func TestTheNearestNamesAreOfferedOnceEach(t *testing.T) {
	names := slices.Values([]string{"sw1", "sw1", "sw2", "sw3", "sw4", "host"})
	for name, want := range map[string]string{
		"SW":   `there is no thing "SW"; did you mean sw1, sw2 or sw3?`,
		"hots": `there is no thing "hots"; did you mean host?`,
	} {
		if got := Unknown("thing", name, names).Error(); got != want {
			t.Errorf("got %s", got)
		}
	}
}
