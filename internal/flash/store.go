// Package flash is a switch's non-volatile memory: a few named files, on disk
// or in memory, and the versioned documents kept in them.
package flash

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"time"
)

// Store holds files by slash-separated names. It is safe for concurrent use.
type Store interface {
	// Read fails with fs.ErrNotExist for a file that was never written.
	Read(name string) ([]byte, error)
	// Write replaces a file whole: after a failure or a crash it holds the old data or the new.
	Write(name string, data []byte) error
	// Append may leave a part of data behind in a crash.
	Append(name string, data []byte) error
	Rename(from, to string) error
	Remove(name string) error
	// List returns a folder's files in order of name. The top folder is ".".
	List(folder string) ([]Entry, error)
	// Sync returns once all changes so far would outlast a crash. Call it outside the model's goroutine.
	Sync() error
	// Place says for people where the files are.
	Place() string
}

// Entry describes one file.
type Entry struct {
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// Memory is a Store that lasts as long as the process. The zero value is empty.
type Memory struct {
	mutex sync.Mutex
	files map[string]memoryFile
}

type memoryFile struct {
	data     []byte
	modified time.Time
}

// CheckPath refuses a name that would lead out of a store's folder, or that is not in its shortest form.
func CheckPath(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("the file %.80q would lie outside the lab's flash", name)
	}
	return nil
}

func missing(name string) error { return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist} }

func (*Memory) Sync() error   { return nil }
func (*Memory) Place() string { return "memory" }

// Files returns all that the store holds.
func (m *Memory) Files() Files {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	files := make(Files, len(m.files))
	for name, file := range m.files {
		files[name] = slices.Clip(file.data)
	}
	return files
}

func (m *Memory) Read(name string) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	file, found := m.files[name]
	if !found {
		return nil, missing(name)
	}
	return slices.Clone(file.data), nil
}

func (m *Memory) Write(name string, data []byte) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.put(name, append([]byte{}, data...))
	return nil
}

func (m *Memory) Append(name string, data []byte) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.put(name, append(m.files[name].data, data...))
	return nil
}

func (m *Memory) put(name string, data []byte) {
	if m.files == nil {
		m.files = map[string]memoryFile{}
	}
	m.files[name] = memoryFile{data, time.Now()}
}

func (m *Memory) Rename(from, to string) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	file, found := m.files[from]
	if !found {
		return missing(from)
	}
	delete(m.files, from)
	m.files[to] = file
	return nil
}

func (m *Memory) Remove(name string) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, found := m.files[name]; !found {
		return missing(name)
	}
	delete(m.files, name)
	return nil
}

func (m *Memory) List(folder string) (entries []Entry, _ error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		if file := m.files[name]; path.Dir(name) == folder {
			entries = append(entries, Entry{path.Base(name), int64(len(file.data)), file.modified})
		}
	}
	return entries, nil
}
