package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/testenv"
)

var sample = release{version: "1.2.0-rc.1", date: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)}

func contains(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("missing %q in:\n%s", fragment, text)
		}
	}
}

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	text, err := run([]string{"TZ=UTC", "LC_ALL=C"}, testenv.Program(t, name), args...)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"--targets windows/amd64":              "choose from linux/amd64",
		"--formats rpm":                        "choose from tar,deb",
		"--targets darwin/arm64 --formats deb": "needs a Linux target",
		"--version 1.2":                        "not a version",
		"--version 1.2.0-../x":                 "not a version",
		"1.2.0":                                "not a flag",
	} {
		if _, err := parse(strings.Fields(line), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestOnlyWhatIsAskedForIsBuilt(t *testing.T) {
	t.Setenv("SOURCE_DATE_EPOCH", "86400")
	r, err := parse([]string{"--version", "v1.2.0", "--formats", "deb"}, io.Discard)
	if err != nil || r.version != "1.2.0" || r.date.Unix() != 86400 || !slices.Equal(r.targets, []target{{"linux", "amd64"}, {"linux", "arm64"}}) {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAPreReleaseSortsBeforeItsRelease(t *testing.T) {
	output(t, "dpkg", "--compare-versions", debianVersion("1.2.0-rc-1"), "lt", debianVersion("1.2.0"))
}

func TestTarReadsTheArchive(t *testing.T) {
	files, name := tree{}, filepath.Join(t.TempDir(), "a.tar.gz")
	files.addProgram("bin/isrsim", []byte("program"))
	files.add("share/doc/page", []byte("page"))
	if err := writeArchive(name, files.under("top"), sample.date); err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	output(t, "tar", "-xf", name, "-C", folder, "--strip-components=1")
	info, err := os.Stat(filepath.Join(folder, "bin", "isrsim"))
	if err != nil || info.Mode()&0o100 == 0 || !info.ModTime().Equal(sample.date) {
		t.Errorf("%+v, %v", info, err)
	}
	contains(t, output(t, "cat", filepath.Join(folder, "share/doc/page")), "page")
}

func TestWithoutACrossCompilerThePackageAsksForACompiler(t *testing.T) {
	files, foreign := tree{}, target{"linux", "arm64"}
	t.Run("no compiler", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		if err := addLibraries(files, foreign, t.TempDir()); err != nil || len(files) > 0 {
			t.Fatalf("%v, %v", files, err)
		}
	})
	testenv.Program(t, "dpkg-deb")
	if err := addCompletions(files); err != nil {
		t.Fatal(err)
	}
	r := sample
	r.out = t.TempDir()
	path, err := r.writeDebian(foreign, files)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, output(t, "dpkg-deb", "--field", path), "Version: 1.2.0~rc.1", "Architecture: arm64", "gcc | c-compiler")
	contains(t, output(t, "dpkg-deb", "--contents", path), "root/root", "2026-03-04 05:06", "./usr/share/zsh/vendor-completions/_isrsim", "isrsim@.service", "isrsim-class@.service")
}

func TestGroffAcceptsEveryManual(t *testing.T) {
	files := tree{}
	sample.addManuals(files)
	var all, complaints bytes.Buffer
	for _, file := range files {
		all.Write(file.Data)
	}
	groff := exec.Command(testenv.Program(t, "groff"), "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n")
	groff.Stdin, groff.Stderr = &all, &complaints
	text, err := groff.Output()
	if err != nil || complaints.Len() > 0 {
		t.Errorf("%v: %s", err, &complaints)
	}
	contains(t, string(text), "isrsim-fault-add(1)", "ISRSIM-FAULT-ADD(1)", "--clock pacing", "(default real)", "--ibsim[=name]", "EXIT STATUS")
}

func TestTextStaysTextInAManual(t *testing.T) {
	if got, want := roff(".so a\\b\n.br\n'x"), `\&.so a\eb`+"\n"+`\&.br`+"\n"+`\(aqx`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
