// Command release builds isrsim's release archives and Debian packages. Run it from the root of the source.
//
// The host library is C. It is built with cc for the build machine's own architecture. For another it needs
// aarch64-linux-gnu-gcc (Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross) or x86_64-linux-gnu-gcc. If that
// compiler is missing, the command says so and leaves the library out, and the .deb depends on a compiler instead.
// The library can need a glibc as new as the builder's, so build on the oldest system that you support.
//
// Files are dated by SOURCE_DATE_EPOCH or the commit, so the same source and compilers give the same bytes.
//
// .ci/package-test tries the .deb with no compiler on PATH. It needs root or sudo, and refuses a machine where isrsim is installed.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	archiveFormat = "tar"
	debianFormat  = "deb"
)

var (
	allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	allFormats = []string{archiveFormat, debianFormat}
)

type target struct{ os, arch string }

// release is what one run builds.
type release struct {
	version string
	// date is on every file, so that the same source gives the same bytes.
	date    time.Time
	targets []target
	formats []string
	out     string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	syscall.Umask(0o022) // the files' modes go into the packages
	r, err := parse(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	if err := r.build(); err != nil {
		log.Fatal(err)
	}
}

func parse(args []string, usage io.Writer) (r release, err error) {
	flags := flag.NewFlagSet("go run ./tools/release", flag.ContinueOnError)
	flags.SetOutput(usage)
	version := flags.String("version", "", "the `version`, such as 1.2.0 (default: the commit's tag, or else its date and hash)")
	targets := flags.String("targets", strings.Join(allTargets, ","), "a `list` of the systems to build for")
	formats := flags.String("formats", strings.Join(allFormats, ","), "a `list` of the kinds of package to build")
	flags.StringVar(&r.out, "out", "dist", "the `folder` to write to")
	if err := flags.Parse(args); err != nil {
		return r, err
	}
	if flags.NArg() > 0 {
		return r, fmt.Errorf("%q is not a flag; see --help", flags.Arg(0))
	}
	names, err := choose("--targets", *targets, allTargets)
	if err != nil {
		return r, err
	}
	r.formats, err = choose("--formats", *formats, allFormats)
	if err != nil {
		return r, err
	}
	for _, name := range names {
		if system, arch, _ := strings.Cut(name, "/"); system == "linux" || slices.Contains(r.formats, archiveFormat) {
			r.targets = append(r.targets, target{system, arch})
		}
	}
	if len(r.targets) == 0 {
		return r, errors.New("a Debian package needs a Linux target")
	}
	r.date, err = sourceDate()
	if err != nil {
		return r, err
	}
	r.version, err = chooseVersion(*version, r.date)
	return r, err
}

func choose(flagName, list string, known []string) ([]string, error) {
	chosen := strings.Split(list, ",")
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: there is no %q; choose from %s", flagName, name, strings.Join(known, ","))
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !slices.Contains(chosen, name) }), nil
}

func (r release) wantsDebian(t target) bool {
	return t.os == "linux" && slices.Contains(r.formats, debianFormat)
}

func (r release) build() error {
	if _, err := os.Stat(programPackage); err != nil {
		return errors.New("run this from the root of isrsim's source")
	}
	if _, err := exec.LookPath("dpkg-deb"); err != nil && slices.ContainsFunc(r.targets, r.wantsDebian) {
		return errors.New("a Debian package needs dpkg-deb; install dpkg, or give --formats tar")
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, t := range r.targets {
		packages, err := r.buildTarget(t)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		for _, path := range packages {
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), filepath.Base(path))
			fmt.Println(path)
		}
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), checksums, 0o644)
}

// buildTarget returns the paths of the packages that it wrote.
func (r release) buildTarget(t target) (paths []string, err error) {
	files, err := r.gather(t)
	if err != nil {
		return nil, err
	}
	if slices.Contains(r.formats, archiveFormat) {
		name := fmt.Sprintf("isrsim-%s-%s-%s", r.version, t.os, t.arch)
		paths = append(paths, filepath.Join(r.out, name+".tar.gz"))
		if err := writeArchive(paths[0], files.under(name), r.date); err != nil {
			return nil, err
		}
	}
	if !r.wantsDebian(t) {
		return paths, nil
	}
	path, err := r.writeDebian(t, files)
	return append(paths, path), err
}

// run returns a command's output. Its error holds what the command complained of.
func run(environment []string, name string, args ...string) (string, error) {
	var complaint strings.Builder
	command := exec.Command(name, args...)
	command.Env, command.Stderr = append(os.Environ(), environment...), &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(output)), nil
}
