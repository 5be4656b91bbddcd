package launcher

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/control/api"
)

const (
	// doctorPatience is how long a running lab gets to answer.
	doctorPatience = 20 * time.Second
	anotherFolder  = "choose a folder of your own on a local file system, with --dir or $" + labdir.Variable
)

// checkLab checks the lab's folder, and then either the lab that runs there or the ports that one would take.
func (e *env) checkLab(ctx context.Context) []check {
	dir, err := e.Folder()
	if err == nil {
		err = tryFolder(dir)
	}
	if err != nil {
		return []check{{"folder", finding{checkFailed, err.Error(), anotherFolder}}, {"ports", checkPorts()}}
	}
	folder := check{"folder", fine("%s takes files, locks and sockets", dir)}
	ctx, cancel := context.WithTimeout(ctx, doctorPatience)
	defer cancel()
	status, err := api.Status.Call(ctx, api.NewClient(dir), api.None{})
	if _, idle := errors.AsType[labdir.NotRunningError](err); idle {
		return []check{folder, {"lab", fine("none is running")}, {"ports", checkPorts()}}
	}
	if err != nil {
		return []check{folder, {"lab", finding{checkFailed, "it does not answer: " + err.Error(),
			"wait if it is still starting; or else read " + dir.Path("isrsim.log") + ", end its process and start it again"}}}
	}
	checks := []check{folder, {"lab", fine("%s is running, with %d of %d hosts Active", status.Lab, status.ActiveHosts, status.Hosts)}}
	for _, c := range status.Chassis {
		if c.SSH != "" { // all switches of a folder share their keys
			return append(checks, check{"known-hosts", checkKnownHosts(c.SSH)})
		}
	}
	return checks
}

// tryFolder does what a lab would do, in a scratch folder within the lab's own or the nearest above it that exists.
func tryFolder(dir labdir.Dir) error {
	if info, err := os.Stat(filepath.Dir(dir.Socket("any"))); err == nil {
		if stat, known := info.Sys().(*syscall.Stat_t); known && int(stat.Uid) != os.Getuid() {
			return fmt.Errorf("%s is the lab of another user (ID %d)", dir, stat.Uid)
		}
	}
	nearest := string(dir)
	for _, err := os.Lstat(nearest); errors.Is(err, os.ErrNotExist); _, err = os.Lstat(nearest) {
		nearest = filepath.Dir(nearest)
	}
	scratch, err := os.MkdirTemp(nearest, "")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", nearest, errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)
	unlock, err := labdir.Dir(scratch).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	listener, err := labsocket.Listen(labdir.Dir(scratch), "probe")
	if err != nil {
		return fmt.Errorf("%s cannot hold a socket: %w", nearest, err)
	}
	return listener.Close()
}

func checkPorts() finding {
	taken, err := app.TakenPorts()
	switch {
	case err != nil:
		return finding{checkFailed, err.Error(), "bring up the loopback interface (`ip link set lo up`), and let this program listen on it"}
	case len(taken) > 0:
		return finding{checkWarning, "taken: " + strings.Join(taken, ", "), "a lab will take free ports instead; use those that `isrsim status` prints"}
	default:
		return fine("the default ports are free")
	}
}

// checkKnownHosts finds the key that a lab in another folder left under the same address, which makes ssh refuse to log in.
func checkKnownHosts(address string) finding {
	home, _ := os.UserHomeDir()
	verify, err := knownhosts.New(filepath.Join(home, ".ssh", "known_hosts"))
	if err != nil {
		return fine("no known hosts were read: %v", err)
	}
	connection, err := net.DialTimeout("tcp", address, doctorPatience)
	if err != nil {
		return finding{checkWarning, err.Error(), "let this user connect to " + address}
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(doctorPatience))
	stale, seen := errors.New("stale"), errors.New("seen")
	_, _, _, err = ssh.NewClientConn(connection, address, &ssh.ClientConfig{
		HostKeyAlgorithms: []string{ssh.KeyAlgoED25519},
		// Always an error, so that no login is attempted.
		HostKeyCallback: func(host string, remote net.Addr, key ssh.PublicKey) error {
			mismatch, differs := errors.AsType[*knownhosts.KeyError](verify(host, remote, key))
			if differs && slices.ContainsFunc(mismatch.Want, func(known knownhosts.KnownKey) bool { return known.Key.Type() == key.Type() }) {
				return stale
			}
			return seen
		},
	})
	switch {
	case errors.Is(err, stale):
		return finding{checkWarning, "ssh knows " + address + " by another key, and will refuse to log in", "ssh-keygen -R '" + knownhosts.Normalize(address) + "'"}
	case errors.Is(err, seen):
		return fine("ssh knows no other key for %s", address)
	default:
		return finding{checkWarning, "SSH does not answer at " + address, "see with `isrsim show` whether the switch has power and has booted"}
	}
}
