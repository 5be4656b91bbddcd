package launcher

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"
)

func TestSlowStartShowsEachStage(t *testing.T) {
	output, w := io.Pipe()
	progress := showStages(w, time.Millisecond, "starting", "reading")
	defer progress.stop()
	defer output.Close()
	lines := bufio.NewScanner(output)
	lines.Scan()
	if lines.Text() != "starting: reading" {
		t.Errorf("the first line is %q", lines.Text())
	}
	progress.enter(func() string { return "building" })
	// One line of the old stage may be under way.
	lines.Scan()
	lines.Scan()
	if lines.Text() != "starting: building" {
		t.Errorf("after the next stage began came %q", lines.Text())
	}
}

func TestQuickStartShowsNothing(t *testing.T) {
	var output strings.Builder
	showStages(&output, time.Hour, "starting", "reading").stop()
	if output.Len() > 0 {
		t.Errorf("it printed %q", output.String())
	}
}
