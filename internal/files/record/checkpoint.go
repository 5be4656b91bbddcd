package record

import (
	"encoding/json"
	"errors"
	"fmt"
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

// checkpointNote is all of a checkpoint but the model's state. The origin's note is one too, with only files.
type checkpointNote struct {
	standing
	Files storedFiles `json:"files,omitempty"`
}

func noteOfCheckpoint(b *block) (note checkpointNote, err error) {
	if json.Unmarshal(b.note, &note) != nil {
		return note, errors.New("a checkpoint cannot be read")
	}
	return note, nil
}

func (n checkpointNote) encode() []byte {
	encoded, _ := json.Marshal(n) // it is plain data
	return encoded
}

// packFlash returns the blocks of a checkpoint's files that the recording lacks, and its note. The caller holds maintaining.
func (r *Recording) packFlash(c *Checkpoint) (blocks []*block, note []byte) {
	blocks, r.lastFlash = r.packFiles(c.Flash, r.lastFlash, func(_ string, data []byte) ([]byte, bool) { return redact.File(data) })
	return blocks, checkpointNote{c.standing, r.lastFlash}.encode()
}

// AddFiles stores those files of a checkpoint that are new. AddCheckpoint does so too; this is for a caller who times them apart.
func (r *Recording) AddFiles(c *Checkpoint) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	files, _ := r.packFlash(c)
	return r.addIfItFits(files...)
}

// AddCheckpoint packs and writes one. Call it outside the model's goroutine, for one checkpoint at a time and in
// their order. If the disk has no room, the steps go on without it.
func (r *Recording) AddCheckpoint(c *Checkpoint) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	if len(c.State) > maxBodyBytes {
		return fmt.Errorf("the lab's state is larger than %d MiB", maxBodyBytes>>20)
	}
	files, note := r.packFlash(c)
	return r.addIfItFits(append(files, newBlock(checkpointBlock, 0, c.At, note, c.State))...)
}

func (r *Recording) addIfItFits(blocks ...*block) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.path == "" || !r.inFile || r.failure != nil {
		r.push(blocks...)
		return nil
	}
	if err := r.append(blocks); err != nil {
		return fmt.Errorf("the disk has no room for it: %w", errors.Unwrap(err))
	}
	for _, b := range blocks {
		r.index.add(b)
	}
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
	for name := range note.Files {
		if err := flash.CheckPath(name); err != nil {
			return nil, err
		}
	}
	c := &Checkpoint{At: b.at, standing: note.standing}
	c.Flash, err = r.readFiles(x, note.Files, r.lastFlash, "flash", 2*flash.MaxAreaBytes)
	if err != nil {
		return nil, err
	}
	r.lastFlash = note.Files
	c.State, err = r.content(b, maxBodyBytes)
	return c, err
}
