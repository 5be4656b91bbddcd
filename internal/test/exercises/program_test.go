package exercises

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

func TestHintsComeOneAtATime(t *testing.T) {
	t.Parallel()
	room := harness.New(t)
	harness.Contains(t, room.Run("scenario", "list"), "first-login", "beginner")
	harness.Contains(t, room.Run("scenario", "start", "first-login", "--detach"), "nobody can find it", "scenario check")
	if first := room.Run("scenario", "hint"); !strings.Contains(first, "Hint 1 of 3") || strings.Contains(first, "Hint 2") {
		t.Error(first)
	}
	room.Run("scenario", "hint")
	room.Run("scenario", "hint")
	harness.Contains(t, room.Run("scenario", "hint"), "Hint 3 of 3", "no more hints")
	if used := harness.JSON[scenario.Walkthrough](room, "scenario", "solve").Grade.HintsUsed; used != 3 {
		t.Errorf("%d hints used", used)
	}
	if result := harness.Up(t, "isr9024").Try("scenario", "check"); result.Status != 1 || !strings.Contains(result.Stderr, "no exercise") {
		t.Errorf("in an ordinary lab: %+v", result)
	}
}

// The manual's example is the test's.
func TestAnInstructorsOwnExercise(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/reference/training.md")
	if err != nil {
		t.Fatal(err)
	}
	text, file := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(manual))[1], filepath.Join(t.TempDir(), "mine.yaml")
	write := func(text string) string {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	room := harness.New(t)
	room.Run("scenario", "start", write("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), "--detach", "--seed", "4")
	if result := room.Try("scenario", "check"); result.Status != 1 || !strings.Contains(result.Stdout, "Not solved") {
		t.Errorf("at the start: %+v", result)
	}
	harness.Contains(t, room.Run("scenario", "solve"), "$ isrsim replace sw1/line", "Solved: 100")
	result := harness.New(t).Try("scenario", "start", "--detach", write(strings.Replace(text, "bad-cable $host", "bad-cabel $host", 1)))
	if result.Status != 1 || !regexp.MustCompile(`mine.yaml:9: .*did you mean bad-cable`).MatchString(result.Stderr) {
		t.Errorf("with a mistake: %+v", result)
	}
}
