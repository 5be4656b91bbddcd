package hosttools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestSysfsKeepsAFolderOfTheUsersCurrent(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	folder := filepath.Join(t.TempDir(), "sys")
	keeper := l.Command("sysfs", "--host", "h2", "--interval", "20ms", folder)
	if err := keeper.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = keeper.Process.Kill(), keeper.Wait() }()
	await := func(state string) {
		harness.Eventually(t, "the port to be "+state, func() bool {
			read, _ := os.ReadFile(filepath.Join(folder, "class/infiniband/mthca0/ports/1/state"))
			return strings.Contains(string(read), state)
		})
	}
	await("ACTIVE")
	l.Run("unplug", "h2/1")
	l.Run("wait")
	await("DOWN")
}
