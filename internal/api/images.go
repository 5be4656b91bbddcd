package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/loop"
)

// MaxFileBytes is the largest file that fits a request, in base64.
const MaxFileBytes = 750 << 10

// ImageRequest carries a file to a chassis.
type ImageRequest struct {
	Chassis string `json:"chassis,omitempty" maxLength:"256" doc:"The first if left out"`
	Data    []byte `json:"data" doc:"Up to 750 KiB, in base64"`
}

// PutFileRequest says where a file is to go.
type PutFileRequest struct {
	ImageRequest
	Name string `json:"name" maxLength:"100" example:"isr9288-3.4.6.img"`
	FTP  bool   `json:"ftp,omitempty" doc:"Put it on the lab's modelled FTP server instead"`
}

// PutFile does what an upload by SFTP would.
var PutFile = action("/v1/files/put", "Put a file into a switch's file area", func(_ context.Context, s *Server, in PutFileRequest) (Done, error) {
	place := "on the lab's FTP server"
	area, err := loop.Get(s.Loop, func() (*flash.Area, error) {
		if in.FTP {
			return s.Lab.Site().FTP, nil
		}
		c, err := s.Lab.Chassis(in.Chassis)
		if err != nil {
			return nil, err
		}
		if !c.Managed() {
			return nil, fmt.Errorf("%s is externally managed and has no file area; use: isrsim i2c %[1]s --update FILE", c.Name())
		}
		place = "in the file area of " + c.Name()
		return c.Files(), nil
	})
	if err == nil {
		err = cmp.Or(area.Write(in.Name, in.Data), area.Sync())
	}
	return done(in.Name+" is "+place, err)
})

// UpdateByI2C writes chip firmware over the service cable. The time that it takes passes in virtual time.
var UpdateByI2C = action("/v1/i2c/update", "Update a switch's chip firmware over I²C", func(ctx context.Context, s *Server, in ImageRequest) (Done, error) {
	image, err := firmware.Parse(in.Data)
	if err != nil {
		return Done{}, invalid(err)
	}
	update, err := loop.Get(s.Loop, func() (*chassis.Update, error) {
		c, err := s.Lab.Chassis(in.Chassis)
		if err != nil {
			return nil, err
		}
		update, err := c.PlanI2CUpdate(image)
		if err == nil {
			update.Start()
		}
		return update, err
	})
	var progress string
	for over := false; err == nil && !over; {
		if err = s.Loop.Advance(ctx, time.Second); err == nil {
			over, err = loop.Get(s.Loop, func() (bool, error) {
				progress = strings.Join(update.Lines, "; ")
				return update.Done, update.Err
			})
		}
	}
	return done(progress, err)
})
