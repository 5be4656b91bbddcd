package web

import (
	"bufio"
	"context"
	"io"
	"os"
	"testing"
	"time"
)

func TestStoppingAToolStopsWhatItStarted(t *testing.T) {
	heard, told, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer heard.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	command := toolCommand(ctx, "/bin/sh", []string{"-c", "sleep 30 & echo started; wait"})
	command.Stdout = told
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	told.Close()
	_ = heard.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := bufio.NewReader(heard).ReadString('\n'); err != nil {
		t.Error(err)
	}
	stop()
	_ = command.Wait()
	// The pipe ends with the last process that holds it.
	if _, err := io.ReadAll(heard); err != nil {
		t.Errorf("the script's child lives on: %v", err)
	}
}
