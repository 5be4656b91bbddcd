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
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/base/wholefile"
)

// layoutVersion is that of the files' layout, and is written in the notes and above each part.
const layoutVersion = 2

const notesName = "notes.txt"

var notesHeading = fmt.Sprintf("# isrsim collect %d: notes. Each further line is a part that is missing.", layoutVersion)

// sbin is where distributions put the tools, and is not on every user's PATH.
const sbin = "/usr/sbin:/sbin"

// Options say how to collect.
type Options struct {
	// Interval is the least time between the two samples of the counters, and Timeout how long one tool may take.
	Interval, Timeout time.Duration
	Anonymize         bool
	// Switches are logins such as admin@10.0.0.5, to switches and to Onboard Administrators.
	Switches []string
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
	steps, err := stepsFor(options)
	if err != nil {
		return Report{}, err
	}
	archived := strings.HasSuffix(out, ".tar.gz") || strings.HasSuffix(out, ".tgz")
	out = filepath.Clean(out)
	if _, err := os.Lstat(out); err == nil {
		if entries, err := os.ReadDir(out); err != nil || len(entries) > 0 || archived {
			return Report{}, fmt.Errorf("%s is there already; give a new name, so that two collections are not mixed", out)
		}
	} else if err := unix.Access(filepath.Dir(out)+"/", unix.W_OK); err != nil { // or all would be gathered in vain
		return Report{}, fmt.Errorf("cannot write %s: %w", out, err)
	}
	// With Anonymize, no real name may ever be in out.
	work, inPlace := out, !archived && !options.Anonymize
	if inPlace {
		err = os.MkdirAll(out, 0o777)
	} else {
		work, err = os.MkdirTemp("", "isrsim-collect-")
		defer os.RemoveAll(work)
	}
	if err != nil {
		return Report{}, err
	}
	report, notes := Report{Path: out}, notesHeading+"\n"
	var pauseEnds time.Time
	for index, s := range steps {
		if left := time.Until(pauseEnds); s.name == secondSample && left > 0 {
			options.Progress(fmt.Sprintf("waiting %v for the second sample of the counters", left.Round(time.Second/10)))
			wake.After(ctx, left)
		}
		options.Progress(fmt.Sprintf("[%d/%d] %s (%s)", index+1, len(steps), s.name, s.tool))
		part := Part{Name: s.name}
		if err := s.run(ctx, work, options.Timeout); err != nil {
			part.Problem, notes = err.Error(), notes+fmt.Sprintf("%s: %v\n", s.name, err)
		} else if s.name == firstSample {
			pauseEnds = time.Now().Add(options.Interval)
		} else if s.givesTopology() {
			report.Usable = true
		}
		report.Parts = append(report.Parts, part)
	}
	if err := os.WriteFile(filepath.Join(work, notesName), []byte(notes), 0o644); err != nil {
		return report, err
	}
	if err := tidy(work, options.Anonymize); err != nil {
		return report, err
	}
	if inPlace {
		return report, nil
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
	stamp := fmt.Sprintf("# isrsim collect %d: taken %s\n", layoutVersion, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	if _, err := output.WriteString(stamp); err != nil {
		return err
	}
	command := exec.CommandContext(limited, "/bin/sh", "-c", helpers+s.line)
	command.Dir, command.Stdout, command.Stderr = folder, output, warnings
	command.Env = append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+sbin)
	// A group of its own, so that a time-out ends the tool with its shell. But only the terminal's group can ask for a password.
	if !s.atTerminal {
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	}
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
	case exited && exit.ExitCode() == notInstalled:
		return fmt.Errorf("%s is not installed", s.tool)
	case err == nil && !printed && s.givesTopology():
		return fmt.Errorf("%s printed nothing", s.tool)
	case exited && (!printed || exit.ExitCode() != 1):
		return fmt.Errorf("%s failed (%w); see %s.warnings.txt", s.tool, err, s.name)
	case exited:
		return nil
	}
	return err
}

func (s step) givesTopology() bool { return s.name == "topology" || s.name == "links" }

// tidy removes the empty files and the cache, and anonymizes the others if asked.
func tidy(folder string, anonymize bool) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var aliases aliases
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := entry.Info()
		ofSwitch := strings.HasPrefix(entry.Name(), switchPrefix)
		switch {
		case err != nil:
		// What ssh says has the switch's address in it.
		case info.Size() == 0, entry.Name() == cacheName, anonymize && ofSwitch && strings.HasSuffix(path, ".warnings.txt"):
			err = os.Remove(path)
		case anonymize && ofSwitch:
			err = rewriteFile(path, aliases.rewriteLog)
		case anonymize && entry.Name() != notesName:
			err = rewriteFile(path, aliases.rewrite)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func rewriteFile(path string, rewrite func(string) string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(rewrite(string(content))), 0o600)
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
