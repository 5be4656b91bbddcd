package api

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/access/i2c"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/sensors"
)

// I2CReport is what a service cable reads from a chassis, with no firmware's help.
type I2CReport struct {
	Name         string                     `json:"name"`
	Product      string                     `json:"product"`
	Model        string                     `json:"model"`
	Serial       string                     `json:"serial"`
	GUID         string                     `json:"guid"`
	Boards       []I2CBoard                 `json:"boards"`
	Temperatures map[string]sensors.Reading `json:"temperatures"`
	Fans         map[string]sensors.Reading `json:"fans"`
	PSUs         []I2CSupply                `json:"psus"`
	Redundant    bool                       `json:"redundant" doc:"Any one PSU can be lost"`
}

// I2CBoard is the identity of a part that is not a PSU, or an empty slot.
type I2CBoard struct {
	Name      string            `json:"name"`
	Model     string            `json:"model,omitempty"`
	Serial    string            `json:"serial,omitempty"`
	Condition chassis.Condition `json:"condition"`
	GUIDs     []string          `json:"guids,omitempty"`
	Firmware  string            `json:"firmware,omitempty" doc:"That of the part's first chip"`
}

// I2CSupply is one PSU slot.
type I2CSupply struct {
	I2CBoard
	Watts float64 `json:"watts"`
}

// I2CReports is that of a chassis, or of the first of a range.
type I2CReports struct {
	I2CReport
	Others []I2CReport `json:"others,omitempty" doc:"The other chassis of a range"`
}

var I2C = view("/v1/i2c", "Read a chassis as a service cable would", onModel(func(s *Server, in ChassisRequest) (I2CReports, error) {
	first, others, err := eachOf(in.Chassis, s.readI2C)
	return I2CReports{first, others}, err
}))

func (s *Server) readI2C(name string) (I2CReport, error) {
	c, err := s.Lab.Chassis(name)
	if err != nil {
		return I2CReport{}, err
	}
	c.Queried.Emit(chassis.Query{Interface: chassis.I2C})
	if !c.Live() {
		return I2CReport{}, fmt.Errorf("nothing answers on the I²C bus of %s, because it has no power; check its feed, cords and PSUs", c.Name())
	}
	if err := c.CheckBus(); err != nil {
		return I2CReport{}, err
	}
	read := I2CReport{
		Name: c.Name(), Product: c.Model().Product, Model: c.Model().Model, Serial: c.Serial(), GUID: c.GUID().String(),
		Temperatures: map[string]sensors.Reading{}, Fans: map[string]sensors.Reading{}, PSUs: []I2CSupply{}, Redundant: c.Power().Redundant,
	}
	watts := map[string]float64{}
	for _, sensor := range c.Sensors() {
		switch sensor.Unit {
		case sensors.Celsius:
			read.Temperatures[sensor.Name] = sensor.Reading
		case sensors.RPM:
			read.Fans[sensor.Name] = sensor.Reading
		case sensors.Watts:
			watts[sensor.Name] = sensor.Value
		}
	}
	for _, slot := range c.Slots() {
		if slot.Spec().Kind == hwprofiles.PSU {
			read.PSUs = append(read.PSUs, I2CSupply{identify(slot), watts[slot.Name()+"/output"]})
		} else {
			read.Boards = append(read.Boards, identify(slot))
		}
	}
	return read, nil
}

// identify leaves a badly seated part unnamed, because its bus pins make no contact.
func identify(slot *chassis.Slot) I2CBoard {
	board := I2CBoard{Name: slot.Name(), Condition: slot.Condition()}
	if part := slot.Connected(); part != nil {
		board.Model, board.Serial = part.Model.Model, part.Serial
		for _, chip := range part.Chips {
			board.GUIDs, board.Firmware = append(board.GUIDs, chip.Identity.NodeGUID.String()), part.Chips[0].Identity.Firmware
		}
	}
	return board
}

// I2CBusMap is the chips on a chassis's service bus.
type I2CBusMap struct {
	Chassis string       `json:"chassis"`
	Devices []i2c.Device `json:"devices" doc:"Standard parts at assumed addresses"`
}

var I2CMap = view("/v1/i2c/map", "List the devices on a chassis's service bus", onModel(func(s *Server, in ChassisRequest) (I2CBusMap, error) {
	c, err := s.Lab.Chassis(in.Chassis)
	if err != nil {
		return I2CBusMap{}, err
	}
	return I2CBusMap{c.Name(), s.Stand.Bus(c).Map()}, nil
}))

type I2CRequest struct {
	Chassis  string `json:"chassis,omitempty" maxLength:"256" doc:"The first if left out"`
	Messages string `json:"messages" example:"w1@0x50 0x00 r8" doc:"As i2ctransfer takes them"`
}

// I2CResult is how a transfer went on the wire.
type I2CResult struct {
	Data    string      `json:"data" doc:"All that was read, in hexadecimal"`
	Failure i2c.Failure `json:"failure,omitempty" enum:"no-ack,data-nack,stuck,bad-block"`
	Error   string      `json:"error,omitempty"`
}

var I2CTransfer = action("/v1/i2c/transfer", "Make a transfer on a chassis's service bus", func(ctx context.Context, s *Server, in I2CRequest) (I2CResult, error) {
	messages, err := i2c.Parse(strings.Fields(in.Messages))
	if err != nil {
		return I2CResult{}, Invalid(err)
	}
	return loop.Get(s.Loop, func() (I2CResult, error) {
		c, err := s.Lab.Chassis(in.Chassis)
		if err != nil {
			return I2CResult{}, err
		}
		read, failed := s.Stand.Bus(c).Transfer(input.SourceOf(ctx), messages)
		if failed != nil {
			return I2CResult{Failure: failed.Failure, Error: failed.Text}, nil
		}
		return I2CResult{Data: hex.EncodeToString(read)}, nil
	})
})
