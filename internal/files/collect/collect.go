// Package collect gathers from a real fabric what a twin is built from. It runs infiniband-diags, and only to read.
package collect

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/base/wholefile"
)

// layoutVersion is that of the files' layout, and is written in the notes and in each sample.
const layoutVersion = 1

// step is a line for sh. Its output goes to name.txt and its warnings to name.warnings.txt.
type step struct {
	name, tool, line string
	// sample is 1 or 2 for the two readings of the counters.
	sample int
}

// The counters are read with --skip-sl, which asks no SA, since there may be none on a bad day.
// With its own time-out, ibqueryerrors would wait up to three seconds for each port behind a dead end.
const (
	errorsLine = "ibqueryerrors --skip-sl -t 300"
	dataLine   = errorsLine + " --counters"
	pkeysLine  = `sed -n "s/.*# lid \([1-9][0-9]*\) lmc.*/\1/p" topology.txt | while read lid; do echo "# P_Keys of Lid $lid"; smpquery -t 200 pkeys $lid; done`
)

// The samples come last, so that the requests of the other steps do not count between them.
var steps = []step{
	{"topology", "ibnetdiscover", "ibnetdiscover", 0},
	{"links", "iblinkinfo", "iblinkinfo -l", 0},
	{"tables", "dump_fts", "dump_fts -n", 0},
	{"multicast-tables", "dump_fts", "dump_fts -n -M", 0},
	{"master-sm", "sminfo", "sminfo", 0},
	{"sms", "saquery", "saquery -s", 0},
	{"multicast-groups", "saquery", "saquery -g", 0},
	{"partitions", "smpquery", pkeysLine, 0},
	{"data-1", "ibqueryerrors", dataLine, 1},
	{"errors-1", "ibqueryerrors", errorsLine, 1},
	{"errors-2", "ibqueryerrors", errorsLine, 2},
	{"data-2", "ibqueryerrors", dataLine, 2},
}

const notesName = "notes.txt"

var notesHeading = fmt.Sprintf("# isrsim collect %d: notes. Each further line is a part that is missing.", layoutVersion)

// sbin is where distributions put the tools, and is not on every user's PATH.
const sbin = "/usr/sbin:/sbin"

// Options say how to collect.
type Options struct {
	// Interval is the pause between the two samples of the counters, and Timeout how long one tool may take.
	Interval, Timeout time.Duration
	Anonymize         bool
	// Progress is told of each step before it starts.
	Progress func(string)
}

// Part is the outcome of one step.
type Part struct {
	Name string `json:"name"`
	// Problem is empty if the part was gathered.
	Problem string `json:"problem,omitempty"`
}

// Report is the outcome of a collection.
type Report struct {
	Path  string `json:"path"`
	Parts []Part `json:"parts"`
	// Usable says that there is a topology, without which no twin can be built.
	Usable bool `json:"usable"`
}

// Run gathers into a new or empty folder, or into a new archive if out ends in .tar.gz or .tgz.
// When ctx ends, what has been gathered is kept.
func Run(ctx context.Context, out string, options Options) (Report, error) {
	archived := strings.HasSuffix(out, ".tar.gz") || strings.HasSuffix(out, ".tgz")
	out = filepath.Clean(out)
	if _, err := os.Lstat(out); err == nil {
		if entries, err := os.ReadDir(out); err != nil || len(entries) > 0 || archived {
			return Report{}, fmt.Errorf("%s is there already; give a new name, so that two collections are not mixed", out)
		}
	} else if _, err := os.Stat(filepath.Dir(out)); err != nil {
		return Report{}, fmt.Errorf("cannot write %s: %w", out, err)
	}
	// Not in out: with Anonymize, no real name may ever be there.
	work, err := os.MkdirTemp("", "isrsim-collect-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(work)
	report, notes := Report{Path: out}, notesHeading+"\n"
	for index, s := range steps {
		if s.sample == 2 && steps[index-1].sample == 1 && report.Parts[index-1].Problem == "" {
			options.Progress(fmt.Sprintf("waiting %v for the second sample of the counters", options.Interval))
			select {
			case <-time.After(options.Interval):
			case <-ctx.Done():
			}
		}
		options.Progress(fmt.Sprintf("[%d/%d] %s (%s)", index+1, len(steps), s.name, s.tool))
		part := Part{Name: s.name}
		if err := s.run(ctx, work, options.Timeout); err != nil {
			part.Problem, notes = err.Error(), notes+fmt.Sprintf("%s: %v\n", s.name, err)
		} else if s.name == "topology" || s.name == "links" {
			report.Usable = true
		}
		report.Parts = append(report.Parts, part)
	}
	if err := os.WriteFile(filepath.Join(work, notesName), []byte(notes), 0o600); err != nil {
		return report, err
	}
	if err := tidy(work, options.Anonymize); err != nil {
		return report, err
	}
	if archived {
		return report, writeArchive(out, work)
	}
	return report, os.CopyFS(out, os.DirFS(work))
}

func (s step) run(ctx context.Context, folder string, timeout time.Duration) error {
	if ctx.Err() != nil {
		return errors.New("the collection was interrupted")
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output, err := os.Create(filepath.Join(folder, s.name+".txt"))
	if err != nil {
		return err
	}
	defer output.Close()
	warnings, err := os.Create(filepath.Join(folder, s.name+".warnings.txt"))
	if err != nil {
		return err
	}
	defer warnings.Close()
	var stamp string
	if s.sample != 0 {
		stamp = fmt.Sprintf("# isrsim collect %d: taken %s\n", layoutVersion, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	if _, err := output.WriteString(stamp); err != nil {
		return err
	}
	const notFound = 127
	command := exec.CommandContext(limited, "/bin/sh", "-c", fmt.Sprintf("command -v %s >/dev/null || exit %d; %s", s.tool, notFound, s.line))
	command.Dir, command.Stdout, command.Stderr = folder, output, warnings
	command.Env = append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+sbin)
	// A group of its own, so that a time-out ends the tool with its shell.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	ended := make(chan error, 1)
	go func() { ended <- command.Run() }()
	select {
	case err = <-ended:
	case <-limited.Done(): // a tool that is stuck in the kernel may never end
		select {
		case err = <-ended:
		case <-time.After(time.Second):
		}
	}
	written, _ := output.Seek(0, io.SeekEnd)
	printed := written > int64(len(stamp))
	if !printed {
		_ = output.Truncate(0) // tidy removes empty files
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return errors.New("the collection was interrupted")
	case limited.Err() != nil:
		return fmt.Errorf("%s did not end within %v", s.tool, timeout)
	case exited && exit.ExitCode() == notFound:
		return fmt.Errorf("%s is not installed; it comes with infiniband-diags", s.tool)
	case exited && (!printed || exit.ExitCode() != 1 && s.name != "partitions"): // ibqueryerrors exits with 1 if it finds errors
		return fmt.Errorf("%s failed (%w); see %s.warnings.txt", s.tool, err, s.name)
	case exited:
		return nil
	}
	return err
}

// tidy removes the empty files, and anonymizes the others if asked.
func tidy(folder string, anonymize bool) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	aliases := newAliases()
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		content, err := os.ReadFile(path)
		if err == nil && len(content) == 0 {
			err = os.Remove(path)
		} else if err == nil && anonymize && entry.Name() != notesName {
			err = os.WriteFile(path, []byte(aliases.rewrite(string(content))), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeArchive(path, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	top := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".tar.gz"), ".tgz")
	for _, entry := range entries {
		// With headers of our own, which name no user.
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: cmp.Or(top, "fabric") + "/" + entry.Name(), Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()})
		}
		if err == nil {
			_, err = archive.Write(content)
		}
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(archive.Close(), zipper.Close()); err != nil {
		return err
	}
	return wholefile.Write(path, packed.Bytes(), 0o644)
}

// Script returns the same steps for sh, which needs timeout(1) beside the tools.
func Script(options Options) string {
	var script strings.Builder
	seconds := func(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
	fmt.Fprintf(&script, `#!/bin/sh
# Gathers what "isrsim up FOLDER" needs. It only reads: it sends no Set and clears no counter.
mkdir "${1:?give a new folder for the output}" && cd "$1" || exit 1
PATH=$PATH:%s
echo '%s' > %s
part() { # name, tool, command, and anything for a sample of the counters
	echo "$1" >&2
	command -v "$2" >/dev/null || { echo "$1: $2 is not installed" >> %[3]s; return; }
	[ -z "$4" ] || date -u '+# isrsim collect %[4]d: taken %%Y-%%m-%%dT%%H:%%M:%%SZ' > "$1.txt"
	timeout -k 1 %[5]d sh -c "$3" >> "$1.txt" 2> "$1.warnings.txt"
	status=$?
	[ $status -le 1 ] || echo "$1: $2 failed or took too long (status $status)" >> %[3]s
	for file in "$1.txt" "$1.warnings.txt"; do [ -s "$file" ] || rm "$file"; done
}
`, sbin, notesHeading, notesName, layoutVersion, seconds(options.Timeout))
	for index, s := range steps {
		if s.sample == 2 && steps[index-1].sample == 1 {
			fmt.Fprintf(&script, "sleep %d\n", seconds(options.Interval))
		}
		fmt.Fprintf(&script, "part %s %s '%s'", s.name, s.tool, s.line)
		if s.sample != 0 {
			script.WriteString(" sample")
		}
		script.WriteString("\n")
	}
	return script.String()
}
