// Package library holds the source of isrsim's libibumad, and builds it.
package library

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Name is the library's file name and its soname.
const Name = "libibumad.so.3"

//go:embed src
var source embed.FS

var compilerFlags = []string{
	"-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread",
	"-Wl,-soname," + Name, "-Wl,--version-script=exports.map",
}

// Find returns the path of a built library: the one that a release package puts
// in ../lib/isrsim from the program, or else one in the user's cache, which it
// builds on first use.
func Find() (string, error) {
	if program, err := os.Executable(); err == nil {
		if shipped := filepath.Join(filepath.Dir(program), "..", "lib", "isrsim", Name); exists(shipped) {
			return shipped, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place to keep isrsim's libibumad: %w; set XDG_CACHE_HOME", err)
	}
	cached := filepath.Join(cache, "isrsim", "umad-"+fingerprint(), Name)
	if exists(cached) {
		return cached, nil
	}
	return cached, Build(cached)
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// fingerprint tells apart the builds of different releases and machines that share a cache.
func fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, runtime.GOARCH, compilerFlags)
	for _, name := range sourceFiles("*") {
		content, _ := source.ReadFile(name)
		hash.Write(content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func sourceFiles(pattern string) []string {
	names, _ := fs.Glob(source, "src/"+pattern)
	return names
}

// Build compiles the library with $CC, or cc. The file appears whole or not at
// all, so any number of builds may run at once.
func Build(target string) error {
	compiler := strings.Fields(os.Getenv("CC"))
	if len(compiler) == 0 {
		compiler = []string{"cc"}
	}
	if _, err := exec.LookPath(compiler[0]); err != nil {
		return fmt.Errorf("there is no C compiler %q to build isrsim's libibumad with: install one (on Debian, gcc and libc6-dev), "+
			"or use a release package, or start the lab with --ibsim and use ibsim-run", compiler[0])
	}
	work, err := unpackBeside(target)
	defer os.RemoveAll(work)
	if err != nil {
		return fmt.Errorf("cannot build isrsim's libibumad: %w", err)
	}
	arguments := append(append(compiler[1:], compilerFlags...), "-o", Name)
	for _, name := range sourceFiles("*.c") {
		arguments = append(arguments, filepath.Base(name))
	}
	command := exec.Command(compiler[0], append(arguments, "-ldl")...)
	command.Dir = filepath.Join(work, "src")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not build isrsim's libibumad (%w); it needs the C library's headers (on Debian, libc6-dev):\n%.2000s",
			compiler[0], err, output)
	}
	return os.Rename(filepath.Join(command.Dir, Name), target)
}

func unpackBeside(target string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(target), "build")
	if err != nil {
		return "", err
	}
	return work, os.CopyFS(work, source)
}
