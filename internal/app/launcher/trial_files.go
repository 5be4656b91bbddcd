package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// write saves the stories' scripts, notes their files in the report, and saves that as JUnit.
func (f *trialFlags) write(report *trial.Report) (err error) {
	for index := range report.Stories {
		story := &report.Stories[index]
		var unwritten error
		story.File, unwritten = writeStory(f.stories, *story)
		err = cmp.Or(err, unwritten)
	}
	if f.junit != "" {
		err = cmp.Or(err, writeJUnit(f.junit, report.JUnit))
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// writeStory never writes over another story.
func writeStory(folder string, story trial.Story) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	for number := 1; ; number++ {
		path := filepath.Join(folder, fmt.Sprintf("story-%d.yaml", number))
		present, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			present, err = []byte(story.Script), wholefile.Write(path, []byte(story.Script), 0o644)
		}
		if err != nil {
			return "", err
		}
		if string(present) == story.Script {
			return path, nil
		}
	}
}
