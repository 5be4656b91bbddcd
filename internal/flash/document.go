package flash

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
)

// Format names what a file holds, and the newest version of it that this program knows.
type Format struct {
	Name    string `json:"format"`
	Version int    `json:"version"`
}

type envelope[T any] struct {
	Format
	Data T `json:"data"`
}

// Encode returns a value as readable JSON that says its format.
func Encode[T any](format Format, value T) ([]byte, error) {
	data, err := json.MarshalIndent(envelope[T]{format, value}, "", "  ")
	return append(data, '\n'), err
}

// Unwrap checks what Encode made, and returns the value's JSON.
func (f Format) Unwrap(data []byte) ([]byte, error) {
	var found envelope[json.RawMessage]
	// Some editors put a byte order mark in front.
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &found); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if err := f.accepts(found.Format); err != nil {
		return nil, err
	}
	if len(found.Data) == 0 || string(found.Data) == "null" {
		return nil, errors.New("it is damaged: it has no data")
	}
	return found.Data, nil
}

func (f Format) accepts(found Format) error {
	switch {
	case found.Name != f.Name || found.Version < 1:
		return fmt.Errorf("it is not in the format %s", f.Name)
	case found.Version > f.Version:
		return fmt.Errorf("it has version %d, from a newer isrsim; this one reads up to version %d", found.Version, f.Version)
	}
	return nil
}

// File is one file of a store. One that cannot be read stays where it is until
// there is something to save, and is then kept under another name.
type File struct {
	Store  Store
	Name   string
	Format Format

	unreadable bool
}

// read hands the file's bytes to use, if there is such a file.
func (f *File) read(use func([]byte) error) error {
	data, err := f.Store.Read(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = use(data)
	}
	f.unreadable = err != nil
	if f.unreadable {
		return fmt.Errorf("flash file %s was not used: %w. It is kept, and renamed %s.kept-N before anything is saved in its place", f.Name, err, f.Name)
	}
	return nil
}

// Load hands the JSON of the saved value to use, if one was saved.
func (f *File) Load(use func(data []byte) error) error {
	return f.read(func(data []byte) error {
		value, err := f.Format.Unwrap(data)
		if err != nil {
			return err
		}
		return use(value)
	})
}

// Load returns the saved value, or else otherwise.
func Load[T any](f *File, otherwise T) (T, error) {
	result := otherwise
	err := f.Load(func(data []byte) error {
		var saved T
		if err := json.Unmarshal(data, &saved); err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		result = saved
		return nil
	})
	return result, err
}

// Save replaces the saved value, or fails and leaves it as it was.
func Save[T any](f *File, value T) error {
	data, err := Encode(f.Format, value)
	if err != nil {
		return err
	}
	return f.replace(data)
}

func (f *File) replace(data []byte) error {
	err := f.setAside()
	if err == nil {
		err = f.Store.Write(f.Name, data)
	}
	return writeFailure(err)
}

// rootCause leaves the real machine's paths out: a switch's user reads the message.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func writeFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("flash cannot be written (%w), so nothing was changed; check the disk that holds the lab's folder", rootCause(err))
}

func (f *File) setAside() error {
	for n := 1; f.unreadable; n++ {
		kept := f.Name + ".kept-" + strconv.Itoa(n)
		switch _, err := f.Store.Read(kept); {
		case err == nil:
			continue
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		if err := f.Store.Rename(f.Name, kept); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		f.unreadable = false
	}
	return nil
}
