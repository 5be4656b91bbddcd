package record

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// storedFiles is by name.
type storedFiles map[string]storedFile

// storedFile names the blocks of a file of flash or of the origin. Each content is stored once, however many checkpoints have it.
type storedFile struct {
	Hash string `json:"hash"`
	// Concealed says that the content has stand-ins for passwords. Sealed is then the true one, encrypted.
	Concealed bool   `json:"concealed,omitempty"`
	Sealed    string `json:"sealed,omitempty"`

	// data is kept so that a file which has not changed is neither hashed nor read again.
	data []byte
}

// filesOf returns the blocks that a mark or the origin needs, as far as they are there.
func (x *index) filesOf(owner *block) (blocks []*block) {
	note, _ := noteOfCheckpoint(owner) // or else it needs none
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

// packFiles returns the blocks that the recording lacks for some files. last is what it returned for them before.
// The caller holds maintaining, without which nobody changes the index's files.
func (r *Recording) packFiles(files map[string][]byte, last storedFiles, conceal func(name string, data []byte) ([]byte, bool)) (blocks []*block, stored storedFiles) {
	known, added := r.index.files, map[string]bool{}
	add := func(content []byte) string {
		sum := sha256.Sum256(content)
		hash := hex.EncodeToString(sum[:])
		if known[hash] == nil && !added[hash] {
			blocks, added[hash] = append(blocks, newBlock(fileBlock, 0, Point{}, []byte(hash), content)), true
		}
		return hash
	}
	stored = storedFiles{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, file := files[name], last[name]
		if !isSameSlice(file.data, data) || known[file.Hash] == nil || file.Sealed != "" && known[file.Sealed] == nil {
			public, differs := conceal(name, data)
			file = storedFile{Hash: add(public), Concealed: differs, data: data}
			if sealed := r.key.sealIf(differs, data); sealed != nil {
				file.Sealed = add(sealed)
			}
		}
		stored[name] = file
	}
	return blocks, stored
}

// readFiles returns the content of some files, and also notes it in them. It takes those that have not changed from last.
// limit is for one file of somebody else's.
func (r *Recording) readFiles(x *index, wanted, last storedFiles, what string, limit uint64) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	total := 0
	for name, file := range wanted {
		file.data = last[name].data
		if file.data == nil || last[name].Hash != file.Hash || last[name].Sealed != file.Sealed {
			file.data, err = r.readFile(x, file, limit)
			if err != nil {
				return nil, fmt.Errorf("the file %.80q of its %s: %w", name, what, err)
			}
		}
		total += pageBytes + len(file.data)
		if err := r.checkUnpacked(total, what); err != nil {
			return nil, err
		}
		files[name], wanted[name] = file.data, file
	}
	return files, nil
}

func (r *Recording) readFile(x *index, file storedFile, limit uint64) ([]byte, error) {
	read := func(hash string) ([]byte, error) {
		switch {
		case x.files[hash] != nil:
			return r.content(x.files[hash], limit)
		case r.Problem != nil:
			return nil, fmt.Errorf("it is lost, since %w", r.Problem)
		}
		return nil, errors.New("it is missing")
	}
	if file.Concealed {
		sealed, _ := read(file.Sealed) // or else the key opens nothing
		if data, whole := r.key.open(sealed); whole {
			return data, nil
		}
		r.HasStandIns = true
	}
	return read(file.Hash)
}
