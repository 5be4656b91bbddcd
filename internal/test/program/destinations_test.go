package program

import (
	"path/filepath"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestNoCommandWritesOverTheLabsRecording(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024-m", "--clock", "manual")
	for _, line := range []string{"capture", "save", "export", "history --save", "history --script", "image make chip 1.0.6"} {
		said := l.Shell("! isrsim " + line + " " + filepath.Join(l.Dir, "recording.isrsim"))
		harness.Contains(t, said, "is the recording that the lab is writing")
	}
}

func TestAnEmptyFileNameIsRefused(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024-m", "--clock", "manual")
	harness.Contains(t, l.Shell("! isrsim save ''"), "needs a file's name")
	harness.Contains(t, l.Shell("! isrsim i2c --update ''"), "no such file")
}
