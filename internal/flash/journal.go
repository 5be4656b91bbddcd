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
	// Thin chooses the records that outlast a cut.
	Thin func(records []T, capacity int) []T

	// records are those that the file should hold, of which it is known to hold the first saved.
	records []T
	saved   int
}

// Load returns the saved records. A last line that a crash cut short is dropped.
func (j *Journal[T]) Load() ([]T, error) {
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
		j.records = found
		if bytes.HasSuffix(data, []byte("\n")) {
			j.saved = len(found)
		}
		return nil
	})
	return slices.Clone(j.records), err
}

// Add saves more records. After a failure, the next call saves them too.
func (j *Journal[T]) Add(records []T) error {
	j.records = append(j.records, records...)
	if len(j.records) > 2*j.Capacity {
		j.records, j.saved = j.Thin(j.records, j.Capacity), 0
	}
	if j.saved == len(j.records) {
		return nil
	}
	err := j.write()
	j.saved = len(j.records)
	if err != nil {
		j.saved = 0
	}
	return err
}

func (j *Journal[T]) write() error {
	var unsaved bytes.Buffer
	encoder := json.NewEncoder(&unsaved)
	for _, record := range j.records[j.saved:] {
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	if j.saved > 0 {
		return writeFailure(j.Store.Append(j.Name, unsaved.Bytes()))
	}
	header, err := json.Marshal(j.Format)
	if err != nil {
		return err
	}
	return j.replace(slices.Concat(header, []byte("\n"), unsaved.Bytes()))
}
