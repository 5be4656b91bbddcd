// Package clibrary finds the C libraries that `isrsim exec` preloads, or compiles them from the source that the program carries.
package clibrary

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Library is a shared library and its source.
type Library struct {
	// Name is the file's, and Title what messages call it.
	Name, Title string
	// CacheName begins the name of its folder in the user's cache.
	CacheName string
	// Source has the files in the folder src.
	Source fs.FS
	// Flags are the compiler's, beyond those of every library.
	Flags []string
	// Otherwise is what a user without a compiler can do instead.
	Otherwise string
}

var commonFlags = []string{"-std=gnu11", "-O2", "-shared", "-fPIC"}

// Find returns the path of a built library: the one that a release package puts
// in ../lib/isrsim from the program, or else one in the user's cache, which it
// builds on first use.
func (l Library) Find() (string, error) {
	if program, err := os.Executable(); err == nil {
		if shipped := filepath.Join(filepath.Dir(program), "..", "lib", "isrsim", l.Name); exists(shipped) {
			return shipped, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place to keep %s: %w; set XDG_CACHE_HOME", l.Title, err)
	}
	folder := filepath.Join(cache, "isrsim", l.CacheName+"-"+l.fingerprint())
	cached := filepath.Join(folder, l.Name)
	if exists(cached) {
		return cached, nil
	}
	return cached, l.Build(folder)
}

// Preload finds the library, and returns its entry for LD_PRELOAD. A space would end that entry, so
// a library under such a path goes by its name, and searchPath is then the LD_LIBRARY_PATH that leads to it.
// Otherwise searchPath is "": a release keeps all its libraries in one folder, and they would hide the system's.
func (l Library) Preload() (entry, searchPath string, err error) {
	path, err := l.Find()
	switch {
	case err != nil:
		return "", "", err
	case strings.Contains(path, ":"):
		return "", "", fmt.Errorf("the loader cannot take a path with a colon, such as %s; move it, or set XDG_CACHE_HOME", path)
	case strings.Contains(path, " "):
		return l.Name, strings.TrimSuffix(filepath.Dir(path)+":"+os.Getenv("LD_LIBRARY_PATH"), ":"), nil
	}
	return path, "", nil
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// fingerprint tells apart the builds of different releases and machines that share a cache.
func (l Library) fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, runtime.GOARCH, commonFlags, l.Flags)
	for _, name := range l.sourceFiles("*") {
		content, _ := fs.ReadFile(l.Source, name)
		hash.Write(content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func (l Library) sourceFiles(pattern string) []string {
	names, _ := fs.Glob(l.Source, "src/"+pattern)
	return names
}

// Build compiles the library into a folder with $CC, or cc. The file appears
// whole or not at all, so any number of builds may run at once.
func (l Library) Build(folder string) error {
	compiler := strings.Fields(os.Getenv("CC"))
	if len(compiler) == 0 {
		compiler = []string{"cc"}
	}
	if _, err := exec.LookPath(compiler[0]); err != nil {
		return fmt.Errorf("there is no C compiler %q to build %s with: install one (on Debian, gcc and libc6-dev), "+
			"or use a release package, or %s", compiler[0], l.Title, l.Otherwise)
	}
	work, err := l.unpackIn(folder)
	defer os.RemoveAll(work)
	if err != nil {
		return fmt.Errorf("cannot build %s: %w", l.Title, err)
	}
	arguments := slices.Concat(compiler[1:], commonFlags, l.Flags, []string{"-o", l.Name})
	for _, name := range l.sourceFiles("*.c") {
		arguments = append(arguments, filepath.Base(name))
	}
	command := exec.Command(compiler[0], append(arguments, "-ldl")...)
	command.Dir = filepath.Join(work, "src")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not build %s (%w); it needs the C library's headers (on Debian, libc6-dev):\n%.2000s",
			compiler[0], l.Title, err, output)
	}
	return os.Rename(filepath.Join(command.Dir, l.Name), filepath.Join(folder, l.Name))
}

func (l Library) unpackIn(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(folder, "build")
	if err != nil {
		return "", err
	}
	return work, os.CopyFS(work, l.Source)
}
