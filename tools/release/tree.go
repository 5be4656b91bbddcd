package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

// tree is the files of a package, by path.
type tree fstest.MapFS

func (t tree) add(name string, content []byte) { t[name] = &fstest.MapFile{Data: content, Mode: 0o644} }

func (t tree) addProgram(name string, content []byte) {
	t[name] = &fstest.MapFile{Data: content, Mode: 0o755}
}

// addFromDisk adds a file or a whole folder, without what is hidden. Scripts stay executable.
func (t tree) addFromDisk(name, source string) error {
	return filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		content, err := os.ReadFile(file)
		if inside := name + strings.TrimPrefix(file, source); bytes.HasPrefix(content, []byte("#!")) {
			t.addProgram(inside, content)
		} else {
			t.add(inside, content)
		}
		return err
	})
}

// under returns the same files within a folder.
func (t tree) under(folder string) tree {
	moved := tree{}
	for name, file := range t {
		moved[path.Join(folder, name)] = file
	}
	return moved
}

func writeArchive(name string, files tree, date time.Time) error {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	err := fs.WalkDir(fstest.MapFS(files), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, ModTime: date})
		}
		file := files[name]
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: int64(file.Mode), Size: int64(len(file.Data)), ModTime: date}); err != nil {
			return err
		}
		_, err = archive.Write(file.Data)
		return err
	})
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	return os.WriteFile(name, compress(packed.Bytes()), 0o644)
}

func compress(content []byte) []byte {
	var compressed bytes.Buffer
	// Neither a valid level nor writing to memory can fail.
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	_, _ = writer.Write(content)
	writer.Close()
	return compressed.Bytes()
}
