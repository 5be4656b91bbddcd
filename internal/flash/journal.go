package flash

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Journal is a file of the newest records: a line for the format, then one
// line of JSON each. It grows to twice Capacity, and is then cut back.
type Journal[T any] struct {
	File
	Capacity int

	// lines are the records that the file should hold, of which it is known to hold the first saved.
	lines [][]byte
	saved int
}

// Load returns the saved records. A last line that a crash cut short is dropped.
func (j *Journal[T]) Load() ([]T, error) {
	var records []T
	err := j.read(func(data []byte) error {
		lines := slices.Collect(bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]))
		var format Format
		if len(lines) == 0 || json.Unmarshal(lines[0], &format) != nil {
			return errors.New("it is damaged: its first line names no format")
		}
		if err := j.Format.accepts(format); err != nil {
			return err
		}
		found := make([]T, len(lines)-1)
		for index, line := range lines[1:] {
			if err := json.Unmarshal(line, &found[index]); err != nil {
				return fmt.Errorf("it is damaged in line %d: %w", index+2, err)
			}
		}
		records, j.lines = found, lines[1:]
		if bytes.HasSuffix(data, []byte("\n")) {
			j.saved = len(j.lines)
		}
		return nil
	})
	return records, err
}

// Add saves more records. After a failure, the next call saves them too.
func (j *Journal[T]) Add(records []T) error {
	for _, record := range records {
		line, err := json.Marshal(record)
		if err != nil {
			return err
		}
		j.lines = append(j.lines, append(line, '\n'))
	}
	if len(j.lines) > 2*j.Capacity {
		j.lines, j.saved = slices.Clone(j.lines[len(j.lines)-j.Capacity:]), 0
	}
	if j.saved == len(j.lines) {
		return nil
	}
	err := j.write()
	if j.saved = len(j.lines); err != nil {
		j.saved = 0
	}
	return err
}

func (j *Journal[T]) write() error {
	unsaved := bytes.Join(j.lines[j.saved:], nil)
	if j.saved > 0 {
		return writeFailure(j.Store.Append(j.Name, unsaved))
	}
	header, err := json.Marshal(j.Format)
	if err != nil {
		return err
	}
	return j.replace(slices.Concat(header, []byte("\n"), unsaved))
}
