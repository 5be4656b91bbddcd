// Package i2c is a chassis's service bus: standard chips whose registers show the one model.
// All of it belongs to the model's goroutine.
package i2c

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/state"
)

const (
	channelsEach = 8
	pinsEach     = 16
	// idleByte is what the pull-ups give when no chip drives the line.
	idleByte = 0xff
)

type Failure string

const (
	noAck    Failure = "no-ack"
	dataNack Failure = "data-nack"
	busStuck Failure = "stuck"
	badBlock Failure = "bad-block"
)

// Error is a transfer that has failed on the wire. The messages before the one that failed have had their effect.
type Error struct {
	Failure Failure
	Text    string
}

func (e *Error) Error() string { return e.Text }

// Bus is that of one chassis.
type Bus struct {
	chassis *chassis.Chassis
	// channels has each multiplexer's control register by its address. It is changed only by an input.
	channels map[int]byte
	submit   func(input.Source, map[int]byte) struct{}
	// pointers are the chips' register pointers. Every read moves one, so they are not recorded, and a replay leaves them at 0.
	pointers map[place]byte
}

// place tells one chip from all others. A part's chips start afresh in another slot.
type place struct {
	slot    *chassis.Slot
	address int
}

func Attach(c *chassis.Chassis) *Bus {
	b := &Bus{chassis: c, channels: map[int]byte{}, pointers: map[place]byte{}}
	b.submit = input.Handle(c.Clock().Door, "i2c channels", c.Name(), func(channels map[int]byte, _ *input.Note) struct{} {
		clear(b.channels)
		maps.Copy(b.channels, channels)
		return struct{}{}
	})
	c.Happened.Watch(func(event.Event) {
		if !c.Live() {
			clear(b.channels)
			clear(b.pointers)
		}
	})
	c.Refitted.Watch(func(slot *chassis.Slot) {
		maps.DeleteFunc(b.pointers, func(p place, _ byte) bool { return p.slot == slot })
	})
	return b
}

// Device is a chip, and the way to it.
type Device struct {
	Address int                `json:"address"`
	Chip    hwprofiles.I2CChip `json:"chip"`
	// Of is the chassis or the part that has the chip.
	Of      string `json:"of"`
	Shows   string `json:"shows"`
	Via     *Via   `json:"via,omitempty" doc:"The channel to select first"`
	Answers bool   `json:"answers" doc:"It acknowledges its address once its channel is selected"`

	slot *chassis.Slot
	// serves is the slots of a multiplexer's channels, or of the presence pins.
	serves []*chassis.Slot
}

// Via is one channel of a multiplexer. Writing 1 << Channel to the multiplexer selects it.
type Via struct {
	Multiplexer int `json:"multiplexer"`
	Channel     int `json:"channel"`
}

// Devices lists the chassis's own chips, and then those of the parts that are in it.
func (b *Bus) Devices() []Device {
	c := b.chassis
	// A drawer's bays come after the chassis's own slots, and are not on the bus.
	slots := c.Slots()[:len(c.Model().Slots())]
	left := map[hwprofiles.I2CChip][]*chassis.Slot{hwprofiles.Multiplexer: slots, hwprofiles.PresenceBits: slots}
	each := map[hwprofiles.I2CChip]int{hwprofiles.Multiplexer: channelsEach, hwprofiles.PresenceBits: pinsEach}
	own, behind := []Device{}, []Device(nil)
	for _, chip := range c.Model().I2C {
		count := min(each[chip.Chip], len(left[chip.Chip]))
		device := Device{Address: chip.Address, Chip: chip.Chip, Of: c.Name(), Answers: c.Live(), serves: left[chip.Chip][:count]}
		left[chip.Chip], own = left[chip.Chip][count:], append(own, device)
		if chip.Chip != hwprofiles.Multiplexer {
			continue
		}
		for channel, slot := range device.serves {
			behind = append(behind, devicesOf(slot, &Via{chip.Address, channel})...)
		}
	}
	return append(own, behind...)
}

// devicesOf has the chips run on standby power, so that a part which is off or has failed can still be asked why.
func devicesOf(slot *chassis.Slot, via *Via) (devices []Device) {
	part := slot.Part()
	if part == nil {
		return nil
	}
	for _, chip := range part.Model.I2C {
		answers := slot.Chassis().Live() && slot.Connected() != nil && (chip.Chip != hwprofiles.Thermometer || !part.SensorFailed)
		devices = append(devices, Device{Address: chip.Address, Chip: chip.Chip, Of: slot.Name(), Via: via, Answers: answers, slot: slot})
	}
	return devices
}

func (d Device) part() *boards.Part { return d.slot.Part() }

// Transfer sends messages with repeated starts between them and one stop at the end. It returns all that was read.
func (b *Bus) Transfer(source input.Source, messages []Message) (read []byte, failed *Error) {
	b.chassis.Queried.Emit(chassis.Query{Interface: chassis.I2C})
	if err := b.chassis.CheckBus(); err != nil {
		return nil, &Error{busStuck, err.Error()}
	}
	// A multiplexer switches at the stop.
	devices, channels := b.Devices(), maps.Clone(b.channels)
	defer func() {
		if !maps.Equal(channels, b.channels) {
			b.submit(source, channels)
		}
	}()
	for _, message := range messages {
		addressed := slices.DeleteFunc(slices.Clone(devices), func(d Device) bool {
			return d.Address != message.Address || !d.Answers || d.Via != nil && b.channels[d.Via.Multiplexer]>>d.Via.Channel&1 == 0
		})
		switch {
		case len(addressed) == 0:
			return nil, &Error{noAck, fmt.Sprintf("nothing acknowledges the address %#02x", message.Address)}
		case message.Read:
			data, failed := b.read(addressed, message, channels)
			if failed != nil {
				return nil, failed
			}
			read = append(read, data...)
		case !b.write(addressed, message.Data, channels):
			return nil, &Error{dataNack, fmt.Sprintf("the %s at %#02x refuses the data", addressed[0].Chip, message.Address)}
		}
	}
	return read, nil
}

// read lets chips with one address answer together. The line is low if any of them pulls it low.
func (b *Bus) read(devices []Device, message Message, channels map[int]byte) ([]byte, *Error) {
	length := message.Length
	if message.Block {
		length = 1 + maxBlockBytes
	}
	data := slices.Repeat([]byte{idleByte}, length)
	for _, d := range devices {
		content := []byte{channels[d.Address]}
		if d.Chip != hwprofiles.Multiplexer {
			content = b.content(d, b.pointers[place{d.slot, d.Address}])
		}
		for index := range data {
			if index < len(content) || len(content) > 0 && d.Chip != hwprofiles.PMBus {
				data[index] &= content[index%len(content)]
			}
		}
	}
	if message.Block {
		if data[0] == 0 || data[0] > maxBlockBytes {
			return nil, &Error{badBlock, fmt.Sprintf("the %s at %#02x announces a block of %d bytes", devices[0].Chip, message.Address, data[0])}
		}
		data = data[:1+data[0]]
	}
	for _, d := range devices {
		if d.Chip == hwprofiles.EEPROM || d.Chip == hwprofiles.Tachometer {
			b.pointers[place{d.slot, d.Address}] += byte(len(data))
		}
	}
	return data, nil
}

// write reports whether every byte was acknowledged. All chips but the multiplexers are write-protected, and take only their pointer.
func (b *Bus) write(devices []Device, data []byte, channels map[int]byte) (acknowledged bool) {
	if len(data) == 0 {
		return true
	}
	for _, d := range devices {
		switch last := data[len(data)-1]; {
		case d.Chip == hwprofiles.Multiplexer && last == 0:
			delete(channels, d.Address)
			acknowledged = true
		case d.Chip == hwprofiles.Multiplexer:
			channels[d.Address], acknowledged = last, true
		case b.content(d, data[0]) != nil:
			b.pointers[place{d.slot, d.Address}] = data[0]
			acknowledged = acknowledged || len(data) == 1
		}
	}
	return acknowledged
}

// Persist holds which channels are selected. The chips' register pointers start at 0 again, as after a replay.
func (b *Bus) Persist(a *state.Archive) {
	state.ByNumber(a, "channels", &b.channels, func(register *byte) { state.Int(a, "register", register) })
}
