package main

import (
	"bytes"
	"crypto/md5"
	"debug/elf"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

const maintainer = "The isrsim authors <maintainers@isrsim.invalid>"

//go:embed files
var packagedFiles embed.FS

func packaged(name string) []byte {
	content, err := packagedFiles.ReadFile("files/" + name)
	if err != nil {
		panic(err)
	}
	return content
}

func (r release) writeDebian(t target, installed tree) (string, error) {
	files := r.debianLayout(installed)
	if err := r.addControl(files, t); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp("", "isrsim-release")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	root := filepath.Join(work, "root")
	if err := os.CopyFS(root, fstest.MapFS(files)); err != nil {
		return "", err
	}
	path := filepath.Join(r.out, fmt.Sprintf("isrsim_%s_%s.deb", debianVersion(r.version), t.arch))
	_, err = run([]string{fmt.Sprint("SOURCE_DATE_EPOCH=", r.date.Unix())}, "dpkg-deb", "--build", "--root-owner-group", "-Zxz", root, path)
	return path, err
}

// debianLayout puts the files where Debian's policy wants them, and adds the service.
func (r release) debianLayout(installed tree) tree {
	files := tree{}
	for name, file := range installed {
		switch {
		case strings.HasPrefix(name, manualFolder):
			files.add(name+".gz", compress(file.Data))
		case name == zshCompletionPath:
			files["share/zsh/vendor-completions/_isrsim"] = file
		case name != docFolder+"LICENSE":
			files[name] = file
		}
	}
	files.add(docFolder+"copyright", packaged("debian/copyright"))
	files.add(docFolder+"changelog.gz", compress(fmt.Appendf(nil, "isrsim (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n",
		debianVersion(r.version), r.version, maintainer, r.date.Format(time.RFC1123Z))))
	files.add("share/lintian/overrides/isrsim", packaged("debian/lintian-overrides"))
	files = files.under("usr")
	files.add("lib/systemd/system/isrsim@.service", packaged("isrsim@.service"))
	files.add("lib/systemd/system/isrsim-class@.service", packaged("isrsim-class@.service"))
	files.add("etc/isrsim/example.conf", packaged("example.conf"))
	return files
}

func (r release) addControl(files tree, t target) error {
	// Without the libraries, the program compiles its own.
	needs, glibcMinor := "gcc | c-compiler, libc6-dev", 0
	for _, name := range libraryNames {
		if shipped := files["usr/"+libraryFolder+name]; shipped != nil {
			minor, err := glibcNeeded(shipped.Data)
			if err != nil {
				return err
			}
			glibcMinor = max(glibcMinor, minor)
			needs = fmt.Sprintf("libc6 (>= 2.%d)", glibcMinor)
		}
	}
	var sums, settings []byte
	kibibytes := 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		kibibytes += (len(files[name].Data) + 1023) / 1024
		if strings.HasPrefix(name, "etc/") {
			settings = fmt.Appendf(settings, "/%s\n", name)
		} else {
			sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(files[name].Data), name)
		}
	}
	files.add("DEBIAN/md5sums", sums)
	files.add("DEBIAN/conffiles", settings)
	files.add("DEBIAN/control", fmt.Appendf(nil, "Package: isrsim\nVersion: %s\nArchitecture: %s\nMaintainer: %s\nInstalled-Size: %d\nDepends: adduser, %s\n%s",
		debianVersion(r.version), t.arch, maintainer, kibibytes, needs, packaged("debian/control")))
	for _, script := range []string{"postinst", "prerm", "postrm"} {
		files.addProgram("DEBIAN/"+script, packaged("debian/"+script))
	}
	return nil
}

// glibcNeeded returns the minor version of the newest glibc 2 that a library takes a symbol from.
func glibcNeeded(library []byte) (int, error) {
	file, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return 0, err
	}
	symbols, err := file.ImportedSymbols()
	newest := 0
	for _, symbol := range symbols {
		var minor int
		if _, err := fmt.Sscanf(symbol.Version, "GLIBC_2.%d", &minor); err == nil {
			newest = max(newest, minor)
		}
	}
	return newest, err
}
