//go:build linux

// Package subnetmanager tests the embedded subnet manager against OpenSM and ibutils.
package subnetmanager

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/e2e/harness"
	"github.com/isrsim/isrsim/internal/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }
