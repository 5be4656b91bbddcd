package record

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
)

// Checkpoint is a lab at one point of its recording.
type Checkpoint struct {
	At Point
	// State is the model's. It is empty for a lab that has only just been built from its origin.
	State []byte
	Flash flash.Files

	standing standing
}

// checkpointNote is all of a checkpoint but the model's state.
type checkpointNote struct {
	standing
	Files map[string]fileNote `json:"files,omitempty"`
}

// fileNote names the blocks of one file of flash. Each content is stored once, however many checkpoints have it.
type fileNote struct {
	Hash string `json:"hash"`
	// Concealed says that the content has stand-ins for passwords. Sealed is then the true one, encrypted.
	Concealed bool   `json:"concealed,omitempty"`
	Sealed    string `json:"sealed,omitempty"`
}

// storedFile is a file as the last checkpoint had it, so that one which has not changed is not hashed again.
type storedFile struct {
	data []byte
	fileNote
}

func noteOfCheckpoint(b *block) (note checkpointNote, err error) {
	if json.Unmarshal(b.note, &note) != nil {
		return note, errors.New("a checkpoint cannot be read")
	}
	return note, nil
}

// filesOf returns the blocks that a mark needs, as far as they are there.
func (x *index) filesOf(mark *block) (blocks []*block) {
	note, _ := noteOfCheckpoint(mark) // or else it needs none
	for _, name := range slices.Sorted(maps.Keys(note.Files)) {
		for _, hash := range []string{note.Files[name].Hash, note.Files[name].Sealed} {
			if b := x.files[hash]; b != nil {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// isSameSlice needs no look at the content, since nobody changes a file of flash in place.
func isSameSlice(one, other []byte) bool {
	return len(one) == len(other) && (len(one) == 0 || &one[0] == &other[0])
}

// filesToStore returns the blocks of a checkpoint's files that are not among the known, and its note. The caller holds maintaining.
func (r *Recording) filesToStore(c *Checkpoint, known map[string]*block) (blocks []*block, encodedNote []byte) {
	added := map[string]bool{}
	add := func(content []byte) string {
		sum := sha256.Sum256(content)
		hash := hex.EncodeToString(sum[:])
		if known[hash] == nil && !added[hash] {
			blocks, added[hash] = append(blocks, newBlock(fileBlock, 0, Point{}, []byte(hash), content)), true
		}
		return hash
	}
	note, stored := checkpointNote{c.standing, map[string]fileNote{}}, map[string]storedFile{}
	for _, name := range slices.Sorted(maps.Keys(c.Flash)) {
		data, file := c.Flash[name], r.storedFiles[name]
		if !isSameSlice(file.data, data) || known[file.Hash] == nil || file.Sealed != "" && known[file.Sealed] == nil {
			public, differs := redact.File(data)
			file = storedFile{data, fileNote{Hash: add(public), Concealed: differs}}
			if sealed := r.key.sealIf(differs, data); sealed != nil {
				file.Sealed = add(sealed)
			}
		}
		note.Files[name], stored[name] = file.fileNote, file
	}
	r.storedFiles = stored
	encodedNote, _ = json.Marshal(note) // it is plain data
	return blocks, encodedNote
}

// AddFiles stores those files of a checkpoint that are new. AddCheckpoint does so too; this is for a caller who times them apart.
func (r *Recording) AddFiles(c *Checkpoint) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	_, err := r.addFiles(c)
	return err
}

func (r *Recording) addFiles(c *Checkpoint) (note []byte, err error) {
	// Only the holder of maintaining changes the index's files.
	files, note := r.filesToStore(c, r.index.files)
	for _, b := range files {
		if err := r.addIfItFits(b); err != nil {
			return nil, err
		}
	}
	return note, nil
}

// AddCheckpoint packs and writes one. Call it outside the model's goroutine, for one checkpoint at a time and in
// their order. If the disk has no room, the steps go on without it.
func (r *Recording) AddCheckpoint(c *Checkpoint) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	if len(c.State) > maxBodyBytes {
		return fmt.Errorf("the lab's state is larger than %d MiB", maxBodyBytes>>20)
	}
	note, err := r.addFiles(c)
	if err != nil {
		return err
	}
	return r.addIfItFits(newBlock(checkpointBlock, 0, c.At, note, c.State))
}

func (r *Recording) addIfItFits(b *block) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.path == "" || !r.inFile || r.failure != nil {
		r.push(b)
		return nil
	}
	if err := r.append([]*block{b}); err != nil {
		return fmt.Errorf("the disk has no room for it: %w", errors.Unwrap(err))
	}
	r.index.add(b)
	return nil
}

// HasCheckpointAt reports whether the newest checkpoint is of a point.
func (r *Recording) HasCheckpointAt(at Point) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	marks := r.index.marks
	return len(marks) > 0 && marks[len(marks)-1].at == at
}

// Load calls build with the newest checkpoint, and with earlier ones for as long as that fails and a replay can make up for them.
// passedOver says why the newest was of no use. If damage keeps a replay from the end, the recording is cut there.
func (r *Recording) Load(build func(*Checkpoint) error) (c *Checkpoint, passedOver, err error) {
	for {
		x := r.snapshot()
		place := x.checkpointBefore(x.end)
		if place < 0 {
			return nil, nil, errors.Join(errors.New("the recording has no checkpoint that can be loaded"), passedOver, r.Problem)
		}
		if reach := x.reach(place, x.end); reach != x.end {
			if passedOver != nil && r.Problem == nil {
				return nil, nil, passedOver
			}
			if err := r.Cut(reach); err != nil {
				return nil, nil, err
			}
		}
		c, err = r.readCheckpoint(&x, x.marks[place])
		if err == nil {
			err = build(c)
		}
		if err == nil || place == 0 {
			return c, passedOver, err
		}
		if passedOver == nil {
			passedOver = err
		}
		r.mutex.Lock()
		r.index.marks, r.inFile = slices.Clip(x.marks[:place]), false
		r.mutex.Unlock()
	}
}

func (r *Recording) readCheckpoint(x *index, b *block) (*Checkpoint, error) {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	note, err := noteOfCheckpoint(b)
	if err != nil {
		return nil, err
	}
	c, stored := &Checkpoint{At: b.at, Flash: flash.Files{}, standing: note.standing}, map[string]storedFile{}
	total := 0
	for name, file := range note.Files {
		if err := flash.CheckPath(name); err != nil {
			return nil, err
		}
		known := r.storedFiles[name]
		if known.fileNote != file {
			known, err = r.readFile(x, file)
			if err != nil {
				return nil, fmt.Errorf("the flash file %.80q: %w", name, err)
			}
		}
		total += pageBytes + len(known.data)
		if err := r.checkUnpacked(total, "flash"); err != nil {
			return nil, err
		}
		c.Flash[name], stored[name] = known.data, known
	}
	r.storedFiles = stored
	c.State, err = r.content(b, maxBodyBytes)
	return c, err
}

func (r *Recording) readFile(x *index, note fileNote) (storedFile, error) {
	read := func(hash string) ([]byte, error) {
		if x.files[hash] == nil {
			return nil, errors.New("it is missing")
		}
		return r.content(x.files[hash], 2*flash.MaxAreaBytes)
	}
	if note.Concealed {
		sealed, _ := read(note.Sealed) // or else the key opens nothing
		if data, whole := r.key.open(sealed); whole {
			return storedFile{data, note}, nil
		}
		r.HasStandIns = true
	}
	data, err := read(note.Hash)
	return storedFile{data, note}, err
}
