package launcher

import (
	"errors"
	"os"
	"os/user"
	"strings"
	"testing"
)

func TestTheRemedyFitsWhyADeviceIsClosed(t *testing.T) {
	group, err := user.LookupGroup("tty")
	if err != nil {
		t.Skip(err)
	}
	for _, test := range []struct {
		mode    os.FileMode
		groupID string
		joined  []string
		want    string
	}{
		{0o660, group.Gid, nil, "usermod -aG tty"},
		{0o660, group.Gid, []string{group.Gid}, "you joined the group tty after"},
		{0o620, group.Gid, nil, "udev rule"},
		{0o660, "0", nil, "udev rule"},
	} {
		if got := accessRemedy(test.mode, test.groupID, test.joined); !strings.Contains(got, test.want) {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestOnlyMissingProgramsAreToBeInstalled(t *testing.T) {
	got := checkPrograms(func(name string) (string, error) {
		if name == "opensm" {
			return name, nil
		}
		return "", errors.New("not found")
	}, outsideProgram{"opensm", "opensm"}, outsideProgram{"ibstat", "infiniband-diags"})
	if got.State != checkWarning || got.Detail != "missing: ibstat" || !strings.HasSuffix(got.Remedy, "install infiniband-diags") {
		t.Errorf("%+v", got)
	}
}
