package api

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/isrsim/isrsim/internal/access/i2c"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// I2CBusMap is the chips on a chassis's service bus.
type I2CBusMap struct {
	Chassis string       `json:"chassis"`
	Devices []i2c.Device `json:"devices" doc:"Standard parts at assumed addresses"`
}

// I2CMap lists them.
var I2CMap = view("/v1/i2c/map", "List the devices on a chassis's service bus", onModel(func(s *Server, in ChassisRequest) (I2CBusMap, error) {
	c, err := s.Lab.Chassis(in.Chassis)
	if err != nil {
		return I2CBusMap{}, err
	}
	return I2CBusMap{c.Name(), s.Stand.Bus(c).Map()}, nil
}))

// I2CRequest is one transfer.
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

// I2CTransfer makes a transfer.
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
