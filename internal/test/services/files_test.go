package services

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// client runs OpenSSH's scp or sftp in a folder, against sw1.
type client struct {
	t            *testing.T
	folder, port string
}

func (c client) write(name string, data []byte) {
	c.t.Helper()
	if err := os.WriteFile(filepath.Join(c.folder, name), data, 0o700); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) read(name string) []byte {
	data, _ := os.ReadFile(filepath.Join(c.folder, name))
	return data
}

func (c client) run(succeeds bool, input, line string) string {
	c.t.Helper()
	words := strings.Fields(line)
	options := strings.Fields("-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PubkeyAuthentication=no -o BatchMode=no -P " + c.port)
	command := exec.CommandContext(c.t.Context(), testenv.Program(c.t, words[0]), append(options, words[1:]...)...)
	command.Dir, command.Stdin = c.folder, strings.NewReader(input)
	command.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS="+filepath.Join(c.folder, "askpass"))
	out, err := command.CombinedOutput()
	if (err == nil) != succeeds {
		c.t.Errorf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func newClient(t *testing.T, l *harness.Lab) client {
	_, port, _ := net.SplitHostPort(l.Status().Chassis[0].SSH)
	c := client{t, t.TempDir(), port}
	c.write("askpass", []byte("#!/bin/sh\ncase $1 in guest*|enable*) echo voltaire;; *) echo 123456;; esac\n"))
	return c
}

func TestOnlyThePrivilegedTouchAnExport(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	c := newClient(t, l)
	switchCLI(l, "config", "snmp", "user add noc sha secret-one", "end", "running-config export saved")
	harness.Contains(t, c.run(false, "", "scp admin@127.0.0.1:saved taken"), "Permission denied")
	harness.Contains(t, c.run(false, "", "scp -O admin@127.0.0.1:saved taken"), "only a privileged account")
	// With more appended it would no longer look like an export.
	c.write("longer", make([]byte, 1<<16))
	c.run(false, "reput longer saved\n", "sftp -b - admin@127.0.0.1")
	if taken := c.read("taken"); len(taken) > 0 {
		t.Errorf("admin got:\n%s", taken)
	}
	c.write("other", []byte("other"))
	harness.Contains(t, c.run(false, "", "scp -O other admin@127.0.0.1:saved"), "only a privileged account")
	// A leading dash lets the batch go on after a failure.
	said := c.run(true, "put other\n-put other saved\n-rm saved\n-rename saved moved\n-rename other saved\n", "sftp -b - admin@127.0.0.1")
	if strings.Count(said, "Permission denied") != 4 {
		t.Errorf("admin changed an export:\n%s", said)
	}
	c.run(true, "get saved taken\nrm saved\n", "sftp -b - enable@127.0.0.1")
	harness.Contains(t, string(c.read("taken")), "secret-one")
}

func TestOldSCPTakesSeveralFilesOnlyIntoTheFolder(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	c := newClient(t, l)
	c.write("one", []byte("1"))
	c.write("two", []byte("22"))
	harness.Contains(t, c.run(false, "", "scp -O one two admin@127.0.0.1:images"), "has no folders")
	c.run(true, "", "scp -O one two admin@127.0.0.1:~/")
	if files := switchCLI(l, "file show"); !regexp.MustCompile(`-\none +1 .*\ntwo +2 `).MatchString(files) {
		t.Errorf("the file area holds:\n%s", files)
	}
}

func TestSCPReplacesALongerFileAndGoesOnPastAMissingOne(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	c := newClient(t, l)
	c.write("one", []byte("longer"))
	if said := c.run(false, "", "scp -O missing one admin@127.0.0.1:"); strings.Contains(said, "folders") {
		t.Errorf("a missing file was explained so:\n%s", said)
	}
	c.run(true, "", "scp admin@127.0.0.1:one first")
	c.write("one", []byte("1"))
	c.run(true, "", "scp one admin@127.0.0.1:")
	c.run(true, "", "scp admin@127.0.0.1:one second")
	if first, second := string(c.read("first")), string(c.read("second")); first != "longer" || second != "1" {
		t.Errorf("the file held %q, then %q", first, second)
	}
}

func TestUploadAndUpdate(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	c := newClient(t, l)
	c.write("huge", make([]byte, flash.MaxFileBytes+1))
	l.Run("image", "make", "software", "3.4.6", filepath.Join(c.folder, "new.img"), "--model", "isr9024d-m")
	for _, scp := range []string{"scp", "scp -O"} {
		c.run(true, "", scp+" new.img admin@127.0.0.1:")
		c.run(true, "", scp+" new.img admin@127.0.0.1:../../config.json")
		c.run(true, "", scp+" admin@127.0.0.1:config.json back.img")
		if !bytes.Equal(c.read("back.img"), c.read("new.img")) {
			t.Errorf("%s changed the file", scp)
		}
		c.run(false, "", scp+" new.img admin@127.0.0.1:folder/new.img")
		c.run(false, "", scp+" admin@127.0.0.1:../events.jsonl log")
		c.run(false, "", scp+" guest@127.0.0.1:new.img taken")
		c.write("back.img", nil)
	}
	harness.Contains(t, c.run(false, "", "scp -O huge admin@127.0.0.1:"), "at most 16 MiB")
	listed := c.run(true, "put new.img a.img\nrename a.img b.img\nrm config.json\nls -l\n", "sftp -b - admin@127.0.0.1")
	harness.Contains(t, listed, strconv.Itoa(len(c.read("new.img"))))
	if files := switchCLI(l, "file show"); strings.Count(files, "software 3.4.6") != 2 || strings.Contains(files, "huge") {
		t.Errorf("the file area holds:\n%s", files)
	}

	harness.Contains(t, switchCLI(l, "update software b.img", "y"), "100%")
	l.Run("wait")
	l.Run("image", "make", "chip", "1.2.3", "chip.img", "--put", "sw1")
	switchCLI(l, "update firmware chassis chip.img", "y")
	l.Run("down")
	l.Run("up", "--detach", "isr9024d-m", "--clock", "manual")
	harness.Contains(t, switchCLI(l, "version show", "module-firmware show", "event-log show kind firmware"), "version: 3.4.6", "firmware 1.2.3 gid", "is complete")
	harness.Contains(t, agentOf(t, l).ask("snmpbulkwalk", "-v2c -c public", ".1.3"), `5206.3.1.0 = STRING: "3.4.6"`, `STRING: "1.2.3"`)
	testenv.Program(t, "vendstat")
	lid := strings.Fields(switchCLI(l, "module-firmware show"))[4]
	harness.Contains(t, l.Run("exec", "--", "vendstat", "-N", lid), "01.02.03")
	l.Run("down")
	l.Run("up", "--detach", "isr9024d-m", "--fresh")
	harness.Contains(t, switchCLI(l, "version show", "file show"), "version: 3.4.5", "No files")
}

func TestUpdateByI2C(t *testing.T) {
	t.Parallel()
	l, image := harness.Up(t, "isr9024d", "--clock", "manual"), filepath.Join(t.TempDir(), "chip.img")
	l.Run("image", "make", "chip", "1.2.3", image, "--model", "isr9024d")
	harness.Contains(t, l.Run("i2c", "sw1", "--update", image), "100%")
	l.Run("wait")
	harness.Contains(t, l.Run("i2c", "sw1"), "1.2.3")
}

func TestOneImageUpdatesADirectorAndFirmwareStaysWithItsBoard(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096", "--clock", "manual")
	l.Run("pull", "sw1/line1")
	l.Run("pull", "sw1/line2")
	l.Run("image", "make", "chip", "1.2.3", "chip.img", "--put", "sw1")
	switchCLI(l, "update firmware chassis chip.img", "y")
	l.Run("wait")
	l.Run("pull", "sw1/line3")
	l.Run("insert", "sw1/line1", "--from", "sw1/line3")
	l.Run("insert", "sw1/line2")
	l.Run("wait")
	boards := switchCLI(l, "firmware-version show")
	harness.Contains(t, boards, "line1", "line2", "fabric1")
	for _, row := range strings.Split(strings.TrimSpace(boards), "\n") {
		if strings.Contains(row, "0x") && strings.Contains(row, "1.2.3") == strings.HasPrefix(row, "line2") {
			t.Errorf("only line2 was out during the update: %s", row)
		}
	}
}

func TestCopyingAndRenamingLoseNothing(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	c := newClient(t, l)
	for _, name := range []string{"one", "bad=name", "two"} {
		c.write(name, []byte(name))
	}
	harness.Contains(t, c.run(false, "", "scp -O one bad=name two admin@127.0.0.1:"), "cannot name a file")
	for _, protocol := range []string{"-O", ""} {
		harness.Contains(t, c.run(false, "", "scp "+protocol+" one admin@127.0.0.1:nodir/"), "nodir")
	}
	c.run(false, "rename -l one two\n", "sftp -b - admin@127.0.0.1")
	if files := switchCLI(l, "file show"); !regexp.MustCompile(`-\none +3 .*\ntwo +3 .*\n\d+ bytes free`).MatchString(files) {
		t.Errorf("the file area holds:\n%s", files)
	}
	for sources, succeeds := range map[string]bool{"*": true, "{one,two}": true, "{one,missing,two}": false} {
		taker := newClient(t, l)
		taker.run(succeeds, "", "scp -O -T admin@127.0.0.1:"+sources+" .")
		if one, two := string(taker.read("one")), string(taker.read("two")); one != "one" || two != "two" {
			t.Errorf("%s brought %q and %q", sources, one, two)
		}
	}
	c.run(true, "rename one two\n", "sftp -b - admin@127.0.0.1")
}
