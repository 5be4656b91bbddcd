// Package launch prepares a program to run as if on a host of a lab.
package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/umad/library"
	"github.com/isrsim/isrsim/internal/umad/wire"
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
// as if on a host of the lab. An empty host means the first.
func Prepare(dir labdir.Dir, host, program string) (path string, environment []string, err error) {
	if runtime.GOOS != "linux" {
		return "", nil, errors.New("exec needs Linux, because it preloads a library into InfiniBand tools that exist only there; run the lab in a Linux container or virtual machine")
	}
	host, files, err := locate(dir, host)
	if err != nil {
		return "", nil, err
	}
	if path, err = FindProgram(program); err != nil {
		return "", nil, err
	}
	built, err := library.Find()
	if err != nil {
		return "", nil, err
	}
	env := variables(os.Environ())
	for _, name := range []string{"OSM_CACHE_DIR", "OSM_TMP_DIR"} {
		// The user's own choice stands, but not that of an exec around this one.
		if value := os.Getenv(name); value == "" || value == os.Getenv(filesVariable) {
			env.set(name, files)
		}
	}
	env.set(labdir.Variable, string(dir))
	env.set(socketVariable, dir.Socket(wire.SocketName))
	env.set(hostVariable, host)
	env.set(filesVariable, files)
	env.extend("PATH", adminFolders...)
	if strings.Contains(built, ":") {
		return "", nil, fmt.Errorf("the loader cannot take a path with a colon, such as %s; move it, or set XDG_CACHE_HOME", built)
	}
	if strings.Contains(built, " ") {
		// A space ends an entry of LD_PRELOAD.
		env.set("LD_LIBRARY_PATH", strings.TrimSuffix(filepath.Dir(built)+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
		built = library.Name
	}
	env.extend("LD_PRELOAD", built)
	// A program built with AddressSanitizer otherwise refuses to start behind a preloaded library.
	env.extend("ASAN_OPTIONS", "verify_asan_link_order=0")
	return path, env, nil
}

// locate has the lab check a host, spell its name, and say where its files are.
func locate(dir labdir.Dir, host string) (name, files string, err error) {
	connection, err := dir.Connect(wire.SocketName)
	if err != nil {
		return "", "", err
	}
	defer connection.Close()
	body := fmt.Appendf(wire.Encode(&wire.Greeting{Version: wire.Version}), "%.200s", host)
	_, _ = connection.Write(wire.Frame(wire.Name, body)) // a failure shows in the read
	code, answer, err := wire.ReadFrame(connection, wire.LongestText)
	switch {
	case err != nil:
		return "", "", labdir.NotRunningError{Dir: dir}
	case code != 0:
		return "", "", errors.New(string(answer))
	default:
		name, folder, _ := strings.Cut(string(answer), "\x00")
		return name, dir.Path(folder), nil
	}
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

// variables is an environment that began as this process's own.
type variables []string

func (v *variables) set(name, value string) {
	*v = append(slices.DeleteFunc(*v, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }), name+"="+value)
}

// extend adds to the end of a list what it lacks.
func (v *variables) extend(name string, entries ...string) {
	list := filepath.SplitList(os.Getenv(name))
	for _, entry := range entries {
		if !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	v.set(name, strings.Join(list, ":"))
}
