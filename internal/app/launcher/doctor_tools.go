package launcher

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/access/umad/library"
)

// outsideProgram is a program, and the Debian package that has it.
type outsideProgram struct{ name, debian string }

// checkHostTools checks what `exec` needs.
func checkHostTools() []check {
	if runtime.GOOS != "linux" {
		return []check{{"host-library", finding{checkWarning, "`isrsim exec` needs Linux; all else works here", "for host tools, run the lab in a Linux container or virtual machine"}}}
	}
	return []check{
		{"host-library", checkLibrary()},
		{"host-tools", checkPrograms(launch.FindProgram,
			outsideProgram{"ibnetdiscover", "infiniband-diags"}, outsideProgram{"opensm", "opensm"}, outsideProgram{"ibdiagnet", "ibutils"})},
	}
}

func checkClients() finding {
	return checkPrograms(exec.LookPath,
		outsideProgram{"ssh", "openssh-client"}, outsideProgram{"picocom", "picocom"}, outsideProgram{"telnet", "telnet"}, outsideProgram{"snmpwalk", "snmp"})
}

func checkPrograms(find func(string) (string, error), programs ...outsideProgram) finding {
	var found, missing, packages []string
	for _, program := range programs {
		if _, err := find(program.name); err == nil {
			found = append(found, program.name)
		} else {
			missing, packages = append(missing, program.name), append(packages, program.debian)
		}
	}
	if len(missing) > 0 {
		return finding{checkWarning, "missing: " + strings.Join(missing, ", "), "install what you will use; on Debian, sudo apt install " + strings.Join(packages, " ")}
	}
	return fine("%s", strings.Join(found, ", "))
}

// checkLibrary finds or builds the library as `exec` would, and has the loader try it.
func checkLibrary() finding {
	path, err := library.Umad.Find()
	if err != nil {
		return finding{checkFailed, strings.Join(strings.Fields(err.Error()), " "),
			"install a release package, or a C compiler (on Debian, sudo apt install gcc libc6-dev); only `isrsim exec` needs it"}
	}
	if strings.Contains(path, ":") {
		return finding{checkFailed, "the loader cannot take the colon in " + path, "move it, or set XDG_CACHE_HOME"}
	}
	// By name, because a space would end an entry of LD_PRELOAD.
	shell := exec.Command("/bin/sh", "-c", ":")
	shell.Dir, shell.Env = filepath.Dir(path), []string{"LD_PRELOAD=./" + library.Name}
	if complaint, err := shell.CombinedOutput(); err != nil || len(complaint) > 0 {
		return finding{checkFailed, path + " does not load: " + strings.Join(strings.Fields(string(complaint)), " "),
			"delete it, so that isrsim compiles one for this machine; it needs glibc, and a file system that is not mounted noexec (XDG_CACHE_HOME chooses another)"}
	}
	if strings.Contains(os.Getenv("LD_PRELOAD"), "libumad2sim") {
		return finding{checkWarning, path + " loads, but LD_PRELOAD already holds ibsim's shim", "leave the shell that ibsim-run started, or unset LD_PRELOAD"}
	}
	return fine("%s loads", path)
}
