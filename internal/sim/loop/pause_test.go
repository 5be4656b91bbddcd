package loop

import "testing"

func TestPauseIsTheManualClock(t *testing.T) {
	if pace, err := ParsePace("Pause"); err != nil || pace != Manual {
		t.Errorf("got %v, %v", pace, err)
	}
}
