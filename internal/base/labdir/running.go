package labdir

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Process returns the ID of the process that last claimed the folder, or 0.
func (d Dir) Process() int {
	written, _ := os.ReadFile(d.Path("lock"))
	id, _ := strconv.Atoi(strings.TrimSpace(string(written)))
	return id
}

// SuspendedError says that a lab cannot answer because its process is stopped, as by Ctrl-Z.
type SuspendedError struct{ Process int }

func (e SuspendedError) Error() string {
	return fmt.Sprintf("the lab does not answer, because its process %d is stopped; let it go on with `fg` or `kill -CONT %[1]d`", e.Process)
}

// CheckAwake returns a SuspendedError if the system says that the lab's process is stopped.
func (d Dir) CheckAwake() error {
	process := d.Process()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	if bytes.Contains(status, []byte("\nState:\tT")) {
		return SuspendedError{process}
	}
	return nil
}

// registry is a folder of the user's own, with a link to each lab that has announced itself.
func registry() (string, error) {
	folder := fmt.Sprintf("/tmp/isrsim-%d-labs", os.Getuid())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return folder, checkOwn(folder)
}

// Announce adds the folder to those that Announced returns, until withdraw is called. A lab runs as well without.
func (d Dir) Announce() (withdraw func()) {
	folder, err := registry()
	if err != nil {
		return func() {}
	}
	link := filepath.Join(folder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(d))))
	_ = os.Symlink(string(d), link) // a killed lab may have left the same
	return func() { _ = os.Remove(link) }
}

// Announced returns the folders of the user's labs, and of those that were killed. It forgets folders that are gone.
func Announced() (dirs []Dir, err error) {
	folder, err := registry()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		link := filepath.Join(folder, entry.Name())
		if target, _ := os.Readlink(link); Dir(target).Process() != 0 {
			dirs = append(dirs, Dir(target))
		} else {
			_ = os.Remove(link)
		}
	}
	slices.Sort(dirs)
	return dirs, err
}

// AwaitFree returns once the folder can be locked, which is when its lab has ended.
func (d Dir) AwaitFree(timeout time.Duration) error {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if unlock, err := d.Lock(); err == nil {
			unlock()
			return nil
		}
	}
	return fmt.Errorf("the lab in %s has not stopped in %v", d, timeout)
}

// addressesName is a file of NAME=VALUE lines, which each start of a lab writes anew.
const addressesName = "addresses"

// SetAddresses stores where the lab listens, as variables for programs' environments.
func (d Dir) SetAddresses(variables map[string]string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		lines.WriteString(name + "=" + variables[name] + "\n")
	}
	return os.WriteFile(d.Path(addressesName), []byte(lines.String()), 0o600)
}

// Addresses returns what the running lab has stored with SetAddresses. A caller who may not read them gets none.
func (d Dir) Addresses() map[string]string {
	content, _ := os.ReadFile(d.Path(addressesName))
	variables := map[string]string{}
	for line := range strings.FieldsSeq(string(content)) {
		name, value, _ := strings.Cut(line, "=")
		variables[name] = value
	}
	return variables
}
