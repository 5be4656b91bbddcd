package text

import (
	"io/fs"
	"os"
)

// Files keeps the files that something is built from, by path, so that it can be built again without
// them. A nil *Files reads from the disk and keeps nothing.
type Files struct {
	Content map[string][]byte
	// Closed has no file but those in Content, and never looks at the disk.
	Closed bool
}

// Read is ReadFile.
func (f *Files) Read(path string, limit int, remedy string) ([]byte, error) {
	if f == nil {
		return ReadFile(path, limit, remedy)
	}
	if content, kept := f.Content[path]; kept {
		return content, nil
	}
	if f.Closed {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	content, err := ReadFile(path, limit, remedy)
	if err == nil {
		if f.Content == nil {
			f.Content = map[string][]byte{}
		}
		f.Content[path] = content
	}
	return content, err
}

// Has reports whether there is something at a path.
func (f *Files) Has(path string) bool {
	if f != nil && f.Closed {
		_, kept := f.Content[path]
		return kept
	}
	_, err := os.Stat(path)
	return err == nil
}
