package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"time"

	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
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
	// Flash is what the switches had stored.
	Flash flash.Files `json:"flash,omitempty"`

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
	public.Files, public.Flash = map[string][]byte{}, flash.Files{}
	differs := false
	for path, content := range o.Files {
		public.Files[path] = redact.YAML(content, firmware.Conceal)
		differs = differs || !bytes.Equal(public.Files[path], content)
	}
	for name, content := range o.Flash {
		var changed bool
		public.Flash[name], changed = redact.File(content)
		differs = differs || changed
	}
	e := input.Entry{Kind: originKind, IsRemark: true}
	e.Value, _ = json.Marshal(o)
	if differs { // only a date beyond the year 9999 could fail
		input.Conceal(&e.Note, public)
	}
	return e
}

// Recording is one that has been opened, and stands before its first input.
type Recording struct {
	Origin Origin
	// HasStandIns says that some passwords could not be restored. It is complete after Play.
	HasStandIns bool

	reader *Reader
	key    Key
}

// Open reads a recording's origin.
func Open(source io.Reader, key Key) (*Recording, error) {
	reader, err := NewReader(source)
	if err != nil {
		return nil, err
	}
	first, err := reader.Next()
	if errors.Is(err, io.EOF) || err == nil && (first.Entry == nil || first.Entry.Kind != originKind) {
		err = reader.damage("it is cut short")
	}
	if err != nil {
		return nil, fmt.Errorf("%w, so it does not even say which lab it is of", err)
	}
	entry, whole := key.Restore(first.Entry)
	r := &Recording{reader: reader, key: key, HasStandIns: !whole}
	if err := json.Unmarshal(entry.Value, &r.Origin); err != nil {
		return nil, fmt.Errorf("the recording does not say which lab it is of: %w", err)
	}
	for name := range r.Origin.Flash {
		if !filepath.IsLocal(name) || path.Clean(name) != name {
			return nil, fmt.Errorf("the recording has a file %.80q, which would lie outside the lab's flash", name)
		}
	}
	return r, nil
}
