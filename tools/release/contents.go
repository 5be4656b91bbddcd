package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/access/i2c/preload"
	"github.com/isrsim/isrsim/internal/access/umad/library"
	"github.com/isrsim/isrsim/internal/app/launcher"
)

const (
	programPackage = "./cmd/isrsim"
	versionSymbol  = "github.com/isrsim/isrsim/internal/control/subcommand.release"

	libraryFolder     = "lib/isrsim/"
	docFolder         = "share/doc/isrsim/"
	manualFolder      = "share/man/man1/"
	zshCompletionPath = "share/zsh/site-functions/_isrsim"
)

var libraryNames = []string{library.Name, preload.Library.Name}

// crossCompilers are by Go's name for the architecture.
var crossCompilers = map[string]string{"amd64": "x86_64-linux-gnu-gcc", "arm64": "aarch64-linux-gnu-gcc"}

func (t target) goEnvironment() []string {
	return []string{"CGO_ENABLED=0", "GOOS=" + t.os, "GOARCH=" + t.arch}
}

// gather returns all that is installed for a target, by its path under a prefix such as /usr/local.
func (r release) gather(t target) (tree, error) {
	work, err := os.MkdirTemp("", "isrsim-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	files := tree{}
	if err := r.addProgram(files, t, work); err != nil {
		return nil, err
	}
	r.addManuals(files)
	return files, errors.Join(addLibraries(files, t, work), addCompletions(files), addDocs(files), addLicences(files, t))
}

func (r release) addProgram(files tree, t target, work string) error {
	built := filepath.Join(work, "isrsim")
	if _, err := run(t.goEnvironment(), "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X "+versionSymbol+"=v"+r.version, "-o", built, programPackage); err != nil {
		return err
	}
	program, err := os.ReadFile(built)
	files.addProgram("bin/isrsim", program)
	return err
}

func addLibraries(files tree, t target, work string) error {
	if t.os != "linux" {
		return nil
	}
	compiler := crossCompilers[t.arch]
	if t == (target{runtime.GOOS, runtime.GOARCH}) {
		compiler = "cc"
	}
	if _, err := exec.LookPath(compiler); errors.Is(err, exec.ErrNotFound) {
		log.Printf("%s/%s gets no C libraries, because %s is not installed; `isrsim exec` will need a C compiler there", t.os, t.arch, compiler)
		return nil
	}
	hardened := compiler + " -s -fstack-protector-strong -Wl,-z,relro,-z,now"
	if _, err := run([]string{"CC=" + hardened, "CGO_ENABLED=0"}, "go", "run", "-trimpath", "./internal/access/umad/library/build", work); err != nil {
		return err
	}
	for _, name := range libraryNames {
		if err := files.addFromDisk(libraryFolder+name, filepath.Join(work, name)); err != nil {
			return err
		}
	}
	return nil
}

func addCompletions(files tree) error {
	root := launcher.NewRoot(launcher.Invocation{})
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	files.add("share/bash-completion/completions/isrsim", bash.Bytes())
	files.add(zshCompletionPath, zsh.Bytes())
	files.add("share/fish/vendor_completions.d/isrsim.fish", fish.Bytes())
	return err
}

// addDocs keeps the layout of the source, so that the links between pages hold.
func addDocs(files tree) error {
	readme, _ := filepath.Glob("README*")
	for _, source := range append(readme, "LICENSE", "docs", "examples", "hwprofiles/data") {
		if err := files.addFromDisk(docFolder+source, source); err != nil {
			return err
		}
	}
	return nil
}

// addLicences collects the terms of all that is linked into the program, most of which must travel with it.
func addLicences(files tree, t target) error {
	list, err := run(t.goEnvironment(), "go", "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}Go {{.Root}}{{end}}", programPackage)
	if err != nil {
		return err
	}
	var text []byte
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n"))) {
		module, folder, isModule := strings.Cut(line, " ")
		if !isModule {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !isLicence(entry) })
		if len(entries) == 0 {
			log.Printf("%s has no licence file in %s to pass on", module, folder)
		}
		for _, entry := range entries {
			terms, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), terms)
		}
	}
	files.add(docFolder+"THIRD-PARTY", text)
	return nil
}

func isLicence(entry os.DirEntry) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry.Name()), ".")
	return !entry.IsDir() && slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE"}, name)
}
