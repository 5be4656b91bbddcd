package trial

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMergedSetupMovesWithTheToolAndIsInTheScriptOfAStory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trial.yaml")
	const content = "format: 1\ncommand: probe\n<<: {setup: [{exec: daemon, background: true, <<: {ready: {exec: ping}}}]}\n"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	plan.PlaceOn("h3")
	written, err := newTrial(t.Context(), plan, Bench{}).writeScript(Story{}, nil)
	if err != nil || plan.Setup[0].Ready.Host != "h3" || strings.Count(written, "host: h3") != 3 {
		t.Errorf("%v in\n%s", err, written)
	}
}
