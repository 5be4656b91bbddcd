package twin

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestATwinHasTheHardwareThatWasSeen(t *testing.T) {
	database, err := os.ReadFile("testdata/ibdiagnet2.db_csv")
	if err != nil {
		t.Fatal(err)
	}
	quantum := strings.NewReplacer(`"top",4,`, `"top",65,`, ",47396,", ",54002,").Replace(string(database)) +
		"START_SYSTEM_GENERAL_INFORMATION\nNodeGuid,SerialNumber,PartNumber,ProductName\n0x0002c90200000010,MT2232X00001,MQM9701-NS2R,Gorilla\nEND_SYSTEM_GENERAL_INFORMATION\n"
	twin, err := OfText(hwprofiles.Builtin(), "ibdiagnet2.db_csv", quantum)
	if err != nil {
		t.Fatal(err)
	}
	room := labtest.New(t, twin, lab.Options{})
	socket := room.Target("sw1/1")
	celsius, _ := socket.Slot.Part().Celsius()
	cable, _ := socket.Port.Link().Cable()
	identity := socket.Chip.Identity
	got := fmt.Sprintf("%s %v %s %s %.0f %v", socket.Chassis.Model().Model, socket.Chip.Platform.Nameplate(), identity.Firmware, identity.PSID, celsius, cable)
	if want := "qm9790 {MT2232X00001 MQM9701-NS2R Gorilla} 31.2012.1024 MT_0000000001 46 {S123 copper 2 Acme, Inc. C-2 [0 0]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	const filledIn = "no file has the part number of 1 of the chassis, so each has its model's: MQM9790 for sw1"
	unlabelled, _, _ := strings.Cut(quantum, "START_SYSTEM_GENERAL_INFORMATION")
	without, err := OfText(hwprofiles.Builtin(), "ibdiagnet2.db_csv", unlabelled)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(fmt.Sprint(without.Twin.Inferred), filledIn) || strings.Contains(fmt.Sprint(twin.Twin.Inferred), "part number") {
		t.Errorf("without a label, it infers %v\nand with one %v", without.Twin.Inferred, twin.Twin.Inferred)
	}
}

func TestCablesAreReadAsToolsDescribeThem(t *testing.T) {
	for fields, want := range map[string]fabric.Cable{
		"Length: 30 m\nType: 850 nm VCSEL\nSN: S1  ":        {Serial: "S1", Kind: fabric.Optical, Meters: 30},
		"Length: 0.5m\nType: Copper cable- unequalized":     {Meters: 0.5},
		"Length: 2 km\nType: 1310 nm DFB\nPN: \x07X":        {Kind: fabric.Optical, Meters: 2000},
		"Length: N/A\nSN: N/A\nAttenuation(5,7,12): 7 8 13": {},
		"LengthDesc: N/A\nLengthCopperOrActive: 3 m":        {Meters: 3},
	} {
		twin, err := with(t, "c", "Port=1 Lid=0x0001 GUID=0x0002c90200000010\nVendor: N/A\n"+fields+"\n").spec()
		if err != nil || twin.Cables[0].Identity != want || len(twin.Warnings) != strings.Count(fields, "\x07") {
			t.Errorf("%q is read as %+v, with %v and %v", fields, twin.Cables[0].Identity, twin.Warnings, err)
		}
	}
}
