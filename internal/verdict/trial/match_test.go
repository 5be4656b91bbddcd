package trial

import (
	"strings"
	"testing"
)

func TestAPatternThatWasSpoiltInTypingIsRefused(t *testing.T) {
	for match, want := range map[string]string{"\b1X\b": "backspace", "“1X”": "curly quotes"} {
		if err := checkMatch(match); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", match, err)
		}
	}
	if err := checkMatch(`\b1X\b|“Down”`); err != nil {
		t.Error(err)
	}
}
