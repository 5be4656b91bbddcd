package lab_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestNamesAreTakenAsTheyArePrinted(t *testing.T) {
	room := labtest.Preset(t, "isr9288", lab.Options{})
	room.Settle()
	host, chip := room.Target("h7/1"), room.Target("sw1/line1/chip1").Chip
	guid, node := fmt.Sprintf("%016x", uint64(host.Chip.PortGUID(host.Port))), fmt.Sprintf("%016x", uint64(chip.Identity.NodeGUID))
	grouped := func(size int) (groups []string) {
		for at := 0; at < len(guid); at += size {
			groups = append(groups, guid[at:at+size])
		}
		return groups
	}
	const pin = "sw1/line1/chip1/3"
	for printed, want := range map[string]string{
		"line3/7": "sw1/line3/7", "SFU8/Fan3": "sw1/sfu8/fan3", "psu2": "sw1/psu2", " line3/7\u00a0": "sw1/line3/7", "fabric1/chip2/4": "sw1/fabric1/chip2/4",
		"Line 3 port 7": "sw1/line3/7", "sw1/line3 port 7": "sw1/line3/7", "ISR9288 Spine 1 Chip 2": "sw1/fabric1/chip2", "h7 port 1": "h7/1",
		room.AllChassis()[0].Config().Name: "sw1",
		"h7 HCA-1":                         "h7", `"h7 HCA-1"`: "h7", "h7 HCA-1:": "h7", `"h7 HCA-1"[1]`: "h7/1", `"h7  hca-1" port 1`: "h7/1", "h7 HCA-1/1": "h7/1",
		guid: "h7/1", strings.ToUpper(guid): "h7/1", strings.TrimLeft(guid, "0"): "h7/1", "GUID 0x" + guid: "h7/1",
		strings.Join(grouped(4), ":"): "h7/1", strings.Join(grouped(2), ":"): "h7/1", "fe80::" + strings.Join(grouped(4), ":"): "h7/1",
		"S-" + node: "sw1/line1/chip1", `"S-` + node + `"[3]`: pin, "S-" + node + "[3]": pin, "{0x" + node + "}[3]": pin, "GUID 0x" + node + " port 3": pin,
		fmt.Sprintf("Lid %d", host.Port.LID()): "h7", fmt.Sprintf("lid %d-%[1]d", host.Port.LID()): "h7",
	} {
		if one, err := room.Resolve(printed); err != nil || one.Name != want {
			t.Errorf("%q is %q (%v), want %s", printed, one.Name, err, want)
		}
		// A command takes brackets for a range first.
		if all, err := room.ResolveAll(printed); err != nil || len(all) != 1 || all[0].Name != want {
			t.Errorf("as a range, %q is not %s: %v", printed, want, err)
		}
	}
	if port, err := room.Resolve("h7 HCA-1", chassis.SocketItem); err != nil || port.Name != "h7/1" {
		t.Errorf("as a port, the description is %q (%v)", port.Name, err)
	}
	for printed, want := range map[string]string{
		"7": "write lid:7", "9/13": "write lid:9/13", "line3/25": `"sw1/line3/25"`, "h7 HCA-2": "there is no", "h7 HCA-1/9": "no port 9",
		chip.Description(): "describes 24 nodes", guid + "0": "there is no", "isr9288": "there is no", "": "there is no",
	} {
		if one, err := room.Resolve(printed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %q (%v), want a refusal with %q", printed, one.Name, err, want)
		}
	}
}

func TestAPlaceWithoutItsChassisHasToBeInOnlyOne(t *testing.T) {
	cluster := labtest.Preset(t, "blade-cluster", lab.Options{WithoutSM: true})
	if one, err := cluster.Resolve("line2/3"); err != nil || one.Name != "sw1/line2/3" {
		t.Errorf("line2/3 is %q (%v)", one.Name, err)
	}
	if _, err := cluster.Resolve("blade3"); err == nil || !strings.Contains(err.Error(), "in 4 chassis; say which, as in enc1/blade3") {
		t.Errorf("blade3: %v", err)
	}
	for printed, want := range map[string]string{"enc2 Server Blade #3": "enc2/blade3", "enc2/Power Supply 4": "enc2/psu4"} {
		if one, err := cluster.Resolve(printed); err != nil || one.Name != want {
			t.Errorf("%q is %q (%v), want %s", printed, one.Name, err, want)
		}
	}
	enclosure := labtest.Preset(t, "c7000-ddr", lab.Options{WithoutSM: true})
	if one, err := enclosure.Resolve("Interconnect 5"); err != nil || one.Name != "sw1/module" {
		t.Errorf("Interconnect 5 is %q (%v)", one.Name, err)
	}
	if all, err := enclosure.ResolveAll("Blade 3", lab.HostItem); err != nil || all[0].Name != "h3" {
		t.Errorf("as a host, Blade 3 is not h3: %v", err)
	}
}
