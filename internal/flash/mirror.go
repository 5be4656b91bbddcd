package flash

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/wholefile"
)

// Files is the content of a whole store, by name. Nobody changes the data in place.
type Files map[string][]byte

// Mirror is a Store in memory that a folder follows in the background, so that the model never
// waits for the disk. A write that the disk has no room for still fails at once, and changes nothing.
// The zero value is empty, and has no folder.
type Mirror struct {
	// AlsoSync, if set before any use, is waited for by Sync, so that whoever acknowledges a change waits for its record too.
	AlsoSync func()

	folder Folder

	// mutex guards the rest, and makes the folder see the changes in the order in which memory did.
	mutex sync.Mutex
	files map[string]memoryFile
	// following is false while changes stay in memory.
	following bool
	// earlier has what each file held before each change of a replay.
	earlier map[string][][]byte
	// last is closed once the newest change has reached the folder.
	last    chan struct{}
	failure error
	// pending counts the changes that have not reached the folder, and drafts those of each file since it last had them all.
	pending int
	drafts  map[string]int
}

type memoryFile struct {
	data     []byte
	modified time.Time
	// unreadable is why a file of the folder could not be taken into memory.
	unreadable error
}

// OpenMirror takes up what a folder holds.
func OpenMirror(folder Folder) *Mirror {
	m := &Mirror{folder: folder, following: true, drafts: map[string]int{}, files: map[string]memoryFile{}}
	_ = filepath.WalkDir(string(folder)+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || wholefile.IsDraft(entry.Name()) {
			return nil //nolint:nilerr // a folder that cannot be read holds nothing, and writing to it will say why
		}
		name, _ := filepath.Rel(string(folder), path)
		m.files[filepath.ToSlash(name)] = readFile(path)
		return nil
	})
	return m
}

func readFile(path string) memoryFile {
	switch info, err := os.Stat(path); {
	case err != nil:
		return memoryFile{unreadable: err}
	case !info.Mode().IsRegular():
		return memoryFile{unreadable: errors.New("it is not a plain file")}
	case info.Size() > MaxAreaBytes:
		return memoryFile{unreadable: ErrTooLarge}
	default:
		data, err := os.ReadFile(path)
		return memoryFile{data, info.ModTime(), err}
	}
}

// NewMirror returns a store that starts with some files, and leaves the folder alone until Follow.
func NewMirror(folder Folder, files Files) *Mirror {
	m := &Mirror{folder: folder, drafts: map[string]int{}, earlier: map[string][][]byte{}}
	for name, data := range files {
		m.put(name, slices.Clip(data))
	}
	return m
}

// Held reports whether a file has had some content since NewMirror and before Follow. nil stands for no such file.
func (m *Mirror) Held(name string, data []byte) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.ContainsFunc(m.earlier[name], func(held []byte) bool { return (held == nil) == (data == nil) && bytes.Equal(held, data) })
}

// remember notes what some files hold, before they change. The caller holds the mutex.
func (m *Mirror) remember(names ...string) {
	if m.earlier == nil {
		return
	}
	for _, name := range names {
		m.earlier[name] = append(m.earlier[name], m.files[name].data)
	}
}

// Follow makes the folder, which holds onDisk, the same as the store, and keeps it so. Like every change, that ends in the background.
func (m *Mirror) Follow(onDisk Files) (failure error) {
	wanted := m.Files()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.following, m.earlier = true, nil
	for name := range onDisk {
		if _, kept := wanted[name]; !kept {
			m.later(func() error { return m.folder.Remove(name) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if have, exists := onDisk[name]; !exists || !bytes.Equal(have, wanted[name]) {
			failure = cmp.Or(failure, m.writeToFolder(name, wanted[name]))
		}
	}
	return failure
}

// Leave keeps all further changes in memory, and waits for the earlier ones.
func (m *Mirror) Leave() error {
	m.mutex.Lock()
	m.following = false
	m.mutex.Unlock()
	return m.Sync()
}

func (m *Mirror) Place() string { return cmp.Or(m.folder.Place(), "memory") }

// Files returns all that the store holds.
func (m *Mirror) Files() Files {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	files := make(Files, len(m.files))
	for name, file := range m.files {
		if file.unreadable == nil {
			files[name] = slices.Clip(file.data)
		}
	}
	return files
}

func (m *Mirror) List(folder string) (entries []Entry, _ error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		if file := m.files[name]; path.Dir(name) == folder && file.unreadable == nil {
			entries = append(entries, Entry{path.Base(name), int64(len(file.data)), file.modified})
		}
	}
	return entries, nil
}

func missing(name string) error { return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist} }

func (m *Mirror) put(name string, data []byte) {
	if m.files == nil {
		m.files = map[string]memoryFile{}
	}
	m.files[name] = memoryFile{data: data, modified: time.Now()}
}

func (m *Mirror) Read(name string) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	file, found := m.files[name]
	if !found {
		return nil, missing(name)
	}
	return slices.Clone(file.data), file.unreadable
}

func (m *Mirror) Write(name string, data []byte) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.following {
		if err := m.writeToFolder(name, data); err != nil {
			return err
		}
	}
	m.remember(name)
	m.put(name, append([]byte{}, data...))
	return nil
}

// writeToFolder finds a full disk at once, and does not wait for the disk. The caller holds the mutex.
func (m *Mirror) writeToFolder(name string, data []byte) error {
	suffix := ""
	if m.drafts[name] > 0 {
		suffix = "~" + strconv.Itoa(m.drafts[name])
	}
	draft, err := m.folder.begin(name, suffix, data)
	if err != nil {
		return err
	}
	m.drafts[name]++
	m.later(draft.Commit)
	return nil
}

// Append waits for the disk. Only logs are appended to, and never from the model's goroutine.
func (m *Mirror) Append(name string, data []byte) error {
	var failure error
	m.mutex.Lock()
	m.put(name, append(m.files[name].data, data...))
	m.later(func() error {
		failure = m.folder.Append(name, data)
		return nil
	})
	done := m.last
	m.mutex.Unlock()
	if done != nil {
		<-done
	}
	return failure
}

func (m *Mirror) Rename(from, to string) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.remember(from, to)
	file, found := m.files[from]
	if !found {
		return missing(from)
	}
	delete(m.files, from)
	m.files[to] = file
	m.later(func() error { return m.folder.Rename(from, to) })
	return nil
}

func (m *Mirror) Remove(name string) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.remember(name)
	if file, found := m.files[name]; !found || file.unreadable != nil {
		return missing(name)
	}
	delete(m.files, name)
	m.later(func() error { return m.folder.Remove(name) })
	return nil
}

// later has the folder changed after all earlier changes. The caller holds the mutex.
func (m *Mirror) later(change func() error) {
	if !m.following {
		return
	}
	before, done := m.last, make(chan struct{})
	m.last, m.pending = done, m.pending+1
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		err := change()
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.failure, m.pending = cmp.Or(m.failure, err), m.pending-1
		if m.pending == 0 {
			clear(m.drafts)
		}
	}()
}

// Wait is Sync for a caller who leaves a failure to whoever made the change.
func (m *Mirror) Wait() {
	m.mutex.Lock()
	last := m.last
	m.mutex.Unlock()
	if last != nil {
		<-last
	}
}

func (m *Mirror) Sync() (failure error) {
	if m.AlsoSync != nil {
		m.AlsoSync()
	}
	m.Wait()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	failure, m.failure = m.failure, nil
	if failure != nil {
		return fmt.Errorf("the change is in effect, but flash could not keep it (%w); check the disk that holds the lab's folder", rootCause(failure))
	}
	return nil
}
