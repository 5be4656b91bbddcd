package api

import (
	"context"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/base/labdir"
)

func TestAnInterruptIsNotBlamedOnTheLab(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := Status.Call(ctx, NewClient(labdir.Dir(t.TempDir())), None{}); err == nil || !strings.HasPrefix(err.Error(), "stopped waiting") {
		t.Errorf("got %v", err)
	}
}
