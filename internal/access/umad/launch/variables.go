package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/access/umad/library"
)

// variables are the changes to this process's environment.
type variables map[string]string

func (v variables) environment() []string {
	all := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, changed := v[name]
		return changed
	})
	for name, value := range v {
		all = append(all, name+"="+value)
	}
	return all
}

// extend adds to the end of a list what it lacks.
func (v variables) extend(name string, entries ...string) {
	list := filepath.SplitList(os.Getenv(name))
	for _, entry := range entries {
		if !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	v[name] = strings.Join(list, ":")
}

// unload takes out the library of an exec around this one.
func (v variables) unload() {
	if preloaded := os.Getenv("LD_PRELOAD"); preloaded != "" {
		others := slices.DeleteFunc(filepath.SplitList(preloaded), func(entry string) bool { return filepath.Base(entry) == library.Name })
		v["LD_PRELOAD"] = strings.Join(others, ":")
	}
}

func (v variables) preload() error {
	entry, searchPath, err := library.Umad.Preload()
	if err != nil {
		return err
	}
	if searchPath != "" {
		v["LD_LIBRARY_PATH"] = searchPath
	}
	v.extend("LD_PRELOAD", entry)
	// A program built with AddressSanitizer otherwise refuses to start behind a preloaded library.
	v.extend("ASAN_OPTIONS", "verify_asan_link_order=0")
	return nil
}
