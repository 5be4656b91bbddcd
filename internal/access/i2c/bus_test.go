package i2c

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/sensors"
)

func transfer(t *testing.T, bus *Bus, written string) []byte {
	t.Helper()
	messages, err := Parse(strings.Fields(written))
	if err != nil {
		t.Fatal(err)
	}
	read, failed := bus.Transfer(input.Test, messages)
	if failed != nil {
		t.Fatalf("%s: %v", written, failed)
	}
	return read
}

// The numbers are decoded as the chips' data sheets say.
func TestEverySensorOfADirectorReadsAsInTheModel(t *testing.T) {
	c := labtest.Preset(t, "isr9288", lab.Options{WithoutSM: true}).AllChassis()[0]
	c.Change(func() { c.Slot("sfu8").Part().Fans[7].Stalled = true })
	bus, read := Attach(c), map[string]float64{}
	for _, d := range bus.Devices() {
		register := func(number, length int) []byte {
			return transfer(t, bus, fmt.Sprintf("w1@%d %d r%d", d.Address, number, length))
		}
		name := d.Of + "/inlet"
		if d.Via != nil {
			name = d.Of + "/temp"
			transfer(t, bus, "w1@0x70 0 w1@0x71 0 w1@0x72 0 w1@0x73 0 "+fmt.Sprintf("w1@%d %d", d.Via.Multiplexer, 1<<d.Via.Channel))
		}
		switch d.Chip {
		case hwprofiles.Thermometer:
			read[name] = float64(int16(binary.BigEndian.Uint16(register(0, 2)))) / 256
		case hwprofiles.PMBus:
			word := binary.LittleEndian.Uint16(register(0x96, 2))
			read[d.Of+"/output"] = math.Ldexp(float64(word&0x7ff), int(int16(word)>>11))
		case hwprofiles.Tachometer:
			for fan := range 12 {
				periods, rpm := 1<<(register(0x08+fan%6, 1)[0]>>5), 0.0
				if count := binary.BigEndian.Uint16(register(0x18+2*fan, 2)) >> 5; count != 0x7ff {
					rpm = float64(60*periods*8192) / 2 / float64(count)
				}
				read[fmt.Sprintf("%s/fan%d", d.Of, fan+1)] = rpm
			}
		}
	}
	for _, sensor := range slices.DeleteFunc(c.Sensors(), func(s chassis.Sensor) bool { return s.Name == "sw1/load" }) {
		step := map[sensors.Unit]float64{sensors.Celsius: 0.31, sensors.Watts: 0.5, sensors.RPM: 10}[sensor.Unit]
		if got, there := read[sensor.Name]; !there || math.Abs(got-sensor.Value) > step {
			t.Errorf("%s is %v, and the bus has %v (%v)", sensor.Name, sensor.Value, got, there)
		}
	}
}

func TestRegisters(t *testing.T) {
	c := labtest.Preset(t, "isr9024d", lab.Options{WithoutSM: true}).AllChassis()[0]
	c.SetAmbient(-25)
	if err := c.Slot("psu1").SetCorded(false); err != nil {
		t.Fatal(err)
	}
	bus := Attach(c)
	for _, step := range [][2]string{
		{"w1@0x48 0 r2", "e700"}, {"r2@0x48", "e700"}, {"w1@0x50 0xff r2", "ff01"}, {"r2@0x50", "0001"},
		{"w1@0x70 2 r1@0x58", "no-ack"}, {"w1@0x58 0x79 r2", "4828"}, {"w1@0x58 0x88 r2", "0000"}, {"w1@0x58 0x9a r?", "085053552d39303234"},
		{"w1@0x58 0x55", "data-nack"}, {"w2@0x50 0 7", "data-nack"}, {"w1@0x58 0 r?", "bad-block"},
		{"w1@0x70 6", ""}, {"w1@0x58 0x79 r2", "0000"}, // two supplies at once: the low bits win
	} {
		messages, err := Parse(strings.Fields(step[0]))
		read, failed := bus.Transfer(input.Test, messages)
		got := fmt.Sprintf("%x", read)
		if failed != nil {
			got = string(failed.Failure)
		}
		if got != step[1] || err != nil {
			t.Errorf("%s: got %s, %v; want %s", step[0], got, err, step[1])
		}
	}
}

// FuzzTransfers wants each transfer to fail or to read what it asked for, and none to change the switch.
func FuzzTransfers(f *testing.F) {
	f.Add("w1@0x70 0xff;w1@0x58 0x9e r? r3;w1@0x2f 250 r20;w1@0x49 7 r0;w0@0x20 r5")
	f.Add("w1@0x20 9;r8192@0x50;w2@0x48 1 1;r@0x50;w1 0;@;r?@0x70")
	room := labtest.Preset(f, "isr9024d", lab.Options{WithoutSM: true})
	bus, events := Attach(room.AllChassis()[0]), room.Journal.Last()
	f.Fuzz(func(t *testing.T, script string) {
		clear(bus.channels)
		clear(bus.pointers)
		for written := range strings.SplitSeq(script, ";") {
			messages, err := Parse(strings.Fields(written))
			if err != nil {
				continue
			}
			least, most := 0, 0
			for _, m := range messages {
				if m.Block {
					least, most = least+2, most+1+maxBlockBytes
				} else if m.Read {
					least, most = least+m.Length, most+m.Length
				}
			}
			if read, failed := bus.Transfer(input.Test, messages); failed == nil && (len(read) < least || len(read) > most) || room.Journal.Last() != events {
				t.Errorf("%q read %d bytes, and caused %d events", written, len(read), room.Journal.Last()-events)
			}
		}
	})
}

func TestEveryBuiltInModelOnTheBusNamesItsMaker(t *testing.T) {
	for _, board := range hwprofiles.Builtin().AllBoards() {
		if len(board.I2C) > 0 && board.Label.Maker == "" {
			t.Errorf("%s has no maker", board.Model)
		}
	}
	for _, model := range hwprofiles.Builtin().AllChassis() {
		if model.Label.Maker == "" {
			t.Errorf("%s has no maker", model.Model)
		}
	}
}
