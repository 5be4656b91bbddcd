// Package launch prepares a program to run as if on a host of a lab.
package launch

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/access/umad/devices"
	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/labdir"
)

// What the library reads.
const (
	socketVariable = "ISRSIM_EXEC_SOCKET"
	hostVariable   = "ISRSIM_EXEC_HOST"
	filesVariable  = "ISRSIM_EXEC_FILES"
)

// adminFolders are where Debian keeps the tools, outside an ordinary user's PATH.
var adminFolders = []string{"/usr/sbin", "/sbin"}

// Prepare returns the path of a program, and the environment in which it runs
// as if on a host of the lab. An empty host means the first. For a program that
// preloading cannot reach, the path is that of a supervisor, which takes the same arguments.
func Prepare(dir labdir.Dir, host, program string) (path string, environment []string, err error) {
	return prepare(dir, host, program, false)
}

// PrepareDevices is Prepare with a supervisor for any program, and with nothing preloaded.
func PrepareDevices(dir labdir.Dir, host, program string) (path string, environment []string, err error) {
	// A script on a host starts its Go programs in this way, and they belong on that host.
	if host == "" && os.Getenv(socketVariable) == dir.Socket(wire.SocketName) {
		host = os.Getenv(hostVariable)
	}
	return prepare(dir, host, program, true)
}

func prepare(dir labdir.Dir, host, program string, devicesOnly bool) (path string, environment []string, err error) {
	if runtime.GOOS != "linux" {
		return "", nil, errors.New("exec needs Linux, because it preloads a library into InfiniBand tools that exist only there; run the lab in a Linux container or virtual machine")
	}
	host, files, err := Locate(dir, host)
	if err != nil {
		return "", nil, err
	}
	path, err = FindProgram(program)
	if err != nil {
		return "", nil, err
	}

	env := variables(dir.Addresses())
	env[labdir.Variable] = string(dir)
	env[socketVariable] = dir.Socket(wire.SocketName)
	env[hostVariable] = host
	env[filesVariable] = files
	for _, name := range []string{"OSM_CACHE_DIR", "OSM_TMP_DIR"} {
		// The user's own choice stands, but not that of an exec around this one.
		if value := os.Getenv(name); value == "" || value == os.Getenv(filesVariable) {
			env[name] = files
		}
	}
	env.extend("PATH", adminFolders...)
	supervised := devicesOnly || BypassesLibrary(path)
	if devicesOnly {
		env.unload()
	} else if err := env.preload(); err != nil && !supervised {
		return "", nil, err
	}
	if !supervised {
		return path, env.environment(), nil
	}
	// The supervisor leaves the working folder.
	lab, err := filepath.Abs(string(dir))
	if err != nil {
		return "", nil, err
	}
	return devices.Order{Lab: lab, Host: host, Files: files, Path: path, Name: program, Optional: !devicesOnly}.Command(env.environment())
}

// BypassesLibrary reports whether a program is static, or written in Go. isrsim itself needs no adapter.
func BypassesLibrary(path string) bool {
	program, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer program.Close()
	dynamic := slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if dynamic && program.Section(".go.buildinfo") == nil {
		return false
	}
	other, _ := os.Stat(path)
	own, _ := os.Stat("/proc/self/exe")
	return !os.SameFile(own, other)
}

// Locate has the lab check a host, spell its name, and say where its files are.
func Locate(dir labdir.Dir, host string) (name, files string, err error) {
	answer, err := wire.Host{Dir: dir, Name: host}.Ask(wire.Name, wire.Greeting{})
	if err != nil {
		return "", "", err
	}
	name, folder, _ := strings.Cut(string(answer), "\x00")
	// An open file is known by the path that /proc gives for it.
	files, err = filepath.Abs(dir.Path(folder))
	if err == nil {
		files, err = filepath.EvalSymlinks(files)
	}
	return name, files, err
}

// FindProgram looks for a program where exec does. Its error names the package to install.
func FindProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if !errors.Is(err, exec.ErrNotFound) {
		return path, err
	}
	for _, folder := range adminFolders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	remedy := "install it"
	switch {
	case strings.Contains(name, " "):
		remedy = "give its arguments as separate words, or use sh -c"
	case name == "ibv_devices", name == "ibv_devinfo":
		remedy = "install the package ibverbs-utils"
	case strings.HasPrefix(name, "ibv_"), strings.HasPrefix(name, "ib_"):
		remedy = "it would need verbs, which a lab does not have"
	case strings.HasPrefix(name, "osm"), name == "opensm":
		remedy = "install the package opensm"
	case strings.HasPrefix(name, "ibdiag"), name == "ibis", name == "ibdmchk", name == "ibtopodiff":
		remedy = "install the package ibutils"
	case strings.HasPrefix(name, "ib"), strings.HasPrefix(name, "sm"), strings.HasPrefix(name, "dump_"),
		strings.HasSuffix(name, "query"), name == "vendstat":
		remedy = "install the package infiniband-diags"
	}
	return "", fmt.Errorf("there is no program %.80q in PATH, /usr/sbin or /sbin; %s", name, remedy)
}
