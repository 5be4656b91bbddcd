package voltaire

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

var (
	newSoftware = fwimage.Header{Kind: fwimage.Software, Product: "ISR 9288", Release: fwimage.Release{Version: "3.4.6"}}
	newChip     = fwimage.Header{Kind: fwimage.Chip, DeviceIDs: []uint16{0x5a30}, Release: fwimage.Release{Version: "1.2.3"}}
)

func (o *operator) upload(to *flash.Area, name string, header fwimage.Header) []byte {
	o.T.Helper()
	data, err := fwimage.Make(header, 4096)
	if err == nil {
		err = to.Write(name, data)
	}
	if err != nil {
		o.T.Fatal(err)
	}
	return data
}

func TestClockFollowsNTPOnlyWithARoute(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.Run("clock set 2031-05-06 07:08:09", "config", "ntp", "ntp server set 10.0.0.1", "ntp mode set enable")
	o.Settle()
	o.shows("2031", "clock show")
	o.shows("2031", "event-log show")
	o.shows("no gateway is set", "config", "ntp", "ntp show")
	o.Run("config", "route", "default-gw fast set 192.168.1.1")
	o.Settle()
	o.shows("UTC 2008", "clock show")
	o.refused("NTP keeps the clock", "clock set 2031-05-06 07:08:09")
}

func TestBadSettingsAreRefused(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.refused("cannot be the system name", "config", "names", `system-name set "a> b"`)
	o.refused("first or last address", "config", "interface", "ip-address set 10.0.0.255 24")
	o.refused("netmask", "config", "interface", "ip-address set 10.0.0.1 255.0.255.0")
	o.refused("already", "config", "snmp", "community add public")
	o.refused("8 to 64", "config", "snmp", "user add noc sha short")
	o.refused("need the SNMP user", "config", "snmp", "trap add 127.0.0.1 v3 noc")
	o.refused("no such receiver", "config", "syslog", "server delete 127.0.0.1")
}

func TestExportFactoryDefaultImport(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.Run("config", "snmp", "community delete public", "user add noc sha secret-one", "exit", "names", "system-name set core", "exit", "running-config export saved")
	before := o.Run("running-config show")
	if all := before + o.Run("event-log show"); strings.Contains(all, "secret-one") || strings.Contains(all, "$2") {
		t.Errorf("a secret shows in:\n%s", all)
	}
	o.shows("exported settings", "file show")
	o.refused("not confirmed", "factory-default", "n")
	o.Run("factory-default", "y")
	o.Settle()
	o.shows("snmp.communities.1 = public", "running-config show")
	o.Run("running-config import saved", "y")
	o.shows(before, "running-config show")
}

// exportOf returns the settings of a preset's switch after some commands.
func exportOf(t *testing.T, preset string, lines ...string) []byte {
	t.Helper()
	o := newOperator(t, preset)
	o.Run(append(lines, "running-config export saved")...)
	data, err := o.Chassis.Files().Read("saved")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnImportNeedsThePlacesOfItsPorts(t *testing.T) {
	director := exportOf(t, "isr9096", "port disable line2/3", "port disable fabric1/chip1/1")
	small := exportOf(t, "isr9024-m", "port disable 7")
	for _, c := range []struct {
		preset  string
		export  []byte
		refusal string
	}{
		{"isr9024d-m", director, "no place for the port fabric1/chip1/1"},
		{"isr9096", small, "no place for the port 7"},
		{"isr9024d-m", small, ""},
		{"isr9096-ddr", director, ""},
	} {
		o := newOperator(t, c.preset)
		o.InRoom(func(*lab.Lab) error { return o.Chassis.Files().Write("other", c.export) })
		if c.refusal != "" {
			o.refused(c.refusal, "running-config import other", "y")
		} else {
			o.shows("Disabled", "running-config import other", "y", "port show")
		}
	}
}

func TestAnExportMayComeBackWithAByteOrderMark(t *testing.T) {
	edited := append([]byte("\ufeff"), exportOf(t, "isr9024-m", "port disable 7")...)
	o := newOperator(t, "isr9024-m")
	o.InRoom(func(*lab.Lab) error { return o.Chassis.Files().Write("edited", edited) })
	o.shows("exported settings", "file show")
	o.shows("7 Down Disabled", "running-config import edited", "y", "port show 7")
}

func TestUnreadableFlashIsKeptAndAFailedWriteChangesNothing(t *testing.T) {
	for _, content := range []string{`{"format": "isrsim-con`, `{"format": "isrsim-config", "version": 2, "data": {}}`} {
		folder := flash.Folder(t.TempDir())
		own := flash.Sub(folder, "sw1")
		if err := own.Write("config.json", []byte(content)); err != nil {
			t.Fatal(err)
		}
		o := operatorIn(t, labtest.Preset(t, "isr9024d-m", lab.Options{Flash: folder}))
		o.shows("config.json was not used", "event-log show severity critical")
		o.Run("config", "names", "system-name set first")
		if kept, _ := own.Read("config.json.kept-1"); string(kept) != content {
			t.Errorf("kept %q", kept)
		}
		// A folder in the way of the temporary file fails the write, as a full disk does.
		if err := os.MkdirAll(filepath.Join(own.Place(), ".unfinished-config.json", "x"), 0o700); err != nil {
			t.Fatal(err)
		}
		o.refused("flash cannot be written", "config", "names", "system-name set second")
		o.shows("name = first", "running-config show")
		operatorIn(t, labtest.Preset(t, "isr9024d-m", lab.Options{Flash: folder})).shows("name = first", "running-config show")
	}
}

// No refusal here is given an answer, so none may come after the question.
func TestSoftwareUpdateFallsBackAndRefuses(t *testing.T) {
	o := newOperator(t, "isr9288")
	sw := o.Chassis
	data := o.upload(o.Room.Site().FTP, "new.img", newSoftware)
	o.InRoom(func(l *lab.Lab) error {
		image, _ := fwimage.Parse(data)
		update, err := sw.PlanSoftwareUpdate(image)
		if err != nil {
			return err
		}
		update.Start()
		l.Clock.RunFor(5 * time.Second)
		sw.SetMains(false)
		sw.SetMains(true)
		return nil
	})
	o.shows("1 3.4.5 467 running 2 3.4.6 0 incomplete", "software-bank show")
	o.refused("no complete software", "software-bank rollback")

	data[200]++
	o.InRoom(func(*lab.Lab) error { return sw.Files().Write("bad.img", data) })
	o.refused("corrupt", "update software bad.img")
	other := newSoftware
	other.Product = "ISR 9096"
	o.upload(sw.Files(), "other.img", other)
	o.refused("wrong image", "update software other.img")
	o.refused("wrong image", "update firmware chassis other.img")
	o.refused("wrong image", "update firmware lid 7 other.img")
	o.refused("other.img was not imported", "running-config import other.img")

	o.refused("login incorrect", "config", "ftp", "server 192.168.1.9", "exit", "exit", "update software new.img")
	o.Run("config", "ftp", "username ftp", "password voltaire", "exit", "exit", "update software new.img", "y")
	o.Settle()
	o.shows("version: 3.4.6", "version show")
	o.Run("software-bank rollback", "y")
	o.Settle()
	o.shows("version: 3.4.5", "version show")
}

func TestInBandUpdate(t *testing.T) {
	room := labtest.New(t, lab.Spec{
		Chassis: []lab.ChassisSpec{{Name: "sw1", Model: "isr9024d-m"}, {Name: "sw2", Model: "isr9024d"}},
		Cables:  []lab.CableSpec{{From: "sw1/1", To: "sw2/1"}},
	}, lab.Options{})
	far := room.Target("sw2/1").Chip
	command := "update firmware lid " + strconv.Itoa(int(far.Node().Port(0).LID())) + " chip.img"
	o := operatorIn(t, room)
	o.upload(o.Chassis.Files(), "chip.img", newChip)
	o.refused("does not answer", "update firmware lid 99 chip.img", "y")
	o.shows("100%", command, "y")
	o.Settle()
	o.InRoom(func(l *lab.Lab) error {
		if far.Identity.Firmware != "1.2.3" || l.AllChassis()[0].ManagementChip().Identity.Firmware == "1.2.3" {
			t.Errorf("the far chip runs %s, and only it should have been updated", far.Identity.Firmware)
		}
		return nil
	})
	o.refused("not an externally managed switch", "update firmware lid 1 chip.img", "y")
}

func TestRunningConfigHidesTheSubnetsKeys(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	o.shows("sm.m_key = none", "running-config show")
	o.Run("config", "sm", "m-key set 0x1234", "sm-info sm-key set 0x5678", "sm-info sa-key set beef")
	o.refused("choose another", "config", "sm", "sm-info sa-key set 0")
	o.shows("sm.m_key = (hidden)", "running-config show")
	o.shows("sm.sa_key = (hidden) sm.sm_key = (hidden) sm.subnet_prefix = 0xfe80000000000000", "running-config show")
	o.shows("pkey = 0x7fff", "running-config show")
}

func TestNTPAndFTPNeedTheManagementCable(t *testing.T) {
	o := newOperator(t, "isr9096")
	patch := func(plugged bool) {
		o.InRoom(func(*lab.Lab) error {
			slot := o.Chassis.Slots(hwprofiles.Control)[0]
			for _, jack := range slot.Part().Model.Jacks {
				if err := slot.SetPatched(jack.Name, plugged); err != nil {
					return err
				}
			}
			return nil
		})
	}
	patch(false)
	o.Run("clock set 2031-05-06 07:08:09", "config", "ntp", "ntp server set 192.168.1.9", "ntp mode set enable")
	o.Settle()
	o.shows("2031", "clock show")
	o.refused("has no link", "config", "ftp", "server 192.168.1.9", "end", "update software new.img")
	patch(true)
	o.shows("UTC 2008", "clock show")
}

func TestPollingLeavesHardwareEventsInTheLogAndInFlash(t *testing.T) {
	options := lab.Options{Flash: flash.Folder(t.TempDir())}
	o := operatorIn(t, labtest.Preset(t, "isr9024d-m", options))
	o.Run("port disable 7")
	o.Settle()
	want := o.Run("event-log show kind link-down")
	for range 3 {
		for range 2000 {
			o.Run()
		}
		var save func() error
		o.InRoom(func(*lab.Lab) error {
			save = o.Chassis.TakeUnsaved()
			return nil
		})
		if err := save(); err != nil {
			t.Fatal(err)
		}
	}
	o.shows("7 link down", "event-log show kind link-down")
	operatorIn(t, labtest.Preset(t, "isr9024d-m", options)).shows(want, "event-log show kind link-down")
}
