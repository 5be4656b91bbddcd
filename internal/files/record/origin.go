package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// originKind is that of a recording's first entry.
const originKind input.Kind = "origin"

// Origin is all that a lab is built from.
type Origin struct {
	// Lab is a preset or a file, or with IsExercise an exercise, as it was named.
	Lab        string   `json:"lab"`
	IsExercise bool     `json:"exercise,omitempty"`
	Profiles   []string `json:"profiles,omitempty"`
	// Files has every file that was read for those, and Folder is where their paths start from.
	// Each is stored in a block of its own. The JSON has them only in older recordings.
	Files  map[string][]byte `json:"files,omitempty"`
	Folder string            `json:"folder,omitempty"`
	// HadFlash says that the switches had stored something, which the first checkpoint has.
	HadFlash bool `json:"had_flash,omitempty"`
	// Release is that of the program which began the recording.
	Release string `json:"release,omitempty"`

	Seed      uint64    `json:"seed"`
	Epoch     time.Time `json:"epoch"`
	WithoutSM bool      `json:"without_sm,omitempty"`
	ModernPMA bool      `json:"modern_pma,omitempty"`
	Cold      bool      `json:"cold,omitempty"`
	// Imported marks a lab that came from a file of unknown hands, and is trusted no more than that.
	Imported bool `json:"imported,omitempty"`
}

// IsFile reports whether a name is that of a file or folder that the lab was built from.
func (o Origin) IsFile(name string) bool {
	files := text.Files{Content: o.Files, Closed: true}
	return files.Has(name) || files.IsFolder(name)
}

// Path returns a name that means the same from any folder.
func (o Origin) Path(name string) string {
	switch {
	case !o.IsFile(name):
		return name
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	}
	return filepath.Join(o.Folder, name)
}

// block returns the origin as it is stored. note names its files.
func (o Origin) block(note []byte, hasStandIns bool) *block {
	o.Files = nil
	e := Entry{Entry: input.Entry{Kind: originKind, IsRemark: true}, Concealed: hasStandIns}
	e.Value, _ = json.Marshal(o) // only a date beyond the year 9999 could fail
	return newBlock(originBlock, 0, Point{}, note, e.encode())
}

// concealSource replaces the passwords in a file that a lab is built from. A packed folder has only what a twin reads.
func concealSource(path string, content []byte) (public []byte, differs bool) {
	if strings.HasPrefix(path, text.Builtin) || strings.HasSuffix(path, "/") {
		return content, false
	}
	public = redact.YAML(content, firmware.Conceal)
	return public, !bytes.Equal(public, content)
}

// storeOrigin adds the origin and its files, in place of any other. The next Publish writes a new file.
func (r *Recording) storeOrigin() {
	blocks, files := r.packFiles(r.Origin.Files, nil, concealSource)
	r.index.origin, r.inFile = nil, false
	r.push(r.Origin.block(checkpointNote{Files: files}.encode(), r.HasStandIns))
	r.push(blocks...)
}

func (r *Recording) readOrigin() error {
	stored, isImport := r.index.origin, r.Origin.Imported
	if stored == nil {
		return errNoOrigin
	}
	first, err := r.entryOf(stored)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoOrigin, err)
	}
	entry, whole := r.key.Restore(first)
	r.Origin, r.HasStandIns = Origin{}, !whole
	if json.Unmarshal(entry.Value, &r.Origin) != nil {
		return errNoOrigin
	}
	if isImport && !r.Origin.Imported {
		r.Origin.Imported = true
		r.index.origin, r.inFile = r.Origin.block(stored.note, r.HasStandIns), false
	}
	if len(stored.note) == 0 {
		r.storeOrigin() // it held its files itself
		return nil
	}
	note, err := noteOfCheckpoint(stored)
	if err != nil {
		return errNoOrigin
	}
	r.Origin.Files, err = r.readFiles(&r.index, note.Files, nil, "lab", maxSourceBytes)
	return err
}
