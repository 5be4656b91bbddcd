// Package preload holds the library that gives an unmodified program a chassis's service bus as /dev/i2c-0.
package preload

import (
	"crypto/sha256"
	_ "embed" // for the source
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Name is the library's file name.
const Name = "libisrsim-i2c.so"

//go:embed src/i2cdev.c
var source string

// Environment returns this process's, with what makes a program reach a chassis through the lab's control socket.
func Environment(socket, chassis string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("exec --i2c needs Linux, whose /dev/i2c-0 it stands in for; `isrsim i2c --transfer` works everywhere")
	}
	library, err := find()
	if err != nil {
		return nil, err
	}
	// The loader parts LD_PRELOAD at spaces too, so the folder goes in the search path.
	env := map[string]string{
		"LD_PRELOAD":         strings.Trim(Name+":"+os.Getenv("LD_PRELOAD"), ":"),
		"LD_LIBRARY_PATH":    strings.Trim(filepath.Dir(library)+":"+os.Getenv("LD_LIBRARY_PATH"), ":"),
		"PATH":               os.Getenv("PATH") + ":/usr/sbin:/sbin",
		"ISRSIM_I2C_SOCKET":  socket,
		"ISRSIM_I2C_CHASSIS": chassis,
	}
	var all []string
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); env[name] == "" {
			all = append(all, entry)
		}
	}
	for name, value := range env {
		all = append(all, name+"="+value)
	}
	return all, nil
}

// find returns the library that a release package puts in ../lib/isrsim from the program, or else one in the user's cache.
func find() (string, error) {
	if program, err := os.Executable(); err == nil {
		shipped := filepath.Join(filepath.Dir(program), "..", "lib", "isrsim", Name)
		if _, err := os.Stat(shipped); err == nil {
			return shipped, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place to keep isrsim's I²C library: %w; set XDG_CACHE_HOME", err)
	}
	cached := filepath.Join(cache, "isrsim", fmt.Sprintf("i2c-%s-%.8x", runtime.GOARCH, sha256.Sum256([]byte(source))), Name)
	if _, err := os.Stat(cached); err == nil {
		return cached, nil
	}
	return cached, Build(cached)
}

// Build compiles the library with $CC, or cc. The file appears whole or not at all.
func Build(target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	unfinished := fmt.Sprintf("%s.%d", target, os.Getpid())
	defer os.Remove(unfinished)
	words := strings.Fields(os.Getenv("CC"))
	if len(words) == 0 {
		words = []string{"cc"}
	}
	words = append(words, "-std=gnu11", "-O2", "-shared", "-fPIC", "-o", unfinished, "-x", "c", "-", "-ldl")
	compiler := exec.Command(words[0], words[1:]...)
	compiler.Stdin = strings.NewReader(source)
	if output, err := compiler.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not build isrsim's I²C library (%w); on Debian it needs gcc and libc6-dev\n%.2000s", words[0], err, output)
	}
	return os.Rename(unfinished, target)
}
