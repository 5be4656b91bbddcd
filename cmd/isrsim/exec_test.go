//go:build linux

package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// Unlike those in internal/test, this test binary has the shortcut in it.
func TestMain(m *testing.M) { harness.Main(m) }

func TestTheShortcutRunsAToolAsTheOrdinaryCommandDoes(t *testing.T) {
	testenv.Program(t, "cc")
	testenv.Program(t, "smpquery")
	lab := harness.Up(t, "isr9024-m", "--clock", "manual")
	traced := lab.For(t)
	traced.Env = []string{"GODEBUG=inittrace=1"}
	const script, lateInit = "smpquery -D nodedesc 0; env; exit 7", "init net "
	short := traced.Try("exec", "--host", "h7", "--", "sh", "-c", script)
	// The shortcut does not know this flag.
	ordinary := traced.Try("--json", "exec", "--host", "h7", "--", "sh", "-c", script)

	if strings.Contains(short.Stderr, lateInit) || !strings.Contains(ordinary.Stderr, lateInit) {
		t.Errorf("only the ordinary command should initialise all packages:\n%s\nordinary:\n%s", short.Stderr, ordinary.Stderr)
	}
	harness.Contains(t, short.Stdout, "h7 HCA-1")
	if short.Status != 7 || ordinary.Status != 7 || !slices.Equal(slices.Sorted(strings.Lines(short.Stdout)), slices.Sorted(strings.Lines(ordinary.Stdout))) {
		t.Errorf("the shortcut gave status %d and the ordinary command %d; want 7, and one environment", short.Status, ordinary.Status)
	}

	killed := lab.Command("exec", "sh", "-c", "kill -TERM $$")
	_ = killed.Run()
	if !strings.Contains(killed.ProcessState.String(), syscall.SIGTERM.String()) {
		t.Errorf("a program that got SIGTERM ended with: %v", killed.ProcessState)
	}
	if result := lab.Try("exec", "ibnothing"); result.Status != 1 || strings.Count(result.Stderr, "install the package infiniband-diags") != 1 {
		t.Errorf("a failure should be explained once: %+v", result)
	}
}
