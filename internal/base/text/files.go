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
	return f.Keep(path, func() ([]byte, error) { return ReadFile(path, limit, remedy) })
}

// Keep returns what is kept under a path, or else keeps what read makes of the disk.
func (f *Files) Keep(path string, read func() ([]byte, error)) ([]byte, error) {
	if f == nil {
		return read()
	}
	if content, kept := f.Content[path]; kept {
		return content, nil
	}
	if f.Closed {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	content, err := read()
	if err == nil {
		f.add(path, content)
	}
	return content, err
}

func (f *Files) add(path string, content []byte) {
	if f.Content == nil {
		f.Content = map[string][]byte{}
	}
	f.Content[path] = content
}

// Builtin begins the path of what comes with the program, and is kept because a later release may have it otherwise.
const Builtin = "builtin:"

// Carry returns what is kept of something that comes with the program, or else keeps and returns its present form.
func (f *Files) Carry(name string, present []byte) []byte {
	if f == nil {
		return present
	}
	if kept, exists := f.Content[Builtin+name]; exists {
		return kept
	}
	f.add(Builtin+name, present)
	return present
}

// IsFolder reports whether a path is that of a folder, which is kept under its path and a slash.
func (f *Files) IsFolder(path string) bool { return f.Has(path + "/") }

// Has reports whether there is something at a path.
func (f *Files) Has(path string) bool {
	if f != nil && f.Closed {
		_, kept := f.Content[path]
		return kept
	}
	_, err := os.Stat(path)
	return err == nil
}
