package record

import (
	"bytes"
	"encoding/json"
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

func (o Origin) entry() input.Entry {
	public := o
	public.Files = map[string][]byte{}
	differs := false
	for path, content := range o.Files {
		public.Files[path] = content
		if !strings.HasPrefix(path, text.Builtin) {
			public.Files[path] = redact.YAML(content, firmware.Conceal)
		}
		differs = differs || !bytes.Equal(public.Files[path], content)
	}
	e := input.Entry{Kind: originKind, IsRemark: true}
	e.Value, _ = json.Marshal(o)
	if differs { // only a date beyond the year 9999 could fail
		input.Conceal(&e.Note, public)
	}
	return e
}

func (r *Recording) readOrigin() error {
	if r.index.origin == nil {
		return errNoOrigin
	}
	first, err := r.entryOf(r.index.origin)
	if err != nil {
		return errNoOrigin
	}
	entry, whole := r.key.Restore(first)
	r.HasStandIns = !whole
	if json.Unmarshal(entry.Value, &r.Origin) != nil {
		return errNoOrigin
	}
	return nil
}

// MarkImported notes that the recording is of unknown hands. Call it before any other use.
func (r *Recording) MarkImported() {
	if r.Origin.Imported {
		return
	}
	r.Origin.Imported = true
	first := r.key.store(r.Origin.entry())
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.index.origin, r.inFile = newBlock(originBlock, 0, Point{}, nil, first.encode()), false
}
